package vm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
)

func TestChainsOfProductsAgreeWithReference(t *testing.T) {
	for seed := range uint64(200) {
		r := newGenerator(seed)
		side := func() int { return pick(r, 2, 3, 9, 40) }
		first := side()
		chain := g.Var("a", matrix(first, side()))
		vars := nodes(chain)
		for range 1 + r.IntN(15) {
			rows, cols := chain.Shape.Dims[1].N, side()
			next := pick(r, r.data(matrix(rows, cols)), g.Transpose(r.data(matrix(cols, rows))),
				g.Diag(r.data(vector(rows))), g.MatMul(g.Transpose(chain), r.data(matrix(first, cols))))
			chain = g.Div(g.MatMul(chain, next), g.Int(pick(r, 1, 1, 1, rows)))
		}
		square := g.MatMul(chain, g.Transpose(chain))
		outputs := nodes(pick(r, chain, g.Diagonal(square), g.MatMul(square, r.data(vector(first)))))
		x := r.numbers(g.TotalLen(vars))
		requireClose(t, newReference(vars, outputs, x).concat(outputs), run(t, vars, outputs, x), "a chain")
	}
}

func TestChainsAvoidLargeSquares(t *testing.T) {
	const rows, cols = 100_000, 10
	f, s, v := newGenerator(1).data(matrix(rows, cols)), g.Var("s", matrix(cols, cols)), g.Var("v", vector(rows))
	square := g.MatMul(g.MatMul(f, s), g.Transpose(f))
	for _, output := range nodes(g.Diagonal(square), g.MatMul(square, v), g.MatMul(g.MatMul(square, g.Diag(v)), f)) {
		p, err := Compile(t.Context(), nodes(s, v), nodes(output))
		require.NoError(t, err)
		assert.Less(t, p.Cost(), 4*rows*cols*cols)
	}
}

func TestLookupsNeedNoMatrixOfZerosAndOnes(t *testing.T) {
	for _, size := range [][3]int{{2, 2, 1}, {9, 5, 3}, {5000, 300, 1}, {3000, 200, 8}} {
		rows, choices, cols := size[0], size[1], size[2]
		k, table := g.Var("k", vector(rows)), g.Var("table", matrix(choices, cols))
		counting := make([]float64, choices)
		for i := range counting {
			counting[i] = float64(i)
		}
		picks := g.Equal(g.AsColumn(k), g.AsRow(g.Data(array.Vector(counting), "")))
		vars, looked := nodes(k, table), g.MatMul(picks, table)
		outputs := nodes(looked, g.MatMul(g.Transpose(picks), g.Square(looked)))
		r := newGenerator(1)
		x := r.numbers(g.TotalLen(vars))
		for i := range rows {
			x[i] = pick(r, float64(r.IntN(choices)), float64(r.IntN(choices)), -1, 0.5, float64(choices))
		}
		requireClose(t, newReference(vars, outputs, x).concat(outputs), run(t, vars, outputs, x), "a lookup")
		p, err := Compile(t.Context(), vars, outputs)
		require.NoError(t, err)
		assert.Less(t, p.Cost(), 10*(rows+choices)*cols)
	}
}
