package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/plot"
)

// A sheet is a picture in the making whose axes are variables: one and the value, or two under contours.
type sheet struct {
	ctx       context.Context
	plane     bool // both axes are variables
	alone     bool // there is one subject
	log       Scales
	backdrops []*backdrop

	layers, strip []plot.Layer
	notes         []string
	groups        int
}

// A backdrop is a function that one or more subjects are drawn over.
type backdrop struct {
	Function
	*probe
	label  string
	window [2]plot.Range
}

func (f Figure) onSheet(ctx context.Context) (plot.Picture, error) {
	outlines := f.outlines()
	s := &sheet{ctx: ctx, alone: len(f.Items) == 1, log: *cmp.Or(f.Log, &Scales{})}
	if err := s.gather(outlines); err != nil {
		return plot.Picture{}, err
	}
	view, err := s.frame(outlines, f.Items)
	if err != nil {
		return plot.Picture{}, err
	}
	if err := s.drawBackdrops(); err != nil {
		return plot.Picture{}, err
	}
	for i, item := range f.Items {
		if err := item.Subject.mark(s, outlines[i].label); err != nil {
			return plot.Picture{}, err
		}
	}
	panels := []plot.Panel{{
		X:      plot.Axis{Label: axisName(outlines, 0), Log: s.log.X, View: view[0], Whole: countsPositions(f.Items)},
		Y:      plot.Axis{Label: axisName(outlines, 1), Log: s.log.Y, View: view[1]},
		Layers: s.layers,
	}}
	if s.strip != nil {
		panels = append(panels, plot.Panel{Strip: true, Y: plot.Axis{Label: "residual"}, Layers: s.strip})
	}
	return plot.Picture{Title: title(outlines), Panels: panels, Notes: s.notes}, nil
}

// gather compiles each different function, and checks that they can share axes.
func (s *sheet) gather(outlines []outline) error {
	for i, o := range outlines {
		if o.f.Function == nil {
			continue
		}
		if err := s.admit(o); err != nil {
			return err
		}
		// Functions listed twice are drawn twice, since each may have its own range and label.
		if b := s.behind(o.f); b != nil && (!o.curve || s.plane) {
			continue
		}
		p, err := newProbe(s.ctx, o.f.Function)
		if err != nil {
			return err
		}
		b := &backdrop{Function: o.f, probe: p, label: o.f.shortName()}
		if o.curve {
			b.label = o.label
		}
		s.backdrops, outlines[i].own = append(s.backdrops, b), b
	}
	return nil
}

func (s *sheet) admit(o outline) error {
	if err := o.f.Check(s.ctx); err != nil {
		return err
	}
	if len(s.backdrops) == 0 {
		s.plane = o.f.Len() == 2
		return nil
	}
	switch first := s.backdrops[0]; {
	case first.Len() != o.f.Len():
		return fmt.Errorf("a function of %s and one of %s cannot share axes; plot them apart",
			first.parameters(), o.f.parameters())
	case s.plane && o.curve && !first.same(o.f):
		return errors.New("a picture has room for the contours of one function; plot them apart")
	}
	return nil
}

// behind returns the backdrop that is f, or nil.
func (s *sheet) behind(f Function) *backdrop {
	if i := slices.IndexFunc(s.backdrops, func(b *backdrop) bool { return b.same(f) }); i >= 0 {
		return s.backdrops[i]
	}
	return nil
}

func (s *sheet) drawBackdrops() error {
	if s.plane {
		return s.drawContours(s.backdrops[0])
	}
	for _, b := range s.backdrops {
		if err := s.drawCurve(b.curve, b.samples()/len(s.backdrops), b.window[0], b.label); err != nil {
			return err
		}
	}
	return nil
}

func (s *sheet) drawCurve(f plot.Func, samples int, over plot.Range, label string) error {
	layer, err := plot.SampleCurve(s.ctx, f, over, s.log.X, samples)
	layer.Label = label
	s.add(layer)
	return err
}

func (s *sheet) drawContours(b *backdrop) error {
	if s.log != (Scales{}) {
		return errors.New("contours are drawn on linear axes; leave out log=, or plot the function of 10^x")
	}
	layer, err := plot.SampleGrid(s.ctx, b.surface, b.window[0], b.window[1], b.samples())
	if !s.alone && b.Name != "" || len(s.backdrops) > 1 || b.label != b.shortName() {
		layer.Label = b.label
	}
	if len(s.backdrops) > 1 {
		s.notes = append(s.notes, "the contours are those of the first function only")
	}
	s.add(layer)
	return err
}

func (s *sheet) add(layers ...plot.Layer) { s.layers = append(s.layers, layers...) }

// newGroup returns a number that gives layers a colour of their own.
func (s *sheet) newGroup() int {
	s.groups++
	return s.groups
}

// spots returns where on the sheet some points of f lie: in the plane, or on its curve.
func (s *sheet) spots(f Function, points [][]float64) (xs, ys []float64) {
	places := coordinates(points)
	if s.plane {
		return places[0], places[1]
	}
	return places[0], s.behind(f).at(places[0])
}

// coordinates returns the first and the second entries of points.
func coordinates(points [][]float64) (places [2][]float64) {
	for _, point := range points {
		for axis := range min(len(point), len(places)) {
			places[axis] = append(places[axis], point[axis])
		}
	}
	return places
}
