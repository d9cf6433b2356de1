package op

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryOperationHasItsRows(t *testing.T) {
	for o := range Count {
		assert.NotEmpty(t, o.String(), "operation %d", o)
		assert.Equal(t, o.IsUnary(), o.Unary() != nil, o)
		assert.Equal(t, o.IsBinary(), o.Binary() != nil, o)
	}
}

func TestValuesWhereTheObviousFormulaFails(t *testing.T) {
	for _, c := range []struct {
		op      Op
		x, want float64
	}{
		{Exp, 709.5, 1.3549863193146328e308},
		{Log, 1e-310, -713.8013788281542},
		{Sigmoid, -700, 9.85967654375977e-305},
		{Softplus, 800, 800},
		{Softplus, -40, 4.248354255291589e-18},
		{Lgamma, -0.5, 1.2655121234846454},
	} {
		assert.InEpsilon(t, c.want, c.op.Unary()(c.x), 1e-13, "%v(%v)", c.op, c.x)
	}
	assert.Equal(t, 3.0, Log10.Unary()(1000))
}

func TestPolygamma(t *testing.T) {
	const eulerGamma = 0.5772156649015329
	assert.InEpsilon(t, -eulerGamma, polygamma(0, 1), 1e-14)
	assert.InEpsilon(t, math.Pi*math.Pi/6, polygamma(1, 1), 1e-14)
	for _, x := range []float64{-3.3, -0.5, 0.25, 7} {
		assert.InEpsilon(t, 2/(x*x*x), polygamma(2, x+1)-polygamma(2, x), 1e-10, "the recurrence at %v", x)
	}
}
