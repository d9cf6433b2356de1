// Package plot draws pictures in the terminal and as PNG, SVG and PDF. It knows only numbers and labels.
//
// A [Picture] is plain data: a stack of panels, each a list of layers. [Overlay] merges pictures, [Picture.Text]
// draws one in braille and [Picture.Write] as a file. Both draw the same scene, in which ranges, ticks, contours,
// clipping and thinning are already settled, so layers may hold millions of points and any float64.
//
// For functions, [ChooseRange] and [Around] pick where to look, and [SampleCurve] and [SampleGrid] make the layers.
// The usual pictures are built from these parts:
//
//	a run in one variable    SampleCurve of f and f', then Trail
//	a run in two variables   SampleGrid over Around(xs) and Around(ys), then Trail
//	value against step       a Line for each run; X.Whole and Y.Log
//	where each start ends    Points of the starts and an End at their minimum, one Group for each minimum
//	a fit                    Points with Err and SampleCurve; then a Strip panel of Points and a Level at 0
//	a convexity witness      SampleCurve; a Path for the chord; a Dashed line for the gap
package plot

import (
	"cmp"
	"slices"
)

// A Picture is a title over panels stacked from top to bottom. Drawing never changes it or its slices.
type Picture struct {
	Title  string
	Panels []Panel
}

// A Panel is one pair of axes. Later layers are drawn over earlier ones.
type Panel struct {
	X, Y   Axis
	Layers []Layer
	// Strip makes this a short panel that shares the x axis of the one above, as for residuals. Its X is ignored.
	Strip bool
}

// An Axis says how one coordinate is shown.
type Axis struct {
	Label string
	Log   bool  // values that are not positive are left out, and the picture says how many
	Whole bool  // ticks fall on whole numbers only, as for steps
	View  Range // if zero, the axis fits the layers
}

// Kind says how a layer is drawn.
type Kind int

// The kinds of layer. Lines break at NaN and at infinities.
const (
	Line     Kind = iota // X and Y joined up
	Dashed               // a dashed Line
	Path                 // a Line with a mark at each point
	Points               // a mark at each point, with error bars if there is Err
	Start                // rings, for where runs begin
	End                  // stars, for where runs end
	Level                // a horizontal reference line at each Y
	Upright              // a vertical reference line at each X
	Contours             // contour lines of Grid, shaded between in files
)

// A Layer is one series of a panel. Entries of X or Y that lack a partner are ignored.
type Layer struct {
	Kind  Kind
	Label string // its entry in the legend; none if empty
	// Group, unless 0, gives all layers of the picture with that number one colour and shape of mark.
	// A layer with no group gets its own, except that Start, End and reference lines are then neutral.
	Group int
	X, Y  []float64
	Err   []float64 // half the height of each error bar
	Focus Range     // unless zero, the y axis fits this instead of Y, which may run off to a pole
	Grid  *Grid
}

// Trail returns the layers of a path with its start and end marked, all in one group.
func Trail(label string, group int, xs, ys []float64) []Layer {
	n := min(len(xs), len(ys))
	if n == 0 {
		return nil
	}
	return []Layer{
		{Kind: Path, Label: label, Group: group, X: xs, Y: ys},
		{Kind: Start, Label: "start", Group: group, X: xs[:1], Y: ys[:1]},
		{Kind: End, Label: "end", Group: group, X: xs[n-1 : n], Y: ys[n-1 : n]},
	}
}

// Overlay draws pictures on the same axes, panel by panel. The first title and axis labels given are kept, an axis
// is logarithmic if it is in any picture, and groups of different pictures stay apart.
func Overlay(pictures ...Picture) Picture {
	var all Picture
	groups := 0
	for _, p := range pictures {
		all.Title = cmp.Or(all.Title, p.Title)
		renumbered := map[int]int{0: 0}
		for i, panel := range p.Panels {
			if i == len(all.Panels) {
				all.Panels = append(all.Panels, Panel{X: panel.X, Y: panel.Y, Strip: panel.Strip})
			}
			into := &all.Panels[i]
			into.X, into.Y = into.X.merge(panel.X), into.Y.merge(panel.Y)
			into.Layers = slices.Grow(into.Layers, len(panel.Layers))
			for _, layer := range panel.Layers {
				if _, known := renumbered[layer.Group]; !known {
					groups++
					renumbered[layer.Group] = groups
				}
				layer.Group = renumbered[layer.Group]
				into.Layers = append(into.Layers, layer)
			}
		}
	}
	return all
}

func (a Axis) merge(b Axis) Axis {
	both := Axis{Label: cmp.Or(a.Label, b.Label), Log: a.Log || b.Log, Whole: a.Whole && b.Whole}
	if a.View.valid() && b.View.valid() {
		both.View = a.View.union(b.View)
	}
	return both
}
