package enclose

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/interval"
)

func compileFunction(t *testing.T, f *g.Function) *Tape {
	t.Helper()
	tape, err := Compile(f.Params(), []*g.Node{f.Body()}, f.Guards())
	require.NoError(t, err)
	return tape
}

func valueAt(t *testing.T, tape *Tape, point ...float64) ball.Ball {
	t.Helper()
	values, err := tape.At(t.Context(), ball.Floats(point...), 128)
	require.NoError(t, err)
	return values[0]
}

func TestGuardsOutliveSimplification(t *testing.T) {
	x := g.Var("x", g.Shape{})
	tape := compileFunction(t, g.NewFunction([]*g.Node{x}, g.Exp(g.Log(x)), g.DomainOf(op.Log, "", x).Guards()))
	e := tape.NewEvaluator()
	assert.Equal(t, interval.Smooth, e.Over([]interval.Interval{{Lo: 1, Hi: 2}})[0].Grade)
	assert.Equal(t, interval.Partial, e.Over([]interval.Interval{{Lo: 0, Hi: 2}})[0].Grade)
	assert.Equal(t, interval.Undefined, e.Over([]interval.Interval{{Lo: -1, Hi: 0}})[0].Grade)
	assert.True(t, valueAt(t, tape, -1).IsUndefined())
	assert.Equal(t, 3.0, valueAt(t, tape, 3).Float64())
}

func TestDataIsNotCombinedInFloat64(t *testing.T) {
	x := g.Var("x", g.Vector(g.Fixed(1)))
	column := g.Data(array.Matrix(3, 1, []float64{0.1, 0.2, -0.30000000000000004}), "A")
	tape := compileFunction(t, g.NewFunction([]*g.Node{x}, g.Sum(g.MatMul(column, x)), nil))
	assert.True(t, valueAt(t, tape, 1).IsNegative(), "the float64 numbers do not cancel")
	assert.False(t, valueAt(t, tape.WithRounding(), 1).IsNonZero(), "but the numbers they came from may")
	assert.False(t, tape.IsExact())
}

func TestMorePrecisionSettlesACancellation(t *testing.T) {
	x := g.Var("x", g.Shape{})
	tape := compileFunction(t, g.NewFunction([]*g.Node{x}, g.Sub(x, g.Apply(op.Sin, x)), nil))
	values, err := tape.At(t.Context(), ball.Floats(1e-60), 128)
	require.NoError(t, err)
	assert.False(t, values[0].IsPositive())
	values, err = tape.At(t.Context(), ball.Floats(1e-60), 512)
	require.NoError(t, err)
	assert.InEpsilon(t, 1e-180/6, values[0].Float64(), 1e-12)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = tape.At(ctx, ball.Floats(1), 128)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAnInexactArgumentIsSeenToReachItsExtreme(t *testing.T) {
	v := g.Var("v", g.Shape{})
	sine := g.Apply(op.Sin, v)
	for o, want := range map[op.Op]float64{op.Max: 1, op.Min: 0} {
		reached := g.Equal(sine, g.Apply(o, sine, g.Neg(v), g.Zero))
		tape := compileFunction(t, g.NewFunction([]*g.Node{v}, reached, nil))
		assert.Equal(t, want, valueAt(t, tape, 1).Float64())
	}
}

func TestRefusals(t *testing.T) {
	long, y := g.Var("x", g.Vector(g.Fixed(maxEntries+1))), g.Var("y", g.Shape{})
	_, err := Compile([]*g.Node{long}, []*g.Node{g.Sum(long)}, nil)
	require.ErrorIs(t, err, g.ErrTooLarge)
	_, err = Compile(nil, []*g.Node{y}, nil)
	assert.EqualError(t, err, "y has no value")
}

func TestBoxesAllocateNothing(t *testing.T) {
	random := formulatest.New(1, 2)
	e := compileFunction(t, random.Function(random.Formula(6))).NewEvaluator()
	box := []interval.Interval{{Lo: 1, Hi: 2}, {Lo: 0.5, Hi: 0.75}}
	assert.Zero(t, testing.AllocsPerRun(10, func() { e.Over(box) }))
}

// The tree as drawn is the oracle, so this also shows that simplifying keeps values and domains.
func TestTapesAgreeWithTheFormulaAsDrawn(t *testing.T) {
	const p = ball.Precision(128)
	random := formulatest.New(2, 2)
	for range 2500 {
		formula := random.Formula(1 + random.IntN(4))
		tape := compileFunction(t, random.Function(formula))
		point, box := random.Point(), make([]interval.Interval, 2)
		for i := range point {
			if random.IntN(4) == 0 {
				point[i] = math.Round(point[i])
			}
			reach := math.Ldexp(1, 2-random.IntN(12))
			box[i] = interval.Interval{Lo: point[i] - reach*float64(random.IntN(2)), Hi: point[i] + reach}
		}
		want, got := formula.At(ball.Floats(point...), p), valueAt(t, tape, point...)
		over := tape.NewEvaluator().Over(box)[0]
		if lo, hi := want.Bounds(); want.IsReal() {
			require.False(t, got.IsUndefined() || p.Sub(got, want).IsNonZero(), "%v at %v: %v", formula, point, got)
			require.True(t, over.Lo <= hi && lo <= over.Hi, "%v over %v: %v misses %v", formula, box, over, want)
		} else if want.IsUndefined() {
			require.False(t, got.IsReal() || over.Grade >= interval.Defined, "%v is undefined at %v", formula, point)
		}
	}
}
