package figure

import (
	"cmp"
	"fmt"
	"math"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// A Verdict is a function under a title that says what was found out about it.
type Verdict struct {
	F       Function
	Bounds  []optim.Range
	Outcome string
}

func (v Verdict) outline() outline {
	o := v.F.backdrop()
	o.bounds, o.title = v.Bounds, prose.Capitalised(v.Outcome)
	return o
}

func (Verdict) mark(*sheet, string) error { return nil }

// A Chord shows that a function of one variable is not convex: at T*A + (1-T)*B it lies Gap above the chord.
type Chord struct {
	Verdict
	A, B, T, Gap float64
}

// NewChord returns the chord from a to b. A function of several variables is shown on the line through them.
func NewChord(v Verdict, a, b []float64, t, gap float64) Chord {
	if len(a) == 1 {
		return Chord{v, a[0], b[0], t, gap}
	}
	along := graph.Var("t", graph.Shape{})
	line := graph.Binding{Values: map[string]*graph.Node{}}
	first := 0
	for _, p := range v.F.Params() {
		from, to := constant(b[first:], p.Shape), constant(a[first:], p.Shape)
		line.Values[p.Name] = graph.Add(graph.Mul(along, to), graph.Mul(graph.Sub(graph.One, along), from))
		first += p.Shape.Len()
	}
	onLine := v.F.Bind(line)
	return Chord{Verdict{
		F: Function{
			Function: graph.NewFunction([]*graph.Node{along}, onLine.Body(), onLine.Guards()),
			Name:     v.F.shortName() + "(t*a + (1 - t)*b)",
		},
		Bounds:  []optim.Range{{Lo: -0.1, Hi: 1.1}},
		Outcome: fmt.Sprintf("%s between a = %s and b = %s", v.Outcome, pointText(a), pointText(b)),
	}, 1, 0, t, gap}
}

// constant returns the first entries as an array of that shape.
func constant(entries []float64, shape graph.Shape) *graph.Node {
	return graph.Data(shape.Array(entries), "")
}

func (c Chord) outline() outline {
	o := c.Verdict.outline()
	o.places[0] = []float64{c.A, c.B}
	if bounds := along(c.Bounds, 0); math.Abs(c.A-c.B) < smallestShare*(bounds.Hi-bounds.Lo) && isWindow(bounds) {
		near := render.Around(c.A, c.B) // a short chord needs a closer look
		o.bounds = []optim.Range{{Lo: max(near.Lo, bounds.Lo), Hi: min(near.Hi, bounds.Hi)}}
	}
	return o
}

func (c Chord) mark(s *sheet, label string) error {
	between := c.T*c.A + (1-c.T)*c.B
	values := s.behind(c.F).at([]float64{c.A, c.B, between})
	onChord := c.T*values[0] + (1-c.T)*values[1]
	s.add(render.Layer{Kind: render.Path, Label: cmp.Or(label, "chord"), X: []float64{c.A, c.B}, Y: values[:2]})
	gap := render.Layer{Kind: render.Dashed, Label: "gap " + number.Rounded(c.Gap, 3), X: []float64{between, between}}
	gap.Y = []float64{onChord, values[2]}
	if math.IsInf(c.Gap, 1) {
		gap = render.Layer{Kind: render.Upright, Label: "undefined here", X: []float64{between}}
	}
	s.add(gap)
	return nil
}
