package lanczos

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func spectrumOf(diagonal, start []float64, steps int) *Spectrum {
	it := New(func(dst, v []float64) { floats.MulTo(dst, diagonal, v) }, start)
	for range steps {
		it.Step()
	}
	return it.Spectrum()
}

func TestAWholeSpaceGivesTheEigenpairsAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1e-123, 1, 1e200} {
		diagonal, start := []float64{-2 * scale, scale, 5 * scale}, []float64{3, -1, 2}
		s := spectrumOf(diagonal, start, 9)
		require.InEpsilonSlice(t, diagonal, s.Values, 1e-13)
		for i := range diagonal {
			assert.InDelta(t, 1, math.Abs(s.Vector(i)[i]), 1e-13)
			assert.InDelta(t, start[i], s.Parts[i]*s.Vector(i)[i], 1e-13)
		}
	}
}

func TestFewStepsFindAnOutlyingEigenvalue(t *testing.T) {
	diagonal := floats.Span(make([]float64, 1000), 1, 2)
	diagonal[7] = 50
	assert.InDelta(t, 50, spectrumOf(diagonal, slices.Repeat([]float64{1}, 1000), 8).Norm(), 1e-9)
}

func TestTheIterationStopsWhereThereIsNothingToLearn(t *testing.T) {
	assert.Len(t, spectrumOf([]float64{1, 1, 4, 4}, []float64{1, 2, 3, 4}, 4).Values, 2)
	assert.Empty(t, spectrumOf([]float64{1, 2}, []float64{0, 0}, 2).Values)
	assert.Empty(t, spectrumOf([]float64{1, math.NaN()}, []float64{1, 1}, 2).Values)
}
