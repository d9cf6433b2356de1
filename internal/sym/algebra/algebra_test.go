package algebra_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
)

const arrays = "sym M[m,n], A[n,n], B[n,n], S[n,n] symmetric, u[n], v[n], r[m]; "

func parse(t *testing.T, source string) (*g.Node, algebra.Domain) {
	t.Helper()
	parsed, err := autodiff.Parse(arrays + source)
	require.NoError(t, err, source)
	f := (*g.Function)(parsed)
	return f.Body(), algebra.Domain{Guards: f.Guards()}
}

func TestIdentitiesAreProved(t *testing.T) {
	for _, source := range []string{
		"sin(3*x) - 3*sin(x) + 4*sin(x)^3",
		"tan(x/2) - sin(x)/(1 + cos(x))",
		"cos(x + y) - cos(x)*cos(y) + sin(x)*sin(y)",
		"softplus(x) - softplus(-x) - x",
		"sinh(asinh(x)) - x",
		"log(12*x) - 2*log(2) - log(3*x)",
		"sqrt(8*x) - 2*sqrt(2)*sqrt(x)",
		"max(x, y) - min(x, y) - abs(y - x)",
		"(x > 0) + (x < 0) + (x == 0) - 1",
		"dot(r, M@u) - dot(M.T@r, u)",
		"trace(A@B@A.T) - trace(A.T@A@B)",
		"trace(A.T@B) - sum(A*B)",
		"inv(A@B)@A - inv(B)",
		"solve(S, S.T@u) - u",
		"diag(u)@A@v - u*(A@v)",
		"sum(outer(r, u)*M) - r@M@u",
		"M@(sigmoid(u) - v) + M@sigmoid(-u) - M@(1 - v)",
		"sum(u - mean(u))",
	} {
		n, domain := parse(t, source)
		assert.True(t, domain.IsZero(t.Context(), n), source)
	}
}

func TestFalseIdentitiesAreNotProved(t *testing.T) {
	for _, source := range []string{
		"sqrt(x^2) - x",
		"log(x^2) - 2*log(abs(x) + 1e-30)",
		"sqrt(x*y)^3/(x*y) - x*sqrt(y/x)",
		"asin(sin(x)) - x",
		"sign(relu(x))^2 - 1",
		"x^len(u) - abs(x)^len(u)",
		"where(x > 0, 1/relu(x), 0)*relu(x) - 1",
		"sign(A - A.T)^2 - 1",
		"A@B - B@A",
		"A@u - A.T@u",
		"trace(A@B@S) - trace(B@A@S)",
		"sum(u*v) - sum(u)*sum(v)",
		"sum(A, axis=0) - sum(A.T, axis=0)",
		"inv(A*B) - inv(A)*inv(B)",
		"det(2*A) - 2*det(A)",
		"M@inv(M.T@M)@M.T@r - r",
	} {
		n, domain := parse(t, source)
		domain.AlmostEverywhere = true
		assert.False(t, domain.IsZero(t.Context(), n), source)
	}
}

func TestKinksCountUnlessLeftOut(t *testing.T) {
	n, domain := parse(t, "(x > 1)*(x >= 0) - (x >= 1)")
	assert.False(t, domain.IsZero(t.Context(), n))
	domain.AlmostEverywhere = true
	assert.True(t, domain.IsZero(t.Context(), n))
}

func TestSimplify(t *testing.T) {
	for source, want := range map[string]string{
		"(x^2 - 1)/(x^2 + 2*x + 1)":             "(x - 1)/(x + 1)",
		"diff(x/(1 + x^2))":                     "(1 - x^2)/(1 + x^2)^2",
		"diff(log(x + sqrt(x^2 + 1)))":          "1/sqrt(x^2 + 1)",
		"diff(relu(x)^2)":                       "2*max(x, 0)",
		"1/(x - 1) - 1/(x + 1)":                 "2/(x^2 - 1)",
		"x*y + x + y + 1":                       "(x + 1)*(y + 1)",
		"0.5*x + 0.25*(x + 2) - 1":              "0.75*x - 0.5",
		"cos(x)^2 - sin(x)^2":                   "cos(2*x)",
		"(exp(x) - exp(-x))/(exp(x) + exp(-x))": "tanh(x)",
		"sqrt(x^2 + 2*x + 1)":                   "abs(x + 1)",
		"log(x*y) - log(x)":                     "log(y)",
		"2*M.T@M@u - 2*M.T@r":                   "2*M.T@(M@u - r)",
		"(x + y)^1000 + 1":                      "(x + y)^1000 + 1",
	} {
		n, domain := parse(t, source)
		simpler, err := domain.Simplify(t.Context(), n)
		require.NoError(t, err)
		assert.Equal(t, want, format.Text(simpler), source)
	}
}

func TestExpand(t *testing.T) {
	for source, want := range map[string]string{
		"(a + b)^2*(a - b)":     "a^3 + a^2*b - a*b^2 - b^3",
		"(1 - x)*(1 + x + x^2)": "1 - x^3",
		"sin((x + 0.5)^2)":      "sin(x^2 + x + 0.25)",
		"M.T@(M@u - r)":         "M.T@M@u - M.T@r",
	} {
		n, _ := parse(t, source)
		expanded, err := algebra.Expand(t.Context(), n)
		require.NoError(t, err)
		assert.Equal(t, want, format.Text(expanded), source)
	}
}

func TestLimitsAndCancellation(t *testing.T) {
	for _, source := range []string{"(a + b + c + d)^500", "(x + 1)^1e9"} {
		n, domain := parse(t, source)
		_, err := algebra.Expand(t.Context(), n)
		require.ErrorIs(t, err, algebra.ErrTooLarge)

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = domain.Simplify(ctx, n)
		require.ErrorIs(t, err, context.Canceled)
	}
}

func TestSignsFromFactors(t *testing.T) {
	n, domain := parse(t, "diff(log(1 + exp(x)) + (x^3 + 4*x)/x - 2*x^2/2, x, x)")
	assert.True(t, domain.Implies(t.Context(), g.Guard{Need: g.NeedPositive, Arg: n}))

	n, domain = parse(t, "x^2 - 2*x*y + y^2")
	assert.True(t, domain.Implies(t.Context(), g.Guard{Need: g.NeedNonNegative, Arg: n}))
	assert.False(t, domain.Implies(t.Context(), g.Guard{Need: g.NeedPositive, Arg: n}))
	assert.Equal(t, "(x - y)^2", format.Text(domain.Fractions(t.Context(), n)[0].Numerator))
}
