package autodiff_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

func valueOf(t *testing.T, f *autodiff.Func, x ...float64) float64 {
	t.Helper()
	compiled, err := f.Compile(t.Context())
	require.NoError(t, err)
	return compiled.Value(x)
}

func parsed(t *testing.T, source string) *autodiff.Func {
	t.Helper()
	f, err := autodiff.Parse(source)
	require.NoError(t, err, source)
	return f
}

// Halving the distance from the point divides the error by 2^(order + 1).
func TestTaylorErrorHasItsOrder(t *testing.T) {
	for _, source := range []string{
		"exp(x)*cos(y)", "log(x + y^2)/x", "f(v[2]) = logsumexp(v*[1, 3])", "x^y + abs(x)",
	} {
		f := parsed(t, source)
		for order := range 5 {
			p, err := f.Taylor(t.Context(), []float64{1.5, 0.7}, order)
			require.NoError(t, err)
			miss := func(h float64) float64 { return valueOf(t, f, 1.5+h, 0.7+2*h) - valueOf(t, p, 1.5+h, 0.7+2*h) }
			assert.InDelta(t, order+1, math.Log2(miss(0.01)/miss(0.005)), 0.2, "%s to order %d", source, order)
		}
	}
}

func TestTaylorRefusesWhatIsNotSmooth(t *testing.T) {
	for _, source := range []string{
		"abs(x)", "sqrt(x)", "1/x", "log(x)", "floor(x)", "x^2.5", "abs(x)/x", "f(v[3]) = max(v)", "sin(x)/x^2",
	} {
		_, err := parsed(t, source).Taylor(t.Context(), nil, 3)
		assert.Error(t, err, source)
	}
}

func TestEveryStepIsAnIdentity(t *testing.T) {
	for _, source := range []string{
		"x^2*sin(3*x)", "(x^2 + 1)/(x - 1) - 5*exp(-x^2/2) + 7", "x^x + 2^(x^2) + sqrt(1 + x^2) - 3/x",
		"-x*log(x)*cos(x)/3", "2*x/(3*x^2*sin(x))", "atan2(x^2, 2)*max(x^2, 2*x)", "where(x > 1, x^3, -x)/sqrt(x)",
		"(1 - x)^-2*tanh(x/3)^3", "x/(1 + exp(-2*x)) + log(1 + exp(x^2))",
	} {
		steps, err := parsed(t, source).Steps(t.Context(), "x", "x")
		require.NoError(t, err)
		for _, step := range steps {
			left, right, _ := strings.Cut(strings.ReplaceAll(step.Equation, "d/dx(", "D(0 + "), " = ")
			side := func(text string) float64 { return valueOf(t, parsed(t, "f(x) = "+asDiff(text)), 1.3) }
			assert.InDelta(t, side(left), side(right), 1e-9*(1+math.Abs(side(left))), step.Equation)
		}
	}
}

// asDiff turns each D(u) into diff(u, x).
func asDiff(text string) string {
	before, rest, found := strings.Cut(text, "D(")
	if !found {
		return text
	}
	end := 0
	for depth := 1; depth > 0; end++ {
		depth += strings.Count(rest[end:end+1], "(") - strings.Count(rest[end:end+1], ")")
	}
	return before + "diff(" + rest[:end-1] + ", x)" + asDiff(rest[end:])
}

func ExampleFunc_Simplify() {
	f, _ := autodiff.Parse("sqrt(x^2) + max(x, 0)")
	positive, _ := autodiff.Parse("x > 0")
	simpler, _ := f.Simplify(context.Background(), positive)
	fmt.Println(simpler)
	// Output: 2*x
}
