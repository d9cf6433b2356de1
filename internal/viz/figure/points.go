package figure

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/viz/render"
)

// Points are pairs of numbers. Those with a missing or infinite entry are left out, and the picture says how many.
type Points struct {
	X, Y         []float64
	XName, YName string
	Positions    bool // X counts the entries of Y
}

// Series returns the entries of a vector against their positions.
func Series(ys []float64, name string) Points {
	xs := make([]float64, len(ys))
	for i := range xs {
		xs[i] = float64(i)
	}
	return Points{X: xs, Y: ys, XName: "position", YName: name, Positions: true}
}

func (p Points) outline() outline {
	return outline{places: [2][]float64{p.X, p.Y}, snug: true, label: p.YName, axes: [2]string{p.XName, p.YName}}
}

func (p Points) mark(s *sheet, label string) error {
	absent := 0
	for i, x := range p.X {
		if math.IsNaN(x*0 + p.Y[i]*0) {
			absent++
		}
	}
	if absent > 0 {
		s.note("left out for a missing or infinite value: %d of %d points", absent, len(p.X))
	}
	s.add(render.Layer{Kind: render.Points, Label: label, X: p.X, Y: p.Y})
	return nil
}

func countsPositions(items []Item) bool {
	return !slices.ContainsFunc(items, func(item Item) bool {
		p, ok := item.Subject.(Points)
		return !ok || !p.Positions
	})
}

// A Level is a number among other subjects, drawn as a horizontal line.
type Level float64

func (l Level) outline() outline { return outline{label: number.Rounded(float64(l), 6)} }

func (l Level) mark(s *sheet, label string) error {
	s.add(render.Layer{Kind: render.Level, Label: label, Y: []float64{float64(l)}})
	return nil
}
