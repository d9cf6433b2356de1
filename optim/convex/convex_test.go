package convex_test

import (
	"context"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/verify/ranges"
	"gdsh/optim"
	"gdsh/optim/convex"
)

const wavy = "(w - 0.5)^2 + 2 + sin(4*w)"

func TestWitnessCanBeRecomputed(t *testing.T) {
	f := func(w float64) float64 { return (w-0.5)*(w-0.5) + 2 + math.Sin(4*w) }
	for _, method := range []convex.Method{convex.Auto, convex.Sample} {
		w := check(t, wavy+" | -3..3", convex.Options{Method: method}).Witness
		require.NotNil(t, w)
		a, b := w.A[0], w.B[0]
		assert.InEpsilon(t, f(w.T*a+(1-w.T)*b)-w.T*f(a)-(1-w.T)*f(b), w.Gap, 1e-12)
	}
}

func TestSamplingProvesNothing(t *testing.T) {
	result := check(t, "x^2 + y^2", convex.Options{Method: convex.Sample, Samples: 1234})
	assert.Equal(t, &convex.Result{
		Verdict: convex.Undecided, Chords: 1234, Reason: "no counterexample in 1,234 chords",
	}, result)
}

func TestRoundingMakesNoWitness(t *testing.T) {
	for _, line := range []string{
		"(x + 1e8)^2 - x^2 - 1e16",
		"sin(x)^2 + cos(x)^2",
		"log(exp(x) + exp(x + 1))",
		"B = normal([2, 5], seed=3); Q = B.T@B; f(x[5]) = x@Q@x",
		"B = normal([2, 50], seed=3); Q = B.T@B; f(x[50]) = x@Q@x",
		"r = random(1, seed=1)[0]; s = r*r; f(x, y) = x^2 + 2*r*x*y + s*y^2",
		"where(x < 0.3, -1, x^2) | 0.3..1",
		"floor(3*x) | 1/3..0.6",
		"1/(x^2 - 3)^2 | sqrt(3)..4",
		"f(x, y) = (3*y - 1)*x^2 | -1..1, 1/3..1/3",
	} {
		for _, method := range []convex.Method{convex.Auto, convex.Sample} {
			assert.Nil(t, check(t, line, convex.Options{Method: method, Samples: 2000}).Witness, line)
		}
	}
}

func TestManyVariablesAreRefutedByCurvature(t *testing.T) {
	result := check(t, "f(x[2000]) = sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)", convex.Options{})
	assert.Equal(t, convex.NotConvex, result.Verdict)
	assert.Zero(t, result.Chords)
}

func TestStretches(t *testing.T) {
	inf := math.Inf(1)
	for line, want := range map[string][]optim.Range{
		"x^3":              {{Lo: 0, Hi: inf}},
		"x*exp(x)":         {{Lo: -2, Hi: inf}},
		"(x^2 - 1)^2":      {{Lo: -inf, Hi: -0.577351}, {Lo: 0.577351, Hi: inf}},
		"1/x^2 | -1..2":    {{Lo: -1, Hi: 0}, {Lo: 0, Hi: 2}},
		"x^2 - abs(x - 1)": {{Lo: -inf, Hi: 1}, {Lo: 1, Hi: inf}},
		"min(abs(x), 1)":   {{Lo: -inf, Hi: -1}, {Lo: -1, Hi: 1}, {Lo: 1, Hi: inf}},
	} {
		result := check(t, line, convex.Options{})
		assert.Equal(t, want, result.Stretches, line)
		assert.False(t, result.MoreStretches, line)
	}
	assert.True(t, check(t, "sin(x)", convex.Options{}).MoreStretches)
}

func TestConcave(t *testing.T) {
	for line, want := range map[string]bool{"log(x)": true, "-x^2 - sin(x)": true, "2*x + y": true, "x^3": false} {
		assert.Equal(t, want, check(t, line, convex.Options{}).Concave, line)
	}
}

func TestWitnessKeepsDeclaredStructure(t *testing.T) {
	w := check(t, "sym X[2,2] posdef; sqrt(det(X))", convex.Options{}).Witness
	require.NotNil(t, w)
	for _, x := range [][]float64{w.A, w.B} {
		assert.Equal(t, x[1], x[2])
		assert.Positive(t, x[0])
		assert.Positive(t, x[0]*x[3]-x[1]*x[2])
	}
}

func TestWitnessNamesItsChoice(t *testing.T) {
	w := check(t, "sym a; f(x[n]) = a*sum(x^2)", convex.Options{}).Witness
	require.NotNil(t, w)
	assert.Regexp(t, `^n = 3, a = -\d$`, w.Choice)
	assert.Len(t, w.A, 3)
}

func TestByRules(t *testing.T) {
	for line, want := range map[string]bool{
		"sym A[m,n], b[m]; f(x[n]) = norm(A@x - b) + norm(x, 1)": true,
		"x^2 + x*y + y^2": true, "x^3 | 0..1": true,
		"x^3": false, "1/x^2": false, "x^2 + sin(x)": false,
	} {
		f, over := read(t, line)
		rounded := xslices.Map(over, func(r optim.ExactRange) optim.Range {
			return optim.Range(ranges.Exact(r).Nearest())
		})
		assert.Equal(t, want, convex.ByRules(t.Context(), f, rounded), line)
	}
	assert.False(t, convex.ByRules(t.Context(), nil, nil))
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"f(x[2]) = x^2":    "must give one number",
		"log(x) | -3..-1":  "not defined anywhere in the range",
		"x^2 | 2..1":       "empty range",
		"x^2 | 0..1, 0..1": "over has 2 ranges",
	} {
		f, over := read(t, line)
		_, err := convex.Check(t.Context(), f, convex.Options{ExactOver: over})
		require.ErrorContains(t, err, want, line)
	}
	f, _ := read(t, "x^2")
	for _, options := range []convex.Options{{Method: "guess"}, {Samples: -1}} {
		_, err := convex.Check(t.Context(), f, options)
		require.Error(t, err)
	}
	_, err := convex.Check(t.Context(), nil, convex.Options{})
	assert.Error(t, err)
}

func TestCancellation(t *testing.T) {
	f, _ := read(t, "x^2 + sin(x)")
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	_, err := convex.Check(ctx, f, convex.Options{Method: convex.Sample, Samples: math.MaxInt})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestSameResultOnAnyNumberOfCores(t *testing.T) {
	const line = "x^2 + y^2 - exp(-1e3*((x - 2)^2 + y^2)) | -3..3"
	options := convex.Options{Method: convex.Sample, Samples: 100_000}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := check(t, line, options)
	runtime.GOMAXPROCS(4)
	together := check(t, line, options)
	require.NotNil(t, alone.Witness)
	assert.Equal(t, alone.Chords, together.Chords)
	assert.Equal(t, alone.Witness.A, together.Witness.A)
}

func BenchmarkMillionChords(b *testing.B) {
	f, err := autodiff.Parse("f(x[10]) = log(sum(exp(x))) + sum(x^2)")
	require.NoError(b, err)
	options := convex.Options{Over: []optim.Range{{Lo: -3, Hi: 3}}, Method: convex.Sample, Samples: 1_000_000}
	for b.Loop() {
		_, err := convex.Check(b.Context(), f, options)
		require.NoError(b, err)
	}
}
