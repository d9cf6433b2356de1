package stabilize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

func TestTailsKeepTheirDigits(t *testing.T) {
	for _, c := range []struct {
		source          string
		at              []float64
		value, gradient float64
	}{
		{"tanh(x)", []float64{20}, 1, 1.6993417021166355e-17},
		{"1 - tanh(x)", []float64{20}, 8.496708510583178e-18, -1.6993417021166355e-17},
		{"1 - erf(x)", []float64{7}, 4.183825607779414e-23, -5.915962958003069e-22},
		{"log((1 + erf(x/sqrt(2)))/2)", []float64{-50}, -1254.8313611394199, 50.019984031905636},
		{"(exp(x) - 1)/1e-12", []float64{1e-12}, 1.0000000000005, 1e12},
		{"1 - cos(x)", []float64{1e-9}, 5e-19, 1e-9},
		{"log(1 + x)", []float64{1e-20}, 1e-20, 1},
		{"exp(2*x)/(1 + exp(x))^2 + x", []float64{800}, 801, 1},
		{"f(x[2]) = norm(x)", []float64{3e200, 4e200}, 5e200, 0.6},
		{"f(x[2]) = norm(x)", []float64{3e-200, 4e-200}, 5e-200, 0.6},
		{"f(x[2]) = norm(x, 100)", []float64{2000, 1000}, 2000, 1},
	} {
		f, err := autodiff.Parse(c.source)
		require.NoError(t, err)
		compiled, err := f.Compile(t.Context())
		require.NoError(t, err)
		gradient := make([]float64, len(c.at))
		compiled.Gradient(gradient, c.at)
		assert.InEpsilon(t, c.value, compiled.Value(c.at), 1e-11, c.source)
		assert.InEpsilon(t, c.gradient, gradient[0], 1e-11, c.source)
	}
}

func TestValuesAndGradientsWhereTheFormAsTypedFails(t *testing.T) {
	share := 1 / (1 + math.Exp(-1))
	for _, c := range []struct {
		source       string
		at, gradient []float64
		value        float64
	}{
		{"log(2 + exp(x))", []float64{800}, []float64{1}, 800},
		{"log(cosh(x))", []float64{-800}, []float64{-1}, 800 - math.Ln2},
		{"(exp(x) - exp(-x))/(exp(x) + exp(-x))", []float64{800}, []float64{0}, 1},
		{"exp(a)/(exp(a) + exp(b))", []float64{1000, 999}, []float64{share * (1 - share), share * (share - 1)}, share},
		{"f(x[2]) = log(exp(x[0])/sum(exp(x)))", []float64{-999, -1000},
			[]float64{1 - share, share - 1}, math.Log(share)},
		{"f(A[2,2]) = det(A)", []float64{1, 2, 2, 4}, []float64{4, -2, -2, 1}, 0},
		{"f(A[2,2]) = det(A@diag([1, 3]))", []float64{1, 2, 2, 4}, []float64{12, -6, -6, 3}, 0},
	} {
		f, err := autodiff.Parse(c.source)
		require.NoError(t, err)
		compiled, err := f.Compile(t.Context())
		require.NoError(t, err)
		gradient := make([]float64, len(c.at))
		compiled.Gradient(gradient, c.at)
		assert.InDelta(t, c.value, compiled.Value(c.at), 1e-12, c.source)
		assert.InDeltaSlice(t, c.gradient, gradient, 1e-12, c.source)
	}
}
