package figure

import (
	"errors"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/viz/render"
)

// Points are pairs of numbers. Those with a missing or infinite entry are left out, and the picture says how many.
type Points struct {
	X, Y         []float64
	XName, YName string
	Positions    bool      // X counts the entries of Y
	XErr, YErr   []float64 // half the length of each error bar, if there are any
	Units        [2]render.Unit
	Style        Style
}

// A Style is a way to show points.
type Style string

// The styles. The zero one is Marks.
const (
	Marks Style = "points"
	Lines Style = "line"
	Both  Style = "both"
)

// Series returns the entries of a vector against their positions.
func Series(ys []float64, name string) Points {
	xs := make([]float64, len(ys))
	for i := range xs {
		xs[i] = float64(i)
	}
	return Points{X: xs, Y: ys, XName: "position", YName: name, Positions: true}
}

func (p Points) outline() outline {
	return outline{
		places: [2][]float64{p.X, p.Y}, snug: true, label: p.YName, axes: [2]string{p.XName, p.YName}, units: p.Units,
	}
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
	layer := render.Layer{Kind: render.Points, Label: label, X: p.X, Y: p.Y, Err: p.YErr, XErr: p.XErr}
	switch {
	case p.Style == Both, p.Style == Lines && len(p.XErr)+len(p.YErr) > 0: // a bar needs a mark to stand on
		layer.Kind = render.Path
	case p.Style == Lines:
		layer.Kind = render.Line
	}
	s.add(layer)
	return nil
}

// sharedUnits returns the units of the axes, on which all subjects must agree. A level suits any.
func sharedUnits(outlines []outline) (units [2]render.Unit, err error) {
	placed := slices.DeleteFunc(slices.Clone(outlines), func(o outline) bool { return !o.snug && o.f.Function == nil })
	for _, o := range placed {
		units = placed[0].units
		if o.units != units {
			return units, errors.New("dates, clock times and numbers cannot share an axis; " +
				"days and seconds turn times into numbers")
		}
	}
	return units, nil
}

// A Histogram counts values between edges. As a density, the bars of all finite values have an area of 1.
type Histogram struct {
	Values, Edges []float64
	Name          string
	Density       bool
}

func (h Histogram) outline() outline {
	o := outline{places: [2][]float64{h.Edges}, snug: true, label: h.Name, axes: [2]string{h.Name, "count"}}
	if h.Density {
		o.axes[1] = "density"
	}
	return o
}

func (h Histogram) mark(s *sheet, label string) error {
	span, outside := render.Extent(h.Edges...), 0
	for _, v := range h.Values {
		if !span.Holds(v) {
			outside++
		}
	}
	if outside > 0 {
		s.note("left out as missing or outside the bins: %d of %d values", outside, len(h.Values))
	}
	bars := render.Histogram(h.Values, h.Edges, h.Density)
	bars.Label = label
	s.add(bars)
	return nil
}

func countsPositions(items []Item) bool {
	return !slices.ContainsFunc(items, func(item Item) bool {
		p, ok := item.Subject.(Points)
		return !ok || !p.Positions
	})
}

func countsValues(items []Item) bool {
	return !slices.ContainsFunc(items, func(item Item) bool {
		h, ok := item.Subject.(Histogram)
		return !ok || h.Density
	})
}

// A Level is a number among other subjects, drawn as a horizontal line.
type Level float64

func (l Level) outline() outline { return outline{label: number.Rounded(float64(l), 6)} }

func (l Level) mark(s *sheet, label string) error {
	s.add(render.Layer{Kind: render.Level, Label: label, Y: []float64{float64(l)}})
	return nil
}
