package op

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		{Cosh, 710, 1.1169973830808555e308},
		{Sinh, -710, -1.1169973830808555e308},
		{Erfcx, 30, 0.018795888861416751},
		{LambertW, 1, 0.5671432904097838},
		{Sigmoid, -700, 9.85967654375977e-305},
		{Softplus, 800, 800},
		{Softplus, -40, 4.248354255291589e-18},
		{Lgamma, 1e-310, 713.8013788281542},
		{Lgamma, -0.5, 1.2655121234846454},
	} {
		assert.InEpsilon(t, c.want, c.op.Unary()(c.x), 1e-13, "%v(%v)", c.op, c.x)
	}
	assert.InEpsilon(t, 1e-31, pow(1e-310, 0.1), 1e-13)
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

func TestIncompleteFunctionsOfSubnormalNumbers(t *testing.T) {
	assert.InEpsilon(t, 0x1p-530, betaInc(0.5, 1, 0x1p-1060), 1e-12)
	assert.InEpsilon(t, 0x1p-530*2/math.SqrtPi, gammaInc(0.5, 0x1p-1060), 1e-12)
	assert.InEpsilon(t, 1e-20*(1060*math.Ln2-0.5772156649015329), gammaIncC(1e-20, 0x1p-1060), 1e-12)
	assert.InEpsilon(t, -38.467405617144344, probit(0x1p-1074), 1e-15)
}

func TestIncompleteBetaKeepsItsDigitsAtATinyShape(t *testing.T) {
	for b := 1e-3; b > 1e-40; b /= 3 {
		for _, y := range []float64{0x1p-7, 0x1p-20, 0x1p-50} {
			assert.InEpsilon(t, -math.Expm1(b*math.Log(y)), betaInc(1, b, 1-y), 1e-9, "%g %g", b, y)
		}
	}
}

func TestIncompleteBetaAtTheCentreOfHugeShapes(t *testing.T) {
	for _, a := range []float64{1e14, 1e20, 1e300} {
		assert.InDelta(t, 0.5, betaInc(a, a, 0.5), 1e-15, a)
	}
	const a, b = 0x1p40, 0x3p40 // which the fraction can still take
	for _, x := range []float64{0.25 - 0x1p-23, 0.25, 0.25 + 0x1p-24} {
		assert.InDelta(t, lowerTail(betaTail(jet{v: a}, jet{v: b}, x).v), betaInc(a, b, x), 1e-9, x)
	}
}

func TestTraitsHoldOfTheValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for o := Exp; o.IsUnary(); o++ {
		f, traits := o.Unary(), o.Traits()
		first, last := traits.Domain.Ends()
		least, most := traits.Range.Ends()
		for range 2000 {
			const h = 1.0 / 64
			x := 8*r.Float64() - 4
			y := f(x)
			require.Equal(t, x < first || x > last, math.IsNaN(y), "the domain of %v at %v", o, x)
			if math.IsNaN(f(x-h) + f(x+h)) {
				continue
			}
			require.True(t, least <= y && y <= most, "the range of %v at %v", o, x)
			require.GreaterOrEqual(t, float64(traits.Direction)*(f(x+h)-y), 0.0, "the direction of %v at %v", o, x)
			require.True(t, traits.Parity != Even || f(-x) == y, "%v is even", o)
			require.True(t, traits.Parity != Odd || f(-x) == -y, "%v is odd", o)
			require.True(t, traits.Sign != KeepsSign || sign(y) == sign(x), "%v keeps the sign", o)
			require.True(t, traits.Sign != Positive || y > 0, "%v is positive", o)
			convexity := traits.Convexity.Above
			if x < 0 {
				convexity = traits.Convexity.Below
			}
			if math.Abs(x) > h {
				require.GreaterOrEqual(t, float64(convexity)*(f(x-h)-2*y+f(x+h)), -1e-14, "the curvature of %v", o)
			}
		}
	}
}

// The values are SciPy's.
func TestFunctionsOfSeveralNumbers(t *testing.T) {
	assert.InEpsilon(t, 0.21849261527489067, real(faddeeva(1, 2)), 1e-14)
	assert.InEpsilon(t, -0.09299780939260188, imag(faddeeva(-1, 2)), 1e-14)
	assert.InEpsilon(t, math.Exp(-100), real(faddeeva(10, 0)), 1e-14)
	assert.InEpsilon(t, 51*math.Exp(-50), gammaIncC(2, 50), 1e-13)
	assert.InEpsilon(t, 11.0/16, betaInc(2, 3, 0.5), 1e-14)
	assert.True(t, math.IsNaN(gammaInc(-1, 1)))
	for _, p := range []float64{1e-200, 1e-5, 0.5, 0.999} {
		assert.InEpsilon(t, p, gammaInc(3.5, gammaIncInv(3.5, p)), 1e-12)
		assert.InEpsilon(t, p, betaInc(3.5, 20, betaIncInv(3.5, 20, p)), 1e-12)
	}
}
