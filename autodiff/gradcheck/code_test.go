package gradcheck_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff/gradcheck"
)

func checkCode(t *testing.T, source string, gradient func(grad, x []float64)) *gradcheck.Report {
	t.Helper()
	report, err := gradcheck.CheckFunc(t.Context(), parse(t, source), gradient, gradcheck.Options{})
	require.NoError(t, err)
	return report
}

func scalar(derivative func(x float64) float64) func(grad, x []float64) {
	return func(grad, x []float64) { grad[0] = derivative(x[0]) }
}

func TestCodeMayRoundAndOverflow(t *testing.T) {
	for source, derivative := range map[string]func(float64) float64{
		"softplus(10*x)":   func(x float64) float64 { return 10 * math.Exp(10*x) / (1 + math.Exp(10*x)) },
		"sigmoid(x)":       func(x float64) float64 { s := 1 / (1 + math.Exp(-x)); return s * (1 - s) },
		"tanh(x)":          func(x float64) float64 { return 1 / math.Pow(math.Cosh(x), 2) },
		"(x - 1)^4":        func(x float64) float64 { return 4*x*x*x - 12*x*x + 12*x - 4 },
		"abs(x)":           func(x float64) float64 { return math.Copysign(1, x) },
		"sqrt(1 - x^2)":    func(x float64) float64 { return -x / math.Sqrt((1-x)*(1+x)) },
		"(1 - cos(x))/x":   func(x float64) float64 { return (x*math.Sin(x) - 2*math.Pow(math.Sin(x/2), 2)) / (x * x) },
		"(exp(x) - 1)/x":   func(x float64) float64 { return (x*math.Exp(x) - math.Expm1(x)) / (x * x) },
		"log(1 + x^2) + x": func(x float64) float64 { return (1 + x) * (1 + x) / (1 + x*x) },
	} {
		report := checkCode(t, source, scalar(derivative))
		assert.True(t, report.OK(), "%s\n%s", source, report)
		assert.False(t, report.Proved)
	}
}

func TestSlipsInCodeAreNamed(t *testing.T) {
	for _, c := range []struct {
		source   string
		gradient func(grad, x []float64)
		want     string
	}{
		{"x^2 + sin(4*x)", scalar(func(x float64) float64 { return 2*x + math.Cos(4*x) }), "lacks a factor of 4"},
		{"x^2 + 1e-8*x", scalar(func(x float64) float64 { return 2 * x }), "1e-8 is missing"},
		{"x^2 + relu(x - 40)", scalar(func(x float64) float64 { return 2 * x }), "right only for x < 40"},
		{"x^2", scalar(func(x float64) float64 { return 2 * math.Exp(math.Log(x)) }), "NaN"},
		{"x*y^2", func(grad, x []float64) { grad[1], grad[0] = x[1]*x[1], 2*x[0]*x[1] }, "swapped"},
		{"f(v[3]) = v@v", func(grad, v []float64) { grad[0], grad[1], grad[2] = 2*v[0], -2*v[1], 2*v[2] },
			"in entry [1], it has the wrong sign"},
	} {
		report := checkCode(t, c.source, c.gradient)
		require.Equal(t, gradcheck.Wrong, report.Verdict, c.source)
		assert.Contains(t, report.Hints[0].Text, c.want)
	}
}

func TestCodeThatIsSlightlyOffIsNotCalledRight(t *testing.T) {
	report := checkCode(t, "x^2", scalar(func(x float64) float64 { return 2 * x * (1 + 1e-11) }))
	assert.Equal(t, gradcheck.Undecided, report.Verdict)
}
