package diagnose

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"gdsh/internal/solve/trustregion"
)

// valley is (y - x^2)^2 + k*x^6, whose Hessian at 0 is the same for every k.
type valley struct{ k float64 }

func (v valley) Gradient(at, g []float64) float64 {
	x, u := at[0], at[1]-at[0]*at[0]
	g[0], g[1] = -4*x*u+6*v.k*math.Pow(x, 5), 2*u
	return u*u + v.k*math.Pow(x, 6)
}

func (v valley) Curvature(at []float64) trustregion.Curvature {
	x, y, h := at[0], at[1], trustregion.NewBand(2, 2)
	h.SetDense(1, []float64{12*x*x - 4*y + 30*v.k*math.Pow(x, 4), -4 * x, -4 * x, 2})
	return h
}

func (valley) CrossesPole(_, _ []float64) bool { return false }

func TestProfilesTellWhatTheHessianCannotWithNoFacts(t *testing.T) {
	for _, k := range []float64{1, 1e-9, 0, -1e-9, -1} {
		search := trustregion.New(valley{k}, []float64{0, 0}, trustregion.Options{MaxSteps: 5000})
		got := Minimize(t.Context(), search, Facts{})
		assert.Equal(t, k >= 0, got == Minimum, "k = %g: verdict %d at %v", k, got, search.X)
	}
}

func TestOnlyABetterMinimumReplacesALostSearch(t *testing.T) {
	assert.True(t, End{Minimum, 1}.Replaces(End{Limit, 2}))
	assert.True(t, End{Minimum, 2}.Replaces(End{OutOfSteps, 2}))
	assert.False(t, End{Minimum, 2}.Replaces(End{Limit, 2}))
	assert.False(t, End{Plateau, 1}.Replaces(End{Stuck, 2}))
	assert.False(t, End{Minimum, 2}.IsLost())
}

func TestAPlaceKeepsToItsBudget(t *testing.T) {
	curvatures, products := floats.LogSpan(make([]float64, 30), 1, 1e3), 0
	p := Place{X: make([]float64, 30), Gradient: floats.ScaleTo(make([]float64, 30), 1e-4, curvatures), Products: 100}
	p.Times = func(dst, v []float64) {
		products++
		floats.MulTo(dst, curvatures, v)
	}
	assert.InEpsilon(t, 1e-4*math.Sqrt(30), p.NewtonLength(t.Context()), 1e-9)
	c, ok := p.Conditioning(t.Context())
	require.True(t, ok)
	assert.InEpsilon(t, 1e3, c.Number, 1e-9)
	assert.InEpsilon(t, 1, c.Scaled, 1e-9)

	p.Products, products = 2, 0
	assert.True(t, math.IsNaN(p.NewtonLength(t.Context())))
	_, ok = p.Conditioning(t.Context())
	assert.False(t, ok)
	assert.Equal(t, 2, products)
}
