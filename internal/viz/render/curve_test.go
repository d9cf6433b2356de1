package render

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/number"
)

// breaks lists the places where a line with values on both sides is not joined.
func breaks(l Layer) []float64 {
	var xs []float64
	for i, seen := 1, false; i < len(l.Y); i++ {
		if seen && number.IsFinite(l.Y[i]) && !number.IsFinite(l.Y[i-1]) {
			xs = append(xs, l.X[i])
		}
		seen = seen || number.IsFinite(l.Y[i-1])
	}
	return slices.CompactFunc(xs, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 })
}

func TestCurvesBreakAtJumpsAndPolesOnly(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(float64) float64
		want []float64
	}{
		"tan":       {math.Tan, []float64{-math.Pi / 2, math.Pi / 2}},
		"floor":     {math.Floor, []float64{-2, -1, 0, 1, 2}},
		"odd pole":  {func(x float64) float64 { return 1 / (x - 0.3) }, []float64{0.3}},
		"even pole": {func(x float64) float64 { return 1 / (x - 0.3) / (x - 0.3) }, []float64{0.3}},
		"log pole":  {func(x float64) float64 { return math.Log(math.Abs(x - 0.3)) }, []float64{0.3}},
		"cbrt":      {math.Cbrt, nil},
		"steep":     {func(x float64) float64 { return math.Tanh(1e5 * x) }, nil},
		"fast":      {func(x float64) float64 { return math.Sin(300 * x) }, nil},
		"exp":       {func(x float64) float64 { return math.Exp(40 * x) }, nil},
	} {
		got := breaks(curve(t, "", c.f, Range{-2.5, 2.61}))
		require.Len(t, got, len(c.want), name)
		for i := range got {
			assert.InDelta(t, c.want[i], got[i], 1e-6, name)
		}
	}
}

func TestFocusHoldsPeaksButNotPoles(t *testing.T) {
	peak := curve(t, "", func(x float64) float64 { return 1 / (1e-6 + (x-0.301)*(x-0.301)) }, Range{-3, 3})
	assert.InEpsilon(t, 1e6, peak.Focus.Hi, 1e-6)
	pole := curve(t, "", func(x float64) float64 { return 1 / x }, Range{-3, 3})
	assert.InDelta(t, 5, pole.Focus.Hi, 2)
	assert.InDelta(t, -5, pole.Focus.Lo, 2)
	for _, at := range []float64{0.3, 0.1, 1.2, 3} { // samples land on these, or within rounding of them
		pole := curve(t, "", func(x float64) float64 { return math.Pow(x-at, -2) }, Range{-3, 3})
		assert.Less(t, pole.Focus.Hi, 100.0)
	}
	weak := curve(t, "", func(x float64) float64 { return 100 + math.Log(math.Abs(x-0.3)) }, Range{-3, 3})
	assert.Greater(t, weak.Focus.Lo, 95.0)
}

func TestCurveReachesTheEdgeOfItsDomain(t *testing.T) {
	half := curve(t, "", func(x float64) float64 { return math.Sqrt(1 - x*x) }, Range{-1.7, 2})
	assert.InDelta(t, 0, Extent(half.Y...).Lo, 1e-6)
}

func TestCurveForLogAxis(t *testing.T) {
	l, err := SampleCurve(t.Context(), batch(math.Sqrt), Range{1e-6, 1e6}, true, plenty)
	require.NoError(t, err)
	assert.Less(t, l.X[len(l.X)/4], 1.0)
}

func TestChooseRange(t *testing.T) {
	for name, c := range map[string]struct {
		f            func(float64) float64
		holds, limit Range
	}{
		"wavy":       {wavy, Range{-0.3, 2.5}, Range{-4, 4}},
		"sin":        {math.Sin, Range{-6, 6}, Range{-12, 12}},
		"exp":        {math.Exp, Range{-2, 2}, Range{-6, 6}},
		"log":        {math.Log, Range{0, 1.2}, Range{0, 6}},
		"sqrt":       {math.Sqrt, Range{0, 2}, Range{0, 6}},
		"asin":       {math.Asin, Range{-1, 1}, Range{-1.2, 1.2}},
		"far bowl":   {func(x float64) float64 { return (x - 500) * (x - 500) }, Range{490, 510}, Range{400, 600}},
		"small":      {func(x float64) float64 { return (x - 0.01) * (x - 0.03) }, Range{0.01, 0.03}, Range{0, 0.05}},
		"bell":       {func(x float64) float64 { return math.Exp(-x * x) }, Range{-2, 2}, Range{-6, 6}},
		"far domain": {func(x float64) float64 { return math.Sqrt(x - 100) }, Range{100, 105}, Range{95, 120}},
		"overflow":   {func(x float64) float64 { return math.Exp(x) / (1 + math.Exp(x)) }, Range{-4, 4}, Range{-6, 6}},
		"underflow":  {func(x float64) float64 { return x * math.Exp(-x) }, Range{0, 1}, Range{-6, 6}},
		"nowhere":    {func(float64) float64 { return math.NaN() }, Range{-5, 5}, Range{-5, 5}},
	} {
		got := ChooseRange(t.Context(), batch(c.f), plenty)
		assert.Equal(t, got, got.union(c.holds), name)
		assert.Equal(t, c.limit, got.union(c.limit), name)
	}
	got := ChooseRange(t.Context(), batch(wavy), plenty, 40)
	assert.Greater(t, got.Hi, 40.0)
}

func TestSamplingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	f := func(_, _ []float64) { calls++; cancel() }
	_, err := SampleCurve(ctx, f, Range{0, 1}, false, plenty)
	require.ErrorIs(t, err, context.Canceled)
	ChooseRange(ctx, f, plenty)
	assert.Equal(t, 1, calls)
	_, err = SampleGrid(ctx, func(_, _, _ []float64) {}, Range{0, 1}, Range{0, 1}, plenty)
	require.ErrorIs(t, err, context.Canceled)
}

func TestFewSamplesGiveExactContoursOfAQuadratic(t *testing.T) {
	valley := func(x, y float64) float64 { return 100*(x-2*y)*(x-2*y) + y }
	calls := 0
	layer, err := SampleGrid(t.Context(), func(xs, ys, zs []float64) {
		for i := range zs {
			zs[i], calls = valley(xs[i], ys[i]), calls+1
		}
	}, Range{0, 2}, Range{-1, 1}, 100)
	require.NoError(t, err)
	assert.Equal(t, 100, calls)
	assert.InDelta(t, valley(0.37, 0.21), layer.Grid.at(0.37, 0.21), 1e-9)
}
