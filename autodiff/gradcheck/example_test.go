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

// The numbers are a backward pass of tanh that was computed in float32, with the square left out.
func ExampleCheckAt() {
	const unknowns = "sym x[n], dy[n]; "
	f := must(autodiff.Parse(unknowns + "tanh(x)"))
	options := gradcheck.Options{
		Upstream: must(autodiff.Parse(unknowns + "dy")),
		Names:    map[string]*autodiff.Func{"h": f},
	}
	at := []gradcheck.Value{
		{Name: "x", Shape: []int{3}, Entries: []float64{0.5, -1, 2}},
		{Name: "dy", Shape: []int{3}, Entries: []float64{1, 2, 3}},
	}
	dx := []gradcheck.Value{{Name: "x", Shape: []int{3}, Entries: []float64{0.53788286, 3.5231884, 0.10791726}}}

	fmt.Println(must(gradcheck.CheckAt(context.Background(), f, at, dx, options)))
	// Output:
	// wrong: the term h^2 lacks a factor of h
	//   correct  dy*(1 - h^2)
	//   at       x = [0.5, -1, 2], dy = [1, 2, 3]
	//            entry [1] of the claim is 3.52319, but the derivative is 0.839949
}
