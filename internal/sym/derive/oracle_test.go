package derive_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
)

// differences returns the first and second difference quotients of f along the sum of
// some axes, with a step of 2^-100. The formula as drawn is evaluated, not its graph.
func differences(f *formulatest.Formula, point []float64, axes ...int) (first, second ball.Ball) {
	const p, stepBits = ball.Precision(384), 100
	at := func(steps int64) ball.Ball {
		moved := ball.Floats(point...)
		for _, axis := range axes {
			moved[axis] = p.Add(moved[axis], ball.Int(steps).Shift(-stepBits))
		}
		return f.At(moved, p)
	}
	before, after := at(-1), at(1)
	return p.Sub(after, before).Shift(stepBits - 1), p.Sub(p.Add(after, before), at(0).Shift(1)).Shift(2 * stepBits)
}

func TestDerivativesAgreeWithDifferenceQuotients(t *testing.T) {
	random, compared := formulatest.New(1, 2), 0
	for range 600 {
		formula, point := random.Formula(1+random.IntN(4)), random.Point()
		axes := [][]int{{0}, {1}, {0, 1}}[random.IntN(3)]
		first, second := differences(formula, point, axes...)
		if lo, hi := second.Bounds(); !(hi-lo < 1e-6 && math.Abs(hi) < 1e9 && math.Abs(first.Float64()) < 1e9) {
			continue // undefined, or too steep for the step
		}
		f := random.Function(formula)
		gradient, err := derive.Gradient(t.Context(), f.Body(), f.Params())
		require.NoError(t, err)
		hessian, err := derive.Hessian(t.Context(), f.Body(), f.Params())
		require.NoError(t, err)
		derivative, curvature := graph.Zero, graph.Zero
		for _, i := range axes {
			derivative = graph.Add(derivative, gradient[i])
			for _, j := range axes {
				curvature = graph.Add(curvature, graph.Item(hessian, 2*i+j))
			}
		}
		tape, err := enclose.Compile(f.Params(), []*graph.Node{derivative, curvature}, f.Guards())
		require.NoError(t, err)
		got, err := tape.At(t.Context(), ball.Floats(point...), 384)
		require.NoError(t, err)
		if slices.ContainsFunc(got, func(b ball.Ball) bool { return !b.IsAccurate(60) && !b.IsZero() }) {
			continue // 0*inf, as in the derivative of sqrt(floor(x)), or a zero that no precision shows
		}
		compared++
		for i, want := range []float64{first.Float64(), second.Float64()} {
			assert.InDelta(t, want, got[i].Float64(), 1e-14*max(1, math.Abs(want)),
				"derivative %d of %v at %v along %v", i+1, formula, point, axes)
		}
	}
	assert.Greater(t, compared, 350)
}
