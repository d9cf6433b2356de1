package codegen

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// sources are run in every language. Between them they use every operation.
var sources = []string{
	"f(w) = (w-0.5)^2 + 2 + sin(4*w)",
	"f() = pi/3 + 1/3",
	"f(x, y) = 2/3 - x/(3*y^2) + 1e-30*x^5 + 2^x + x^y - (x*y)^3 + 1/sqrt(x) + y^(1/3) + 1e20*0.123456789123/1e19*x",
	"f(x) = expm1(x) + log2(x) + log10(x) + log1p(x) + cbrt(x - 1)*abs(x - 1) + sign(x - 0.5) + floor(5*x) + e*x",
	"f(x, y) = cos(x)*tan(y) + asin(x) + acos(y)*atan(x) + atan2(y, x) + erf(x*y)",
	"f(x) = x*pi*1e308/1e300 + (pi*1e308 + x > 0)",
	"f(x) = erfc(x) + erfcx(9*x) + ceil(3*x) + round(7*x) + where(isnan(x), 0, x)",
	"f(x) = sinh(x) + cosh(x)*tanh(x) + asinh(x) + acosh(1 + x^2) + atanh(x/4)",
	"f(x) = gamma(3*x) + lgamma(2*x) + polygamma(2, x)",
	"f(x, y) = max(x, y, 0.5)*min(x^2, y) + where(x > 0 and not (y <= 0.5 or x == y), log(x), y^2) + 1/(1 + (x != y))",
	"f(x, y) = where(x < y, 1, 2)/where(x, 3, 4) + (x < y)",
	"f(x) = log(x)*x^2/x",
	"f(theta[2]) = mean((X@theta - y)^2)/2",
	"f(w[2], b) = -mean(y*log(sigmoid(X@w + b)) + (1 - y)*log(1 - sigmoid(X@w + b)))",
	"f(x[n]) = sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2) + x[-1]*x[0]/n",
	"f(x[4]) = sum(x*log(x)) + dot(x, x[::-1])",
	"sym A[m,n], b[m]; f(x[n]) = norm(A@x - b)^2 + logsumexp(A@x)",
	"f(A[m,n], x[n], c) = c*sum(A@x) + sum(prod(A, axis=0)*x) + sum(max(A, axis=1)^2) + min(A)",
	"f(W[2,3]) = sum(logsumexp(X@W, axis=1)) + sum(softmax(X@W, axis=0)^2) + sum(softmax(W, axis=1)[:, 0])",
	"f(W[2,3]) = argmax(W) + sum(argmin(W, axis=0)*W[1]) + sum((W - mean(W, axis=1, keepdims=true))^4)",
	"f(x[5]) = sum(x[[0, 2, 2]]^3*[1, 2, 3]) + sum(x[::2]*x[4:1:-1]) + prod(x)",
	"f(A[3,3]) = log(det(A@A.T + eye(3))) + det(A) + trace(inv(A + 5*eye(3))) + sum(A[[0, 2]][:, [1, 1]]^2)",
	"f(A[n,n], b[n]) = sum(solve(A + 5*diag(1 + b^2), b)) + sum((outer(b, b) - A)^2*(A > 0.3))",
	"f(x, y) = [[x, 0], [x*y, 1]]",
	"f(x[3]) = x",
	"f(x[n], z[m]) = sum(sin(outer(x, z)))*sum(sqrt(x)) + sum(x^2*z[0])",
	"f(x[n]) = logsumexp(x) + sum(x*log(x))",
	"f(x[2]) = sum(exp(sin(tall@x))*cos(tall@x))",
	"f(x) = " + strings.Repeat("sin(x + ", 250) + "x" + strings.Repeat(")", 250),
	"f(x) = sum(cos(i*x) for i in range(150))",
	"f(lambda, func, int, math, np, t1, i[2], value, gradient, work, NAN, `a b`, `a-b`, θ, theta, 学习率, `2*/\\`) = " +
		"sigmoid(lambda*func) + exp(int*math*np) + t1*sum(sin(i))*value + gradient*work*NAN + `a b`*`a-b`^2 + " +
		"θ*theta^2 + 学习率*`2*/\\`",
}

// steepSources overflow at large arguments if they are computed as typed.
var steepSources = []string{
	"f(x) = log(1 + exp(x))", "f(x) = log(1 - sigmoid(x))", "f(x[3]) = log(sum(exp(x)))",
	"f(x, y) = exp(x)/(exp(x) + exp(y))",
}

func parse(t testing.TB, source string) *autodiff.Func {
	tall := make([]float64, 3000)
	for i := range tall {
		tall[i] = float64(i%7) / 7
	}
	f, err := autodiff.Parse(source, autodiff.Matrix("X", 3, 2, []float64{1, 0.5, 1, -2, 1, 3}),
		autodiff.Vector("y", []float64{1, 0, 1}), autodiff.Matrix("tall", 1500, 2, tall))
	require.NoError(t, err, source)
	return f
}

func allTrials(t *testing.T) []trial {
	trials := randomTrials()
	for _, source := range sources {
		trials = append(trials, newTrial(source, (*g.Function)(parse(t, source)), 1, -2))
	}
	for _, source := range steepSources {
		trials = append(trials, newTrial(source, (*g.Function)(parse(t, source)), 5000, -5000, -5000))
	}
	return trials
}

func TestExportedCodeGivesTheSameNumbers(t *testing.T) {
	for language, run := range map[Language]runner{Go: runGo, C: runC, Python: runPython} {
		t.Run(string(language), func(t *testing.T) {
			t.Parallel()
			compare(t, run, allTrials(t))
		})
	}
}

// An operation without a spelling gives code that does not run, provided that some source uses it.
func TestSourcesUseEveryOperation(t *testing.T) {
	used := map[op.Op]bool{}
	for _, c := range allTrials(t) {
		m, err := newModule(t.Context(), c.f, &goSyntax, Options{Name: "f", Hessian: c.hasHessian()})
		require.NoError(t, err)
		for _, r := range m.routines {
			for _, n := range g.Order(slices.Concat(r.guards, r.outputs())...) {
				used[n.Op] = true
			}
		}
	}
	for o := range op.Count {
		if cSyntax.checkOperations([]*g.Node{{Op: o}}) == nil {
			assert.True(t, used[o], "no source uses %s", o)
		}
	}
}

func TestAFunctionWithoutASpellingIsRefusedByName(t *testing.T) {
	f := parse(t, "f(x) = lambertw(x)")
	_, err := Export(t.Context(), f, C, Options{})
	require.EqualError(t, err, "lambertw cannot be exported to this language")
}

func TestSharedPartsAreComputedOnce(t *testing.T) {
	f := parse(t, "f(x, y) = exp(x*y)^3 + sin(exp(x*y))/cos(x)")
	for _, language := range []Language{Go, C, Python} {
		code, err := Export(t.Context(), f, language, Options{Hessian: true})
		require.NoError(t, err)
		_, code, _ = strings.Cut(code, "NaN.")
		assert.Equal(t, 3, strings.Count(strings.ToLower(code), "cos(x)"), "once in each routine of\n%s", code)
	}
}

func TestTextStaysInComments(t *testing.T) {
	name := "a\nimport os\x1b \\"
	f := g.NewFunction([]*g.Node{g.Var(name, g.Shape{})}, g.Square(g.Var(name, g.Shape{})), nil)
	for _, language := range []Language{Go, C, Python} {
		code, err := Export(t.Context(), (*autodiff.Func)(f), language, Options{Name: name})
		require.NoError(t, err)
		assert.NotRegexp(t, `(?m)^import os|\x1b|\\$`, code)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		source   string
		language Language
		options  Options
		message  string
	}{
		{"x^2", "rust", Options{}, `cannot export to "rust"; the choices are "go", "c", "python" and "latex"`},
		{"x^2", Go, Options{Package: "a b"}, "cannot be the name of a Go package"},
		{"x^2", LaTeX, Options{Hessian: true}, "export hessian(f) itself"},
		{"[x, x^2]", C, Options{Hessian: true}, "whose value is a number"},
		{"f(A[m,n]) = sum(A^3)", C, Options{Hessian: true}, "declare the sizes as numbers"},
		{fmt.Sprintf("sum(sin(x*range(%d)))", MaxLiterals+1), Python, Options{}, "give the data a name"},
	} {
		_, err := Export(t.Context(), parse(t, c.source), c.language, c.options)
		assert.ErrorContains(t, err, c.message, c.source)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, language := range []Language{Go, C, Python} {
		_, err := Export(ctx, parse(t, "f(A[2,2]) = sin(A@A)@A"), language, Options{})
		assert.ErrorIs(t, err, context.Canceled)
	}
}
