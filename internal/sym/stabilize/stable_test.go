package stabilize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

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
