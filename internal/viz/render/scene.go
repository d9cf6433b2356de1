package render

import (
	"fmt"
	"slices"
)

// A Scene is a picture with every decision made that does not depend on the medium. Its geometry lies in the unit
// square, clipped and thinned, and its text is plain.
type Scene struct {
	title  string
	size   Size
	frames []frame
	legend []entry
	notes  []string // what the reader must know is missing
	lines  int      // how many different lines there are to tell apart
}

// A frame is a panel ready to draw.
type frame struct {
	x, y    scale
	strip   bool
	xHidden bool // the strip below shows the x axis
	series  []series
	stage   *stage // if it shows a surface
}

// neutral is the colour of what belongs to no group.
const neutral = -1

// A style is how a series looks. The numbers count from 0, and each renderer has a list for each.
type style struct {
	kind   Kind
	colour int
	shape  int // of marks
	line   int // which of the Scene's lines this is
}

type series struct {
	style
	layer   int // its position in the panel
	strokes [][]point
	bars    [][]point
	fills   [][]point
	marks   []point
	grain   float64 // each mark stands for the points in a square of this side
	relief  *relief
	region  *Grid
}

func (s series) isEmpty() bool {
	return len(s.strokes)+len(s.marks)+len(s.fills) == 0 && s.relief == nil && s.region == nil
}

type entry struct {
	styles     []style // of the series that share it, from back to front
	label      string
	levelsOnly bool // it says no more than the key of shades in a file does
}

func (e entry) front() style { return e.styles[len(e.styles)-1] }

const maxLegend = 16

// NewScene settles a picture. The scene is small however many points that has, and drawing never changes it.
func NewScene(p Picture) Scene {
	s := Scene{title: plain(p.Title), size: p.Size}
	panels := p.Panels
	if len(panels) == 0 {
		panels = []Panel{{}}
	}
	for _, note := range p.Notes {
		s.notes = append(s.notes, plain(note))
	}
	s.fitFrames(panels)
	s.noteOffScale(panels)
	styles := newStylist(panels)
	drawn := false
	for i, panel := range panels {
		f := &s.frames[i]
		if panel.Surface != "" {
			f.stage = newStage(*f, panel.Layers, panel.Surface)
		}
		for k, layer := range panel.Layers {
			one := f.project(layer)
			one.style, one.layer = styles.next(layer), k
			f.series = append(f.series, one)
			s.addEntry(one, plain(layer.Label))
			if layer.Kind == Contours && layer.Grid.valid() && layer.Grid.Sampled > 0 {
				note := fmt.Sprintf("a costly function: interpolated from %d×%[1]d samples", layer.Grid.Sampled)
				s.notes = append(s.notes, note)
			}
			drawn = drawn || !one.isEmpty()
		}
		if f.stage != nil {
			f.stage.addFacets(*f)
			drawn = true
		}
		slices.SortStableFunc(f.series, func(a, b series) int { return a.kind.depth() - b.kind.depth() })
	}
	s.lines = len(styles.lines)
	if len(s.legend) > maxLegend {
		s.notes = append(s.notes, fmt.Sprintf("the legend leaves out %d more", len(s.legend)-maxLegend))
		s.legend = s.legend[:maxLegend]
	}
	slices.SortStableFunc(s.legend, func(a, b entry) int {
		return max(a.front().kind.depth(), 0) - max(b.front().kind.depth(), 0)
	})
	if !drawn {
		s.notes = append(s.notes, "nothing to draw: no finite values in range")
	}
	return s
}

// depth keeps backgrounds behind, and starts and ends in front, whatever the order of overlaying.
func (k Kind) depth() int {
	return [...]int{Contours: -3, Region: -2, Band: -2, Bars: -2, Level: -1, Upright: -1, Start: 1, End: 2}[k]
}

// isShape reports whether layers of this kind are filled in their colour.
func (k Kind) isShape() bool { return k == Band || k == Bars || k == Region }

func (s *Scene) fitFrames(panels []Panel) {
	s.frames = make([]frame, len(panels))
	xs := make([]*fitter, len(panels))
	for i, panel := range panels {
		xs[i] = newFitter(panel.X)
		if panel.Strip && i > 0 {
			xs[i], s.frames[i].strip, s.frames[i-1].xHidden = xs[i-1], true, true
		}
		y := newFitter(panel.Y)
		for _, layer := range panel.Layers {
			fitLayer(xs[i], y, layer)
		}
		s.frames[i].y = y.scale()
	}
	for i, x := range xs {
		s.frames[i].x = x.scale()
	}
}

// noteOffScale says what logarithmic axes leave off. A strip shows the points above it again, so they count once.
func (s *Scene) noteOffScale(panels []Panel) {
	points, curves := 0, false
	for i, panel := range panels {
		if s.frames[i].strip {
			panel.X = Axis{}
		}
		for _, layer := range panel.Layers {
			if n := layer.offScale(panel.X, panel.Y); layer.Continuous {
				curves = curves || n > 0
			} else {
				points += n
			}
		}
	}
	switch {
	case points > 0:
		s.notes = append(s.notes, fmt.Sprintf("zero or negative values left off the log scale: %d", points))
	case curves:
		s.notes = append(s.notes, "where a curve is zero or negative, it is left off the log scale")
	}
}

// addEntry lists a series in the legend. Series of one colour and label share an entry, and so do the starts or the
// ends of several groups, in a neutral colour.
func (s *Scene) addEntry(one series, label string) {
	levelsOnly := label == ""
	if one.relief != nil && len(one.relief.levels) > 0 {
		label = one.relief.describe(label)
	}
	if label == "" {
		return
	}
	for i := range s.legend {
		switch e := &s.legend[i]; {
		case e.label != label:
		case slices.Contains(e.styles, one.style):
			return
		case one.kind.depth() > 0 && e.front().kind == one.kind:
			e.styles[len(e.styles)-1].colour = neutral
			return
		case e.front().colour == one.colour:
			e.styles = append(e.styles, one.style)
			slices.SortStableFunc(e.styles, func(a, b style) int { return a.kind.depth() - b.kind.depth() })
			return
		}
	}
	s.legend = append(s.legend, entry{[]style{one.style}, label, levelsOnly})
}
