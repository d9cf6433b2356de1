package optim_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/optim"
)

func ExampleMinimize() {
	f, err := autodiff.Parse("100*(y - x^2)^2 + (1 - x)^2")
	if err != nil {
		log.Fatal(err)
	}
	run, err := optim.Minimize(context.Background(), f, optim.MinimizeOptions{From: []float64{-1.2, 1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.12f\n", run.Status, run.At)
	// Output: converged at [1.000000000000 1.000000000000]
}

// The coefficients that a lasso drops are exactly 0.
func ExampleMinimize_lasso() {
	x := autodiff.Matrix("X", 4, 3, []float64{1, 0, 1, 0, 1, 1, 1, 1, 0, 2, 0, 1})
	y := autodiff.Vector("y", []float64{2.1, 0.2, 1.9, 4.2})
	loss, err := autodiff.Parse("L(w[3]) = sum((X@w - y)^2) + 2*norm(w, 1)", x, y)
	if err != nil {
		log.Fatal(err)
	}
	run, err := optim.Minimize(context.Background(), loss, optim.MinimizeOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6g\n", run.At)
	// Output: [1.9 0 0]
}

// The largest rectangle that 8 metres of fence enclose against a wall, and what one more metre would gain.
func ExampleMaximize() {
	area, err := autodiff.Parse("x*y")
	if err != nil {
		log.Fatal(err)
	}
	fence, err := autodiff.Parse("x + 2*y <= 8")
	if err != nil {
		log.Fatal(err)
	}
	run, err := optim.Maximize(context.Background(), area, optim.MinimizeOptions{
		Over:      []optim.Range{optim.AtLeast(0)},
		SubjectTo: []*autodiff.Func{fence},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("area %.6g at %.6g, multiplier %.6g\n", run.Value, run.At, run.Constraints[0].Multipliers[0])
	// Output: area 8 at [4 2], multiplier 2
}
