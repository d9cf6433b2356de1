package render

import (
	"fmt"
	"slices"
)

// A Scene is a picture with every decision made that does not depend on the medium. Its geometry lies in the unit
// square, clipped and thinned, and its text is plain.
type Scene struct {
	title  string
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
	strokes [][]point
	bars    [][]point
	marks   []point
	grain   float64 // each mark stands for the points in a square of this side
	relief  *relief
}

type entry struct {
	style
	label      string
	levelsOnly bool // it says no more than the key of shades in a file does
}

const maxLegend = 16

// NewScene settles a picture. The scene is small however many points that has, and drawing never changes it.
func NewScene(p Picture) Scene {
	s := Scene{title: plain(p.Title)}
	panels := p.Panels
	if len(panels) == 0 {
		panels = []Panel{{}}
	}
	for _, note := range p.Notes {
		s.notes = append(s.notes, plain(note))
	}
	s.fitFrames(panels)
	styles := newStylist(panels)
	drawn := false
	for i, panel := range panels {
		f := &s.frames[i]
		for _, layer := range panel.Layers {
			one := f.project(layer)
			one.style = styles.next(layer)
			f.series = append(f.series, one)
			s.addEntry(one, plain(layer.Label))
			if one.relief != nil && layer.Grid.Sampled > 0 {
				note := fmt.Sprintf("a costly function: interpolated from %d×%[1]d samples", layer.Grid.Sampled)
				s.notes = append(s.notes, note)
			}
			drawn = drawn || len(one.strokes)+len(one.marks) > 0 || one.relief != nil
		}
		slices.SortStableFunc(f.series, func(a, b series) int { return a.kind.depth() - b.kind.depth() })
	}
	s.lines = len(styles.lines)
	if len(s.legend) > maxLegend {
		s.notes = append(s.notes, fmt.Sprintf("the legend leaves out %d more", len(s.legend)-maxLegend))
		s.legend = s.legend[:maxLegend]
	}
	slices.SortStableFunc(s.legend, func(a, b entry) int { return max(a.kind.depth(), 0) - max(b.kind.depth(), 0) })
	if !drawn {
		s.notes = append(s.notes, "nothing to draw: no finite values in range")
	}
	return s
}

// depth keeps backgrounds behind, and starts and ends in front, whatever the order of overlaying.
func (k Kind) depth() int {
	return [...]int{Contours: -2, Level: -1, Upright: -1, Start: 1, End: 2}[k]
}

func (s *Scene) fitFrames(panels []Panel) {
	s.frames = make([]frame, len(panels))
	xs := make([]*fitter, len(panels))
	hidden := 0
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
		hidden += y.hidden
	}
	for i, x := range xs {
		s.frames[i].x = x.scale()
		if !s.frames[i].strip {
			hidden += x.hidden
		}
	}
	if hidden > 0 {
		s.notes = append(s.notes, fmt.Sprintf("zero or negative values left off the log scale: %d", hidden))
	}
}

// addEntry lists a series in the legend. Starts and ends of several groups under one label share a neutral entry.
func (s *Scene) addEntry(one series, label string) {
	levelsOnly := label == ""
	if one.relief != nil && len(one.relief.levels) > 0 {
		label = one.relief.describe(label)
	}
	if label == "" {
		return
	}
	for i, e := range s.legend {
		if e.label == label && e.kind == one.kind && (e.style == one.style || e.kind == Start || e.kind == End) {
			if e.colour != one.colour {
				s.legend[i].colour = neutral
			}
			return
		}
	}
	s.legend = append(s.legend, entry{one.style, label, levelsOnly})
}

// A stylist hands out colours, shapes and line numbers to groups in order of first use.
type stylist struct {
	colours, shapes, lines []groupKey
	loners                 int
}

type groupKey struct{ group, loner int }

// newStylist skips the first colour if there are contours, whose shades are too like it.
func newStylist(panels []Panel) *stylist {
	for _, panel := range panels {
		if slices.ContainsFunc(panel.Layers, func(l Layer) bool { return l.Kind == Contours }) {
			return &stylist{colours: []groupKey{{}}}
		}
	}
	return &stylist{}
}

func (s *stylist) next(l Layer) style {
	st, key := style{kind: l.Kind, colour: neutral}, groupKey{group: l.Group}
	if l.Kind == Contours || l.Group == 0 && l.Kind.depth() != 0 {
		return st
	}
	if l.Group == 0 {
		s.loners++
		key.loner = s.loners
	}
	st.colour = rank(&s.colours, key)
	switch l.Kind {
	case Path, Points:
		st.shape = rank(&s.shapes, key)
	case Line:
		st.line = rank(&s.lines, key)
	}
	return st
}

// rank is the index of key in seen, to which it is added if new.
func rank(seen *[]groupKey, key groupKey) int {
	if i := slices.Index(*seen, key); i >= 0 {
		return i
	}
	*seen = append(*seen, key)
	return len(*seen) - 1
}
