package optim_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/optim"
)

func BenchmarkFit(b *testing.B) {
	const peaks = "b0*exp(-b1*x) + b2*exp(-((x - b3)/b4)^2) + b5*exp(-((x - b6)/b7)^2)"
	twoPeaks := func(x float64) float64 {
		return 99*math.Exp(-x/95) + 100*math.Exp(-(x-67)*(x-67)/530) + 72*math.Exp(-(x-179)*(x-179)/340)
	}
	near := []float64{97, 0.009, 100, 65, 20, 70, 178, 16.5}
	line, decay := func(x float64) float64 { return 3 + x/2 }, func(x float64) float64 { return 90*math.Exp(-x/60) + 5 }
	for _, c := range []struct {
		name, model string
		truth       func(float64) float64
		rows        int
		from        []float64
	}{
		{"line/20", "a + b*x", line, 20, nil},
		{"line/10000000", "a + b*x", line, 10_000_000, nil},
		{"decay/20/from", "a*exp(-k*x) + c", decay, 20, []float64{50, 0, 0.05}},
		{"decay/20/no start", "a*exp(-k*x) + c", decay, 20, nil},
		{"peaks/250/from", peaks, twoPeaks, 250, near},
		{"peaks/250/no start", peaks, twoPeaks, 250, nil},
		{"peaks/1000000/from", peaks, twoPeaks, 1_000_000, near},
		{"peaks/1000000/no start", peaks, twoPeaks, 1_000_000, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			x := evenly(1, 250, c.rows)
			y, model := noisy(x, c.truth, 2.5), parseModel(b, c.model)
			b.ReportAllocs()
			for b.Loop() {
				fit, err := optim.Fit(b.Context(), model, optim.Columns{"x": x}, y, optim.FitOptions{From: c.from})
				require.NoError(b, err)
				require.True(b, fit.Converged())
			}
		})
	}
}

func BenchmarkFitOfManyColumns(b *testing.B) {
	const rows, cols = 20_000, 300
	noise := func(n int) []float64 { return noisy(make([]float64, n), math.Abs, 1) }
	model, y := parseModel(b, "f(w[300]) = X@w", autodiff.Matrix("X", rows, cols, noise(rows*cols))), noise(rows)
	for b.Loop() {
		_, err := optim.Fit(b.Context(), model, nil, y, optim.FitOptions{})
		require.NoError(b, err)
	}
}

func BenchmarkFitByOfManySmallGroups(b *testing.B) {
	const groups, rows = 1000, 50
	x, by := slices.Repeat(evenly(0, 10, rows), groups), optim.Factor{Levels: make([]string, groups)}
	by.Codes = xslices.Map(xslices.Indexes(len(x)), func(row int) int { return row / rows })
	r := optim.Response{Model: parseModel(b, "a*exp(-k*x) + c"), Columns: optim.Columns{"x": x}}
	r.Values = noisy(x, decay, 0.05)
	b.ReportAllocs()
	for b.Loop() {
		_, err := optim.FitBy(b.Context(), optim.FitOptions{From: []float64{1}}, r, by)
		require.NoError(b, err)
	}
}
