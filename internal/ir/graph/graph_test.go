package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

var (
	x, y = g.Var("x", g.Shape{}), g.Var("y", g.Shape{})
	n    = g.Dim{Name: "n"}
	v, a = g.Var("v", g.Vector(n)), g.Var("A", g.Matrix(n, n))
)

func TestConstructorsSimplify(t *testing.T) {
	for want, node := range map[string]*g.Node{
		"2*x + y":     g.Add(x, y, x),
		"-y":          g.Sub(x, g.Add(x, y)),
		"x^(3/2)":     g.Mul(x, g.Sqrt(x)),
		"abs(x)":      g.Sqrt(g.Square(x)),
		"softplus(x)": g.Log(g.Add(g.One, g.Exp(x))),
		"sigmoid(x)":  g.Div(g.Exp(x), g.Add(g.One, g.Exp(x))),
		"1/x":         g.Div(g.Apply(op.Sign, x), g.Apply(op.Abs, x)),
		"x*sum(v)":    g.Sum(g.Mul(x, v)),
		"v^2":         g.MatMul(g.Diag(v), v),
		"inv(A.T@A)":  g.Transpose(g.Inv(g.MatMul(g.Transpose(a), a))),
		"inv(A@A).T":  g.Transpose(g.Inv(g.MatMul(a, a))),
		"x^2 - y^2":   g.Det(g.Stack(g.Stack(x, y), g.Stack(y, x))),
	} {
		assert.Equal(t, want, format.Text(node))
	}
}

func TestSameIgnoresOnlyTheOrderOfTermsAndFactors(t *testing.T) {
	assert.True(t, g.Add(g.Mul(x, y), g.One).Same(g.Add(g.One, g.Mul(y, x))))
	assert.False(t, g.Pow(x, y).Same(g.Pow(y, x)))
	assert.False(t, g.MatMul(a, g.Transpose(a)).Same(g.MatMul(g.Transpose(a), a)))
}

func TestSubstitutePutsAllInAtOnce(t *testing.T) {
	swap := g.Binding{Values: map[string]*g.Node{"x": y, "y": x}, Sizes: map[string]g.Dim{"n": g.Fixed(4)}}
	assert.Equal(t, "y - x + mean(v)", format.Text(g.Substitute(swap, g.Add(x, g.Neg(y), g.Mean(v, g.All)))[0]))
}

func TestLeastSizesKeepIndexesInRange(t *testing.T) {
	for least, span := range map[int]g.Span{
		5: g.At(g.Fixed(4)),
		2: g.At(g.Dim{Name: "n", N: -2}),
		3: {Start: g.Dim{Name: "n", N: -1}, Step: -1, Count: g.Fixed(3)},
	} {
		assert.Equal(t, map[string]int{"n": least}, g.LeastSizes(g.Index(v, g.Place{span})))
	}
}

func TestEntriesNeedKnownSizesAndABudget(t *testing.T) {
	pair := g.Var("p", g.Vector(g.Fixed(2)))
	entries, err := g.Entries(100, g.Outer(pair, pair))
	require.NoError(t, err)
	assert.Equal(t, "[p[0]^2, p[0]*p[1], p[1]*p[0], p[1]^2]", format.Text(g.Stack(entries[0]...)))
	_, err = g.Entries(3, g.Outer(pair, pair))
	require.ErrorIs(t, err, g.ErrTooLarge)
	_, err = g.Entries(100, g.Sum(v))
	require.ErrorIs(t, err, g.ErrTooLarge)
}
