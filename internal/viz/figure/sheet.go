package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/viz/render"
)

// A sheet is a picture in the making whose axes are variables: one and the value, or two under contours.
type sheet struct {
	ctx       context.Context
	plane     bool // both axes are variables
	alone     bool // there is one subject
	log       Scales
	limits    [2]render.Range
	aspect    float64 // of the plane, in width over height
	backdrops []*backdrop

	sameConstraints bool // of all runs

	layers, strip []render.Layer
	notes         []string
	groups, runs  int
}

// A backdrop is a function that one or more subjects are drawn over.
type backdrop struct {
	Function
	*probe
	label  string
	listed bool // it is a subject itself
	unseen bool // only its window is of use
	group  int
	window [2]render.Range
}

func (f Figure) onSheet(ctx context.Context) (render.Picture, error) {
	outlines := f.outlines()
	s := &sheet{ctx: ctx, alone: len(f.Items) == 1, log: *cmp.Or(f.Log, &Scales{}), limits: f.Limits}
	s.aspect = f.Size.Aspect()
	if f.View == Surface {
		s.aspect = 1
	}
	s.sameConstraints = shareConstraints(runsAmong(f.Items))
	if err := s.gather(outlines); err != nil {
		return render.Picture{}, err
	}
	units, err := sharedUnits(outlines)
	if err != nil {
		return render.Picture{}, err
	}
	for i, item := range f.Items {
		if set, ok := item.Subject.(Set); ok && s.plane && !item.hasRange() {
			if outlines[i].places, err = set.extent(s); err != nil {
				return render.Picture{}, err
			}
		}
	}
	view, err := s.frame(outlines, f.Items)
	if err != nil {
		return render.Picture{}, err
	}
	for i, item := range f.Items {
		if err := s.draw(item.Subject, outlines[i]); err != nil {
			return render.Picture{}, err
		}
	}
	panels := []render.Panel{{
		X:      render.Axis{Label: axisName(outlines, 0), Log: s.log.X, View: view[0], Whole: countsPositions(f.Items)},
		Y:      render.Axis{Label: axisName(outlines, 1), Log: s.log.Y, View: view[1]},
		Layers: s.layers,
	}}
	panels[0].X.Unit, panels[0].Y.Unit = units[0], units[1]
	panels[0].Y.Whole = countsValues(f.Items)
	if f.View == Surface {
		if !s.plane || len(s.drawn()) == 0 {
			return render.Picture{}, errors.New(`view="surface" needs a function of two variables`)
		}
		panels[0].Surface = s.drawn()[0].shortName()
	}
	if s.strip != nil {
		panels = append(panels, render.Panel{Strip: true, Y: render.Axis{Label: "residual"}, Layers: s.strip})
	}
	return render.Picture{Title: title(outlines), Panels: panels, Notes: s.notes}, nil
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
		if b := s.behind(o.f); b != nil && (!o.curve || !b.listed || s.plane) {
			continue
		}
		p, err := newProbe(s.ctx, o.f.Function)
		if err != nil {
			return err
		}
		b := &backdrop{Function: o.f, probe: p, label: o.f.shortName(), listed: o.curve, group: s.newGroup()}
		b.unseen = o.unseen
		if o.curve {
			b.label = o.label
		}
		s.backdrops, outlines[i].own = append(s.backdrops, b), b
	}
	for _, b := range s.backdrops {
		if !b.listed && len(s.drawn()) > 1 { // not all can be f
			b.label = b.outline().label
		}
	}
	return nil
}

func (s *sheet) admit(o outline) error {
	if err := o.f.Check(s.ctx); err != nil {
		return err
	}
	if len(s.backdrops) == 0 {
		s.plane = o.f.Len() == 2
	}
	if s.plane && s.log != (Scales{}) {
		return errors.New("contours are drawn on linear axes; leave out log=, or plot the function of 10^x")
	}
	if len(s.backdrops) == 0 {
		return nil
	}
	switch first := s.backdrops[0]; {
	case first.Len() != o.f.Len():
		return fmt.Errorf("a function of %s and one of %s cannot share axes; plot them apart",
			first.parameters(), o.f.parameters())
	case s.plane && o.curve && len(s.drawn()) > 0 && !s.drawn()[0].same(o.f):
		return errors.New("a picture has room for the contours of one function; plot them apart")
	}
	return nil
}

// drawn returns the backdrops that are not unseen.
func (s *sheet) drawn() []*backdrop {
	return slices.DeleteFunc(slices.Clone(s.backdrops), func(b *backdrop) bool { return b.unseen })
}

// behind returns the backdrop that is f, or nil.
func (s *sheet) behind(f Function) *backdrop {
	if i := slices.IndexFunc(s.backdrops, func(b *backdrop) bool { return b.same(f) }); i >= 0 {
		return s.backdrops[i]
	}
	return nil
}

// draw adds a subject, with its function if no earlier one has brought that. A function goes under what is marked
// on it, and over data, which could hide it.
func (s *sheet) draw(subject Subject, o outline) error {
	place := len(s.layers)
	if err := subject.mark(s, o.label); err != nil || o.own == nil || o.unseen {
		return err
	}
	switch subject.(type) {
	case Fit, FittedSample:
		place = len(s.layers)
	}
	layer, err := s.sample(o.own)
	if o.own != s.drawn()[0] && s.plane {
		s.note("the contours are those of the first function only")
	} else {
		s.layers = slices.Insert(s.layers, place, layer)
	}
	return err
}

// sample returns the curve or the contours of b.
func (s *sheet) sample(b *backdrop) (layer render.Layer, err error) {
	switch {
	case !s.plane:
		layer, err = render.SampleCurve(s.ctx, b.curve, b.window[0], s.log.X, b.samples()/len(s.backdrops))
		layer.Label, layer.Group = b.label, b.group
	case b == s.drawn()[0]:
		layer, err = render.SampleGrid(s.ctx, b.surface, b.window[0], b.window[1], b.samples())
		if b.listed {
			layer.Label = b.label
		}
	}
	return layer, err
}

func (s *sheet) add(layers ...render.Layer) { s.layers = append(s.layers, layers...) }

func (s *sheet) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// newGroup returns a number that gives layers a colour of their own.
func (s *sheet) newGroup() int {
	s.groups++
	return s.groups
}

// spots puts some points of f in a layer: in the plane, or on its curve, as many as can be afforded.
func (s *sheet) spots(layer render.Layer, f Function, points [][]float64) render.Layer {
	places := coordinates(points)
	layer.X, layer.Y = places[0], places[1]
	if s.plane {
		return layer
	}
	b := s.behind(f)
	if most := max(fewSteps, b.samples()/8); len(points) > most {
		s.note("only %d of the %d points of %q are drawn", most, len(points), layer.Label)
		layer.X = layer.X[:most]
	}
	layer.Y = b.at(layer.X)
	return layer
}

// placeText is pointText with no digits finer than the picture shows, so that nearly zero reads as zero.
func (s *sheet) placeText(x []float64) string {
	x = slices.Clone(x)
	for axis := range x {
		if window := s.backdrops[0].window[axis]; math.Abs(x[axis]) < (window.Hi-window.Lo)/500 {
			x[axis] = 0
		}
	}
	return pointText(x)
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
