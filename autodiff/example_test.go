package autodiff_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/optimize"

	"gdsh/autodiff"
	"gdsh/lang"
)

func Example() {
	ctx := context.Background()
	f, err := autodiff.Parse("(w - 0.5)^2 + 2 + sin(4*w)")
	if err != nil {
		log.Fatal(err)
	}
	slope, err := f.Diff(ctx)
	if err != nil {
		log.Fatal(err)
	}
	compiled, err := slope.Compile(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slope)
	fmt.Printf("%.6f\n", compiled.Value([]float64{1}))
	// Output:
	// 2*(w - 0.5) + 4*cos(4*w)
	// -1.614574
}

func ExampleParse_data() {
	f, err := autodiff.Parse("loss(w[2]) = mean((X@w - y)^2)/2",
		autodiff.Matrix("X", 3, 2, []float64{1, 0, 1, 1, 1, 2}),
		autodiff.Vector("y", []float64{1, 3, 5}))
	if err != nil {
		log.Fatal(err)
	}
	gradient, err := f.Grad(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(gradient)
	// Output: X.T@(X@w - y)/3
}

func ExampleParse_mistake() {
	_, err := autodiff.Parse("1 + sqtr(x)")
	if mistake, ok := errors.AsType[*lang.Error](err); ok {
		line, column := mistake.Span.Position()
		fmt.Println(line, column, mistake.Message, "-", mistake.Hint)
	}
	// Output: 1 5 there is no function sqtr - did you mean sqrt?
}

func ExampleCompiled_gonum() {
	f, err := autodiff.Parse("(1 - x)^2 + 100*(y - x^2)^2")
	if err != nil {
		log.Fatal(err)
	}
	c, err := f.Compile(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	result, err := optimize.Minimize(optimize.Problem{Func: c.Value, Grad: c.Gradient}, []float64{-1.2, 1}, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", result.X)
	// Output: [1.0000 1.0000]
}
