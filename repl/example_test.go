package repl_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/repl"
)

// Names last from one script to the next.
func ExampleShell_Run() {
	ctx, shell := context.Background(), repl.New(repl.Options{})
	if err := shell.Run(ctx, "model.gd", "f(x) = x^2*sin(x); diff(f)"); err != nil {
		log.Fatal(err)
	}
	err := shell.Run(ctx, "test.gd", "assert f(0) == 1")
	fmt.Println(errors.Is(err, repl.ErrAssertion))
	// Output:
	// 2*x*sin(x) + x^2*cos(x)
	// true
}

func ExampleShell_Get() {
	ctx, shell := context.Background(), repl.New(repl.Options{})
	x, y := autodiff.Vector("x", []float64{0, 1, 2}), autodiff.Vector("y", []float64{1, 3, 5})
	if err := shell.Set(x, y); err != nil {
		log.Fatal(err)
	}
	if err := shell.Run(ctx, "", "line = fit(y ~ a + b*x)"); err != nil {
		log.Fatal(err)
	}
	b, _ := shell.Get(ctx, "line.at.b")
	status, _ := shell.GetText(ctx, "line.status")
	derivative, _ := shell.GetFunc(ctx, "diff(t^3)")
	_, err := shell.GetTable(ctx, "x")
	fmt.Printf("%.3f %s %v %v\n", b.Values(), status, derivative, err != nil)
	// Output: [2.000] converged 3*t^2 true
}
