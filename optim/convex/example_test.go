package convex_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/optim"
	"gdsh/optim/convex"
)

func ExampleCheck() {
	f, err := autodiff.Parse("x^2 + sin(x)")
	if err != nil {
		log.Fatal(err)
	}
	result, err := convex.Check(context.Background(), f, convex.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, result.Strict)
	fmt.Println(result.Reason)
	// Output:
	// convex true
	// f'' = 2 - sin(x) ≥ 1
}

func ExampleCheck_witness() {
	f, err := autodiff.Parse("x^3")
	if err != nil {
		log.Fatal(err)
	}
	result, err := convex.Check(context.Background(), f, convex.Options{Over: []optim.Range{{Lo: -3, Hi: 3}}})
	if err != nil {
		log.Fatal(err)
	}
	w := result.Witness
	fmt.Println(result.Verdict, w.A, w.B, w.T, w.Gap)
	fmt.Println("convex on", result.Stretches)
	// Output:
	// not convex [-3] [1] 0.5 12
	// convex on [{0 3}]
}

func ExampleByRules() {
	lasso, err := autodiff.Parse("sym A[m,n], b[m]; f(x[n]) = sum((A@x - b)^2) + norm(x, 1)")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(convex.ByRules(context.Background(), lasso, nil))
	// Output: true
}
