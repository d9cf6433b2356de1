package figure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// A Fit is data with the curves fitted to it, over a strip of residuals.
// Unless the curves are functions of one column, the response is shown against the fitted values.
type Fit struct {
	Curves []Curve
	Band   Band
	YName  string
	Title  string
	// Formula is that of the model.
	Formula string
}

// A Curve is the part of a fit that has a colour of its own.
type Curve struct {
	optim.Curve
	Label    string
	Interval Interval
}

// Interval gives a band of a curve at some places.
type Interval func(ctx context.Context, band Band, xs []float64) ([]optim.Estimate, error)

// A Band says what is shaded around a curve, if anything.
type Band string

// The bands.
const (
	Confidence Band = "confidence" // holds the true curve
	Prediction Band = "prediction" // holds a new measurement
)

// HasAxis reports whether each curve is a function of one column.
func (f Fit) HasAxis() bool {
	return !slices.ContainsFunc(f.Curves, func(c Curve) bool {
		model := (*graph.Function)(c.Model)
		return model == nil || len(model.Params()) != 1 || !model.Params()[0].Shape.IsScalar()
	})
}

func (f Fit) points(c Curve) Points {
	if f.HasAxis() {
		name := c.Model.Params()[0]
		return Points{X: c.Data[name], Y: c.Values, XName: name, YName: f.YName}
	}
	p := Points{X: make([]float64, len(c.Values)), Y: c.Values}
	p.XName, p.YName = "fitted "+f.YName, "observed "+f.YName
	for i, y := range p.Y {
		p.X[i] = y - c.Residuals[i]
	}
	return p
}

func (f Fit) outline() outline {
	all := f.points(f.Curves[0])
	for _, c := range f.Curves[1:] {
		p := f.points(c)
		all.X, all.Y = slices.Concat(all.X, p.X), slices.Concat(all.Y, p.Y)
	}
	o := all.outline()
	o.title, o.label = f.Title, f.Formula
	if f.HasAxis() {
		o.f.Function = (*graph.Function)(f.Curves[0].Model)
	}
	return o
}

func (f Fit) mark(s *sheet, label string) error {
	for i, c := range f.Curves {
		p := f.points(c)
		data := render.Layer{Kind: render.Points, Label: "data", Group: s.newGroup(), X: p.X, Y: p.Y, Err: c.Sigma}
		line := render.Layer{Label: cmp.Or(label, "fit"), Group: s.newGroup()}
		if f.HasAxis() && i == 0 {
			line.Group = s.behind(f.outline().f).group
		}
		if len(f.Curves) > 1 {
			line.Label = within(label, c.Label)
			data.Label, data.Group = line.Label, line.Group
		}
		isData := func(l render.Layer) bool { return slices.Equal(l.X, p.X) && slices.Equal(l.Y, p.Y) }
		if !slices.ContainsFunc(s.layers, isData) {
			s.add(data)
		}
		residuals := render.Layer{Kind: render.Points, Group: data.Group, X: p.X, Y: c.Residuals, Err: c.Sigma}
		if !s.alone {
			residuals.Group = line.Group
		}
		s.strip = append(s.strip, residuals)
		if f.HasAxis() {
			if err := f.markCurve(s, i, line); err != nil {
				return err
			}
		}
	}
	if !f.HasAxis() {
		ends := render.Extent(f.outline().places[0]...)
		s.add(render.Layer{
			Kind: render.Dashed, Label: cmp.Or(label, "perfect fit"), Group: s.newGroup(), Continuous: true,
			X: []float64{ends.Lo, ends.Hi}, Y: []float64{ends.Lo, ends.Hi},
		})
	}
	s.strip = append(s.strip, render.Layer{Kind: render.Level, Y: []float64{0}})
	return nil
}

// within returns the label of a group, after that of its subject if there is one.
func within(subject, group string) string {
	if subject == "" || group == "" {
		return cmp.Or(subject, group)
	}
	return subject + ": " + group
}

// markCurve adds curve i in the style of a layer, and its band under all else.
func (f Fit) markCurve(s *sheet, i int, style render.Layer) error {
	const bandPoints = 200
	first := s.behind(Function{Function: (*graph.Function)(f.Curves[0].Model)})
	if err := s.addCurve(first, f.Curves[i].Model, i == 0, style); err != nil || f.Band == "" {
		return err
	}
	window, xs := first.window[0], make([]float64, bandPoints)
	for k := range xs {
		share := float64(k) / (bandPoints - 1)
		xs[k] = window.Lo + share*(window.Hi-window.Lo)
		if s.log.X {
			xs[k] = window.Lo * math.Pow(window.Hi/window.Lo, share)
		}
	}
	intervals, err := f.Curves[i].Interval(s.ctx, f.Band, xs)
	band := render.Layer{
		Kind: render.Band, Label: style.Label, Group: style.Group, X: xs,
		Y:     xslices.Map(intervals, func(e optim.Estimate) float64 { return e.Low }),
		Upper: xslices.Map(intervals, func(e optim.Estimate) float64 { return e.High }),
	}
	if len(f.Curves) == 1 && s.alone {
		band.Label = "95% " + string(f.Band)
	}
	s.layers = slices.Insert(s.layers, i, band)
	return err
}

// addCurve draws a function over the window of a backdrop, in the style of a layer.
// If it is that backdrop, the sheet will draw it.
func (s *sheet) addCurve(b *backdrop, f *autodiff.Func, isBackdrop bool, style render.Layer) (err error) {
	if isBackdrop {
		b.label = style.Label
		return nil
	}
	own := &backdrop{label: style.Label, group: style.Group, window: b.window}
	if own.probe, err = newProbe(s.ctx, (*graph.Function)(f)); err != nil {
		return err
	}
	layer, err := s.sample(own)
	s.add(layer)
	return err
}
