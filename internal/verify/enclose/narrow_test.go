package enclose

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/interval"
)

func evaluatorOf(t *testing.T, body *g.Node) *Evaluator {
	t.Helper()
	return compileFunction(t, g.NewFunction(g.Vars(body), body, nil)).NewEvaluator()
}

func TestNarrowSolvesForTheVariables(t *testing.T) {
	x, y := g.Var("x", g.Shape{}), g.Var("y", g.Shape{})
	e := evaluatorOf(t, g.Add(g.Square(g.Sub(x, g.One)), g.Apply(op.Abs, y)))
	box := []interval.Interval{interval.Entire(), interval.Entire()}
	e.Over(box)
	require.True(t, e.Narrow(box, []interval.Interval{upTo(interval.Point(4))}))
	assert.Equal(t, []interval.Interval{{Lo: -1, Hi: 3}, {Lo: -4, Hi: 4}}, box)
}

func TestNarrowIgnoresAnOutputThatIsAllowedAnything(t *testing.T) {
	e, box := evaluatorOf(t, g.Log(g.Var("x", g.Shape{}))), []interval.Interval{{Lo: -2, Hi: -1}}
	e.Over(box)
	assert.True(t, e.Narrow(box, []interval.Interval{interval.Entire()}))
}

func TestFarKeepsLeadingTerms(t *testing.T) {
	x := g.Var("x", g.Shape{})
	tail := []interval.Interval{from(interval.Point(64))}
	assert.Equal(t, from(interval.Point(64*63)), evaluatorOf(t, g.Sub(g.Square(x), x)).Far(tail, 0))
	assert.Less(t, evaluatorOf(t, g.Mul(x, g.Exp(g.Neg(x)))).Far(tail, 0).Hi, 1e-20)
	assert.Positive(t, evaluatorOf(t, g.Sub(x, g.Log(x))).Far(tail, 0).Lo)
}

func TestLogarithmsAreTamedByTheirArgument(t *testing.T) {
	x := g.Var("x", g.Shape{})
	for _, body := range []*g.Node{g.Mul(x, g.Log(x)), g.Mul(g.Log(x), g.Square(x)), g.Log(g.Pow(x, x))} {
		e := evaluatorOf(t, body)
		assert.Greater(t, e.Over([]interval.Interval{{Lo: 0, Hi: 1e-6}})[0].Lo, -1e-4)
		assert.Equal(t, interval.Undefined, e.Over([]interval.Interval{interval.Point(-2.5)})[0].Grade)
	}
}

func TestASineIsTamedByItsArgument(t *testing.T) {
	x := g.Var("x", g.Shape{})
	e := evaluatorOf(t, g.Div(g.Apply(op.Sin, g.Mul(g.Pi, x)), x))
	near := e.Over([]interval.Interval{{Lo: -1e-6, Hi: 1e-6}})[0]
	assert.Equal(t, interval.Partial, near.Grade)
	assert.True(t, near.Contains(math.Pi) && near.Width() < 1e-10, near)
	assert.True(t, e.Over([]interval.Interval{interval.Point(0.5)})[0].Contains(2))
	assert.Equal(t, interval.Undefined, e.Over([]interval.Interval{interval.Point(0)})[0].Grade)
}

func TestNarrowAndFarLoseNoPoint(t *testing.T) {
	functions := append(formulatest.Common(), op.Exp, op.Log, op.Pow, op.Abs, op.Max, op.Min, op.Where)
	random := formulatest.New(3, 2, functions...)
	for range 4000 {
		formula := random.Formula(1 + random.IntN(4))
		tape := compileFunction(t, random.Function(formula))
		point, box := random.Point(), make([]interval.Interval, 2)
		for i := range point {
			point[i] = math.Ldexp(math.Round(2*point[i]), random.IntN(2)*random.IntN(10)-1)
			reaches := [...]float64{0, 0.5, 3, math.Inf(1)}
			box[i] = interval.Interval{Lo: point[i] - reaches[random.IntN(4)], Hi: point[i] + reaches[random.IntN(4)]}
		}
		exact := valueAt(t, tape, point...)
		if !exact.IsReal() {
			continue
		}
		var value interval.Interval
		value.Lo, value.Hi = exact.Bounds()
		e, narrow := tape.NewEvaluator(), slices.Clone(box)
		require.False(t, e.Far(box, 0).Intersect(value).IsEmpty(), "%v over %v misses %v", formula, box, point)
		e.Over(narrow)
		kept := e.Narrow(narrow, []interval.Interval{value}) &&
			narrow[0].Contains(point[0]) && narrow[1].Contains(point[1])
		require.True(t, kept, "%v over %v loses %v", formula, box, point)
	}
}
