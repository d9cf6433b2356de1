package repl_test

import (
	"context"
	"errors"
	"fmt"
	"log"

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
