package global_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/optim"
	"gdsh/optim/global"
)

func ExampleMinimize() {
	f, err := autodiff.Parse("(w - 0.5)^2 + 2 + sin(4*w)")
	if err != nil {
		log.Fatal(err)
	}
	r, err := global.Minimize(context.Background(), f, global.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.9f at w = %.9f, %s\n", r.Value, r.At[0], r.Status)
	// Output: 1.408372970 at w = 1.101701140, proved
}

func ExampleMinimize_minimizers() {
	himmelblau, err := autodiff.Parse("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
	if err != nil {
		log.Fatal(err)
	}
	r, err := global.Minimize(context.Background(), himmelblau, global.Options{Over: []optim.Range{{Lo: -5, Hi: 5}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\ncomplete: %v\n", r.Minimizers, r.Complete)
	// Output:
	// [[-3.7793 -3.2832] [-2.8051 3.1313] [3.0000 2.0000] [3.5844 -1.8481]]
	// complete: true
}
