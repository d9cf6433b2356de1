package render

import (
	"math"
	"strings"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/number"
)

// A scale is an axis with its range settled. It maps values to the interval from 0 to 1.
type scale struct {
	label string
	log   bool
	span  Range // of logarithms, if log
	ticks []tick
}

// A fitter collects what an axis must show.
type fitter struct {
	Axis
	flush Range // may touch the frame: grids, and curves from left to right
	roomy Range // needs a margin
}

func newFitter(a Axis) *fitter { return &fitter{Axis: a, flush: emptyRange(), roomy: emptyRange()} }

func (f *fitter) add(into *Range, values ...float64) {
	for _, v := range values {
		if !f.offScale(v) {
			into.include(v)
		}
	}
}

// offScale reports whether the axis has no place for v because it is logarithmic.
func (a Axis) offScale(v float64) bool { return a.Log && v <= 0 }

func (a Axis) shows(v float64) bool { return !(a.View.Lo < a.View.Hi) || a.View.Holds(v) }

func fitLayer(x, y *fitter, l Layer) {
	switch l.Kind {
	case Contours, Region:
		if l.Grid.valid() {
			x.add(&x.flush, l.Grid.X.Lo, l.Grid.X.Hi)
			y.add(&y.flush, l.Grid.Y.Lo, l.Grid.Y.Hi)
		}
	case Level:
		y.add(&y.roomy, l.Y...)
	case Upright:
		x.add(&x.roomy, l.X...)
	case Bars:
		x.add(&x.roomy, l.X...)
		y.add(&y.flush, 0)
		y.add(&y.roomy, Extent(l.Y...).Hi)
		for _, height := range l.Y {
			y.add(&y.flush, height/2) // on a logarithmic axis, the lowest bar then shows
		}
	case Band:
		fitSeries(x, y, &x.flush, l)
		l.Y = l.Upper
		fitSeries(x, y, &x.flush, l)
	case Line, Dashed:
		fitSeries(x, y, &x.flush, l)
	default:
		fitSeries(x, y, &x.roomy, l)
	}
}

func fitSeries(x, y *fitter, xs *Range, l Layer) {
	ys := emptyRange()
	for i, at := range l.X[:min(len(l.X), len(l.Y))] {
		x.add(xs, at)
		if i < len(l.XErr) {
			x.add(xs, at-l.XErr[i], at+l.XErr[i])
		}
		if !x.shows(at) || x.offScale(at) {
			continue
		}
		y.add(&ys, l.Y[i])
		if i < len(l.Err) {
			y.add(&ys, l.Y[i]-l.Err[i], l.Y[i]+l.Err[i])
		}
	}
	if l.Focus.valid() {
		ys.Hi = l.Focus.Hi
		if !y.Log || l.Focus.Lo > 0 {
			ys.Lo = l.Focus.Lo
		}
	}
	y.add(&y.roomy, ys.Lo, ys.Hi)
}

// offScale counts the points of a layer that logarithmic axes leave off.
func (l Layer) offScale(x, y Axis) (count int) {
	if l.Kind == Band || l.Kind == Bars {
		return 0
	}
	for i := range max(len(l.X), len(l.Y)) {
		if i < len(l.X) && x.offScale(l.X[i]) || i < len(l.Y) && y.offScale(l.Y[i]) {
			count++
		}
	}
	return count
}

func (f *fitter) scale() scale {
	s := scale{label: plain(f.Label), log: f.Log}
	s.span = s.warpRange(f.flush.union(f.roomy)).opened()
	padded := s.span.Widened(0.05)
	if f.roomy.Lo <= f.flush.Lo {
		s.span.Lo = padded.Lo
	}
	if f.roomy.Hi >= f.flush.Hi {
		s.span.Hi = padded.Hi
	}
	if f.View.Lo < f.View.Hi {
		s.span = s.span.withEnds(s.warpRange(f.View))
	}
	const shortestTime, longestTime = 1e-4, 1e12 // seconds
	if f.Unit == Plain || f.Log || max(-s.span.Lo, s.span.Hi) > longestTime || s.span.half() < shortestTime {
		s.ticks = s.roundTicks(f.Whole)
		return s
	}
	var date string
	s.ticks, date = s.timeTicks(f.Unit)
	if date != "" {
		s.label = strings.TrimSpace(s.label + " (" + date + ")")
	}
	return s
}

func (s scale) warpRange(r Range) Range { return Range{s.warp(r.Lo), s.warp(r.Hi)} }

func (s scale) warp(v float64) float64 {
	if s.log {
		return log10(v)
	}
	return v
}

// log10 is right for subnormal numbers too, which math.Log10 is not on every machine.
func log10(v float64) float64 { return math.Log2(v) * (math.Ln2 / math.Ln10) }

// place is where v lies along the axis, or NaN if it has no place.
func (s scale) place(v float64) float64 {
	const far = 1e9 // as good as any greater distance, and safe to compute with
	v = s.warp(v)
	if !number.IsFinite(v) {
		return math.NaN()
	}
	return clamp(s.span.fraction(v), -far, far)
}

// value is the inverse of place.
func (s scale) value(place float64) float64 {
	if s.log {
		return math.Pow(10, s.span.at(place))
	}
	return s.span.at(place)
}

// reach is place for the end of a shape, which is off the frame on its own side if v is infinite or off the scale.
func (s scale) reach(v float64) float64 {
	switch {
	case math.IsInf(v, 1):
		return 2
	case math.IsInf(v, -1), s.log && v <= 0:
		return -1
	}
	return s.place(v)
}

// around returns the part of the frame that lies within some distance of v.
func (s scale) around(v, distance float64) Range {
	return Range{max(s.reach(v-distance), 0), min(s.reach(v+distance), 1)}
}

// lattice returns rising values that are evenly placed, too close for a bend between two of them to show.
func (s scale) lattice() []float64 { return xslices.Map(Range{0, 1}.spaced(200), s.value) }
