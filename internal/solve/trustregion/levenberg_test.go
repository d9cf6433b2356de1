package trustregion

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/solve/bounds"
)

// decay fits a*exp(-k*t) to points.
type decay struct{ t, y []float64 }

func (decay) CrossesPole(_, _ []float64) bool { return false }

func (d decay) Linearize(x, gram, gradient []float64) (sum float64) {
	clear(gram)
	clear(gradient)
	for row, t := range d.t {
		e := math.Exp(-x[1] * t)
		r, j := x[0]*e-d.y[row], [2]float64{e, -x[0] * t * e}
		for a := range j {
			gradient[a] += j[a] * r
			for b := range a + 1 {
				gram[2*a+b] += j[a] * j[b]
			}
		}
		sum += r * r
	}
	return sum
}

func noisyDecay(timeUnit, heightUnit float64) decay {
	var d decay
	for i := range 20 {
		d.t = append(d.t, float64(i)*timeUnit)
		d.y = append(d.y, (3*math.Exp(-0.2*float64(i))+0.05*math.Sin(float64(i*i)))*heightUnit)
	}
	return d
}

func TestLevenbergMarquardtIsIndependentOfUnits(t *testing.T) {
	plain := New(LevenbergMarquardt(noisyDecay(1, 1), 2), []float64{1, 1}, Options{})
	require.Equal(t, Settled, plain.Settle(t.Context()))
	assert.Less(t, math.Hypot(plain.G[0], plain.G[1]), 1e-12)

	scaled := New(LevenbergMarquardt(noisyDecay(1e9, 1e-12), 2), []float64{1e-12, 1e-9}, Options{})
	require.Equal(t, Settled, scaled.Settle(t.Context()))
	assert.InEpsilon(t, plain.X[0], scaled.X[0]*1e12, 1e-13)
	assert.InEpsilon(t, plain.X[1], scaled.X[1]*1e9, 1e-13)
}

func TestLevenbergMarquardtStopsOnABound(t *testing.T) {
	box := bounds.Box{Lo: []float64{0, 0.5}, Hi: []float64{10, 2}}
	s := New(LevenbergMarquardt(noisyDecay(1, 1), 2), []float64{1, 1}, Options{Box: box})
	require.Equal(t, Settled, s.Settle(t.Context()))
	assert.Equal(t, 0.5, s.X[1])
	assert.InDelta(t, 0, s.G[0], 1e-13)
}
