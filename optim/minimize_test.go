package optim_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/optim"
)

const banana = "100*(y - x^2)^2 + (1 - x)^2"

func formula(t testing.TB, source string) *autodiff.Func {
	t.Helper()
	f, err := autodiff.Parse(source)
	require.NoError(t, err)
	return f
}

func minimum(t testing.TB, source string, options optim.MinimizeOptions) *optim.Run {
	t.Helper()
	run, err := optim.Minimize(t.Context(), formula(t, source), options)
	require.NoError(t, err, source)
	return run
}

func startAt(x ...float64) optim.MinimizeOptions { return optim.MinimizeOptions{From: x} }

// assertAt checks that a run has converged to a point, each entry to a relative tolerance. Zeros must be exact.
func assertAt(t *testing.T, want []float64, run *optim.Run, tolerance float64, name string) {
	t.Helper()
	assert.Equal(t, optim.Converged, run.Status, "%s: %s", name, run.Message)
	for i, x := range want {
		assert.InDelta(t, x, run.At[i], tolerance*math.Abs(x), "%s: entry %d", name, i)
	}
}

func TestMinimaAreReachedToFullPrecision(t *testing.T) {
	for _, c := range []struct {
		f          string
		from, want []float64
	}{
		{banana, []float64{-1.2, 1}, []float64{1, 1}},
		{"1e10 + " + banana, []float64{-1.2, 1}, []float64{1, 1}},
		{"x - log(x)", []float64{50}, []float64{1}},
		{"x - 1e-10*log(x)", []float64{1e10}, []float64{1e-10}},
		{"x*log(x)", nil, []float64{1 / math.E}},
		{"x - sqrt(x)", []float64{0}, []float64{0.25}},
		{"sqrt(x - 1) + x", []float64{3}, []float64{1}},
		{"x^4", []float64{1}, []float64{0}},
		{"1 - exp(-x^2)", []float64{100}, []float64{0}},
		{"(1 - exp(-x))^2", []float64{50}, []float64{0}},
		{"x^2 + 1/x", []float64{10}, []float64{math.Cbrt(0.5)}},
		{"x + 1/x^2", []float64{1000}, []float64{math.Cbrt(2)}},
		{"(10*(z - 10*(atan(y/x)/(2*pi) + (1 - sign(x))/4)))^2 + 100*(sqrt(x^2 + y^2) - 1)^2 + z^2",
			[]float64{-1, 0, 0}, []float64{1, 0, 0}}, // the denominator changes sign, but that is no pole
		{"(1.5 - x*(1 - y))^2 + (2.25 - x*(1 - y^2))^2 + (2.625 - x*(1 - y^3))^2", []float64{100}, []float64{3, 0.5}},
	} {
		assertAt(t, c.want, minimum(t, c.f, startAt(c.from...)), 1e-13, c.f)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	units := []struct{ f, x, y float64 }{{1e-200, 1, 1}, {1e200, 1, 1}, {1, 1e9, 1e-9}, {1e-8, 1e-12, 1e12}}
	for _, unit := range units {
		for _, shape := range []string{"100*(v - u^2)^2 + (1 - u)^2", "cosh(u - 1) + cosh(u - v)"} {
			f := fmt.Sprintf("u = x/%g; v = y/%g; %g*(%s)", unit.x, unit.y, unit.f, shape)
			assertAt(t, []float64{unit.x, unit.y}, minimum(t, f, startAt()), 1e-13, f)
		}
	}
}

func TestSaddlesAndMaximaAreLeft(t *testing.T) {
	for _, c := range []struct {
		f    string
		from []float64
		want float64
	}{
		{"(x^2 - 1)^2", nil, 0},
		{"x^2 + (y^2 - 1)^2", []float64{1, 0}, 0},
		{"cos(x)*cos(y)", nil, -1},
		{"x^4 - x^3", nil, -27.0 / 256},
		{"100*x^2 - abs(x)", nil, -1.0 / 400},
		{"(x*y*z - 1)^2", nil, 0},
	} {
		for _, method := range []optim.MinimizeMethod{"", optim.NewtonCG, optim.LBFGS} {
			run := minimum(t, c.f, optim.MinimizeOptions{From: c.from, Method: method})
			assert.Equal(t, optim.Converged, run.Status, "%s by %q", c.f, method)
			assert.InDelta(t, c.want, run.Value, 1e-15, "%s by %q", c.f, method)
		}
	}
}

func TestFlatMinimaConverge(t *testing.T) {
	for _, f := range []string{
		"x^8 + y^2", "(x - 1)^4", "x^4 - 4*x^3 + 6*x^2 - 4*x + 1", "x^2*y^2", "(x + y - 1)^2", "(x*y - 1)^2",
		"(x^2 + y^2 - 1)^2", "max(0, 1 - x)^2",
	} {
		for _, from := range []float64{0, 1, -3} {
			run := minimum(t, f, startAt(from))
			assert.Equal(t, optim.Converged, run.Status, "%s from %g", f, from)
			assert.InDelta(t, 0, run.Value, 1e-14, "%s from %g", f, from)
		}
	}
}

func TestFunctionsWithoutMinimumAreUnbounded(t *testing.T) {
	const separable = "X = normal([50, 3], seed=1); s = sign(X@ones(3))\nL(w[3]) = mean(log(1 + exp(-s*(X@w))))"
	for _, f := range []string{
		"x", "x^3", "1 + x^3", "x^3 - 3*x^2 + 3*x - 1", "(x + y)^3 + (x - y)^2", "x*y*z", "x^3 - 3*x*y^2",
		"(y - x^2)*(y - 2*x^2)", "exp(x)", "1 + exp(-x) + y^2", "atan(x)", "1/(1 + x^2)", "abs(x) - 2*x",
		"-1/(x + y - 0.5)^2", "exp(x*y)", "softplus(20*x*y)", "(x/(x + 4))^3 - x^2", "1/(x - 2)", "tan(x)",
		"log(tanh((x - 0.5)^2))", "log((x - 2)^2 + (y + 1)^2)",
		"x^4 + y^4 - 2.01*x^2*y^2", "max(x, y)", separable,
	} {
		for _, from := range []float64{0, 1, -3} {
			assert.Equal(t, optim.Unbounded, minimum(t, f, startAt(from)).Status, "%s from %g", f, from)
		}
	}
}

func TestOtherEndsSayWhatTheyAre(t *testing.T) {
	for _, c := range []struct {
		f       string
		options optim.MinimizeOptions
		status  optim.Status
		message string
	}{
		{"1 - exp(-(x - 200)^2)", startAt(100), optim.Stalled, "plateau"},
		{"-x*log(x)", startAt(0.2), optim.Stalled, "edge of the function's domain"},
		{"exp(-1/x^2)", startAt(1), optim.Stalled, "plateau"},
		{"log(x)", startAt(1), optim.Unbounded, "pole"},
		{"x^2 + exp(-y)", startAt(1), optim.Unbounded, "as y grows"},
		{banana, optim.MinimizeOptions{MaxSteps: 3}, optim.StepLimit, "within 3 steps"},
	} {
		run := minimum(t, c.f, c.options)
		assert.Equal(t, c.status, run.Status, c.f)
		assert.Contains(t, run.Message, c.message, c.f)
	}
}

func TestMethodFollowsFromTheFormula(t *testing.T) {
	for f, method := range map[string]string{
		banana:                "lm",
		"cosh(x) + (x - y)^2": "newton",
		"R(x[400]) = sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)":          "newton",
		"R(x[20000]) = sum((x - sin(range(20000)))^2 + x^4) + (sum(x) - 5)^2": "newton-cg",
		"abs(x - 1) + x^2": "interior point",
	} {
		run := minimum(t, f, startAt())
		assert.Equal(t, method, run.Method, f)
		assert.Equal(t, optim.Converged, run.Status, f)
		assert.Less(t, run.GradientNorm, 1e-10, f)
	}
}

func TestEveryMethodGoesToFullPrecision(t *testing.T) {
	for _, method := range []optim.MinimizeMethod{optim.Newton, optim.LevenbergMarquardt, optim.NewtonCG, optim.LBFGS} {
		run := minimum(t, banana, optim.MinimizeOptions{From: []float64{-1.2, 1}, Method: method})
		assertAt(t, []float64{1, 1}, run, 1e-13, string(method))
		assert.Equal(t, string(method), run.Method)

		bounded := minimum(t, banana, optim.MinimizeOptions{Over: []optim.Range{optim.AtMost(0.5)}, Method: method})
		assertAt(t, []float64{0.5, 0.25}, bounded, 1e-13, string(method))
	}
}

func TestManyRowsStartFromASample(t *testing.T) {
	const loss = "X = normal([120000, 6], seed=1); y = random(120000, seed=2) < sigmoid(X@linspace(-1, 1, 6))\n" +
		"L(w[6]) = mean(log(1 + exp(X@w)) - y*(X@w))"
	plain, sampled := minimum(t, loss, optim.MinimizeOptions{Method: optim.Newton}), minimum(t, loss, startAt())
	assertAt(t, plain.At, sampled, 1e-12, "from a sample")
	assert.Less(t, sampled.History.Value(1), plain.History.Value(1))
}

// The Hessian of this likelihood costs more matrix products than differences of its gradient do.
func TestDearHessiansComeFromDifferences(t *testing.T) {
	const data = "t = linspace(0, 9, 70); y = sin(t) + normal(70, seed=1)/9; D = (outer(t, ones(70)) - t)^2\n"
	const likelihood = "K = exp(a - D*exp(-2*l)/2) + exp(s)*eye(70); L = y@solve(K, y)/2 + log(det(K))/2\n"
	exact := minimum(t, data+likelihood+"L", optim.MinimizeOptions{Method: optim.Newton})
	assertAt(t, exact.At, minimum(t, data+likelihood+"L", startAt()), 1e-10, "by differences")
	assert.Equal(t, optim.Unbounded, minimum(t, data+likelihood+"L + (z - 1)^3", startAt()).Status)
	assert.Equal(t, optim.Converged, minimum(t, data+likelihood+"L + (u + z - 1)^2", startAt()).Status)
}

func TestDeclaredMatricesKeepTheirStructure(t *testing.T) {
	nearest := minimum(t, "sym S[2,2] symmetric; sum((S - [[1, 2], [0, 3]])^2)", startAt())
	assertAt(t, []float64{1, 1, 1, 3}, nearest, 1e-13, "symmetric")
	precision := minimum(t, "sym P[2,2] posdef; trace(P@[[2, 1], [1, 1]]) - log(det(P))", startAt())
	assertAt(t, []float64{1, -1, -1, 2}, precision, 1e-12, "positive definite")
}

func TestMaximizeReportsTheFunctionsOwnValues(t *testing.T) {
	var seen []float64
	run, err := optim.Maximize(t.Context(), formula(t, "7*log(p) + 3*log(1 - p)"), optim.MinimizeOptions{
		From: []float64{0.1}, Progress: func(p optim.Progress) { seen = append(seen, p.Value) },
	})
	require.NoError(t, err)
	assertAt(t, []float64{0.7}, run, 1e-15, "likelihood")
	assert.InEpsilon(t, 7*math.Log(0.7)+3*math.Log(0.3), run.Value, 1e-15)
	require.Len(t, seen, run.Steps)
	require.Equal(t, run.Steps+1, run.History.Len())
	assert.Less(t, run.History.Value(0), seen[0])
	assert.Equal(t, seen[0], run.History.Value(1))
	assert.Equal(t, run.At, run.History.At(run.Steps))
}

func TestCancellingKeepsThePointReached(t *testing.T) {
	for _, f := range []string{banana, banana + " + abs(x)"} {
		ctx, cancel := context.WithCancel(t.Context())
		run, err := optim.Minimize(ctx, formula(t, f), optim.MinimizeOptions{
			From: []float64{-1.2, 1},
			Progress: func(p optim.Progress) {
				if p.Step == 3 {
					cancel()
				}
			},
		})
		cancel()
		require.NoError(t, err)
		assert.Equal(t, optim.Interrupted, run.Status)
		assert.Equal(t, 3, run.Steps)
		assert.Less(t, run.Value, run.History.Value(0))
	}
}

func TestBadProblemsAreRefused(t *testing.T) {
	for _, c := range []struct {
		f       string
		options optim.MinimizeOptions
		want    string
	}{
		{"x^2", optim.MinimizeOptions{Method: "simplex"}, `no method "simplex"`},
		{"cosh(x)", optim.MinimizeOptions{Method: optim.LevenbergMarquardt}, "needs a sum of squares"},
		{"x^2", optim.MinimizeOptions{MaxSteps: -1}, "cannot be negative"},
		{"[x, y]", startAt(), "must give one number"},
		{"x^2 + y^2", startAt(1, 2, 3), "from has 3 values"},
		{"sqrt(x)", startAt(-1), "sqrt(x) is undefined at x = -1"},
	} {
		_, err := optim.Minimize(t.Context(), formula(t, c.f), c.options)
		assert.ErrorContains(t, err, c.want)
	}
}

func BenchmarkMinimize(b *testing.B) {
	for _, c := range []struct{ name, f string }{
		{"quadratic", "(x - 1)^2 + (x + y)^2"},
		{"rosenbrock2", banana},
		{"rosenbrock1000", "R(x[1000]) = sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)"},
		{"coupled100000", "R(x[100000]) = sum((x - sin(range(100000)))^2 + x^4) + (sum(x) - 5)^2"},
		{"logistic1000000x20", "X = normal([1000000, 20], seed=1)\n" +
			"y = random(1000000, seed=2) < sigmoid(X@linspace(-1, 1, 20))\n" +
			"L(w[20]) = mean(log(1 + exp(X@w)) - y*(X@w))"},
	} {
		b.Run(c.name, func(b *testing.B) {
			f := formula(b, c.f)
			for b.Loop() {
				run, err := optim.Minimize(b.Context(), f, optim.MinimizeOptions{})
				require.NoError(b, err)
				require.True(b, run.Converged())
			}
		})
	}
}

func TestSlowConjugateGradientsGiveWayToFactoring(t *testing.T) {
	const kernel = "t = linspace(0, 1, 320); K = exp(-50*(outer(t, ones(320)) - t)^2) + 1e-8*eye(320)\n"
	run := minimum(t, kernel+"f(a[320]) = a@K@a/2 - a@sin(9*t)", startAt())
	assert.Equal(t, optim.Converged, run.Status)
	assert.Equal(t, "newton", run.Method)
}

func TestARunPrintsAsInTheShell(t *testing.T) {
	run, err := optim.Maximize(t.Context(), formula(t, "3 - (x - 2)^2"), optim.MinimizeOptions{})
	require.NoError(t, err)
	assert.Equal(t, `converged after 1 step (newton)
  x              2
  value          3
  gradient norm  0
The function is concave, so this is the global maximum.`, fmt.Sprint(run))
}
