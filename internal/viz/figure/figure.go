// Package figure decides how functions, points and results are pictured: on which axes, over what ranges and under
// what labels. Package render does the drawing.
//
// A [Figure] keeps its subjects, not their samples, so that figures laid over one another settle their ranges anew.
// Each subject first gives an outline of what it needs. The outlines fix the axes, the functions behind the subjects
// are sampled once each, and then every subject adds its own marks.
package figure

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// MaxItems is the most things in one figure.
const MaxItems = 200

// A Figure is things to show on one pair of axes. What is left empty is chosen to suit them.
type Figure struct {
	Items                 []Item
	Title, XLabel, YLabel string
	Log                   *Scales
	View                  View
	Limits                [2]render.Range // of the axes, unless zero; an infinite end is left to be chosen
	Size                  render.Size
}

// Scales says which axes are logarithmic.
type Scales struct{ X, Y bool }

// A View is a way to show runs, and functions of two variables.
type View string

// The views.
const (
	Paths   View = "path"    // among the variables, on the function's curve or contours
	Values  View = "value"   // the value against the step
	Surface View = "surface" // on the surface of a function of two variables
)

// An Item is a subject with what the user said about it.
type Item struct {
	Subject   Subject
	Variables []*graph.Node // the names that its axes go by
	Label     string        // in the legend, in place of the subject's own
	Over      []optim.Range // one for all variables, or one for each
}

// A Subject is something that has a picture. The kinds are listed below.
type Subject interface {
	outline() outline
	// mark adds what the subject shows besides its function.
	mark(s *sheet, label string) error
}

var _ = [...]Subject{
	Function{}, Set{}, Level(0), Points{}, Histogram{}, Run{}, Basins{}, Fit{}, FittedSample{},
	Trail{}, Verdict{}, Chord{}, Minima{},
}

// An outline is what must be known of a subject before anything is drawn.
type outline struct {
	f      Function      // drawn behind the marks, if there is one
	curve  bool          // the subject is just f, and its label is that of f
	unseen bool          // f is not drawn, and only helps to choose the window
	own    *backdrop     // of f, unless an earlier subject has brought it
	places [2][]float64  // along each axis, values that must be in view
	snug   bool          // the places are data, beyond which a function is of no interest
	bounds []optim.Range // within which the subject was sought

	title string    // if the subject is alone
	label string    // if it is not
	axes  [2]string // their names
	units [2]render.Unit
}

// Include adds the items of g, and takes over the settings that f lacks.
func (f *Figure) Include(g Figure) {
	f.Items = append(f.Items, g.Items...)
	f.Title, f.XLabel, f.YLabel = cmp.Or(f.Title, g.Title), cmp.Or(f.XLabel, g.XLabel), cmp.Or(f.YLabel, g.YLabel)
	f.Log, f.View = cmp.Or(f.Log, g.Log), cmp.Or(f.View, g.View)
	f.Limits = [2]render.Range{cmp.Or(f.Limits[0], g.Limits[0]), cmp.Or(f.Limits[1], g.Limits[1])}
	f.Size = cmp.Or(f.Size, g.Size)
}

// Picture samples the functions and lays out the figure.
func (f Figure) Picture(ctx context.Context) (render.Picture, error) {
	if len(f.Items) == 0 {
		return render.Picture{}, errors.New("there is nothing to plot")
	}
	f.Items = withSetsAligned(f.Items)
	draw := f.onSheet
	if f.showsValues() {
		draw = f.againstSteps
	}
	p, err := draw(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return p, err
	}
	top := &p.Panels[0]
	p.Title, p.Size = cmp.Or(f.Title, p.Title), f.Size
	top.X.Label, top.Y.Label = cmp.Or(f.XLabel, top.X.Label), cmp.Or(f.YLabel, top.Y.Label)
	return p, cmp.Or(limit(&top.X, f.Limits[0]), limit(&top.Y, f.Limits[1]))
}

// limit gives an axis the ends that were asked for.
func limit(axis *render.Axis, ends render.Range) error {
	switch {
	case ends == render.Range{}:
		return nil
	case axis.Log && (ends.Hi <= 0 || ends.Lo <= 0 && !math.IsInf(ends.Lo, 0)):
		return errors.New("a logarithmic axis needs limits above 0")
	case axis.View != render.Range{}:
		ends = limited(axis.View, optim.Range(ends))
	}
	axis.View = ends
	return nil
}

// outlines returns those of the items, with the labels that the legend is to show.
func (f Figure) outlines() []outline {
	outlines := make([]outline, len(f.Items))
	for i, item := range f.Items {
		outlines[i] = item.Subject.outline()
		if r, ok := item.Subject.(Run); ok && len(f.Items) > 1 {
			outlines[i].places = r.nearPlaces(reachAmongOthers)
		}
	}
	if len(f.Items) == 1 {
		outlines[0].label = ""
	}
	for i, label := range runLabels(f.Items) {
		outlines[i].label = cmp.Or(f.Items[i].Label, label, outlines[i].label)
	}
	return outlines
}

// title is that of the only result among functions and points, or else that of the function that all share.
func title(outlines []outline) string {
	results := slices.DeleteFunc(slices.Clone(outlines), func(o outline) bool { return o.curve || o.title == "" })
	results = slices.DeleteFunc(results, func(o outline) bool { return o.unseen && len(outlines) > 1 })
	first := outlines[0].f
	switch {
	case len(results) == 1:
		return results[0].title
	case slices.ContainsFunc(outlines, func(o outline) bool { return o.f.Function == nil || !o.f.same(first) }),
		outlines[0].unseen:
		return ""
	}
	return first.outline().title
}

// axisName joins the few different names that the subjects have for an axis. Those of data come before all others.
func axisName(outlines []outline, axis int) string {
	const most = 3
	var names []string
	hasData := slices.ContainsFunc(outlines, func(o outline) bool { return o.snug && o.axes[axis] != "" })
	for _, o := range outlines {
		if name := o.axes[axis]; name != "" && o.snug == hasData && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > most {
		return ""
	}
	return strings.Join(names, ", ")
}
