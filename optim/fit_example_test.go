package optim_test

import (
	"context"
	"fmt"
	"log"

	"gdsh/autodiff"
	"gdsh/optim"
)

func ExampleFit() {
	ctx := context.Background()
	model, err := autodiff.Parse("Vmax*s/(Km + s)")
	if err != nil {
		log.Fatal(err)
	}
	substrate := []float64{0.1, 0.2, 0.5, 1, 2, 5, 10}
	rate := []float64{1.3, 2.5, 4.5, 6.8, 8.5, 10.4, 11.1}

	fit, err := optim.Fit(ctx, model, optim.Columns{"s": substrate}, rate, optim.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Status)
	for i, name := range fit.Names {
		fmt.Printf("%s = %.3f ± %.3f\n", name, fit.At[i], fit.StdErr[i])
	}
	predicted, err := fit.Predict(ctx, optim.Columns{"s": {3, 20}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", predicted)
	// Output:
	// converged
	// Km = 0.798 ± 0.023
	// Vmax = 12.006 ± 0.099
	// [9.48 11.55]
}

func ExampleFit_bounds() {
	model, err := autodiff.Parse("a + b*x")
	if err != nil {
		log.Fatal(err)
	}
	fit, err := optim.Fit(context.Background(), model, optim.Columns{"x": {1, 2, 3}}, []float64{1, 4, 7},
		optim.FitOptions{Over: []optim.Range{optim.AtLeast(0)}, Sigma: []float64{0.5}})
	if err != nil {
		log.Fatal(err)
	}
	slope, _ := fit.Estimate("b")
	fmt.Printf("%.4f, held by %s\n", slope, fit.Constraints[0].Text)
	// Output: 2.1429, held by a >= 0
}

func ExampleFitResponses() {
	ctx := context.Background()
	weibull, err := autodiff.ParseDistribution("Weibull(shape, scale)")
	if err != nil {
		log.Fatal(err)
	}
	fit, err := optim.FitResponses(ctx, optim.FitOptions{}, optim.Response{
		Distribution: weibull,
		Values:       []float64{35, 80, 102, 150, 188, 240, 300, 300, 300},
		Censored:     []bool{6: true, true, true},
	})
	if err != nil {
		log.Fatal(err)
	}
	median, err := autodiff.Parse("quantile(Weibull(shape, scale), 0.5)")
	if err != nil {
		log.Fatal(err)
	}
	e, err := fit.Infer(ctx, median, 0.95)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f days, from %.0f to %.0f\n", e.Value, e.Low, e.High)
	// Output: 203 days, from 98 to 452
}

func ExampleFitResult_String() {
	line, err := autodiff.Parse("a + b*x")
	if err != nil {
		log.Fatal(err)
	}
	x, y := []float64{0, 1, 2, 3}, []float64{1, 3, 2, 6}
	fit, err := optim.Fit(context.Background(), line, optim.Columns{"x": x}, y, optim.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit)
	// Output:
	// solved directly, as the model is linear (qr)
	//      estimate  std error       95% interval
	//   a       0.9       1.21  -4.3167 .. 6.1167
	//   b       1.4      0.648  -1.3884 .. 4.1884
	//
	//   rows used           4
	//   residual deviation  1.449 on 2 degrees of freedom
	//   R²                  0.7
}
