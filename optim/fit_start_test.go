package optim_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/optim"
)

// TestFitFindsItsOwnStart makes data from known parameters, and asks for a fit at least as good as theirs.
func TestFitFindsItsOwnStart(t *testing.T) {
	doses := noisy(evenly(-10, -4, 25), func(x float64) float64 { return math.Pow(10, x) }, 0)
	near, far, times := evenly(0.1, 10, 120), evenly(6500, 6600, 200), evenly(1.7e9, 1.7e9+86400, 150)
	for _, c := range []struct {
		model, truth string
		x            []float64
	}{
		{"lo + (hi - lo)/(1 + (x/c)^h)", "lo=5; hi=95; c=3e-8; h=1.3", append([]float64{0}, doses...)},
		{"a*x/(K + x) + b*x/(M + x)", "a=1e-9; K=2e-9; b=2e-9; M=4e-6", doses},
		{"a*exp(-x/s) + b*exp(-x/t) + c*exp(-x/u)", "a=1; b=2; c=1; s=1e-9; t=1e-7; u=2e-5", doses},
		{"a*x^b + c", "a=3e12; b=0.4; c=1e9", doses},
		{"v*x/(K + x + x^2/I)", "v=8; K=1; I=4", near},
		{"D*p/(p - q)*(exp(-q*x) - exp(-p*x))", "D=40; p=2; q=0.3", near},
		{"a*exp(-g*x)*cos(w*x + p) + c", "a=2; g=0.3; w=19; p=2; c=7", near},
		{"a*sin(w*x + p) + b*sin(v*x + q)", "a=1; w=3; p=1; b=0.4; v=23; q=-2", near},
		{"K*P*exp(r*x)/(K + P*(exp(r*x) - 1))", "K=5e6; P=4e4; r=1.1", near},
		{"a*exp(-b*exp(-c*x))", "a=70; b=9; c=0.8", near},
		{"a*(T - x)^b", "a=2; T=10.3; b=0.33", near},
		{"(a + b*x)/(1 + c*x + d*x^2)", "a=1; b=2; c=-0.3; d=0.1", near},
		{"A/sqrt((w^2 - x^2)^2 + (g*x)^2)", "A=3; w=6; g=0.5", near},
		{"a*g^2/((x - m)^2 + g^2) + c", "a=-3; g=0.8; m=6563; c=10", far},
		{"a*exp(-((x - m)/s)^2) + b*exp(-((x - n)/t)^2) + c*exp(-((x - o)/u)^2)",
			"a=3; m=6520; s=4; b=1; n=6551; t=1.5; c=2; o=6580; u=7", far},
		{"a + b*max(x - k, 0)", "a=1; b=0.2; k=6570.2", far},
		{"where(x < k, a, b)", "a=1; b=2; k=6531.2", far},
		{"K/(1 + exp(-r*(x - m)))", "K=1e-7; r=2e-4; m=1700050000", times},
		{"a*sin(2*pi*x/P + p) + c", "a=3; P=5400; p=1; c=20", times},
	} {
		t.Run(c.model, func(t *testing.T) {
			truth := parseModel(t, c.truth+"; "+c.model, autodiff.Vector("x", c.x))
			clean, err := vm.Evaluate(t.Context(), (*graph.Function)(truth).Body())
			require.NoError(t, err)
			for seed := range uint64(3) {
				random, y, rss := rand.New(rand.NewPCG(seed, 0)), slices.Clone(clean.Data), 0.0
				for i := range y {
					noise := 0.005 * (slices.Max(clean.Data) - slices.Min(clean.Data)) * random.NormFloat64()
					y[i], rss = y[i]+noise, rss+noise*noise
				}
				fit := mustFit(t, c.model, c.x, y, optim.FitOptions{Seed: seed})
				assert.Equal(t, optim.Converged, fit.Status)
				assert.LessOrEqual(t, fit.RSS, rss)
			}
		})
	}
}

func TestFitCompletesAPartialStart(t *testing.T) {
	x, open := evenly(0, 100, 200), optim.Anywhere()
	y := noisy(x, func(x float64) float64 { return math.Exp(-(x-20)*(x-20)/4) + 2*math.Exp(-(x-70)*(x-70)/9) }, 0)
	for _, m := range []optim.Range{optim.Exactly(69), {Lo: 60, Hi: 80}} {
		fit := mustFit(t, "a*exp(-((x - m)/s)^2) + b*exp(-((x - n)/t)^2)", x, y,
			optim.FitOptions{FromRanges: []optim.Range{open, open, m, open, open, open}})
		assert.InDeltaSlice(t, []float64{2, 1, 70, 20, 3, 2}, fit.At, 1e-10)
	}
}
