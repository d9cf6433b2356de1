package figure

import (
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/graph"
	"gdsh/internal/viz/render"
	"gdsh/optim"
	"gdsh/optim/roots"
)

// Critical is the critical points of a function, marked by their kinds on its curve or its contours.
type Critical struct {
	F         Function
	Bounds    []optim.Range
	SubjectTo []*graph.Function
	Points    []roots.CriticalPoint
	Outcome   string // says whether they are all
}

// places returns those of the given kinds.
func (c Critical) places(kinds ...roots.Kind) (places [][]float64) {
	for _, p := range c.Points {
		if slices.Contains(kinds, p.Kind) {
			places = append(places, p.At)
		}
	}
	return places
}

var kinds = []roots.Kind{roots.Minimum, roots.Maximum, roots.Saddle, roots.Undecided}

func (c Critical) outline() outline {
	o := c.F.backdrop()
	o.places, o.bounds, o.title = coordinates(c.places(kinds...)), c.Bounds, prose.Capitalised(c.Outcome)
	return o
}

func (c Critical) mark(s *sheet, _ string) error {
	if err := (Run{F: c.F, SubjectTo: c.SubjectTo}).markConstraints(s); err != nil {
		return err
	}
	for _, kind := range kinds {
		if places := c.places(kind); len(places) > 0 {
			s.add(s.spots(render.Layer{Kind: render.Points, Label: string(kind), Group: s.newGroup()}, c.F, places))
		}
	}
	return nil
}
