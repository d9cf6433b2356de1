package format_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

func parse(t *testing.T, text string) *g.Node {
	t.Helper()
	f, err := autodiff.Parse("sym A[n,n], X[m,n], v[n], u[m], K[2,3]\n" + text)
	require.NoError(t, err, text)
	return (*g.Function)(f).Body()
}

func TestEveryOperationIsWrittenAsTyped(t *testing.T) {
	texts := []string{
		"2*pi*x/(3*y) - x^y/n", "max(x, y) + min(x, 1)", "atan2(y, x)", "polygamma(1, x)", "(-x)^(1/3)",
		"where(x < y and not x, x <= y, x == 1 or y != 2)", "prod(v) + max(v) + min(v) + argmax(v) + argmin(v)",
		"logsumexp(X, axis=0)", "softmax(X, axis=1)", "X - sum(X, axis=1, keepdims=true)", "x*ones([m, n])",
		"X[1:, -1]", "v[-2::-1]", "concat(x, v)", "[[x, 0], [1, y]]", "reshape(K, 6)", "diag(v)@inv(A).T", "trace(A)",
		"cumsum(X, axis=0)", "sort(v) + sort(v, by=-v) + argsort(v)", "cholesky(K.T@K)",
		"X*outer(u, v)", "det(A) + log(det(A))", "solve(A, v)", "norm(X)", "isnan(x)",
		"gammainc(x, y) + gammaincc(x, y) + gammaincinv(x, y) + betainc(x, y, 1) + betaincinv(x, y, 1)",
		"gammainc_a(x, y)*gammainc_aa(x, y)", "betainc_a(x, y, x)*betainc_b(x, y, x)",
		"betainc_aa(x, y, x)*betainc_ab(x, y, x)*betainc_bb(x, y, x)",
		"wofz_re(x, y)*wofz_im(x, y)", "`a b` + 0.1", "X.T@(u*(X@v))",
		"iterate({s: s*x + 1}, from={s: y}, steps=4).last.s", "iterate({s: s*x}, from={s: 1}, steps=4).s[:4]",
		"ode({p: q, q: -p*x + t}, from={p: 1, q: 0}, at=[1, 2], start=y).q",
		"root(z^3 + z - x, z, from=y, over=0..1)", "integrate(exp(-x*z^2), z, y, inf)",
	}
	for o := op.Exp; o <= op.Softplus; o++ {
		texts = append(texts, o.String()+"(x)")
	}
	covered := map[op.Op]bool{op.Data: true, op.Cofactors: true} // data prints by its name, cofactors by the inverse
	for _, text := range texts {
		n := parse(t, text)
		assert.Equal(t, text, format.Text(n))
		for _, part := range g.Order(n) {
			covered[part.Op] = true
		}
	}
	for o := range op.Count {
		assert.True(t, covered[o], "no text has %v", o)
	}
}

func TestWhatOnlyDerivativesHoldParsesBack(t *testing.T) {
	x, u, v := parse(t, "X"), parse(t, "u"), parse(t, "v")
	for _, n := range []*g.Node{
		g.Mul(g.AsColumn(u), v), g.Add(g.AsColumn(u), v, x), g.Reduce(op.Softmax, x, g.All),
		g.Add(g.Transpose(x), g.Reduce(op.Sum, x, g.Across)),
	} {
		assert.Equal(t, n.Shape, parse(t, format.Text(n)).Shape)
	}
}

func TestRepeatedPartsAreWrittenOnce(t *testing.T) {
	n := parse(t, "x")
	for range 60 {
		n = g.Add(g.Apply(op.Sin, n), g.Apply(op.Cos, n))
	}
	text := format.Text(n)
	assert.Less(t, len(text), 4000)
	assert.True(t, parse(t, text).Same(n))
	assert.LessOrEqual(t, len(format.Brief(n)), 72)
}

func TestLongArraysGetALinePerRow(t *testing.T) {
	n := parse(t, "[[x + y, x*y], [0, sin(x)]]")
	assert.Equal(t, "[[x + y, x*y],\n [0, sin(x)]]", format.Within(n, 20))
	assert.NotContains(t, format.Within(n, 40), "\n")
}
