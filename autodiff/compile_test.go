package autodiff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

func TestCallsOfASmallFunctionDoNotAllocate(t *testing.T) {
	f, err := autodiff.Parse("100*(y - x^2)^2 + (1 - x)^2")
	require.NoError(t, err)
	compiled, err := f.Compile(t.Context())
	require.NoError(t, err)
	x, gradient, value := []float64{2, 3}, make([]float64, 2), 0.0
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		value = compiled.Value(x)
		compiled.Gradient(gradient, x)
	}))
	assert.Equal(t, 101.0, value)
	assert.Equal(t, []float64{802, -200}, gradient)
}
