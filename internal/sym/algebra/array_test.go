package algebra_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
)

// arrayDraw draws formulas of arrays whose sizes are 1, 2 or 3.
type arrayDraw struct{ *rand.Rand }

func (d arrayDraw) size() g.Dim { return g.Fixed([...]int{1, 2, 2, 2, 3}[d.IntN(5)]) }

func (d arrayDraw) shape() g.Shape {
	return [...]g.Shape{{}, g.Vector(d.size()), g.Matrix(d.size(), d.size())}[d.IntN(3)]
}

func (d arrayDraw) formula(s g.Shape, depth int) *g.Node {
	sub := func(s g.Shape) *g.Node { return d.formula(s, depth-1) }
	if depth == 0 {
		if s.IsSquare() && d.IntN(4) == 0 {
			return g.StructuredVar("S"+s.String(), s, g.Symmetric)
		}
		return g.Var([...]string{"a", "b"}[d.IntN(2)]+s.String(), s)
	}
	smaller := d.shape()
	if joined, ok := s.Join(smaller); !ok || joined != s {
		smaller = s
	}
	switch d.IntN(8) {
	case 0:
		return g.Sub(sub(s), sub(smaller))
	case 1:
		return g.Mul(sub(s), sub(smaller))
	case 2:
		return g.Apply([...]op.Op{op.Exp, op.Sigmoid, op.Abs, op.Sin}[d.IntN(4)], sub(s))
	}
	return d.mixing(s, sub)
}

// mixing returns an operation that is not elementwise.
func (d arrayDraw) mixing(s g.Shape, sub func(g.Shape) *g.Node) *g.Node {
	rows, cols, inner := s.Dims[0], s.Dims[1], d.size()
	square := g.Matrix(inner, inner)
	choices := [][]func() *g.Node{{
		func() *g.Node { return g.Sum(sub(d.shape())) },
		func() *g.Node { return g.Trace(sub(square)) },
		func() *g.Node { return g.Det(sub(square)) },
		func() *g.Node { return g.Item(sub(square), inner.N-1) },
	}, {
		func() *g.Node { return g.MatMul(sub(g.Matrix(rows, inner)), sub(g.Vector(inner))) },
		func() *g.Node { return g.Reduce(op.Sum, sub(g.Matrix(inner, rows)), g.Down) },
		func() *g.Node { return g.Reduce(op.LogSumExp, sub(g.Matrix(rows, inner)), g.Across) },
		func() *g.Node { return g.Diagonal(sub(g.Matrix(rows, rows))) },
		func() *g.Node { return g.Solve(sub(g.Matrix(rows, rows)), sub(s)) },
	}, {
		func() *g.Node { return g.MatMul(sub(g.Matrix(rows, inner)), sub(g.Matrix(inner, cols))) },
		func() *g.Node { return g.Transpose(sub(g.Matrix(cols, rows))) },
		func() *g.Node { return g.Outer(sub(g.Vector(rows)), sub(g.Vector(cols))) },
		func() *g.Node { return g.MatMul(g.Inv(sub(g.Matrix(rows, rows))), sub(s)) },
		func() *g.Node { return g.MatMul(sub(s), g.Add(g.Diag(sub(g.Vector(cols))), g.Eye(cols))) },
		func() *g.Node { return g.Reduce(op.Softmax, sub(s), g.Axis(d.IntN(2))) },
	}}[s.Rank]
	return choices[d.IntN(len(choices))]()
}

func (d arrayDraw) point(vars []*g.Node) []float64 {
	var x []float64
	for _, v := range vars {
		entries := make([]float64, v.Shape.Len())
		for i := range entries {
			entries[i] = d.NormFloat64()
			if n := v.Shape.Dims[0].N; v.Structure == g.Symmetric && i%n < i/n {
				entries[i] = entries[i%n*n+i/n]
			}
		}
		x = append(x, entries...)
	}
	return x
}

func TestNormalFormsOfArraysKeepValues(t *testing.T) {
	for seed := range uint64(300) {
		d := arrayDraw{rand.New(rand.NewPCG(seed, 0))}
		n := d.formula(d.shape(), 2+int(seed%2))
		expanded, err := algebra.Expand(t.Context(), n)
		require.NoError(t, err)
		forms := []*g.Node{n, expanded}
		for _, f := range (algebra.Domain{}).Fractions(t.Context(), n) {
			forms = append(forms, g.Broadcast(g.Div(f.Numerator, f.Denominator), n.Shape))
		}
		tape, err := enclose.Compile(g.Vars(n), forms, nil)
		require.NoError(t, err, format.Text(n))
		values, err := tape.At(t.Context(), ball.Floats(d.point(g.Vars(n))...), precision)
		require.NoError(t, err)
		require.Len(t, values, len(forms)*n.Shape.Len())
		for i, value := range values {
			if want := values[i%n.Shape.Len()]; want.IsAccurate(60) && value.IsReal() {
				require.InDelta(t, want.Float64(), value.Float64(), 1e-9*(1+math.Abs(want.Float64())),
					"seed %d: %s became %s", seed, format.Text(n), format.Text(forms[i/n.Shape.Len()]))
			}
		}
	}
}
