package optim_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/optim"
)

func ExampleDescend() {
	f, err := autodiff.Parse("(w - 0.5)^2 + 2 + sin(4*w)")
	if err != nil {
		log.Fatal(err)
	}
	run, err := optim.Descend(context.Background(), f, optim.DescendOptions{From: []float64{0}, LR: 0.01})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.4f after %d steps\n", run.Status, run.At, run.Steps)
	// Output: converged at [-0.2905] after 37 steps
}

// Runs from many random starts show which valleys there are.
func ExampleDescend_starts() {
	f, err := autodiff.Parse("(w - 0.5)^2 + 2 + sin(4*w)")
	if err != nil {
		log.Fatal(err)
	}
	run, err := optim.Descend(context.Background(), f, optim.DescendOptions{
		FromRanges: []optim.Range{{Lo: -3, Hi: 3}}, Starts: 100, GTol: new(1e-9),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, place := range run.Minima {
		fmt.Printf("%.4f at %.2f\n", place.Value, place.At)
	}
	// Output:
	// 1.4084 at [1.10]
	// 1.7073 at [-0.29]
	// 5.4339 at [2.42]
}

// A result prints as it does in the shell.
func ExampleDescent_String() {
	f, err := autodiff.Parse("x^2")
	if err != nil {
		log.Fatal(err)
	}
	run, err := optim.Descend(context.Background(), f, optim.DescendOptions{From: []float64{1}, LR: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run)
	// Output:
	// converged after 1 step (gd, lr=0.5)
	//   x              0
	//   value          0
	//   gradient norm  0
}
