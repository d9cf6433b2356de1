package optim_test

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/linalg/simd"
	"gdsh/optim"
)

func evenly(lo, hi float64, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = lo + (hi-lo)*float64(i)/float64(n-1)
	}
	return x
}

func noisy(x []float64, truth func(float64) float64, sigma float64) []float64 {
	random, y := rand.New(rand.NewPCG(1, 2)), make([]float64, len(x))
	for i := range x {
		y[i] = truth(x[i]) + sigma*random.NormFloat64()
	}
	return y
}

func parseModel(t testing.TB, source string, data ...autodiff.Data) *autodiff.Func {
	t.Helper()
	model, err := autodiff.Parse(source, data...)
	require.NoError(t, err)
	return model
}

func mustFit(t *testing.T, model string, x, y []float64, options optim.FitOptions) *optim.FitResult {
	t.Helper()
	fit, err := optim.Fit(t.Context(), parseModel(t, model), optim.Columns{"x": x}, y, options)
	require.NoError(t, err)
	return fit
}

func decay(x float64) float64 { return 5*math.Exp(-x/3) + 1 }

func TestFitOfALineMatchesTheTextbookFormulas(t *testing.T) {
	x, y := []float64{0, 1, 2, 3}, []float64{1, 3, 2, 6}
	fit := mustFit(t, "a + b*x", x, y, optim.FitOptions{})
	assert.True(t, fit.Converged())
	assert.Equal(t, []string{"a", "b"}, fit.Names)
	assert.Equal(t, []float64{0.9, 1.4}, fit.At)
	assert.InDelta(t, 4.2, fit.RSS, 1e-14)
	assert.InDelta(t, 0.7, fit.R2, 1e-14)
	assert.Equal(t, 2, fit.DOF)
	assert.InDeltaSlice(t, []float64{1.47, -0.63, -0.63, 0.42}, slices.Concat(fit.Covariance...), 1e-14)
	assert.InDeltaSlice(t, []float64{0.1, 0.7, -1.7, 0.9}, fit.Residuals, 1e-14)
	assert.InDelta(t, 1.4+4.302652729749462*math.Sqrt(0.42), fit.Intervals(0.95)[1].Hi, 1e-9)

	known := mustFit(t, "a + b*x", x, y, optim.FitOptions{Sigma: []float64{2}})
	assert.InDelta(t, 4.2/4, known.RSS, 1e-14)
	assert.InDelta(t, 4.0/5, known.Covariance[1][1], 1e-14)
	assert.InDelta(t, 1.4+1.959963984540054*math.Sqrt(0.8), known.Intervals(0.95)[1].Hi, 1e-9)
}

// exactPolynomial solves the normal equations in rational numbers.
func exactPolynomial(x, y []float64, terms int) []float64 {
	rows := make([][]big.Rat, terms)
	for j := range rows {
		rows[j] = make([]big.Rat, terms+1)
	}
	for i := range x {
		row := []*big.Rat{big.NewRat(1, 1)}
		for range terms - 1 {
			row = append(row, new(big.Rat).Mul(row[len(row)-1], new(big.Rat).SetFloat64(x[i])))
		}
		row = append(row, new(big.Rat).SetFloat64(y[i]))
		for j := range rows {
			for k := range row {
				rows[j][k].Add(&rows[j][k], new(big.Rat).Mul(row[j], row[k]))
			}
		}
	}
	for pivot := range rows {
		for j := range rows {
			multiple := new(big.Rat).Quo(&rows[j][pivot], &rows[pivot][pivot])
			for k := 0; k <= terms && j != pivot; k++ {
				rows[j][k].Sub(&rows[j][k], new(big.Rat).Mul(multiple, &rows[pivot][k]))
			}
		}
	}
	solution := make([]float64, terms)
	for j := range rows {
		solution[j], _ = new(big.Rat).Quo(&rows[j][terms], &rows[j][j]).Float64()
	}
	return solution
}

func TestFitOfAnIllConditionedPolynomialKeepsItsDigits(t *testing.T) {
	x := evenly(3, 9, 40)
	y := noisy(x, math.Sin, 0.1)
	fit := mustFit(t, "f(x, c[11]) = sum(c[k]*x^k for k in range(11))", x, y, optim.FitOptions{})
	assert.InEpsilonSlice(t, exactPolynomial(x, y, 11), fit.At, 1e-11)
}

func TestFitDoesNotDependOnUnits(t *testing.T) {
	x := evenly(0, 10, 30)
	y := noisy(x, decay, 0.05)
	for _, model := range []string{"a*x + c", "a*exp(-k*x) + c"} {
		plain := mustFit(t, model, x, y, optim.FitOptions{})
		for _, units := range [][2]float64{{1e-60, 1e-200}, {1e60, 1e200}, {1e-9, 1e12}} {
			scaled := func(values []float64, unit float64) []float64 {
				return noisy(values, func(v float64) float64 { return v * unit }, 0)
			}
			fit := mustFit(t, model, scaled(x, units[0]), scaled(y, units[1]), optim.FitOptions{})
			assert.True(t, fit.Converged())
			assert.InEpsilon(t, plain.At[1]*units[1], fit.At[1], 1e-11)
			assert.InEpsilon(t, plain.StdErr[1]*units[1], fit.StdErr[1], 1e-11)
		}
	}
}

func TestFitWeighsARowLikeItsRepeats(t *testing.T) {
	x := evenly(0, 10, 12)
	y, sigma := noisy(x, decay, 0.1), slices.Repeat([]float64{1}, 12)
	sigma[0] = 0.5
	weighted := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{Sigma: sigma})
	repeated := mustFit(t, "a*exp(-k*x) + c", append(x, x[0], x[0], x[0]), append(y, y[0], y[0], y[0]),
		optim.FitOptions{Sigma: []float64{1}})
	assert.InEpsilonSlice(t, repeated.At, weighted.At, 1e-12)
	assert.InEpsilonSlice(t, repeated.StdErr, weighted.StdErr, 1e-12)
	assert.InEpsilon(t, repeated.R2, weighted.R2, 1e-12)
}

func TestFitOnABoundEqualsTheFitWithThatValue(t *testing.T) {
	x, free := evenly(0, 10, 30), optim.Anywhere()
	y := noisy(x, decay, 0.05)
	for reduced, over := range map[string][]optim.Range{
		"a*exp(-k*x) + 2": {free, optim.AtLeast(2), free},
		"a*exp(-x/5) + c": {free, free, {Lo: 0, Hi: 0.2}},
		"4*exp(-k*x) + c": {optim.Exactly(4), free, free},
	} {
		fit := mustFit(t, "a*exp(-k*x) + c", x, y, optim.FitOptions{Over: over})
		assert.True(t, fit.Converged(), reduced)
		assert.InEpsilon(t, mustFit(t, reduced, x, y, optim.FitOptions{}).RSS, fit.RSS, 1e-12, reduced)
	}
}

func TestFitNamesWhatTheDataCannotDetermine(t *testing.T) {
	x := evenly(0, 10, 30)
	y := noisy(x, decay, 0.05)
	for model, reduced := range map[string]string{
		"a*x + 2*b*x + c":   "a*x + c",
		"a*b*x + c":         "a*x + c",
		"a*exp(b - x) + c":  "a*exp(-x) + c",
		"5*exp(-a*b*x) + c": "5*exp(-a*x) + c",
	} {
		want := mustFit(t, reduced, x, y, optim.FitOptions{})
		for seed := range uint64(30) {
			fit := mustFit(t, model, x, y, optim.FitOptions{Seed: seed})
			require.Equal(t, optim.Converged, fit.Status, "%s, seed %d: %v", model, seed, fit.At)
			assert.Equal(t, []string{"a", "b"}, fit.Undetermined, model)
			assert.Equal(t, []float64{math.Inf(1), math.Inf(1)}, fit.StdErr[:2], model)
			assert.InEpsilon(t, want.StdErr[1], fit.StdErr[2], 1e-9, model)
		}
	}
}

func TestFitDoesNotConvergeOnALimit(t *testing.T) {
	x := evenly(1, 10, 10)
	for model, truth := range map[string]func(float64) float64{
		"a*(1 - exp(-b*x))":         func(x float64) float64 { return 2 * x },
		"v*x/(K + x)":               func(x float64) float64 { return 2 * x },
		"a*exp(b*x) + c":            func(x float64) float64 { return 2*x + 1 },
		"a*exp(-k*x) + b*exp(-m*x)": func(x float64) float64 { return (1 + x) * math.Exp(-x/3) },
		"1/(1 + exp(-k*(x - m)))":   func(x float64) float64 { return math.Floor(x / 6) },
		"exp(a)*x":                  func(x float64) float64 { return -x },
	} {
		for seed := range uint64(30) {
			fit := mustFit(t, model, x, noisy(x, truth, 0), optim.FitOptions{Seed: seed})
			assert.Equal(t, optim.Unbounded, fit.Status, "%s, seed %d: %v", model, seed, fit.At)
			assert.Equal(t, math.Inf(1), slices.Min(fit.StdErr), model)
		}
	}
}

func TestFitKeepsToTheStartAmongEqualFits(t *testing.T) {
	x := evenly(0, 10, 60)
	rates := noisy(x, func(x float64) float64 { return math.Exp(-x/4) + 2*math.Exp(-2*x) }, 0)
	wave := noisy(x, func(x float64) float64 { return 2 * math.Sin(x+1) }, 0)
	for _, c := range []struct {
		model         string
		y, from, want []float64
	}{
		{"a*exp(-k*x) + b*exp(-m*x)", rates, []float64{1, 1, 9, 8}, []float64{2, 1, 2, 0.25}},
		{"a*exp(-k*x) + b*exp(-m*x)", rates, []float64{1, 1, 8, 9}, []float64{1, 2, 0.25, 2}},
		{"a*exp(-k*x) + b*exp(-m*x)", rates, nil, []float64{1, 2, 0.25, 2}},
		{"a*sin(w*x + p)", wave, []float64{-1, 4, 1.1}, []float64{-2, 1 + math.Pi, 1}},
		{"a*sin(w*x + p)", wave, nil, []float64{2, 1, 1}},
	} {
		assert.InDeltaSlice(t, c.want, mustFit(t, c.model, x, c.y, optim.FitOptions{From: c.from}).At, 1e-11, c.from)
	}
}

func TestFitLeavesAStartThatLeadsNowhere(t *testing.T) {
	x := evenly(0, 10, 80)
	y := noisy(x, func(x float64) float64 { return 2 * math.Cos(7*x) }, 0.1)
	for _, from := range []float64{0, 1} {
		fit := mustFit(t, "a*cos(w*x)", x, y, optim.FitOptions{From: []float64{from}})
		assert.True(t, fit.StartReplaced)
		assert.InDeltaSlice(t, []float64{2, 7}, fit.At, 0.1)
	}
}

func TestFitOfLongDataIsTheSameOnAnyNumberOfCores(t *testing.T) {
	x := evenly(0, 10, 200_000)
	y := noisy(x, decay, 0.5)
	for _, model := range []string{"a + b*x + c*x^2", "a*exp(-k*x) + c"} {
		before := runtime.GOMAXPROCS(1)
		one := mustFit(t, model, x, y, optim.FitOptions{})
		runtime.GOMAXPROCS(4)
		four := mustFit(t, model, x, y, optim.FitOptions{})
		runtime.GOMAXPROCS(before)
		assert.True(t, one.Converged())
		assert.Equal(t, one.At, four.At)
		assert.Equal(t, one.Covariance, four.Covariance)
		assert.InDelta(t, 0, simd.Sum(one.Residuals), 1e-6, "as with any model that has a constant term")
	}
}

func TestFitSeesAPeakThatASampleWouldMiss(t *testing.T) {
	x := evenly(0, 1e5, 100_001)
	y := noisy(x, func(x float64) float64 { return 1 + 9*math.Exp(-(x-777)*(x-777)/9) }, 0.1)
	fit := mustFit(t, "a*exp(-((x - m)/s)^2) + c", x, y, optim.FitOptions{From: []float64{5, 0, 775, 4}})
	assert.True(t, fit.Converged())
	assert.InDeltaSlice(t, []float64{9, 1, 777, 3}, fit.At, 0.2)
}

func TestFitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	x, model := evenly(0, 10, 30), parseModel(t, "a*exp(-k*x) + c")
	options := optim.FitOptions{From: []float64{1}, Progress: func(optim.Progress) { cancel() }}
	fit, err := optim.Fit(ctx, model, optim.Columns{"x": x}, noisy(x, decay, 0.1), options)
	require.NoError(t, err)
	assert.Equal(t, optim.Interrupted, fit.Status)
	assert.Less(t, fit.RSS, fit.History.Value(0))
}

func TestFitPredictsFromAMatrixAndFromCentredData(t *testing.T) {
	model := parseModel(t, "f(w[2], c) = X@w + c*(z - mean(z))",
		autodiff.Matrix("X", 4, 2, []float64{1, 0, 1, 1, 1, 2, 1, 5}), autodiff.Vector("z", []float64{0, 4, 0, 0}))
	fit, err := optim.Fit(t.Context(), model, nil, []float64{1 - 3, 3 + 9, 5 - 3, 11 - 3}, optim.FitOptions{})
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 2, 3}, fit.At)
	predicted, err := fit.Predict(t.Context(), optim.Columns{"X": {1, 10, 0, 1}, "z": {1, 2}})
	require.NoError(t, err)
	assert.Equal(t, []float64{21, 5}, predicted)
	_, err = fit.Predict(t.Context(), optim.Columns{"X": {1, 10}})
	assert.EqualError(t, err, "the model needs values for z")
}

func TestFitRefusesBadInput(t *testing.T) {
	three := []float64{0, 1, 2}
	for want, c := range map[string]struct {
		model   string
		x, y    []float64
		options optim.FitOptions
	}{
		"no rows":                           {model: "a*x"},
		"x has 2 rows, but there must be 3": {model: "a*x", x: three[:2], y: three},
		"uses none of the columns":          {model: "a*t", x: three, y: three},
		"no parameters":                     {model: "2*x", x: three, y: three},
		"more parameters (4) than rows (3)": {model: "a + b*x + c*x^2 + d*x^3", x: three, y: three},
		"the limit is 500":                  {model: "f(x, w[501]) = sum(w)*x", x: three, y: three},
		"x is inf in row 1":                 {model: "a*x", x: []float64{0, math.Inf(1), 2}, y: three},
		"the response is nan in row 2":      {model: "a*x", x: three, y: []float64{0, 1, math.NaN()}},
		"log(x) is undefined in row 0":      {model: "a*log(x)", x: three, y: three},
		"found no start":                    {model: "log(-a^2 - x)", x: three, y: three},
		"sigma is -1 in row 1":              {"a*x", three, three, optim.FitOptions{Sigma: []float64{1, -1, 1}}},
		"from has 3 values":                 {"a*x + b", three, three, optim.FitOptions{From: three}},
		"undefined at a = 1, in row 1":      {"1/(x - a)", three, three, optim.FitOptions{From: []float64{1}}},
	} {
		_, err := optim.Fit(t.Context(), parseModel(t, c.model), optim.Columns{"x": c.x}, c.y, c.options)
		assert.ErrorContains(t, err, want, want)
	}
}
