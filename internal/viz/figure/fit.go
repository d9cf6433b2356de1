package figure

import (
	"cmp"
	"slices"

	"gdsh/internal/viz/render"
)

// A Fit is data with the model fitted to it, over a strip of residuals.
type Fit struct {
	// Data has the response against the one predictor of Model. If there is no such model its X is left out,
	// and the response is shown against the fitted values.
	Data      Points
	Model     Function
	Sigma     []float64 // none, one for all rows, or one for each
	Residuals []float64
	Title     string
	Formula   string // of the model
}

// points returns what is drawn as the data.
func (f Fit) points() Points {
	p := f.Data
	if f.Model.Function == nil {
		p.X, p.XName, p.YName = make([]float64, len(p.Y)), "fitted "+p.YName, "observed "+p.YName
		for i, y := range p.Y {
			p.X[i] = y - f.Residuals[i]
		}
	}
	return p
}

func (f Fit) outline() outline {
	o := f.points().outline()
	o.f, o.title, o.label = f.Model, f.Title, f.Formula
	return o
}

func (f Fit) mark(s *sheet, label string) error {
	p, bars := f.points(), f.Sigma
	if len(bars) == 1 {
		bars = slices.Repeat(bars, len(p.Y))
	}
	data := render.Layer{Kind: render.Points, Label: "data", Group: s.newGroup(), X: p.X, Y: p.Y, Err: bars}
	residuals := render.Layer{Kind: render.Points, Group: data.Group, X: p.X, Y: f.Residuals, Err: bars}
	isData := func(l render.Layer) bool { return slices.Equal(l.X, p.X) && slices.Equal(l.Y, p.Y) }
	if !slices.ContainsFunc(s.layers, isData) {
		s.add(data)
	}
	line := render.Layer{Kind: render.Dashed, Label: cmp.Or(label, "perfect fit"), Group: s.newGroup()}
	if f.Model.Function == nil {
		ends := render.Extent(p.X...)
		line.X, line.Y = []float64{ends.Lo, ends.Hi}, []float64{ends.Lo, ends.Hi}
		line.Continuous = true
		s.add(line)
	} else {
		b := s.behind(f.Model)
		b.label, line.Group = cmp.Or(label, "fit"), b.group
	}
	if !s.alone {
		residuals.Group = line.Group
	}
	s.strip = append(s.strip, residuals, render.Layer{Kind: render.Level, Y: []float64{0}})
	return nil
}
