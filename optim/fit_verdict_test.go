package optim_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/optim"
)

// Past a share of 0 the smoothing is unstable, and a start tuned to its last digit fits noise better than any minimum.
func TestFitKeepsAMinimumOverAPointThatIsNone(t *testing.T) {
	y := noisy(evenly(0, 6, 120), func(x float64) float64 { return 100 + 10*math.Sin(x) }, 10)
	model := parseModel(t, "iterate({s: s + a*(y[step] - s)}, from={s: first}, steps=len(y)).s[:-1]",
		autodiff.Vector("y", y))
	fit, err := optim.Fit(t.Context(), model, nil, y, optim.FitOptions{From: []float64{0.2, 100}})
	require.NoError(t, err)
	assert.True(t, fit.Converged())
	assert.False(t, fit.StartReplaced)
	assert.InDelta(t, 0.2, fit.At[0], 0.15)
}

func TestFitBlamesWhatRunsAway(t *testing.T) {
	x := evenly(0, 10, 21)
	spike := noisy(x, func(float64) float64 { return 0 }, 0.1)
	spike[0], spike[1] = 5, -0.3
	for want, fit := range map[string]*optim.FitResult{
		"as k goes to":     mustFit(t, "a*exp(-k*x) + b*x + c", x, spike, optim.FitOptions{Over: nonNegativeRate(4)}),
		"as K and v go to": mustFit(t, "v*x/(K + x) + c", x, x, optim.FitOptions{}),
	} {
		assert.Equal(t, optim.Unbounded, fit.Status)
		assert.Contains(t, fit.Message, want)
	}
}

func TestAGroupThatRunsAwayLeavesTheOthersTheirIntervals(t *testing.T) {
	x, y := []float64{1, 2, 4, 8, 16, 32}, []float64{0, 0, 1, 0, 1, 1}
	alone := mustFitResponses(t, following(t, "Bernoulli(sigmoid(a + b*x))", x, y))
	r := following(t, "Bernoulli(sigmoid(a + b*x))", slices.Concat(x, x), append(y, 1, 1, 1, 1, 1, 1))
	r.Levels = map[string]optim.Factor{"a": optim.NewFactor("group", strings.Split("AAAAAABBBBBB", ""))}
	fit, err := optim.FitResponses(t.Context(), optim.FitOptions{}, r)
	require.NoError(t, err)
	assert.Equal(t, optim.Unbounded, fit.Status)
	assert.InEpsilon(t, alone.StdErr[0], fit.StdErr[0], 1e-6)
	assert.InEpsilon(t, alone.StdErr[1], fit.StdErr[2], 1e-6)
	assert.Equal(t, math.Inf(1), fit.StdErr[1])
	assert.InEpsilon(t, alone.Intervals(0.95)[0].Lo, fit.Intervals(0.95)[0].Lo, 1e-3)
}

func nonNegativeRate(params int) []optim.Range {
	return append(slices.Repeat([]optim.Range{optim.Anywhere()}, params-1), optim.AtLeast(0))
}

// In the model of Nelson and Siegel, the column of tau is that of b2 wherever b2 is 0, as it is at this minimum.
func TestFitMeasuresAMinimumWhoseJacobianIsSingular(t *testing.T) {
	x := []float64{0.25, 0.5, 1, 2, 3, 5, 7, 10, 20, 30}
	y := []float64{1.56, 1.71, 1.93, 2.41, 2.66, 3.12, 3.35, 3.62, 3.88, 4.02}
	fit := mustFit(t, "g = (1 - exp(-x/tau))/(x/tau); b0 + b1*g + b2*(g - exp(-x/tau))", x, y, optim.FitOptions{})
	assert.True(t, fit.Converged())
	assert.Empty(t, fit.Undetermined)
	assert.InDelta(t, 0, fit.At[2], 1e-6)
	assert.Less(t, slices.Max(fit.StdErr), 10.0)
	assert.Equal(t, 6, fit.DOF)
}

func TestFitPlacesAJumpInLongDataBetweenTheRightRows(t *testing.T) {
	x := evenly(0, 1e-3, 100_001)
	for _, place := range []float64{0.123456e-3, 0.987651e-3} {
		y := noisy(x, func(x float64) float64 { return 1 + 2*math.Floor(min(x/place, 1)) }, 0.1)
		fit := mustFit(t, "where(x < k, a, b)", x, y, optim.FitOptions{})
		assert.True(t, fit.Converged())
		assert.Equal(t, math.Floor(place/1e-8), math.Ceil(fit.At[2]/1e-8)-1)
	}
}

func TestFitFindsPeaksWhoseShapesAreMixed(t *testing.T) {
	const model = "P(x, A, m, w, h) = A/w*(h/(1 + ((x - m)/w)^2) + (1 - h)*2^(-((x - m)/w)^2))\n" +
		"b + P(x, A1, m1, w1, h1) + P(x, A2, m2, w2, h2) + P(x, A3, m3, w3, h3)"
	x := evenly(1000, 1800, 400)
	truth := "b=30; A1=3e3; A2=4e3; A3=1e3; h1=0.6; h2=0.7; h3=0.2; m1=1350; m2=1582; m3=1622; w1=19; w2=13; w3=10; "
	y := noisy(valuesOf(t, truth+model, autodiff.Vector("x", x)), math.Abs, 2)
	fit := mustFit(t, model, x, y, optim.FitOptions{})
	assert.True(t, fit.Converged())
	assert.InDeltaSlice(t, []float64{0.6, 0.7, 0.2, 1350, 1582, 1622}, fit.At[4:10], 0.3)
}

func TestALikelihoodThatTendsToAnotherFamilyHasNoMaximum(t *testing.T) {
	x, y := evenly(0, 7, 8), []float64{2, 3, 2, 3, 2, 3, 1, 4}
	for source, limit := range map[string]string{
		"NegativeBinomial(m, n)":            "Poisson(m)",
		"NegativeBinomial(exp(a + b*x), n)": "Poisson(exp(a + b*x))",
		"StudentT(n, m, s)":                 "Normal(m, s)",
	} {
		fit, err := optim.FitResponses(t.Context(), optim.FitOptions{}, following(t, source, x, y))
		require.NoError(t, err)
		assert.Equal(t, optim.Unbounded, fit.Status, source)
		assert.Contains(t, fit.Message, "as n goes", source)
		assert.InDelta(t, mustFitResponses(t, following(t, limit, x, y)).LogLik, fit.LogLik, 1e-6, source)
	}
}

func TestCountsThatVaryTooLittleHaveNoNegativeBinomialFit(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		y, mean := make([]float64, 8<<r.IntN(6)), 2<<r.IntN(6)
		for i := range y {
			y[i] = float64(mean + r.IntN(3) - 1)
		}
		counts := following(t, "NegativeBinomial(exp(a + b*x), n)", evenly(0, 7, len(y)), y)
		fit, err := optim.FitResponses(t.Context(), optim.FitOptions{}, counts)
		require.NoError(t, err)
		assert.Equal(t, optim.Unbounded, fit.Status, "seed %d", seed)
	}
}

func TestALimitIsSeenThroughAnyKindOfTail(t *testing.T) {
	counts := []float64{8, 11, 8, 6, 14, 13, 7, 9, 6, 10, 10, 14, 9, 8, 15, 8, 9, 14, 15, 7}
	for source, data := range map[string][2][]float64{
		"Binomial(5, 1/(1 + (c/x)^h))":          {{1, 3, 10, 30, 100}, {0, 0, 4, 5, 5}},
		"Bernoulli(cdf(Normal(0, 1), a + b*x))": {{0, 3, 1, 1, 0, 2, 2, 0, 3, 0}, {0, 1, 1, 0, 0, 1, 1, 0, 1, 0}},
		"NegativeBinomial(exp(m), exp(k))":      {nil, counts},
		"FisherF(a, b)":                         {nil, {1.5, 0.32, 1.4, 0.24, 0.27, 1.35, 0.75, 0.41, 1.2, 0.34, 2}},
	} {
		fit, err := optim.FitResponses(t.Context(), optim.FitOptions{}, following(t, source, data[0], data[1]))
		require.NoError(t, err, source)
		assert.Equal(t, optim.Unbounded, fit.Status, source)
	}
}

func TestTermsThatCancelMakeNoMaximum(t *testing.T) {
	const betaBinomial = "lgamma(y + a) + lgamma(10 - y + b) - lgamma(10 + a + b) + " +
		"lgamma(a + b) - lgamma(a) - lgamma(b)"
	options := optim.FitOptions{Over: []optim.Range{{Lo: 0, Hi: math.Inf(1)}}}
	fit, err := optim.MLE(t.Context(), formula(t, betaBinomial), optim.Columns{"y": {4, 3, 0, 4, 3, 3}}, options)
	require.NoError(t, err)
	assert.Equal(t, optim.Unbounded, fit.Status)
	assert.InDelta(t, 17*math.Log(17.0/60)+43*math.Log(43.0/60), fit.LogLik, 1e-3)
}

func TestAScaleThatClosesInOnOneRowIsNoMaximum(t *testing.T) {
	r := following(t, "Normal(a, s)", nil, []float64{2, 4.1, 6, 8.3, 9})
	group := optim.NewFactor("group", []string{"a", "a", "a", "a", "b"})
	r.Levels = map[string]optim.Factor{"a": group, "s": group}
	fit, err := optim.FitResponses(t.Context(), optim.FitOptions{}, r)
	require.NoError(t, err)
	assert.False(t, fit.Converged())
}
