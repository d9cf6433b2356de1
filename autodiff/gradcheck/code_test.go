package gradcheck_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff/gradcheck"
	"gdsh/internal/verify/probe"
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

func TestCodeIsAllowedThePrecisionThatItShows(t *testing.T) {
	const f = "sin(pi*x) + x^3/3"
	exact := func(x float64) float64 { return math.Pi*math.Cos(math.Pi*x) + x*x }
	for want, derivative := range map[string]func(float64) float64{
		"points, within rounding": exact,
		"rounding of float32": func(x float64) float64 {
			y := float32(x)
			return float64(math.Pi*float32(math.Cos(float64(math.Pi*y))) + y*y)
		},
		"to the 4 digits given":   func(x float64) float64 { return probe.ToDigits(exact(x), 4) },
		"constant in it may be r": func(x float64) float64 { return 3.141592654*math.Cos(3.141592654*x) + x*x },
	} {
		report := checkCode(t, f, scalar(derivative))
		assert.True(t, report.OK(), report)
		assert.Contains(t, report.String(), want)
		report = checkCode(t, f, scalar(func(x float64) float64 { return -derivative(x) }))
		assert.Equal(t, gradcheck.Sign, report.Hints[0].Kind, report)
	}
	report := checkCode(t, f, scalar(func(x float64) float64 { return exact(x) * (1 + 1e-7) }))
	assert.Equal(t, gradcheck.Wrong, report.Verdict, report)
}

func TestAJacobianInCodeIsWrittenByRows(t *testing.T) {
	const f = "f(x, y) = [x*y, x + sin(y)]"
	assert.True(t, checkCode(t, f, func(j, p []float64) { copy(j, []float64{p[1], p[0], 1, math.Cos(p[1])}) }).OK())
	report := checkCode(t, f, func(j, p []float64) { copy(j, []float64{p[1], 1, p[0], math.Cos(p[1])}) })
	assert.Equal(t, gradcheck.Transpose, report.Hints[0].Kind, report)
}
