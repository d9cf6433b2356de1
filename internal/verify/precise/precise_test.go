package precise

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// A difference quotient with a tiny step is worthless in float64, and equals the derivative.
func TestDifferenceQuotientsComeOutRightAtEveryScale(t *testing.T) {
	x := graph.Var("x", graph.Shape{})
	for o, derivative := range map[op.Op]func(float64) float64{
		op.Sin: math.Cos, op.Exp: math.Exp, op.Log: func(x float64) float64 { return 1 / x },
		op.Erfc: func(x float64) float64 { return -2 * math.Exp(-x*x) / math.SqrtPi },
	} {
		for digits := 20; digits < 400; digits += 160 {
			h := graph.Pow(graph.Int(10), graph.Int(-digits))
			quotient := graph.Div(graph.Sub(graph.Apply(o, graph.Add(x, h)), graph.Apply(o, x)), h)
			formula := Compile(graph.NewFunction([]*graph.Node{x}, quotient, nil))
			for _, at := range []float64{1e-3, 0.7, 12.5} {
				got := formula.Refine(t.Context(), []float64{at}, []float64{0})
				require.InEpsilon(t, derivative(at), got[0], 1e-13, "%v at %v with a step of 1e-%d", o, at, digits)
			}
		}
	}
}

func TestWhatHangsOnTheLastBitOfAnArgumentStaysAsItWas(t *testing.T) {
	x := graph.Var("x", graph.Shape{})
	gap := graph.NewFunction([]*graph.Node{x}, graph.Sub(x, graph.Num(number.Ratio(1, 3))), nil)
	require.Equal(t, []float64{0}, Compile(gap).Refine(t.Context(), []float64{1.0 / 3}, []float64{0}))
}
