package initial

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
)

func TestManyDrawsSuitTheData(t *testing.T) {
	const draws = 1000
	for _, c := range []struct {
		model        string
		first, last  float64
		lo, hi, part float64 // this part of the draws puts p between lo and hi
	}{
		{"f(p) = exp(-p*x)", 0, 1e-9, 1e8, 1e11, 0.5},
		{"f(p) = exp(-x/p)", 0, 1e12, 1e10, 1e13, 0.5},
		{"f(p) = x/(p + x)", 0, 1e-6, 1e-8, 1e-5, 0.2},
		{"f(p, s) = exp(-((x - p)/s)^2)", 1.7e9, 1.7e9 + 60, 1.7e9, 1.7e9 + 60, 0.6},
		{"f(p, m) = exp(-((x - m)/p)^2)", 1.7e9, 1.7e9 + 60, 0.5, 60, 0.4},
		{"f(p, c) = sin(p*x + c)", 5000, 5099, 0.01, math.Pi, 0.85},
		{"f(p) = where(x < p, 0, 1)", -9e5, -8e5, -9e5, -8e5, 0.85},
	} {
		x := make([]float64, 100)
		for i := range x {
			x[i] = c.first + (c.last-c.first)*float64(i)/99
		}
		model, err := autodiff.Parse(c.model, autodiff.Vector("x", x))
		require.NoError(t, err)
		f, response := (*graph.Function)(model), slices.Repeat([]float64{0.5}, len(x))
		g, err := New(t.Context(), f.Body(), f.Params(), response, 1, rand.New(rand.NewPCG(1, 1)))
		require.NoError(t, err)
		suitable := 0.0
		for range draws {
			point := slices.Repeat([]float64{math.NaN()}, f.Len())
			g.Draw(point)
			if c.lo <= point[0] && point[0] <= c.hi {
				suitable++
			}
		}
		assert.Greater(t, suitable/draws, c.part, c.model)
	}
}
