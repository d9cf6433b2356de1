package codegen_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/autodiff/codegen"
)

func ExampleExport() {
	f, err := autodiff.Parse("f(x, y) = y*log(x) + (x - y)^2")
	if err != nil {
		log.Fatal(err)
	}
	source, err := codegen.Export(context.Background(), f, codegen.C, codegen.Options{Name: "cost"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(source)
	// Output:
	// // Exported by gdsh.
	// //
	// // The function is cost(x, y) = y*log(x) + (x - y)^2.
	// //
	// // Where it is undefined, all results are NaN.
	//
	// #include <math.h>
	// #include <stdlib.h>
	//
	// static void fill(double *x, size_t n, double value) {
	//     for (size_t i = 0; i < n; i++) {
	//         x[i] = value;
	//     }
	// }
	//
	// // Gives the value.
	// double cost_value(double x, double y) {
	//     if (!(x > 0)) {
	//         return NAN;
	//     }
	//     double t1 = x - y;
	//     return y*log(x) + t1*t1;
	// }
	//
	// // Gives the value, and the gradient by x, y.
	// double cost_grad(double x, double y, double gradient[2]) {
	//     if (!(x > 0)) {
	//         fill(gradient, 2, NAN);
	//         return NAN;
	//     }
	//     double t1 = log(x);
	//     double t2 = x - y;
	//     gradient[0] = y/x + 2*t2;
	//     gradient[1] = t1 - 2*t2;
	//     return y*t1 + t2*t2;
	// }
}

func ExampleExport_data() {
	f, err := autodiff.Parse("f(slope) = sum((slope*x - y)^2)",
		autodiff.Vector("x", []float64{1, 2, 3}), autodiff.Vector("y", []float64{2.1, 3.9, 6.2}))
	if err != nil {
		log.Fatal(err)
	}
	source, err := codegen.Export(context.Background(), f, codegen.Go, codegen.Options{Name: "loss"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(source)
	// Output:
	// // Exported by gdsh.
	// //
	// // The function is loss(slope) = sum((slope*x - y)^2).
	// //   - x is given data, a vector of 3.
	// //   - y is given data, a vector of 3.
	//
	// package model
	//
	// // Loss returns the value.
	// func Loss(slope float64, x, y []float64) float64 {
	// 	if len(x) != 3 || len(y) != 3 {
	// 		panic("an argument has the wrong length")
	// 	}
	// 	t1 := 0.0
	// 	for i := 0; i < 3; i++ {
	// 		t2 := slope*x[i] - y[i]
	// 		t1 += t2 * t2
	// 	}
	// 	return t1
	// }
	//
	// // LossGrad returns the value, and the gradient by slope.
	// func LossGrad(slope float64, x, y []float64) (float64, []float64) {
	// 	if len(x) != 3 || len(y) != 3 {
	// 		panic("an argument has the wrong length")
	// 	}
	// 	gradient := make([]float64, 1)
	// 	t1 := make([]float64, 3)
	// 	for i := 0; i < 3; i++ {
	// 		t1[i] = slope*x[i] - y[i]
	// 	}
	// 	t2 := 0.0
	// 	for i := 0; i < 3; i++ {
	// 		t2 += t1[i] * t1[i]
	// 	}
	// 	t3 := 0.0
	// 	for i := 0; i < 3; i++ {
	// 		t3 += x[i] * t1[i]
	// 	}
	// 	gradient[0] = 2 * t3
	// 	return t2, gradient
	// }
}

func ExampleExport_latex() {
	f, err := autodiff.Parse("sym A[m,n], x[n], b[m]; sum((A@x - b)^2)/2 + lambda*norm(x, 1)")
	if err != nil {
		log.Fatal(err)
	}
	formula, err := codegen.Export(context.Background(), f, codegen.LaTeX, codegen.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(formula)
	// Output: \frac{1}{2} \lVert A x - b \rVert^{2} + \lambda \lVert x \rVert_{1}
}
