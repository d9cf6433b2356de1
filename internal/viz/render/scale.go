package render

import (
	"math"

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
	flush  Range // may touch the frame: grids, and curves from left to right
	roomy  Range // needs a margin
	hidden int   // values that a log axis cannot show
}

func newFitter(a Axis) *fitter { return &fitter{Axis: a, flush: emptyRange(), roomy: emptyRange()} }

func (f *fitter) add(into *Range, values ...float64) {
	for _, v := range values {
		if !f.Log || v > 0 {
			into.include(v)
		}
	}
}

// addData is add for values whose absence the reader must be told of.
func (f *fitter) addData(into *Range, values []float64) {
	f.add(into, values...)
	for _, v := range values {
		if f.Log && v <= 0 {
			f.hidden++
		}
	}
}

func fitLayer(x, y *fitter, l Layer) {
	switch l.Kind {
	case Contours:
		if l.Grid.valid() {
			x.add(&x.flush, l.Grid.X.Lo, l.Grid.X.Hi)
			y.add(&y.flush, l.Grid.Y.Lo, l.Grid.Y.Hi)
		}
	case Level:
		y.addData(&y.roomy, l.Y)
	case Upright:
		x.addData(&x.roomy, l.X)
	case Line, Dashed:
		fitSeries(x, y, &x.flush, l)
	default:
		fitSeries(x, y, &x.roomy, l)
	}
}

func fitSeries(x, y *fitter, xs *Range, l Layer) {
	n := min(len(l.X), len(l.Y))
	x.addData(xs, l.X[:n])
	ys := emptyRange()
	for i, at := range l.X[:n] {
		if x.View.valid() && !x.View.Holds(at) {
			continue
		}
		y.addData(&ys, l.Y[i:i+1])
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

func (f *fitter) scale() scale {
	s := scale{label: plain(f.Label), log: f.Log}
	if view := s.warpRange(f.View); view.valid() {
		s.span = view.opened()
	} else {
		s.span = s.warpRange(f.flush.union(f.roomy)).opened()
		padded := s.span.Widened(0.05)
		if f.roomy.Lo <= f.flush.Lo {
			s.span.Lo = padded.Lo
		}
		if f.roomy.Hi >= f.flush.Hi {
			s.span.Hi = padded.Hi
		}
	}
	s.ticks = s.roundTicks(f.Whole)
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
