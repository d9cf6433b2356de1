package optim_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/optim"
)

func mustFitResponses(t *testing.T, responses ...optim.Response) *optim.FitResult {
	t.Helper()
	fit, err := optim.FitResponses(t.Context(), optim.FitOptions{}, responses...)
	require.NoError(t, err)
	require.Equal(t, optim.Converged, fit.Status, fit.Message)
	return fit
}

func following(t *testing.T, source string, x, y []float64) optim.Response {
	t.Helper()
	d, err := autodiff.ParseDistribution(source, autodiff.Vector("x", x))
	require.NoError(t, err)
	return optim.Response{Distribution: d, Values: y}
}

func valuesOf(t *testing.T, source string, data ...autodiff.Data) []float64 {
	t.Helper()
	values, err := vm.Evaluate(t.Context(), (*graph.Function)(parseModel(t, source, data...)).Body())
	require.NoError(t, err)
	return values.Data
}

// TestLikelihoodsNeedNoStart draws from each family at several scales, and asks for a fit as likely as the truth.
func TestLikelihoodsNeedNoStart(t *testing.T) {
	x, random := evenly(0, 10, 150), rand.New(rand.NewPCG(3, 4))
	data := autodiff.Vector("x", x)
	shares := autodiff.Vector("u", xslices.Map(x, func(float64) float64 { return random.Float64() }))
	for model, truths := range map[string][]string{
		"Normal(m, s)":                                   {"m=1e9; s=3", "m=-2e-9; s=1e-9"},
		"Normal(a*sin(w*x), s*(1 + x))":                  {"a=500; w=7; s=20"},
		"LogNormal(a + b*x, s)":                          {"a=-20; b=0.5; s=0.3", "a=12; b=0; s=2"},
		"Exponential(r)":                                 {"r=1e-8", "r=3e6"},
		"Gamma(k, r)":                                    {"k=0.3; r=1e7", "k=400; r=1e-3"},
		"Gamma(k, k/(v*x/(K + x) + 1))":                  {"k=30; v=50; K=2"},
		"Weibull(k, exp(a + b*x))":                       {"k=0.6; a=15; b=-0.3", "k=9; a=-8; b=0.1"},
		"Beta(a, b)":                                     {"a=0.5; b=0.7", "a=3; b=900"},
		"StudentT(n, a + b*x, s)":                        {"n=2; a=1e4; b=-30; s=10"},
		"ChiSquared(n)":                                  {"n=7"},
		"FisherF(n, 12)":                                 {"n=4"},
		"Bernoulli(sigmoid(a + b*(x + 2000)))":           {"a=-1604; b=0.8"},
		"Binomial(40, cdf(Normal(m, s), x))":             {"m=6; s=2"},
		"Poisson(a*exp(-((x - m)/s)^2) + c)":             {"a=30; m=7; s=0.4; c=2"},
		"NegativeBinomial(exp(a + b*x), n)":              {"a=1; b=0.6; n=3"},
		"Poisson(where(x < k, a, b))":                    {"k=3.3; a=4; b=11"},
		"Normal(ode({y: -k*y}, from={y: a}, at=x).y, s)": {"a=80; k=0.4; s=3"},
	} {
		for _, truth := range truths {
			t.Run(model+" "+truth, func(t *testing.T) {
				y := valuesOf(t, truth+"; quantile("+model+", u)", data, shares)
				atTruth := valuesOf(t, truth+"; sum(logpdf("+model+", z))", data, autodiff.Vector("z", y))[0]
				fit := mustFitResponses(t, following(t, model, x, y))
				assert.GreaterOrEqual(t, fit.LogLik, atTruth)
				assert.Less(t, fit.LogLik, atTruth+12)
			})
		}
	}
}

func TestNormalLikelihoodIsLeastSquares(t *testing.T) {
	for _, rows := range []int{30, 20_000} {
		x := evenly(0, 10, rows)
		y := noisy(x, decay, 0.2)
		squares := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{})
		likelihood := mustFitResponses(t, following(t, "Normal(a*exp(-k*x) + c, s)", x, y))
		assert.InEpsilonSlice(t, append(squares.At, math.Sqrt(squares.RSS/float64(rows))), likelihood.At, 1e-8)
		assert.InEpsilon(t, squares.AIC, likelihood.AIC, 1e-10)
		assert.InEpsilon(t, squares.BIC, likelihood.BIC, 1e-10)
	}
}

func TestCensoredRateIsEventsOverExposure(t *testing.T) {
	times := []float64{2, 9, 4, 12, 12, 1, 7}
	r := following(t, "Exponential(r)", nil, times)
	r.Censored = []bool{false, false, false, true, true, false, false}
	fit := mustFitResponses(t, r)
	assert.InEpsilon(t, 5.0/47, fit.At[0], 1e-12)
	assert.InEpsilon(t, 5.0/47/math.Sqrt(5), fit.StdErr[0], 1e-12)
	for _, end := range []float64{fit.Intervals(0.95)[0].Lo, fit.Intervals(0.95)[0].Hi} {
		assert.InEpsilon(t, 3.841458820694124, 2*(fit.LogLik-(5*math.Log(end)-47*end)), 1e-5)
	}
}

func TestMixtureFindsAMaximumAndNotASpike(t *testing.T) {
	x := noisy(evenly(0, 1, 200), func(u float64) float64 { return 100 + 30*math.Floor(u/0.7) }, 5)
	mixture := parseModel(t, "log(w*pdf(Normal(m, s), x) + (1 - w)*pdf(Normal(n, t), x))")
	fit, err := optim.MLE(t.Context(), mixture, optim.Columns{"x": x}, optim.FitOptions{})
	require.NoError(t, err)
	assert.Equal(t, optim.Converged, fit.Status)
	assert.InDeltaSlice(t, []float64{100, 130}, slices.Sorted(slices.Values(fit.At[:2])), 2)
}

func TestWeightsAreRelative(t *testing.T) {
	x := evenly(1, 10, 20)
	r := optim.Response{Model: parseModel(t, "a*exp(-k*x) + c"), Columns: optim.Columns{"x": x}}
	r.Values, r.Weights = noisy(x, decay, 0.1), x
	plain := mustFitResponses(t, r)
	r.Weights = xslices.Map(x, func(w float64) float64 { return 1e6 * w })
	scaled := mustFitResponses(t, r)
	assert.InEpsilonSlice(t, plain.StdErr, scaled.StdErr, 1e-10)
	assert.InEpsilon(t, plain.LogLik, scaled.LogLik, 1e-10)
	r.Weights[0] = 0
	assert.Equal(t, plain.DOF-1, mustFitResponses(t, r).DOF)
}

func TestRobustLossesIgnoreOutliers(t *testing.T) {
	x := evenly(0, 10, 60)
	y := noisy(x, decay, 0.05)
	y[0], y[7], y[30], y[59] = -40, 90, 25, 300
	for _, loss := range []optim.Loss{optim.Huber, optim.Cauchy} {
		fit := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{Loss: loss})
		assert.Equal(t, optim.Converged, fit.Status, loss)
		assert.InDeltaSlice(t, []float64{5, 1, 1.0 / 3}, fit.At, 0.1, loss)
		sizes := slices.Sorted(slices.Values(xslices.Map(fit.Residuals, math.Abs)))
		assert.InEpsilon(t, (sizes[29]+sizes[30])/2/0.6744897501960817, fit.Scale, 1e-7, loss)
	}
}

func TestLevelsOfAllParametersGiveSeparateFits(t *testing.T) {
	var x, y []float64
	var labels []string
	for level := range 3 {
		own := evenly(0, 10, 15+level%2)
		x, labels = append(x, own...), append(labels, slices.Repeat([]string{fmt.Sprint("g", level)}, len(own))...)
		y = append(y, noisy(own, func(x float64) float64 { return 4 * math.Exp(-x/float64(1+level)) }, 0.05)...)
	}
	factor := optim.NewFactor("group", labels)
	for _, model := range []string{"a*exp(-k*x)", "ode({y: -k*y}, from={y: a}, at=x).y"} {
		r := optim.Response{Model: parseModel(t, model, autodiff.Vector("x", x)), Values: y}
		apart, err := optim.FitBy(t.Context(), optim.FitOptions{}, r, factor)
		require.NoError(t, err)
		r.Levels = map[string]optim.Factor{"a": factor, "k": factor}
		together := mustFitResponses(t, r)
		assert.Equal(t, "k.g1", together.Names[4])
		for level, fit := range apart {
			own := []float64{together.At[level], together.At[3+level]}
			assert.InEpsilonSlice(t, fit.At, own, 1e-6, model)
		}
	}
}

func TestFitByEqualsEachFitAloneOnAnyNumberOfCores(t *testing.T) {
	random, by := rand.New(rand.NewPCG(5, 6)), optim.Factor{Name: "well"}
	var x, y []float64
	for level := range 40 {
		by.Levels = append(by.Levels, fmt.Sprint(level))
		for range 2 + level%13 {
			x, by.Codes = append(x, 10*random.Float64()), append(by.Codes, level)
		}
	}
	y = noisy(x, decay, 0.05)
	y[20] = math.Inf(1)
	for _, model := range []string{"a + b*x + c*x^2", "a*exp(-k*x) + c"} {
		r := optim.Response{Model: parseModel(t, model), Columns: optim.Columns{"x": x}, Values: y}
		for _, r.Rows = range [][]int{nil, xslices.Indexes(len(x))[27:]} {
			fits, err := optim.FitBy(t.Context(), optim.FitOptions{}, r, by)
			require.NoError(t, err)
			before := runtime.GOMAXPROCS(1)
			again, err := optim.FitBy(t.Context(), optim.FitOptions{}, r, by)
			runtime.GOMAXPROCS(before)
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprint(fits), fmt.Sprint(again))
			for level, rows := range by.Groups()[6:] {
				alone, err := optim.Fit(t.Context(), r.Model, optim.Columns{"x": xslices.Pick(x, rows)},
					xslices.Pick(y, rows), optim.FitOptions{})
				if got := fits[6+level]; assert.Equal(t, err, got.Err) && err == nil && alone.Converged() {
					assert.InEpsilonSlice(t, alone.At, got.At, 1e-7)
				}
			}
			assert.Error(t, fits[5].Err, "the group with an infinite value, or with no rows")
		}
	}
}

func TestResponsesThatShareNothingAreFittedAsAlone(t *testing.T) {
	x, z := evenly(0, 10, 20), evenly(1, 3, 7)
	y, w := noisy(x, decay, 0.1), noisy(z, math.Sqrt, 0.1)
	both := mustFitResponses(t,
		optim.Response{Model: parseModel(t, "a*exp(-k*x) + c"), Columns: optim.Columns{"x": x}, Values: y},
		optim.Response{Model: parseModel(t, "m"), Values: w})
	first := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{})
	assert.InEpsilonSlice(t, append(first.At, stat.Mean(w, nil)), both.At, 1e-10)
	assert.Len(t, both.Residuals, 27)
}

func TestImplicitFitEqualsThatOfTheSolvedModel(t *testing.T) {
	x := evenly(1, 10, 20)
	y := noisy(x, func(x float64) float64 { return 3 * x / (1 + 0.4*x) }, 0.1)
	solved := mustFit(t, "a*x/(1 + b*x)", x, y, optim.FitOptions{})
	implicit := mustFitResponses(t,
		optim.Response{Model: parseModel(t, "x*(a - b*y)"), Columns: optim.Columns{"x": x, "y": y}, Values: y})
	assert.InEpsilonSlice(t, solved.At, implicit.At, 1e-9)
	assert.InEpsilonSlice(t, solved.StdErr, implicit.StdErr, 1e-9)
	predicted, err := implicit.Predict(t.Context(), optim.Columns{"x": {20}})
	require.NoError(t, err)
	assert.InEpsilon(t, solved.At[0]*20/(1+solved.At[1]*20), predicted[0], 1e-9)
}

func TestRowsOnTheEdgeOfTheDomainTakeTheLimit(t *testing.T) {
	x := []float64{0, 0, 0.1, 0.3, 1, 3, 10, 30, 100}
	y := noisy(x, func(x float64) float64 { return 10 + 80*x/(x+2) }, 2)
	want := mustFit(t, "a + b*x^h/(x^h + c^h)", x, y, optim.FitOptions{})
	for _, model := range []string{
		"a + b/(1 + (c/x)^h)", "a + b/(1 + 10^(h*(log10(c) - log10(x))))", "a + b*sigmoid(h*log(x/c))",
	} {
		fit := mustFit(t, model, x, y, optim.FitOptions{})
		assert.InEpsilonSlice(t, want.At, fit.At, 1e-9, model)
		assert.InEpsilonSlice(t, want.StdErr, fit.StdErr, 1e-9, model)
	}
}

// countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestEveryKindOfFitCanBeInterruptedAnywhere(t *testing.T) {
	x := evenly(0, 10, 40)
	y := noisy(x, decay, 0.1)
	curve := optim.Response{Model: parseModel(t, "a*(1 + h*x)*exp(-k*x) + c"), Values: y}
	curve.Columns = optim.Columns{"x": x}
	for i, r := range []optim.Response{curve, curve, following(t, "Gamma(s, s/(a*exp(-k*x) + c))", x, y)} {
		options := optim.FitOptions{Loss: []optim.Loss{1: optim.Cauchy, 2: ""}[i]}
		for polls, stopped := int64(0), true; stopped; polls += 1 + polls/3 {
			ctx := &countdown{}
			ctx.Context, ctx.cancel = context.WithCancel(t.Context())
			ctx.left.Store(polls)
			fit, err := optim.FitResponses(ctx, options, r)
			stopped = ctx.Context.Err() != nil
			if err != nil {
				require.ErrorIs(t, err, context.Canceled, "case %d after %d polls", i, polls)
				continue
			}
			require.Contains(t, []optim.Status{optim.Interrupted, optim.Converged}, fit.Status, "case %d", i)
			assert.NotEmpty(t, fit.Report(ctx, optim.Preface{}))
		}
	}
}
