package gradcheck_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/autodiff/gradcheck"
	"gdsh/optim"
)

const (
	leastSquares = "sym A[m,n], x[n], b[m]; "
	squares      = "sym X[n,n], A[n,n], B[n,n], a[n], b[n]; "
	classifier   = "sym X[m,n], w[n], y[m]; "
	network      = "sym X[m,d], W[d,h], b[h], V[h,k], Y[m,k]; Z = X@W + b; H = relu(Z); E = H@V - Y; "
)

func TestRightClaimsInDisguiseAreProved(t *testing.T) {
	for _, text := range []string{
		"tan(x) | 2/(1 + cos(2*x))",
		"asin(x) | 1/cos(asin(x))",
		"acosh(x) | 1/sqrt(x^2 - 1)",
		"log(x + sqrt(x^2 + 1)) | 1/sqrt(1 + x^2)",
		"sqrt(x) | sqrt(x)/(2*x)",
		"x^y | [y*x^y/x, exp(y*log(x))*log(x)]",
		"log10(x) | 1/(x*(log(2) + log(5)))",
		"cbrt(x) | cbrt(x)/(3*x)",
		"abs(x - 0.1) | (x - 0.1)/abs(x - 0.1)",
		"x^2 + 1e-30*abs(x) | 2*x + 1e-30*x/abs(x)",
		"relu(x)^2 | x + abs(x)",
		"where(abs(x) <= 1, x^2/2, abs(x) - 0.5) | max(-1, min(1, x))",
		"where(x == 0, 1, sin(x)/x) | where(x == 0, 0, (x*cos(x) - sin(x))/x^2)",
		"sin(x + pi/3) | cos(x)/2 - sqrt(3)/2*sin(x)",
		"2*atan(exp(x)) | 1/cosh(x)",
		"(x + 1)^200 | 200*(x^2 + 2*x + 1)^99*(x + 1)",
		"log(x - 1000) | 1/(x - 1000)",
		squares + "a@inv(X)@b | X: -inv(X).T@outer(a, b)@inv(X).T",
		squares + "trace(A@inv(X)@B) | X: -(inv(X)@B@A@inv(X)).T",
		squares + "det(A@X@B) | X: det(A@X@B)*inv(X.T)",
		"sym X[m,n]; log(det(X.T@X)) | 2*X@inv(X.T@X)",
		"sym X[m,n]; sqrt(sum(X^2)) | X/sqrt(trace(X@X.T))",
		"sym S[n,n] posdef, x[n]; log(det(S)) + x@solve(S, x) | S: inv(S) - inv(S)@outer(x, x)@inv(S) | x: 2*inv(S)@x",
		"sym x[n]; logsumexp(x) | exp(x - max(x))/sum(exp(x - max(x)))",
		classifier + "sum(max(0, 1 - y*(X@w))) | w: -X.T@(y*(y*(X@w) < 1))",
		classifier + "-mean(y*log(sigmoid(X@w)) + (1 - y)*log(1 - sigmoid(X@w))) | w: (X.T@sigmoid(X@w) - X.T@y)/m",
		network + "sum(E^2)/2 | W: X.T@((E@V.T)*(H > 0)) | V: H.T@E",
	} {
		t.Run(text, func(t *testing.T) {
			report := check(t, text)
			assert.True(t, report.OK(), report)
			assert.True(t, report.Proved, report)
		})
	}
}

func TestRightClaimsBeyondAlgebraAreSampled(t *testing.T) {
	for _, text := range []string{
		"max(x, y, z) | x: (x > y)*(x > z)",
		"sqrt(x^2 + y^2) | [cos(atan2(y, x)), sin(atan2(y, x))]",
		"abs(x^2 - 2*x + 2) | 2*x - 2",
		"sym x[n]; max(x) | x >= max(x)",
		"X = normal([50, 3]); y = normal(50); G = X.T@X; c = X.T@y; sym w[3]; sum((X@w - y)^2) | 2*(G@w - c)",
	} {
		report := check(t, text)
		assert.True(t, report.OK(), "%s\n%s", text, report)
		assert.False(t, report.Proved, text)
	}
}

func TestHiddenErrorsAreFound(t *testing.T) {
	for _, text := range []string{
		"x^2 + relu(x - 1e9) | 2*x",
		"x^2 + relu(1e-9 - abs(x - 0.123)) | 2*x",
		"x^2 + relu(sin(x) - 0.9999999) | 2*x",
		"x + y + relu(1e-8 - (x - 7)^2 - (y + 31)^2) | [1, 1]",
		"x + y + where(abs(x - 1) < 1e-3 and abs(y - 2) < 1e-3, x*y, 0) | [1, 1]",
		"x^2 + min(relu(x - 100), relu(y + 50), relu(100.01 - x)) | x: 2*x",
		"sin(x)^2 + exp(-1e12*(x - 17.3)^2) | sin(2*x)",
		"sin(x)^2 + 1e-200*x | sin(2*x)",
		"sin(pi*x) | 3.14159265358979*cos(pi*x)",
		"x^2 | 2*x + (x == 0.3)",
		"x^2 | 2*(x^2 - 0.01)/(x - 0.1) - 0.2",
		"abs(x)^3 | 3*x^3/abs(x)",
		"x*(floor(x) == 1000) | 0",
		"sqrt(relu(x)) | 1/(2*sqrt(abs(x)))",
		"acos(min(x, 1)) | -1/sqrt(abs(1 - x^2))",
		"x^2 + relu(log(log(x)) - 5) | 2*x",
		"sym x[n]; mean(x) | 1/2",
		"sym x[n]; x@x + sum(relu(x - 50)^2) | 2*x",
		"sym x[n]; prod(x) | prod(x)/x",
	} {
		report := check(t, text)
		assert.Equal(t, gradcheck.Wrong, report.Verdict, text)
		assert.NotNil(t, report.Witness, text)
	}
}

func TestErrorsOutOfReachLeaveADoubt(t *testing.T) {
	for text, want := range map[string]string{
		"sin(x) | (1 - sin(x)^2)/cos(x)":                   "a pole or a jump near",
		"x^2 | 2*x + (x == 1/3)":                           "near x = 0.333333",
		"sqrt(x + abs(x)) | 1/sqrt(2*abs(x))":              "sqrt(x + abs(x)) is constant",
		"sym x[n]; min(n, 10)*sum(x^2) | 2*n*x":            "only small sizes",
		"sym x[n]; relu(sum(sigmoid(x)) - 20) + x@x | 2*x": "no point was found where",
	} {
		report := check(t, text)
		assert.Equal(t, gradcheck.Undecided, report.Verdict, text)
		assert.Contains(t, report.String(), want)
	}
}

// The float64 nearest pi is below it, where the sine is still positive.
func TestARoundedEndIsNoWitness(t *testing.T) {
	verdict := func(f, claim, lo, hi string) gradcheck.Verdict {
		side, err := optim.Between(lo, hi)
		require.NoError(t, err)
		claims := map[string]*autodiff.Func{"x": parse(t, claim)}
		options := gradcheck.Options{ExactOver: []optim.ExactRange{side}}
		report, err := gradcheck.CheckEach(t.Context(), parse(t, f), claims, options)
		require.NoError(t, err)
		return report.Verdict
	}
	assert.Equal(t, gradcheck.Right, verdict("abs(sin(x))", "-cos(x)", "pi", "2*pi"))
	assert.Equal(t, gradcheck.Right, verdict("x*sin(y)", "0", "pi", "pi"))
	assert.NotEqual(t, gradcheck.Right, verdict("abs(x - 1)", "1", "1 - 1e-17", "2"))
}

func TestLargeData(t *testing.T) {
	const rows, cols = 20_000, 4
	entries := make([]float64, rows*(cols+1))
	for i := range entries {
		entries[i] = math.Sin(float64(i * i))
	}
	over := func(formula string) *autodiff.Func {
		f, err := autodiff.Parse("sym w[4]; G = X.T@X; "+formula,
			autodiff.Matrix("X", rows, cols, entries[rows:]), autodiff.Vector("y", entries[:rows]))
		require.NoError(t, err)
		return f
	}
	f := over("sum((X@w - y)^2)")
	for claim, want := range map[string]string{
		"2*X.T@X@w - 2*X.T@y":       "right: proved by algebra",
		"2*(G@w - X.T@y)":           "right, though not proved",
		"X.T@(X@w - y)":             "wrong: the claim lacks a factor of 2",
		"2*X.T@(X@w - y) + 1e-20*w": "wrong: the term 1e-20*w does not belong",
	} {
		report, err := gradcheck.Check(t.Context(), f, over(claim), gradcheck.Options{})
		require.NoError(t, err)
		assert.Contains(t, report.String(), want)
	}
}

func TestOverNarrowsTheDomain(t *testing.T) {
	const text = "abs(x - 0.3) + abs(y) | [1, -1]"
	assert.Equal(t, []string{"x", "y"}, check(t, text).Wrong)
	assert.Equal(t, []string{"y"}, check(t, text, optim.AtLeast(0.3)).Wrong)
	assert.True(t, check(t, text, optim.AtLeast(0.3), optim.AtMost(0)).OK())
	assert.True(t, check(t, "sym x[n]; norm(x, 1) | 1", optim.AtLeast(0)).OK())
}

func TestAWitnessCanBeRecomputed(t *testing.T) {
	w := check(t, "sym v[2]; v[0]*sin(v[1]) | [sin(v[1]), cos(v[1])]").Witness
	require.NotNil(t, w)
	v := w.At[0].Entries
	assert.Equal(t, 1, w.Entry)
	assert.InEpsilon(t, math.Cos(v[1]), w.Claimed, 1e-12)
	assert.InEpsilon(t, v[0]*math.Cos(v[1]), w.Actual, 1e-12)
	assert.InEpsilon(t, w.Claimed-w.Actual, w.Gap, 1e-12)
}

func TestBadInputIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"x^2 | 2*y":                  "the claim uses y",
		"x^2 | z: 1":                 "the claim is for z",
		"x*y | x":                    "give the derivatives by name",
		"[x, y] | [1, 1]":            "not a matrix of 2x2 with a column for each",
		"log(-1 - x^2) | 0":          "no point was found at which the function is defined",
		"f(x[2]) = x@x | x: 2*x + 1": "x is a vector of 2 in the function, but a number in the claim",
	} {
		_, err := tryCheck(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestACancelledCheckGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := gradcheck.Check(ctx, parse(t, "x^2"), parse(t, "2*x"), gradcheck.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}
