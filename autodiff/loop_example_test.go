package autodiff_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
)

// A loop, a differential equation, a root and an integral are formulas like any other.
func ExampleParse_steps() {
	ctx := context.Background()
	for _, source := range []string{
		"iterate({s: s + k*(y[step] - s)}, from={s: 0}, steps=3).last.s",
		"ode({c: -k*c}, from={c: 1}, at=2).c",
		"root(x^3 + x == 4*k, x)",
		"integrate(exp(-k*x), x, 0, inf)",
	} {
		f, err := autodiff.Parse(source, autodiff.Vector("y", []float64{4, 2, 6}))
		if err != nil {
			log.Fatal(err)
		}
		compiled, err := f.Compile(ctx)
		if err != nil {
			log.Fatal(err)
		}
		x, gradient := []float64{0.5}, make([]float64, 1)
		compiled.Gradient(gradient, x)
		fmt.Printf("%.6f %.6f\n", compiled.Value(x), gradient[0])
	}
	// Output:
	// 4.000000 5.000000
	// 0.367879 -0.735759
	// 1.000000 1.000000
	// 2.000000 -4.000000
}
