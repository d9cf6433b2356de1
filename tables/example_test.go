package tables_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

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

func ExampleSave() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "runs")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	run, _ := tables.New(tables.Texts("sample", []string{"007"}), tables.Numbers("mass", []float64{1.5}))
	twice, _ := tables.Concat(run, run)
	if err := tables.Save(ctx, twice, filepath.Join(folder, "run1.csv")); err != nil {
		log.Fatal(err)
	}
	paths, _ := tables.Files(filepath.Join(folder, "run*.csv"))
	file, err := tables.Load(ctx, paths[0], tables.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Len(), file.Names())
	// Output: 2 [sample mass]
}

func ExampleReadTimes() {
	times, err := tables.ReadTimes([]string{"28.02.24", "01.03.24"}, "%d.%m.%y")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(times.Since(times.Origin()))
	// Output: [0 172800]
}
