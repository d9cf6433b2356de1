package qr

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/linalg/simd"
)

func randomColumns(random *rand.Rand, rows, n int) [][]float64 {
	columns := make([][]float64, n)
	for j := range columns {
		for range rows {
			columns[j] = append(columns[j], random.NormFloat64()+0.5)
		}
	}
	return columns
}

func inBlocks(columns [][]float64, add func([][]float64)) {
	const blockRows = 7
	for first := 0; first < len(columns[0]); first += blockRows {
		var block [][]float64
		for _, column := range columns {
			block = append(block, column[first:min(first+blockRows, len(column))])
		}
		add(block)
	}
}

func triangleOf(columns [][]float64) *Triangle {
	t := NewTriangle(len(columns))
	inBlocks(columns, t.Add)
	return t
}

func TestFactorsKeepTheProductsOfColumns(t *testing.T) {
	for _, n := range []int{1, 5, manyColumns + 3} {
		columns := randomColumns(rand.New(rand.NewPCG(1, 1)), 100, n)
		gram, fromGram := NewGram(n), NewTriangle(n)
		inBlocks(columns, gram.Add)
		require.True(t, gram.Factor(fromGram))
		for _, r := range [][][]float64{triangleOf(columns).Columns(), fromGram.Columns()} {
			for j := range n {
				for i := range n {
					require.InDelta(t, simd.Dot(columns[i], columns[j]), simd.Dot(r[i], r[j]), 1e-11)
				}
			}
		}
	}
}

func TestGramRefusesNearlyDependentColumns(t *testing.T) {
	gram := NewGram(3)
	gram.Add([][]float64{{1, 1, 1}, {1, 1, 1.0001}, {1, 2, 3}})
	assert.False(t, gram.Factor(NewTriangle(3)))
}

func TestInverseIgnoresUnitsAndFindsDependentColumns(t *testing.T) {
	columns := [][]float64{
		{1e-200, 1e-200, 0, 0, 0}, {0, 0, 3e200, 4e200, 0}, {1, 2, 0, 0, 3}, {0, 1, 0, 0, 3}, {1, 1, 1, 1, 1},
	}
	p := NewPivoted(5, 1e-13)
	p.Factor(triangleOf(columns), []int{0, 1, 2, 3})
	assert.Len(t, p.Kept, 3)
	inverse, null := p.Inverse()
	assert.InEpsilon(t, 1/5e200, simd.Norm(inverse[1]), 1e-14)
	require.Len(t, null, 1)
	z := null[0]
	assert.Zero(t, z[1])
	assert.InEpsilonSlice(t, []float64{-1e200, -1}, []float64{z[0] / z[2], z[3] / z[2]}, 1e-14)
}

func TestMinimizeMeetsTheConditionsOfOptimality(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		n := 1 + random.IntN(7)
		columns := randomColumns(random, n+random.IntN(9), n+1)
		x, lo, hi, all := make([]float64, n), make([]float64, n), make([]float64, n), make([]int, n)
		for j := range n {
			all[j], lo[j], hi[j] = j, []float64{0, -0.2, math.Inf(-1)}[random.IntN(3)], random.Float64()
		}
		NewPivoted(n+1, 1e-13).Minimize(t.Context(), triangleOf(columns), all, x, lo, hi)
		residual := columns[n]
		for j := range n {
			simd.ScaleAdd(residual, -x[j], columns[j], residual)
		}
		for j := range n {
			pull := simd.Dot(columns[j], residual)
			require.True(t, lo[j] <= x[j] && x[j] <= hi[j])
			require.True(t, math.Abs(pull) < 1e-9 || pull < 0 && x[j] == lo[j] || pull > 0 && x[j] == hi[j])
		}
	}
}
