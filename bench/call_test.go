package bench

import (
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/optimize"

	"gdsh/autodiff"
	"gdsh/optim"
)

const rosenbrockSource = "100*(y - x^2)^2 + (1 - x)^2"

func rosenbrock(p []float64) float64 {
	x, y := p[0], p[1]
	return 100*(y-x*x)*(y-x*x) + (1-x)*(1-x)
}

func gradientByHand(grad, p []float64) {
	x, y := p[0], p[1]
	grad[0], grad[1] = -400*x*(y-x*x)-2*(1-x), 200*(y-x*x)
}

func gradientByDifferences(grad, p []float64) {
	fd.Gradient(grad, rosenbrock, p, &fd.Settings{Formula: fd.Central})
}

type gradient struct {
	name string
	at   func(grad, p []float64)
}

func gradients(b *testing.B) []gradient {
	f, err := autodiff.Parse(rosenbrockSource)
	require.NoError(b, err)
	compiled, err := f.Compile(b.Context())
	require.NoError(b, err)
	return []gradient{{"gdsh", compiled.Gradient}, {"hand", gradientByHand}, {"differences", gradientByDifferences}}
}

// BenchmarkGradient times one gradient of a function of two variables.
func BenchmarkGradient(b *testing.B) {
	for _, g := range gradients(b) {
		b.Run(g.name, func(b *testing.B) {
			b.ReportAllocs()
			grad, p := make([]float64, 2), []float64{-1.2, 1}
			for b.Loop() {
				g.at(grad, p)
			}
		})
	}
}

// BenchmarkMinimize times Minimize, deriving and compiling included, beside gonum's BFGS on each gradient.
func BenchmarkMinimize(b *testing.B) {
	start, minimum := []float64{-1.2, 1}, []float64{1, 1}
	b.Run("gdsh", func(b *testing.B) {
		f, err := autodiff.Parse(rosenbrockSource)
		require.NoError(b, err)
		var run *optim.Run
		for b.Loop() {
			run, err = optim.Minimize(b.Context(), f, optim.MinimizeOptions{From: start})
			require.NoError(b, err)
		}
		require.InDeltaSlice(b, minimum, run.At, 1e-5)
	})
	for _, g := range gradients(b) {
		b.Run("gonum/"+g.name, func(b *testing.B) {
			problem := optimize.Problem{Func: rosenbrock, Grad: g.at}
			settings := optimize.Settings{GradientThreshold: 1e-6}
			var result *optimize.Result
			for b.Loop() {
				var err error
				result, err = optimize.Minimize(problem, start, &settings, &optimize.BFGS{})
				require.NoError(b, err)
			}
			require.InDeltaSlice(b, minimum, result.X, 1e-5)
		})
	}
}
