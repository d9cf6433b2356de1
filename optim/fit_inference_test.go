package optim_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"gdsh/internal/base/xslices"
	"gdsh/optim"
)

// TestIntervalsCoverTheTruth fits a saturating curve to 8 rows that barely bend, where symmetric intervals fall short.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials, v, k = 1000, 10.0, 8.0
	x, random := evenly(0.5, 8, 8), rand.New(rand.NewPCG(1, 1))
	model, ratio := parseModel(t, "V*x/(K + x)"), parseModel(t, "V/K")
	covered := map[string]float64{}
	count := func(name string, low, truth, high float64) {
		if low <= truth && truth <= high {
			covered[name] += 1.0 / trials
		}
	}
	for range trials {
		y := make([]float64, len(x))
		for i := range y {
			y[i] = v*x[i]/(k+x[i]) + 0.35*random.NormFloat64()
		}
		fit, err := optim.Fit(t.Context(), model, optim.Columns{"x": x}, y, optim.FitOptions{From: []float64{5, 5}})
		require.NoError(t, err)
		intervals := fit.Intervals(0.95)
		count("K", intervals[0].Lo, k, intervals[0].Hi)
		count("V", intervals[1].Lo, v, intervals[1].Hi)
		e, err := fit.Infer(t.Context(), ratio, 0.95)
		require.NoError(t, err)
		count("V/K", e.Low, v/k, e.High)
		next, err := fit.Predictions(t.Context(), optim.Columns{"x": {3}}, optim.PredictOptions{Scatter: true})
		require.NoError(t, err)
		count("a new row", next[0].Low, v*3/(k+3)+0.35*random.NormFloat64(), next[0].High)
		half := distuv.StudentsT{Sigma: 1, Nu: 6}.Quantile(0.975) * fit.StdErr[0]
		count("symmetric", fit.At[0]-half, k, fit.At[0]+half)
	}
	t.Log(covered)
	for _, name := range []string{"K", "V", "V/K", "a new row"} {
		assert.InDelta(t, 0.95, covered[name], 0.02, name) // three standard deviations of so many trials
	}
	assert.Less(t, covered["symmetric"], covered["K"])
}

// TestEndsOfIntervalsAreWhereTheTestRejects fits again with each parameter held at each end.
func TestEndsOfIntervalsAreWhereTheTestRejects(t *testing.T) {
	for _, unit := range []float64{1e-12, 1, 1e9} {
		x := noisy(evenly(0, 10, 12), func(x float64) float64 { return x * unit }, 0)
		y := noisy(x, func(x float64) float64 { return decay(x/unit) / unit }, 0.3/unit)
		fit := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{})
		critical := distuv.StudentsT{Sigma: 1, Nu: 9}.Quantile(0.95)
		for i, interval := range fit.Intervals(0.9) {
			for _, end := range []float64{interval.Lo, interval.Hi} {
				over := slices.Repeat([]optim.Range{optim.Anywhere()}, 3)
				over[i] = optim.Exactly(end)
				held := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{Over: over})
				assert.InEpsilon(t, critical, math.Sqrt(held.RSS-fit.RSS)/fit.Deviation, 1e-5)
			}
		}
	}
}

func TestIntervalsDoNotDependOnHowTheModelIsWritten(t *testing.T) {
	x := evenly(0, 10, 12)
	y := noisy(x, decay, 0.3)
	byRate := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{})
	byTime := mustFit(t, "(top - c)*exp(-x/tau) + c", x, y, optim.FitOptions{})
	for i, formula := range []string{"c", "1/k", "a + c"} {
		e, err := byRate.Infer(t.Context(), parseModel(t, formula), 0.95)
		require.NoError(t, err)
		want := byTime.Intervals(0.95)[i]
		assert.InEpsilonSlice(t, []float64{byTime.At[i], byTime.StdErr[i], want.Lo, want.Hi},
			[]float64{e.Value, e.StdErr, e.Low, e.High}, 1e-5, formula)
	}
}

// TestIntervalOfARatioIsFiellers has the closed form to go by: the roots of (a - r*b)^2 = t^2*var(a - r*b).
func TestIntervalOfARatioIsFiellers(t *testing.T) {
	x := evenly(1, 5, 9)
	fit := mustFit(t, "a + b*x", x, noisy(x, func(x float64) float64 { return 3 + x }, 0.8), optim.FitOptions{})
	e, err := fit.Infer(t.Context(), parseModel(t, "a/b"), 0.95)
	require.NoError(t, err)
	critical, c := distuv.StudentsT{Sigma: 1, Nu: 7}.Quantile(0.975), fit.Covariance
	for _, r := range []float64{e.Low, e.High} {
		assert.InEpsilon(t, critical, math.Abs(fit.At[0]-r*fit.At[1])/math.Sqrt(c[0][0]-2*r*c[0][1]+r*r*c[1][1]), 1e-5)
	}
}

func TestIntervalsOfLongDataAreSymmetricOnlyWhereThatIsRight(t *testing.T) {
	x := evenly(0, 10, 50_000)
	lopsidedness := func(model string, sigma float64) float64 {
		fit := mustFit(t, model, x, noisy(x, decay, sigma), optim.FitOptions{From: []float64{5, 1, 0.3}})
		k := fit.Intervals(0.95)[2]
		return math.Abs(k.Hi+k.Lo-2*fit.At[2]) / (k.Hi - k.Lo)
	}
	assert.Less(t, lopsidedness("a*exp(-k*x) + c", 0.1), 1e-12)
	assert.Greater(t, lopsidedness("a*exp(-x/k) + c", 20), 0.05)
}

func TestTableStopsWhenCancelled(t *testing.T) {
	x := evenly(0, 10, 12)
	fit := mustFit(t, "a*exp(-k*x) + c", x, noisy(x, decay, 0.3), optim.FitOptions{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := fit.Table(ctx, 0.95)
	require.ErrorIs(t, err, context.Canceled)
	_, err = fit.Table(t.Context(), 0.95)
	assert.NoError(t, err)
}

func TestOneMoreParameterIsTestedAsItsTStatisticIs(t *testing.T) {
	x := evenly(0, 10, 15)
	y := noisy(x, decay, 0.5)
	line := mustFit(t, "a + b*x", x, y, optim.FitOptions{})
	curve := mustFit(t, "a + b*x + c*x^2", x, y, optim.FitOptions{})
	table, err := curve.Table(t.Context(), 0.95)
	require.NoError(t, err)
	for _, order := range [][]*optim.FitResult{{line, curve}, {curve, line}} {
		compared, err := optim.CompareFits(order...)
		require.NoError(t, err)
		assert.InEpsilon(t, curve.At[2]*curve.At[2]/curve.Covariance[2][2], compared[1].Statistic, 1e-10)
		assert.InEpsilon(t, table[2].P, compared[1].P, 1e-10)
	}
	_, err = optim.CompareFits(line, mustFit(t, "a + b*x", x, noisy(y, math.Abs, 1), optim.FitOptions{}))
	assert.ErrorContains(t, err, "different rows or responses")
}

// The likelihood of Student's t has no bound for few degrees of freedom, in a region apart from its maximum.
func TestAProfileStopsAtARidge(t *testing.T) {
	y := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9.5, 40}
	fit := mustFitResponses(t, following(t, "StudentT(df, m, s)", nil, y))
	low := fit.Intervals(0.95)[0].Lo
	require.Positive(t, low)
	held := mustFitResponses(t, following(t, fmt.Sprintf("StudentT(%v, m, s)", low), nil, y))
	assert.InDelta(t, 3.8415, 2*(fit.LogLik-held.LogLik), 1e-3)
}

func TestTrialsAreAtLeastTheSuccesses(t *testing.T) {
	fit := mustFitResponses(t, following(t, "Binomial(n, p)", nil, []float64{3, 5, 4, 7}))
	assert.InDelta(t, 7, fit.Intervals(0.95)[0].Lo, 1e-3)
}

func TestAFormulaThatIsStationaryAtTheEstimateHasAnInterval(t *testing.T) {
	fit := mustFitResponses(t, following(t, "Normal(m, s)", nil, []float64{1, 2, 3, 6}))
	reach := fit.Intervals(0.95)[0].Hi - 3
	for source, want := range map[string]optim.Range{
		"(m - 3)^2": {Lo: 0, Hi: reach * reach},
		"(m - 3)^3": {Lo: -reach * reach * reach, Hi: reach * reach * reach},
		"max(m, 4)": {Lo: 4, Hi: 3 + reach},
	} {
		e, err := fit.Infer(t.Context(), parseModel(t, source), 0.95)
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{want.Lo, want.Hi}, []float64{e.Low, e.High}, 1e-3, source)
	}
}

func TestWhatTheDataDetermineHasAnErrorThoughItsParametersHaveNone(t *testing.T) {
	x, y := evenly(1, 6, 6), []float64{2, 4, 7, 8, 10, 15}
	for _, c := range []struct{ redundant, quantity, plain string }{
		{"Normal(a*x + b*x + c, s)", "a + b", "Normal(a*x + c, s)"},
		{"Normal(a*exp(k*x + b), 1)", "a*exp(b)", "Normal(a*exp(k*x), 1)"},
		{"Poisson(exp(a + b + k*x))", "a + b", "Poisson(exp(a + k*x))"},
	} {
		infer := func(model, quantity string) []float64 {
			fit := mustFitResponses(t, following(t, model, x, y))
			e, err := fit.Infer(t.Context(), parseModel(t, quantity), 0.95)
			require.NoError(t, err)
			return []float64{e.StdErr, e.Low, e.High}
		}
		assert.InEpsilonSlice(t, infer(c.plain, "a"), infer(c.redundant, c.quantity), 1e-5, c.redundant)
		assert.Equal(t, []float64{math.Inf(1), math.Inf(-1), math.Inf(1)}, infer(c.redundant, "a - 3*b"), c.redundant)
	}
}

func TestAICCountsParametersThatHaveNoInformation(t *testing.T) {
	x := evenly(1, 6, 6)
	assert.InDelta(t, 2, mustFitResponses(t, following(t, "Poisson(m)", nil, make([]float64, 4))).AIC, 1e-9)
	separated, err := optim.FitResponses(t.Context(), optim.FitOptions{},
		following(t, "Bernoulli(sigmoid(a + b*x))", x, []float64{0, 0, 0, 1, 1, 1}))
	require.NoError(t, err)
	assert.InDelta(t, 4, separated.AIC, 1e-6)
}

func TestConfidenceIntervalsKeepToTheSupport(t *testing.T) {
	fit := mustFitResponses(t,
		following(t, "Bernoulli(sigmoid(a + b*x))", evenly(1, 6, 6), []float64{0, 0, 1, 0, 1, 1}))
	bands, err := fit.Predictions(t.Context(), optim.Columns{"x": {1, 6}}, optim.PredictOptions{})
	require.NoError(t, err)
	assert.Equal(t, []float64{0, 1}, []float64{bands[0].Low, bands[1].High})
}

func TestLikelihoodsInOtherUnitsAreNotTested(t *testing.T) {
	y := []float64{1, 2, 3, 4, 5}
	density := mustFitResponses(t, following(t, "Weibull(k, s)", nil, y))
	tests, err := optim.CompareFits(mustFitResponses(t, following(t, "Poisson(m)", nil, y)), density)
	require.NoError(t, err)
	assert.True(t, math.IsNaN(tests[1].P))

	censored := following(t, "Exponential(r)", nil, y)
	censored.Censored = []bool{false, false, false, true, true}
	_, err = optim.CompareFits(mustFitResponses(t, censored), density)
	assert.ErrorContains(t, err, "different rows or responses")
}

// The factor of the modified Arrhenius law is tied to the exponent along a valley that spans sixty powers of ten.
func TestARefitThatLosesItsWayEndsNoInterval(t *testing.T) {
	x := evenly(300, 390, 10)
	y := []float64{9.35e-05, 0.000306, 0.000967, 0.00291, 0.00775, 0.0193, 0.0473, 0.112, 0.28, 0.525}
	options := optim.FitOptions{Sigma: xslices.Map(y, func(k float64) float64 { return k / 20 })}
	logarithm := mustFit(t, "exp(A)*x^n*exp(-E/(8.314*x))", x, y, options).Intervals(0.95)[0]
	factor := mustFit(t, "A*x^n*exp(-E/(8.314*x))", x, y, options).Intervals(0.95)[0]
	assert.GreaterOrEqual(t, math.Log(factor.Hi), logarithm.Hi-0.1)
}
