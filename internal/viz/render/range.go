package render

import (
	"math"

	"gdsh/internal/ir/number"
)

// A Range is the numbers from Lo to Hi.
type Range struct{ Lo, Hi float64 }

// Around returns a range that holds the finite values with room on both sides, as for the contours behind a path.
func Around(values ...float64) Range { return Extent(values...).opened().Widened(0.25) }

// Extent is the least range that holds the finite values. If there are none, its Lo is above its Hi.
func Extent(values ...float64) Range {
	r := emptyRange()
	for _, v := range values {
		r.include(v)
	}
	return r
}

func clamp(v, lo, hi float64) float64 { return max(lo, min(hi, v)) }

func emptyRange() Range { return Range{math.Inf(1), math.Inf(-1)} }

func (r Range) valid() bool { return r.Lo < r.Hi && number.IsFinite(r.Lo) && number.IsFinite(r.Hi) }

// Holds reports whether v is in r.
func (r Range) Holds(v float64) bool { return r.Lo <= v && v <= r.Hi }

// half is half the width, which unlike the width cannot overflow.
func (r Range) half() float64 { return r.Hi/2 - r.Lo/2 }

// at is the point a fraction t of the way along.
func (r Range) at(t float64) float64 { return clamp(r.Lo*(1-t)+r.Hi*t, r.Lo, r.Hi) }

// fraction is the inverse of at.
func (r Range) fraction(v float64) float64 { return (v/2 - r.Lo/2) / r.half() }

func (r Range) union(s Range) Range { return Range{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

// include stretches r to hold v, if that is finite.
func (r *Range) include(v float64) {
	if v < r.Lo && number.IsFinite(v) {
		r.Lo = v
	}
	if v > r.Hi && number.IsFinite(v) {
		r.Hi = v
	}
}

// Widened adds a fraction of the width on each side.
func (r Range) Widened(fraction float64) Range {
	by := r.half() * (2 * fraction)
	return Range{max(r.Lo-by, -math.MaxFloat64), min(r.Hi+by, math.MaxFloat64)}
}

// opened gives a width to a range that is empty, or too narrow for its ends to differ by more than rounding.
func (r Range) opened() Range {
	if !(r.Lo <= r.Hi && number.IsFinite(r.Lo) && number.IsFinite(r.Hi)) {
		return Range{0, 1}
	}
	size := max(math.Abs(r.Lo), math.Abs(r.Hi))
	if r.half() > max(1e-13*size, 1e-300) {
		return r
	}
	by := size / 2
	if size < 1e-290 {
		by = 1
	}
	return Range{max(r.Lo-by, -math.MaxFloat64), min(r.Hi+by, math.MaxFloat64)}
}

// withEnds returns r with those ends of limits that are finite. It keeps its width if nothing else would be left.
func (r Range) withEnds(limits Range) Range {
	switch hasLo, hasHi := number.IsFinite(limits.Lo), number.IsFinite(limits.Hi); {
	case hasLo && hasHi:
		r = limits
	case hasLo && limits.Lo < r.Hi:
		r.Lo = limits.Lo
	case hasHi && limits.Hi > r.Lo:
		r.Hi = limits.Hi
	case hasLo:
		r = Range{limits.Lo, limits.Lo + 2*r.half()}
	case hasHi:
		r = Range{limits.Hi - 2*r.half(), limits.Hi}
	}
	return r.opened()
}

// spaced returns n evenly spaced points, the ends included.
func (r Range) spaced(n int) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = r.at(float64(i) / float64(n-1))
	}
	return xs
}
