package algebra_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
)

const precision = ball.Precision(128)

// forRandomFormulas checks that each rewriting of a formula has its value wherever it is defined.
func forRandomFormulas(t *testing.T, rewrite func(f *g.Function) []*g.Node) {
	families := [][]op.Op{
		nil, formulatest.Kinked(), {op.Exp, op.Log, op.Tanh, op.Sigmoid, op.Abs}, {op.Sin, op.Cos, op.Tan},
	}
	compared := 0
	for seed := range uint64(200) {
		draw := formulatest.New(seed, 1+int(seed%3), families[seed%4]...)
		formula := draw.Formula(3)
		forms := rewrite(draw.Function(formula))
		tape, err := enclose.Compile(draw.Vars, forms, nil)
		require.NoError(t, err)
		for i := range 6 {
			x := draw.Point()
			if i < 3 {
				x[0] = float64(i - 1) // kinks and poles like whole numbers
			}
			want := formula.At(ball.Floats(x...), precision)
			if !want.IsAccurate(30) && !want.IsZero() {
				continue
			}
			got, err := tape.At(t.Context(), ball.Floats(x...), precision)
			require.NoError(t, err)
			for k, value := range got {
				compared++
				assert.False(t, value.IsUndefined() || precision.Sub(value, want).IsNonZero(),
					"%s became %s, which at %v is %v and not %v", formula, format.Text(forms[k]), x, value, want)
			}
		}
	}
	assert.Greater(t, compared, 500)
}

func TestSimplifyKeepsValues(t *testing.T) {
	forRandomFormulas(t, func(f *g.Function) []*g.Node {
		simpler, err := algebra.Domain{Guards: f.Guards()}.Simplify(t.Context(), f.Body())
		require.NoError(t, err)
		return []*g.Node{simpler}
	})
}

func TestExpandKeepsValues(t *testing.T) {
	forRandomFormulas(t, func(f *g.Function) []*g.Node {
		expanded, err := algebra.Expand(t.Context(), f.Body())
		require.NoError(t, err)
		return []*g.Node{expanded}
	})
}

func TestFractionsKeepValues(t *testing.T) {
	forRandomFormulas(t, func(f *g.Function) []*g.Node {
		var forms []*g.Node
		for _, fraction := range (algebra.Domain{Guards: f.Guards()}).Fractions(t.Context(), f.Body()) {
			forms = append(forms, g.Div(fraction.Numerator, fraction.Denominator))
		}
		return forms
	})
}
