package render

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gdsh/internal/base/xslices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestTicksAreRound(t *testing.T) {
	for want, axis := range map[string]Axis{
		"0 0.1 0.2 0.3 0.4 0.5 0.6 0.7":                     {View: Range{0, 0.7}},
		"0 1 2":                                             {View: Range{0, 2}, Whole: true},
		"0 2e6 4e6 6e6 8e6 1e7":                             {View: Range{0, 1e7}},
		"0.1 0.2 0.5 1 2 5 10":                              {View: Range{0.1, 10}, Log: true},
		"1e-300 1e-200 1e-100 1 1e100":                      {View: Range{1e-300, 1e150}, Log: true},
		"-1.5e308 -1e308 -5e307 0 5e307":                    {View: Range{-math.MaxFloat64, 7e307}},
		"0:15 0:20 0:25 0:30 0:35 0:40":                     {View: Range{856, 2656}, Unit: Clock},
		"0:00:00.0 0:00:00.5 0:00:01.0 0:00:01.5 0:00:02.0": {View: Range{0, 2}, Unit: Clock},
		"18:00 21:00 1970-01-02 3:00 6:00 9:00":             {View: Range{17 * hour, 35 * hour}, Unit: Dates},
		"1970-01 1970-03 1970-05 1970-07 1970-09":           {View: Range{0, 300 * day}, Unit: Dates},
		"1970 1975 1980 1985":                               {View: Range{0, 7000 * day}, Unit: Dates},
		"1000.0 1000.2 1000.4 1000.6 1000.8 1001.0":         {View: Range{1000, 1001}},
	} {
		var labels []string
		for _, tick := range newFitter(axis).scale().ticks {
			labels = append(labels, tick.label)
		}
		assert.Equal(t, want, strings.Join(labels, " "))
	}
}

func TestContoursLieOnTheirLevelsAndShowTheValley(t *testing.T) {
	f := NewScene(single("", "", "", contours(t, rosenbrock, Range{-2, 2}, Range{-1, 3}))).frames[0]
	r := f.shaded()
	assert.Less(t, r.levels[0], 0.5)
	assert.Less(t, r.levels[2], 5.0)
	for i, level := range r.levels {
		require.NotEmpty(t, r.lines[i])
		for _, p := range slices.Concat(r.lines[i]...) {
			require.InDelta(t, level, rosenbrock(f.x.value(p.x), f.y.value(p.y)), 0.2+level/1000)
		}
	}
}

func TestLinesBreakAtGapsAndAtTheFrame(t *testing.T) {
	got := clip([]point{{0, 0}, {0.5, 2}, {1, 0}, {1, math.NaN()}, {0.5, 0.5}, {math.NaN(), 0}, {-1, 0.5}, {3, 0.5}})
	assert.Equal(t, [][]point{{{0, 0}, {0.25, 1}}, {{0.75, 1}, {1, 0}}, {{0.5, 0.5}}, {{0, 0.5}, {1, 0.5}}}, got)
}

// largeLayers have n points each, and an outlier as their highest.
func largeLayers(n int) map[string]Layer {
	random := rand.New(rand.NewPCG(3, 4))
	steps, xs, ys := Range{0, 1}.spaced(n), make([]float64, n), make([]float64, n)
	for i := range n {
		xs[i], ys[i] = random.NormFloat64(), random.NormFloat64()
	}
	ys[n*2/3] = 9
	return map[string]Layer{
		"noise":    {Kind: Line, X: steps, Y: ys},
		"cloud":    {Kind: Points, X: xs, Y: ys},
		"scribble": {Kind: Path, X: xs, Y: ys},
	}
}

func TestThinningKeepsOutliersAndFilesSmall(t *testing.T) {
	for name, layer := range largeLayers(200_000) {
		p := single("", "", "", layer)
		f := NewScene(p).frames[0]
		_, ys := unzip(append(slices.Concat(f.series[0].strokes...), f.series[0].marks...))
		assert.InDelta(t, f.y.place(9), slices.Max(ys), 0.005, name)
		assert.Less(t, len(file(t, p, SVG)), 450_000, name)
	}
}

func TestDegenerateInputIsDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	odd := []float64{0, 1, -1, 1 + 1e-15, 1 + 1e-12, 5e-324, 1e-300, 1e-299, 1e308, -1e308, math.MaxFloat64,
		-math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	for round := range 1500 {
		pool := []float64{odd[random.IntN(len(odd))], odd[random.IntN(len(odd))], odd[random.IntN(len(odd))]}
		pick := func(float64) float64 { return pool[random.IntN(len(pool))] }
		some := func(n int) []float64 { return apply(pick, make([]float64, random.IntN(n))) }
		span := func() Range { return Range{pick(0), pick(0)} }
		axis := func() Axis {
			return Axis{Log: random.IntN(2) == 0, Whole: random.IntN(2) == 0, View: span(), Unit: Unit(random.IntN(3))}
		}
		layer := Layer{Kind: Kind(random.IntN(int(Contours) + 1)), X: some(6), Y: some(6), Err: some(6), Focus: span(),
			Upper: some(6), XErr: some(6), Continuous: round%3 == 0,
			Grid: &Grid{X: Around(some(3)...), Y: Around(some(3)...), Cols: random.IntN(4), Z: some(20)}}
		if round%100 == 0 {
			over := ChooseRange(t.Context(), batch(pick), plenty, some(3)...)
			require.True(t, over.valid(), over)
			layer = curve(t, "", pick, span())
		}
		p := Picture{Panels: []Panel{{X: axis(), Y: axis(), Layers: []Layer{layer}, Strip: round%2 == 0}}}
		terminal := Terminal{Width: random.IntN(90) - 5, Height: random.IntN(30) - 5}
		require.NotRegexp(t, "NaN|Inf", NewScene(p).Text(terminal))
		if layer.Kind < Region || round%20 == 0 {
			require.NotRegexp(t, `[ ,ML"(+-](NaN|Inf)\b`, string(file(t, p, SVG)))
		}
	}
}

func BenchmarkMillionPoints(b *testing.B) {
	for name, layer := range largeLayers(1_000_000) {
		p := single("", "", "", layer)
		b.Run(name+"/text", func(b *testing.B) {
			for b.Loop() {
				NewScene(p).Text(Terminal{})
			}
		})
		for _, format := range []Format{SVG, PNG} {
			b.Run(name+"/"+string(format), func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(float64(len(file(b, p, format))), "bytes")
				}
			})
		}
	}
}

func TestAStraightLineBendsOnALogarithmicAxis(t *testing.T) {
	diagonal := Layer{Kind: Dashed, X: []float64{-5, 1000}, Y: []float64{-5, 1000}, Continuous: true}
	panel := Panel{X: Axis{Log: true, View: Range{1, 1000}}, Layers: []Layer{diagonal}}
	f := NewScene(Picture{Panels: []Panel{panel}}).frames[0]
	line := slices.Concat(f.series[0].strokes...)
	require.Greater(t, len(line), 100)
	for _, p := range line {
		require.InDelta(t, f.x.value(p.x), f.y.value(p.y), 0.5)
	}
}

func TestPointsOffALogarithmicAxisCountOnce(t *testing.T) {
	data := Layer{Kind: Points, X: []float64{0, -1, 1, 2}, Y: []float64{0, 3, 4, 5}}
	log := Axis{Log: true}
	panels := []Panel{
		{X: log, Y: log, Layers: []Layer{data, curve(t, "", math.Sin, Range{1, 9})}},
		{Strip: true, Layers: []Layer{data}},
	}
	assert.Equal(t, []string{"zero or negative values left off the log scale: 2"},
		NewScene(Picture{Panels: panels}).notes)
}

func TestAGroupSharesOneEntry(t *testing.T) {
	xs, ys, upper := []float64{0, 1}, []float64{0, 1}, []float64{1, math.Inf(1)}
	var layers []Layer
	for _, kind := range []Kind{Points, Band, Line} {
		layers = append(layers, Layer{Kind: kind, Label: "A", Group: 1, X: xs, Y: ys, Upper: upper})
	}
	s := NewScene(single("", "", "", layers...))
	require.Len(t, s.legend, 1)
	assert.Len(t, s.legend[0].styles, 3)
	assert.Len(t, s.frames[0].series[0].fills, 1)
}

func TestHistogramsHoldEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 500 {
		scale, offset := math.Pow(10, float64(random.IntN(40)-20)), float64(random.IntN(3))*1e3
		values := apply(func(float64) float64 { return scale * (offset + random.NormFloat64()) },
			make([]float64, 1+round))
		if round%2 == 0 {
			values = apply(math.Round, values)
		}
		counts := Histogram(values, BinEdges(values, round%3*5), false).Y
		require.InDelta(t, len(values), floats.Sum(counts), 0, "%v", values)
		require.Less(t, len(counts), MaxBins)
	}
	dice := []float64{1, 2, 2, 4}
	bars := Histogram(dice, BinEdges(dice, 0), true)
	assert.InDeltaSlice(t, Range{0.5, 4.5}.spaced(5), bars.X, 1e-12)
	assert.Equal(t, []float64{0.25, 0.5, 0, 0.25}, bars.Y)
}

func TestANarrowTimeAxisKeepsItsDates(t *testing.T) {
	ticks, _ := scale{span: Range{6 * hour, 3*day + 7*hour}}.timeTicks(Dates)
	labels := xslices.Map(spacedTicks(ticks, 0.3), func(t tick) string { return t.label })
	assert.Equal(t, []string{"1970-01-02", "1970-01-03", "1970-01-04"}, labels)
}

func TestLogAxesHaveMinorTicksWhileDecadesAreFew(t *testing.T) {
	assert.Len(t, scale{log: true, span: Range{-1, 2}}.minorTicks(), 24)
	assert.Empty(t, scale{log: true, span: Range{-20, 2}}.minorTicks())
}
