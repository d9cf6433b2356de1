package figure

import (
	"cmp"

	"gdsh/internal/viz/render"
)

// A Trail is points that follow one another, as the states of a loop do. If it has a function it lies on that one's
// contours, or on its curve with Y as the values.
type Trail struct {
	F     Function
	X, Y  []float64
	Steps []float64
	Axes  [2]string
	Name  string
}

func (t Trail) outline() outline {
	o := outline{snug: true, axes: t.Axes}
	if t.F.Function != nil {
		o = t.F.backdrop()
	}
	o.places, o.label = [2][]float64{t.X, t.Y}, t.Name
	if t.F.Function != nil && t.F.Len() == 1 {
		o.places[1] = nil
	}
	return o
}

func (t Trail) mark(s *sheet, label string) error {
	s.add(render.Trail(cmp.Or(label, "path"), render.FixedGroup(s.runs), t.X, t.Y, t.Steps)...)
	s.runs++
	return nil
}
