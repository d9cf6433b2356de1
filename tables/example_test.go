package tables_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/tables"
)

func ExampleLoad() {
	file, err := tables.Load(context.Background(), "../examples/heights.csv", tables.Options{Rows: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Len(), file.Names())
	// Output: 3 [height weight]
}

func ExampleReadTimes() {
	times, err := tables.ReadTimes([]string{"28.02.24", "01.03.24"}, "%d.%m.%y")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(times.Since(times.Origin()))
	// Output: [0 172800]
}
