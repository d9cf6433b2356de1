package convex_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/optim/convex"
)

func TestAssumptions(t *testing.T) {
	const ridge = "sym X[m,n], y[m], a; f(w[n]) = sum((X@w - y)^2) + a*sum(w^2)"
	const mixed, general = "sym a; f(x, y) = x^2 + a*x*y + y^2", "sym a, b, c; f(x, y) = a*x^2 + b*x*y + c*y^2"
	for _, c := range []struct {
		line, assume string
		want         convex.Verdict
	}{
		{ridge, "a >= 0", convex.Convex},
		{ridge, "a >= -100", convex.NotConvex},
		{mixed, "abs(a) <= 2", convex.Convex},
		{mixed, "a^2 < 4", convex.Convex},
		{mixed, "abs(a) <= 2.001", convex.NotConvex},
		{mixed, "100 < a < 100.5", convex.NotConvex},
		{general, "a >= 0 and c >= 0 and b^2 <= 4*a*c", convex.Convex},
		{general, "b^2 <= 4*a*c", convex.NotConvex},
		{"sym p; f(x) = x^p | 0..inf", "p > 0", convex.NotConvex},
		{"sym p; f(x) = x^p | 0..inf", "p >= 1", convex.Convex},
		{"sym a; f(x) = ((a - 7.3)^2 - 0.001)*x^2", "a > 0", convex.NotConvex},
		{"(x - y)^3", "x >= y", convex.Convex},
		{"-x*y", "x + y == 1", convex.Convex},
		{"x^2", "abs(x) >= 1", convex.NotConvex},
	} {
		condition, _ := read(t, c.assume)
		result := check(t, c.line, convex.Options{Assume: []*autodiff.Func{condition}})
		assert.Equal(t, c.want, result.Verdict, "%s given %s: %s", c.line, c.assume, result.Reason)
	}
}

func TestSets(t *testing.T) {
	for want, lines := range map[convex.Verdict][]string{
		convex.Convex: {
			"x^2 + y^2 <= 1", "x + y == 1", "x > 0 and x*y >= 1", "x/y <= 2 and y > 0", "exp(-x^2 - y^2) >= 0.5",
			"x^2 <= -1", "y >= x^3 | 0..inf", "sym v[n]; norm(v) <= 1", "abs(x) + abs(y) < 1",
		},
		convex.NotConvex: {
			"x^2 + y^2 >= 1", "x^2 + y^2 == 1", "x != 0", "x*y >= 1", "x < 0 or x > 1", "x/y <= 2",
			"sqrt(abs(x)) + sqrt(abs(y)) <= 1", "y <= 1e-4*x^2 and abs(x) <= 1",
		},
	} {
		for _, line := range lines {
			result := check(t, line, convex.Options{})
			assert.True(t, result.Set, line)
			assert.Equal(t, want, result.Verdict, line)
		}
	}
}

func TestConcaveMirrorsConvex(t *testing.T) {
	for source, want := range map[string]convex.Verdict{
		"log(x) + sqrt(y)": convex.Concave, "where(x >= 0, -x^3, -inf)": convex.Concave,
		"x^2": convex.NotConcave, "-1/x^2": convex.NotConcave,
	} {
		f, _ := read(t, source)
		result, err := convex.CheckConcave(t.Context(), f, convex.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, result.Verdict, source)
	}
}

func TestAnEndIsNotRounded(t *testing.T) {
	for line, isConvex := range map[string]bool{
		"(x - 1)^3 | 1 - 1e-17..2": false, "(x - 1)^3 | 1 + 1e-17..2": true, "(x - 1)^3 | exp(-1e-20)..2": false,
		"sin(x) | 3.141592653589793..4": false, "sin(x) | pi..4": true, "(3*x - 1)^3 | 0.3333333333333333..1": false,
	} {
		assert.Equal(t, isConvex, check(t, line, convex.Options{}).Verdict == convex.Convex, line)
	}
}

func TestADeepFormulaIsDecided(t *testing.T) {
	source := "s = x\n" + strings.Repeat("s = sin(s) + x/2\n", 1000) + "s"
	assert.Equal(t, convex.NotConvex, check(t, source, convex.Options{}).Verdict)
}
