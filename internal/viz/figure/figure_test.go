package figure

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

func parse(t *testing.T, source string) Function {
	f, err := autodiff.Parse(source)
	require.NoError(t, err)
	return Function{Function: (*graph.Function)(f)}
}

func descend(t *testing.T, f Function, options optim.DescendOptions) *optim.Descent {
	d, err := optim.Descend(t.Context(), (*autodiff.Func)(f.Function), options)
	require.NoError(t, err)
	return d
}

func figureOf(subjects ...Subject) (f Figure) {
	for _, s := range subjects {
		f.Items = append(f.Items, Item{Subject: s})
	}
	return f
}

func panelOf(t *testing.T, subjects ...Subject) render.Panel {
	p, err := figureOf(subjects...).Picture(t.Context())
	require.NoError(t, err)
	return p.Panels[0]
}

func layersOf(p render.Panel, kind render.Kind) []render.Layer {
	return slices.DeleteFunc(slices.Clone(p.Layers), func(l render.Layer) bool { return l.Kind != kind })
}

func TestPathHasOneMorePointThanSteps(t *testing.T) {
	f := parse(t, "(w-0.5)^2 + 2 + sin(4*w)")
	panel := panelOf(t, Run{Run: &descend(t, f, optim.DescendOptions{From: []float64{0}}).Run, F: f})
	assert.Len(t, layersOf(panel, render.Path)[0].X, 38)
	assert.InDelta(t, -0.290499, layersOf(panel, render.End)[0].X[0], 1e-6)
	derivative := layersOf(panel, render.Line)[1]
	assert.Equal(t, "f'", derivative.Label)
	assert.InDelta(t, 2*(derivative.X[0]-0.5)+4*math.Cos(4*derivative.X[0]), derivative.Y[0], 1e-12)
}

func TestCurveTakesTheRangeOfPoints(t *testing.T) {
	line := layersOf(panelOf(t, Points{X: []float64{130, 210}, Y: []float64{1, 2}}, parse(t, "x/100")), render.Line)[0]
	assert.Equal(t, render.Range{Lo: 130, Hi: 210}, render.Extent(line.X...))
}

func TestCurveKeepsTheDomainAsTyped(t *testing.T) {
	line := panelOf(t, Points{X: []float64{-1, 1}, Y: []float64{0, 0}}, parse(t, "sqrt(x)^2")).Layers[1]
	for i, x := range line.X {
		require.Equal(t, x < 0, math.IsNaN(line.Y[i]), x)
	}
}

func TestDivergedRunLeavesRoomForOthers(t *testing.T) {
	f := parse(t, "x^2 + 5*y^2")
	at := func(rate float64) Run {
		return Run{Run: &descend(t, f, optim.DescendOptions{From: []float64{-4, 1}, LR: rate}).Run, F: f}
	}
	panel := panelOf(t, at(0.05), at(0.25))
	assert.Less(t, panel.Y.View.Hi-panel.Y.View.Lo, 10.0)
	assert.Len(t, layersOf(panel, render.End), 1)
	assert.Len(t, layersOf(panel, render.Contours), 1)
}

func TestEachStartHasTheColourOfItsEnd(t *testing.T) {
	f := parse(t, "(x^2 - 1)^2")
	d := descend(t, f, optim.DescendOptions{FromRanges: []optim.Range{{Lo: -2, Hi: 2}}, Starts: 30})
	panel := panelOf(t, Basins{Descent: d, Best: Run{F: f}})
	starts, ends := layersOf(panel, render.Points), layersOf(panel, render.End)
	require.Len(t, starts, 2)
	assert.Equal(t, 30, len(starts[0].X)+len(starts[1].X))
	for i, basin := range starts {
		assert.Equal(t, ends[i].Group, basin.Group)
		for _, x := range basin.X {
			assert.Positive(t, x*ends[i].X[0])
		}
	}
}

func TestChordOfSeveralVariablesLiesAlongItsLine(t *testing.T) {
	chord := NewChord(Verdict{F: parse(t, "t*y*z")}, []float64{1, -1, 1}, []float64{-1, 2, 1}, 0.5, 1.5)
	panel := panelOf(t, chord)
	assert.Equal(t, []float64{-1, -2}, layersOf(panel, render.Path)[0].Y)
	assert.Equal(t, []float64{-1.5, 0}, layersOf(panel, render.Dashed)[0].Y)
}

// costly is the sum of |x*data + y| over many rows.
func costly() Function {
	x, y := graph.Var("x", graph.Shape{}), graph.Var("y", graph.Shape{})
	data := graph.Data(array.Vector(slices.Repeat([]float64{1, 2}, 100_000)), "data")
	body := graph.Sum(graph.Apply(op.Abs, graph.Add(graph.Mul(x, data), y)))
	return Function{Function: graph.NewFunction([]*graph.Node{x, y}, body, nil)}
}

func TestCostlyFunctionGetsFewSamples(t *testing.T) {
	assert.InDelta(t, 30, panelOf(t, costly()).Layers[0].Grid.Sampled, 20)
}

func TestCancelledFigureIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := figureOf(costly()).Picture(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAnEquationIsItsCurveAndNotItsPoles(t *testing.T) {
	panel := panelOf(t, Set{parse(t, "y == 1/(x - 0.3)")})
	assert.Empty(t, layersOf(panel, render.Region))
	line, points := layersOf(panel, render.Line)[0], 0
	for i, x := range line.X {
		if !math.IsNaN(x) {
			require.InDelta(t, 1, line.Y[i]*(x-0.3), 0.01)
			points++
		}
	}
	assert.Greater(t, points, 200)
}

func TestSidesThatOnlyTouchAreDrawn(t *testing.T) {
	for _, equation := range []string{"(x-y)^2 == 0", "x^2 + y^2 == 2*x*y", "abs(x-y) == 0", "1e-9*(x-y)^4 <= 0"} {
		line := layersOf(panelOf(t, Set{parse(t, equation)}), render.Line)[0]
		for i, x := range line.X {
			if !math.IsNaN(x) {
				require.InDelta(t, x, line.Y[i], 0.01, equation)
			}
		}
		assert.Greater(t, render.Extent(line.X...).Hi, 1.0, equation)
	}
	near := layersOf(panelOf(t, Set{parse(t, "(x - y)^2 == -0.001")}), render.Line)[0]
	assert.False(t, slices.ContainsFunc(near.X, number.IsFinite))

	touches, err := render.FindZeros(t.Context(), func(xs, ys []float64) {
		copy(ys, xslices.Map(xs, func(x float64) float64 { return math.Sin(x) - 1 }))
	}, render.Range{Lo: -10, Hi: 10}, false, 1e6)
	require.NoError(t, err)
	require.Len(t, touches, 3)
	assert.InDeltaSlice(t, []float64{-1.5 * math.Pi, 0.5 * math.Pi, 2.5 * math.Pi}, touches, 1e-3)
}

func TestASetHasOnlyTheEdgesThatBoundIt(t *testing.T) {
	panel := panelOf(t, Set{parse(t, "x^2 + y^2 <= 1 and y > 0.5")})
	assert.Len(t, layersOf(panel, render.Region), 1)
	edge := layersOf(panel, render.Line)[0]
	for i, x := range edge.X {
		require.False(t, math.Hypot(x, edge.Y[i]) > 1.001 || !math.IsNaN(x) && edge.Y[i] < 0.499, x)
	}
	assert.InDelta(t, math.Sqrt(0.75), render.Extent(edge.X...).Hi, 0.02)
}

func TestARunKeepsItsColourBetweenViews(t *testing.T) {
	f := parse(t, "x^2 + 5*y^2")
	run := func(x float64) Run {
		return Run{Run: &descend(t, f, optim.DescendOptions{From: []float64{x, 1}}).Run, F: f}
	}
	fig := figureOf(run(1), run(2))
	for _, fig.View = range []View{Paths, Values, Surface} {
		p, err := fig.Picture(t.Context())
		require.NoError(t, err)
		var groups []int
		for _, l := range p.Panels[0].Layers {
			if len(l.Steps) > 1 {
				groups = append(groups, l.Group)
			}
		}
		assert.Equal(t, []int{render.FixedGroup(0), render.FixedGroup(1)}, groups, fig.View)
	}
}
