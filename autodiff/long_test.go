package autodiff_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

// At this length a derivative of quadratic size would be refused as too large.
const long = 6000

func gradientAt(t *testing.T, body string, x []float64) []float64 {
	f, err := autodiff.Parse(fmt.Sprintf("n = %d; f(x[n]) = %s", len(x), body))
	require.NoError(t, err)
	compiled, err := f.Compile(t.Context())
	require.NoError(t, err)
	gradient := make([]float64, len(x))
	compiled.Gradient(gradient, x)
	return gradient
}

func TestGradientOfALongProduct(t *testing.T) {
	const product = "prod(x[i] for i in range(n))"
	x, want := slices.Repeat([]float64{1}, long), slices.Repeat([]float64{6}, long)
	x[0], x[4000], want[0], want[4000] = 2, 3, 3, 2
	assert.Equal(t, want, gradientAt(t, product, x))

	clear(want)
	x[100], want[100] = 0, 6
	assert.Equal(t, want, gradientAt(t, product, x))
}

func TestTiesInALongMaxShareItsSlope(t *testing.T) {
	x, want := make([]float64, long), make([]float64, long)
	x[7], x[4000], want[7], want[4000] = 1, 1, 0.5, 0.5
	assert.Equal(t, want, gradientAt(t, "max(x[i] for i in range(n))", x))
}

func TestLongSeriesStayExact(t *testing.T) {
	f, err := autodiff.Parse(`assert sum(10^15*i + 1 for i in range(1000)) - 4995*10^17 == 1000
		assert mean(i for i in range(1001)) == 500 and max(-(i - 3)^2 for i in range(1000)) == 0
		sum(where(i == 700, x, i) for i in range(1000))`)
	require.NoError(t, err)
	assert.Equal(t, "498800 + x", f.String())
}
