package probe

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type formula func(x, g []float64) float64

func (f formula) Gradient(x, g []float64) float64 { return f(x, g) }

type everywhere struct{}

func (everywhere) Clamp([]float64) bool { return false }

func TestZeroFindsWhereSurfacesMeet(t *testing.T) {
	plane := formula(func(x, g []float64) float64 { g[0], g[1] = 1, 0; return x[0] - 1.234 })
	hyperbola := formula(func(x, g []float64) float64 { g[0], g[1] = x[1], x[0]; return x[0]*x[1] - 617 })
	x := []float64{-2, 0.5}
	normal := Zero(everywhere{}, x, func() bool { return true }, plane, plane, hyperbola)
	require.NotNil(t, normal)
	assert.Equal(t, []float64{1.234, 500}, Beside(x, normal)[0])
}

func TestDrawsLieInTheirRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		lo := math.Round(1000 * random.NormFloat64())
		hi := lo + [...]float64{1, 1e3, math.Inf(1)}[random.IntN(3)]
		x := AnyStyle(random, 6).Draw(random, lo, hi)
		require.True(t, lo <= x && x <= hi, "%v is outside %v..%v", x, lo, hi)
	}
}
