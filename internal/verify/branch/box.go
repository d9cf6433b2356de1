// Package branch holds what the proofs by subdivision share: boxes and where to cut them, bounds by the mean value
// theorem, tests of interval matrices, and the interval Newton method.
package branch

import (
	"math"
	"slices"

	"gdsh/internal/verify/interval"
)

// A Box has a side for each variable.
type Box []interval.Interval

// IsBounded reports whether all sides are.
func (b Box) IsBounded() bool {
	return !slices.ContainsFunc(b, func(side interval.Interval) bool { return !side.IsBounded() })
}

// Contains reports whether x is a point of b. A nil x is none.
func (b Box) Contains(x []float64) bool {
	return x != nil && slices.EqualFunc(b, x, interval.Interval.Contains)
}

// HasShrunk reports whether a side has lost half of its width or an infinite end, so that another round may pay.
func (b Box) HasShrunk(before Box) bool {
	return !slices.EqualFunc(b, before, func(now, was interval.Interval) bool {
		return !(now.Width() < was.Width()/2) && (was != interval.Entire() || now == was)
	})
}

// Confine shrinks b to its part in another box, and reports whether anything is left.
func (b Box) Confine(to Box) bool {
	for i, side := range to {
		b[i] = b[i].Intersect(side)
	}
	return !slices.ContainsFunc(b, interval.Interval.IsEmpty)
}

// Hull returns the smallest box that holds b and another.
func (b Box) Hull(other Box) Box {
	hull := slices.Clone(b)
	for i, side := range other {
		hull[i] = hull[i].Hull(side)
	}
	return hull
}

// Halves returns the parts of b on either side of a cut.
func (b Box) Halves(axis int, cut float64) (lower, upper Box) {
	lower, upper = slices.Clone(b), slices.Clone(b)
	lower[axis].Hi, upper[axis].Lo = cut, cut
	return lower, upper
}

// Center returns the member of a side to expand about: 0 if a wide side holds it, and the geometric mean of a side
// that spans many scales.
func Center(side interval.Interval) float64 {
	switch small, large := side.Mig(), side.Mag(); {
	case side.Lo < 0 && side.Hi > 0 && side.Width() > 4:
		return 0
	case side.IsBounded() && small > 0 && large > 16*small:
		return math.Copysign(math.Sqrt(small)*math.Sqrt(large), side.Lo)
	}
	return side.Mid()
}

// Cut returns where to split a side in a search for points, and whether it is wide enough to be split. One that spans
// many orders of magnitude is split among those, and one that may hold a pole at 0, where poles most often are.
func Cut(side interval.Interval, mayHavePole bool) (cut float64, ok bool) {
	const offCenter = 0.4871 // a point at a round number would otherwise lie in 2^n boxes
	const manyScales = 1 << 30
	mid, small, large := side.Mid(), side.Mig(), side.Mag()
	crossesZero := side.Lo < 0 && side.Hi > 0
	cut = (1-offCenter)*side.Lo + offCenter*side.Hi
	switch {
	case !side.IsBounded():
		cut = mid
	case crossesZero && (mayHavePole || large > manyScales):
		cut = 0
	case crossesZero:
	case small == 0 && large > manyScales:
		cut = math.Copysign(1, mid)
	case small == 0 && large < 1.0/manyScales:
		cut = mid / manyScales
	case small > 0 && large > manyScales*small:
		cut = math.Copysign(math.Sqrt(small)*math.Sqrt(large), mid)
	}
	if !(side.Lo < cut && cut < side.Hi) {
		cut = mid
	}
	return cut, side.Lo < cut && cut < side.Hi
}

// MeanValue encloses a function over a box, given its value at a center, its gradient over the box, and the
// offsets of the box from the center. Its excess shrinks with the square of the box's width.
func MeanValue(atCenter interval.Interval, gradient, offsets []interval.Interval) interval.Interval {
	for i, offset := range offsets {
		atCenter = atCenter.Add(gradient[i].Mul(offset))
	}
	return atCenter
}

// Share returns the width of a side as a share of what matters in its whole range.
// An unbounded side counts for less the further out it starts, so that the others get their turn.
func Share(side, whole interval.Interval) float64 {
	if !side.IsBounded() {
		return 2 / (1 + math.Log2(1+side.Mig()))
	}
	if whole.IsBounded() {
		return side.Width() / min(whole.Width(), math.MaxFloat64)
	}
	return side.Width() / max(1, side.Mag())
}

// Roundest returns the member of x that has the fewest decimal digits.
func Roundest(x interval.Interval) float64 {
	switch {
	case x.Contains(0):
		return 0
	case x.Hi < 0:
		return -Roundest(x.Neg())
	}
	top := int(math.Log10(x.Lo)) + 1
	for exponent := top; exponent > top-17; exponent-- {
		unit := math.Pow10(max(exponent, -exponent))
		candidate := math.Ceil(x.Lo/unit) * unit
		if exponent < 0 {
			candidate = math.Ceil(x.Lo*unit) / unit
		}
		if x.Contains(candidate) && !math.IsInf(candidate, 0) {
			return candidate
		}
	}
	return x.Mid()
}
