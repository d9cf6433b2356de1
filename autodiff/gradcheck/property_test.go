package gradcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/autodiff/gradcheck"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
)

const seeds = 30

// drawn is a random function with its derivative by the first variable.
type drawn struct {
	*formulatest.Generator
	f          *g.Function
	derivative *g.Node
}

func draw(t *testing.T, seed uint64) drawn {
	functions := formulatest.Common()
	if seed%2 == 1 {
		functions = append(functions, op.Abs, op.Max, op.Min, op.Where)
	}
	generator := formulatest.New(seed, 1+int(seed%3)/2, functions...)
	f := generator.Function(generator.Formula(3))
	gradient, err := derive.Gradient(t.Context(), f.Body(), generator.Vars[:1])
	require.NoError(t, err)
	return drawn{generator, f, gradient[0]}
}

// verdictOn returns nothing if the function is defined nowhere.
func (d drawn) verdictOn(t *testing.T, claim *g.Node) gradcheck.Verdict {
	claims := map[string]*autodiff.Func{d.Vars[0].Name: (*autodiff.Func)(d.f.WithBody(claim))}
	report, err := gradcheck.CheckEach(t.Context(), (*autodiff.Func)(d.f), claims, gradcheck.Options{})
	if err != nil {
		require.ErrorContains(t, err, "no point was found")
		return ""
	}
	return report.Verdict
}

// disguised rewrites functions by identities, some of which the algebra does not know.
func disguised(n *g.Node) *g.Node {
	return g.Rewrite([]*g.Node{n}, func(m *g.Node) *g.Node {
		switch m.Op {
		case op.Cos:
			return g.Sub(g.One, g.Mul(g.Two, g.Square(g.Apply(op.Sin, g.Div(m.Args[0], g.Two)))))
		case op.Exp:
			return g.Add(g.Apply(op.Expm1, m.Args[0]), g.One)
		case op.Sigmoid:
			return g.Div(g.Add(g.One, g.Apply(op.Tanh, g.Div(m.Args[0], g.Two))), g.Two)
		case op.Sin:
			return g.Mul(m, g.Div(g.Apply(op.Atan2, g.One, g.Zero), g.Div(g.Pi, g.Two)))
		}
		return m
	})[0]
}

func TestTrueGradientsInOtherFormsAreNeverWrong(t *testing.T) {
	right := 0
	for seed := range uint64(seeds) {
		d := draw(t, seed)
		expanded, err := algebra.Expand(t.Context(), d.derivative)
		require.NoError(t, err)
		for _, claim := range []*g.Node{expanded, disguised(d.derivative)} {
			verdict := d.verdictOn(t, claim)
			assert.NotEqual(t, gradcheck.Wrong, verdict,
				"seed %d: %s | %s", seed, format.Text(d.f.Body()), format.Text(claim))
			if verdict == gradcheck.Right {
				right++
			}
		}
	}
	assert.Greater(t, right, 2*seeds*9/10)
}

func TestMutatedGradientsAreNeverRight(t *testing.T) {
	tiny := g.Num(number.Ratio(1, 1e15))
	tried := 0
	for seed := range uint64(seeds) {
		d := draw(t, seed)
		order := g.Order(d.derivative)
		target, mutation := order[d.IntN(len(order))], d.IntN(3)
		claim := g.Transform([]*g.Node{d.derivative}, order, func(n *g.Node, args []*g.Node) *g.Node {
			n = g.Rebuild(n, args)
			if n.Same(target) {
				return []*g.Node{g.Neg(n), g.Mul(g.Two, n), g.Add(n, tiny)}[mutation]
			}
			return n
		})[0]
		if d.differsSomewhere(t, claim) {
			tried++
			assert.Equal(t, gradcheck.Wrong, d.verdictOn(t, disguised(claim)),
				"seed %d: %s | %s", seed, format.Text(d.f.Body()), format.Text(claim))
		}
	}
	assert.Greater(t, tried, seeds/2)
}

// differsSomewhere tells a mutation that matters from one that does not, such as negating the base of a square.
func (d drawn) differsSomewhere(t *testing.T, claim *g.Node) bool {
	tape, err := enclose.Compile(d.Vars, []*g.Node{claim, d.derivative}, d.f.Guards())
	require.NoError(t, err)
	for range 8 {
		x := d.Point()
		for i := range x {
			x[i] += d.Float64() / 64 // off any kink
		}
		values, err := tape.At(t.Context(), ball.Floats(x...), 256)
		require.NoError(t, err)
		if ball.Precision(256).Sub(values[0], values[1]).IsNonZero() {
			return true
		}
	}
	return false
}
