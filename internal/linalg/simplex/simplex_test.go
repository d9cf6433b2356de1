package simplex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// A feasible point whose cost meets the bound from the multipliers is optimal, and a conflict bounds 0 from above.
func TestSolutionsCarryTheirCertificates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var p Program
	for range 300 {
		n := 1 + random.IntN(12)
		p.Reset(slices.Repeat([]float64{-1}, n), slices.Repeat([]float64{1}, n))
		draw := func() []float64 {
			a := make([]float64, n)
			for j := range a {
				a[j] = float64(random.IntN(7) - 3)
			}
			return a
		}
		var rows [][]float64
		var limits []float64
		for i := range 2 * n {
			rows, limits = append(rows, draw()), append(limits, float64(random.IntN(5)-1))
			var entries []Entry
			for j, a := range rows[i] {
				entries = append(entries, Entry{j, a})
			}
			p.Add(entries, limits[i])
		}
		cost := draw()
		p.Aim(cost)
		reduced, bound := make([]float64, n), 0.0
		combine := func(i int, y float64) {
			floats.AddScaled(reduced, y, rows[i])
			bound -= y * limits[i]
		}
		if !p.Solve() {
			p.Conflict(combine)
			require.Positive(t, bound-floats.Norm(reduced, 1))
			continue
		}
		if random.IntN(2) == 0 {
			cost = draw()
			p.Reaim(cost)
			require.True(t, p.Solve())
		}
		copy(reduced, cost)
		p.Multipliers(combine)
		assert.InDelta(t, floats.Dot(cost, p.X), bound-floats.Norm(reduced, 1), 1e-8)
		assert.LessOrEqual(t, floats.Norm(p.X, math.Inf(1)), 1+1e-9)
		for i, a := range rows {
			assert.LessOrEqual(t, floats.Dot(a, p.X), limits[i]+1e-8)
		}
	}
}
