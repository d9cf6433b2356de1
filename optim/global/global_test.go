package global_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/ball"
	"gdsh/optim"
	"gdsh/optim/global"
)

var inf = math.Inf(1)

func TestMinimizersAreAccurate(t *testing.T) {
	r := minimize(t, "(w - 0.5)^2 + 2 + sin(4*w)", nil)
	assert.InDelta(t, 1.40837296964, r.Value, 1e-11)
	assert.InDelta(t, 1.10170114035, r.At[0], 1e-11)

	assert.Equal(t, [][]float64{{1}}, minimize(t, "x^4 - 4*x^3 + 6*x^2 - 4*x + 1", nil).Minimizers)
	assert.Equal(t, [][]float64{{0.1, 2}}, minimize(t, "x + y", over(0.1, 1, 2, 2)).Minimizers)
	assert.Len(t, minimize(t, "(x^2 - 1e-8)^2", nil).Minimizers, 2)
	assert.InDelta(t, -1.300839566, minimize(t, "1e-15*(x^4 - 3*x^2 + x)", nil).At[0], 1e-9)
	assert.InDelta(t, 0.7, minimize(t, "x^2 - 2*exp(-1e12*(x - 0.7)^2)", nil).At[0], 1e-9)
}

func TestResultsSayWhatIsLeftOpen(t *testing.T) {
	for _, c := range []struct {
		source  string
		over    []optim.Range
		status  global.Status
		places  int
		message string
	}{
		{"x^3", nil, global.Unbounded, 0, "x = -inf"},
		{"x*y", nil, global.Unbounded, 0, "inf"},
		{"log(x)", over(0, 1), global.Unbounded, 0, "x = 0"},
		{"1/(x - 1)", over(0, 2), global.Unbounded, 0, "x = 1"},
		{"tan(x)", over(0, 2), global.Unbounded, 0, "x = 1.5708"},
		{"-exp(x)", nil, global.Unbounded, 0, "x = inf"},
		{"-exp(x)", over(0, 1000), global.Undecided, 1, "float64"},
		{"-1e13*tanh(x)/x", over(-10, 10), global.Undecided, 1, "beside x = 0"},
		{"exp(-x)", nil, global.Proved, 0, "never to be reached, towards x = inf"},
		{"tanh(x)", nil, global.Proved, 0, "never to be reached, towards x = -inf"},
		{"x^2/x", over(0, 1), global.Proved, 0, "approached towards x = 0"},
		{"where(x <= 0, 1, x)", over(-1, 1), global.Proved, 0, "approached towards x = 0"},
		{"relu(x)", nil, global.Proved, 1, "x in -inf..0"},
		{"(x^2 + y^2 - 1)^2", over(-2, 2), global.Proved, 1, "a curve or a region"},
		{"sin(x)", nil, global.Proved, global.MaxMinimizers, "more than 1000 places"},
		{"-sin(pi*x)/(pi*x)", over(-10, 10), global.Proved, 0, "approached towards x = 0"},
	} {
		r := minimize(t, c.source, c.over)
		assert.Equal(t, c.status, r.Status, c.source)
		assert.Len(t, r.Minimizers, c.places, c.source)
		assert.Contains(t, r.Message, c.message, c.source)
		assert.False(t, r.Complete, c.source)
	}
}

func TestMinimaBetweenTwoFloats(t *testing.T) {
	for source, want := range map[string][]float64{
		"sqrt(x - 0.1)": {0.1}, "1e30*(x - 0.1)^2": {0.1}, "sqrt(abs(x - pi))": {math.Pi},
		"sqrt(2 - x^2)": {-math.Sqrt2, math.Sqrt2},
	} {
		r := minimize(t, source, nil)
		assert.True(t, r.Proved(), source)
		assert.Zero(t, r.Value, source)
		assert.InDeltaSlice(t, want, slices.Concat(r.Minimizers...), 1e-15, source)
	}
	const end = 0.100000000001
	assert.InEpsilon(t, 1e-6, minimize(t, "sqrt(x - 0.1)", over(end, 1)).Value, 1e-4, "the range still binds")
}

// The float64 nearest 0.1 is above it, where the root is already 2e-9.
func TestRoundedEndsAreCovered(t *testing.T) {
	assert.LessOrEqual(t, minimize(t, "sqrt(x - 0.1)", over(0.1, 1)).Lower, 0.0)
	assert.GreaterOrEqual(t, minimize(t, "where(x < 0.3, -5, x)", over(0.3, 1)).Value, 0.3)
}

// Adding up the weights exactly takes more digits than constants may have.
func TestConstantsThatOutgrowExactness(t *testing.T) {
	for _, loss := range []string{"sum(((a - 0.3)/s)^2)", "sum(((a - s)/s)^2)"} {
		r := minimize(t, "s = 1 + random(150, seed=1)\nf(a) = "+loss, over(-2, 2))
		assert.True(t, r.Proved(), loss)
		assert.Len(t, r.Minimizers, 1, loss)
	}
}

func TestRefusals(t *testing.T) {
	for source, message := range map[string]string{
		"log(-1 - x^2)":         "undefined everywhere",
		"[x, y]":                "vector",
		"f(x[2000]) = sum(x^2)": "the limit is 1000",
		"f(a) = sum((a - random(1e5, seed=1))^2)": "too large",
	} {
		_, err := global.Minimize(t.Context(), parse(t, source), global.Options{})
		assert.ErrorContains(t, err, message, source)
	}
}

const eggholder = "f(x[6]) = -sum((x[1:] + 47)*sin(sqrt(abs(x[1:] + x[:-1]/2 + 47))) + " +
	"x[:-1]*sin(sqrt(abs(x[:-1] - x[1:] - 47))))"

func TestOutOfBudgetIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []*global.Result
	for _, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		r, err := global.Minimize(t.Context(), parse(t, eggholder), global.Options{Over: over(-512, 512), Budget: 5e6})
		require.NoError(t, err)
		results = append(results, r)
	}
	assert.Equal(t, results[0], results[1])
	assert.Equal(t, global.Undecided, results[0].Status)
	assert.Less(t, results[0].Lower, results[0].Value-1)
	assert.Contains(t, results[0].Message, "budget")
}

func TestCancellingKeepsTheBestPoint(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := global.Minimize(ctx, parse(t, eggholder), global.Options{
		Over: over(-512, 512),
		Progress: func(p global.Progress) {
			if p.Boxes > 100 {
				cancel()
			}
		},
	})
	require.NoError(t, err)
	assert.Equal(t, global.Interrupted, r.Status)
	assert.Less(t, r.Lower, r.Value)
	assert.Negative(t, r.Value)
}

func TestNoSampleUndercutsALowerBound(t *testing.T) {
	const formulas, precision = 200, ball.Precision(128)
	proved := 0
	for seed := range uint64(formulas) {
		random := formulatest.New(seed, 1+int(seed%3))
		if seed%2 == 0 {
			random.Functions = append(formulatest.Common(), formulatest.Kinked()[:4]...)
		}
		formula := random.Formula(2 + random.IntN(4))
		ranges := make([]optim.Range, len(random.Vars))
		for i := range ranges {
			ranges[i] = over(-3, 3, 0, 2, -1.3, 0.7, 0.1, 5, -2, 1, -inf, inf, 0, inf)[random.IntN(7)]
		}
		f := (*autodiff.Func)(random.Function(formula))
		r, err := global.Minimize(t.Context(), f, global.Options{Over: ranges, Budget: 2e5})
		switch {
		case err == nil:
			at := ball.Floats(r.At...)
			require.False(t, formula.At(at, precision).IsUndefined(), "%v over %v at %v", formula, ranges, r.At)
			for i, x := range r.At { // the value is taken within a few roundings of it
				at[i] = precision.Add(at[i], precision.Sub(ball.Around(x), at[i]).Shift(6))
			}
			if lo, _ := formula.At(at, precision).Bounds(); !math.IsNaN(lo) {
				require.LessOrEqual(t, lo, r.Value+1e-12*math.Abs(r.Value), "%v over %v at %v", formula, ranges, r.At)
			}
		case strings.Contains(err.Error(), "undefined everywhere"):
			r = &global.Result{Lower: inf, At: random.Point()}
		default:
			continue
		}
		for k := range 30 {
			x := random.Point()
			for i, side := range ranges {
				x[i] = [...]float64{x[i], 50 * x[i], math.Round(x[i]), r.At[i] + math.Ldexp(x[i], -k)}[random.IntN(4)]
				x[i] = min(max(x[i], side.Lo), side.Hi)
			}
			if _, hi := formula.At(ball.Floats(x...), precision).Bounds(); !math.IsNaN(hi) {
				require.GreaterOrEqual(t, hi, r.Lower, "%v over %v at %v", formula, ranges, x)
			}
		}
		if r.Proved() {
			proved++
		}
	}
	assert.Greater(t, proved, formulas/3)
}
