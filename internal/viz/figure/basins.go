package figure

import (
	"fmt"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// Basins are the starts of a descent from many, each in the colour of the place where it ends.
type Basins struct {
	*optim.Descent
	Best     Run    // stands for them all in a picture of values
	Settings string // its method and rate
}

func (b Basins) outline() outline {
	o := b.Best.F.backdrop()
	points := slices.Clone(b.Strays)
	for _, place := range b.Minima {
		points = append(append(points, place.Starts...), place.At)
	}
	o.places, o.snug, o.bounds = coordinates(points), true, b.Best.Bounds
	o.title = fmt.Sprintf("Where %d starts end (%s)", b.Starts, b.Settings)
	return o
}

func (b Basins) mark(s *sheet, _ string) error {
	const named = 6 // places; with the function and the rest, that is all the colours there are
	var otherStarts, otherEnds [][]float64
	for i, place := range b.Minima {
		if i >= named {
			otherStarts, otherEnds = append(otherStarts, place.Starts...), append(otherEnds, place.At)
			continue
		}
		label := fmt.Sprintf("%d → %s", place.Count, s.placeText(place.At))
		if place.Status != optim.Converged {
			label += " (" + string(place.Status) + ")"
		}
		b.markBasin(s, label, place.Starts, place.At)
	}
	if len(otherEnds) > 0 {
		b.markBasin(s, fmt.Sprintf("%d → higher places", len(otherStarts)), otherStarts, otherEnds...)
	}
	if len(b.Strays) > 0 {
		b.markBasin(s, fmt.Sprintf("%d failed or ended elsewhere", len(b.Strays)), b.Strays)
	}
	return nil
}

func (b Basins) markBasin(s *sheet, label string, starts [][]float64, ends ...[]float64) {
	group := s.newGroup()
	s.add(s.spots(render.Layer{Kind: render.Points, Label: label, Group: group}, b.Best.F, starts))
	if len(ends) > 0 {
		s.add(s.spots(render.Layer{Kind: render.End, Label: "end", Group: group}, b.Best.F, ends))
	}
}

// Minima are the places at which a function takes the best value that a global search found.
type Minima struct {
	F         Function
	Bounds    []optim.Range
	At        [][]float64
	Value     float64
	SubjectTo []*graph.Function
	Outcome   string // says whether that is proved
}

func (m Minima) outline() outline {
	o := m.F.backdrop()
	o.places, o.bounds, o.title = coordinates(m.At), m.Bounds, prose.Capitalised(m.Outcome)
	return o
}

func (m Minima) mark(s *sheet, label string) error {
	if label == "" {
		label = "value " + number.Rounded(m.Value, 6)
		if len(m.At) == 1 {
			label += " at " + s.placeText(m.At[0])
		}
	}
	level := render.Layer{Kind: render.Level, Y: []float64{m.Value}}
	if len(m.At) == 0 {
		level.Label = label
	} else {
		s.add(s.spots(render.Layer{Kind: render.End, Label: label, Group: s.newGroup()}, m.F, m.At))
	}
	if !s.plane {
		s.add(level)
	}
	return Run{F: m.F, SubjectTo: m.SubjectTo}.markConstraints(s)
}
