package gradcheck_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/autodiff/gradcheck"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleCheck() {
	f := must(autodiff.Parse("(w - 0.5)^2 + 2 + sin(4*w)"))
	claim := must(autodiff.Parse("2*(w - 0.5) + cos(4*w)"))

	fmt.Println(must(gradcheck.Check(context.Background(), f, claim, gradcheck.Options{})))
	// Output:
	// wrong: cos(4*w) lacks a factor of 4 (chain rule: the derivative of 4*w)
	//   claimed  2*(w - 0.5) + cos(4*w)
	//   correct  2*(w - 0.5) + 4*cos(4*w)
	//   at       w = -2
	//            the claim is -5.1455, but the derivative is -5.582
}

func ExampleCheckEach() {
	const sizes = "sym A[m,n], x[n], b[m]; "
	f := must(autodiff.Parse(sizes + "norm(A@x - b)^2"))
	claims := map[string]*autodiff.Func{"x": must(autodiff.Parse(sizes + "2*A.T@A@x - 2*A.T@b"))}

	fmt.Println(must(gradcheck.CheckEach(context.Background(), f, claims, gradcheck.Options{})))
	// Output:
	// right: proved by algebra, for all sizes
	// not checked: A and b
}

// In a test of your own, fail with the report unless it is OK.
func ExampleCheckFunc() {
	f := must(autodiff.Parse("f(x, y) = 100*(y - x^2)^2 + (1 - x)^2"))
	gradient := func(grad, p []float64) {
		x, y := p[0], p[1]
		grad[0] = -400*x*(y-x*x) + 2*(1-x)
		grad[1] = 200 * (y - x*x)
	}

	report := must(gradcheck.CheckFunc(context.Background(), f, gradient, gradcheck.Options{}))
	fmt.Println(report.OK(), report.Wrong, report.Hints[0].Text)
	// Output: false [x] the term 2*(1 - x) has the wrong sign (chain rule: the derivative of 1 - x)
}
