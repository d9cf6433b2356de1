package global

import (
	"math"

	"gdsh/internal/verify/interval"
)

// planSplit chooses the side along which the function may change most, or failing that the widest.
func (e *examiner) planSplit(isLocating bool) {
	b := e.box
	byWidth := isLocating || !isBounded(e.box.sides)
	b.axis = -1
	var mostChange, widest float64
	for i, side := range b.sides {
		cut := e.cutOf(side)
		if !(side.Lo < cut && cut < side.Hi) {
			continue
		}
		change, width := e.gradient[i].Width()*side.Width(), e.search.region.share(i, side)
		if byWidth || math.IsNaN(change) {
			change = 0
		}
		if b.axis < 0 || change > mostChange || change == mostChange && width > widest {
			b.axis, b.cut, mostChange, widest = i, cut, change, width
		}
	}
}

// cutOf returns where to split a side. One that spans many orders of magnitude is split among those.
func (e *examiner) cutOf(side interval.Interval) float64 {
	const offCenter = 0.4871 // a minimizer at a round number would otherwise lie in 2^n boxes
	const manyScales = 1 << 30
	mid, small, large := side.Mid(), side.Mig(), side.Mag()
	crossesZero := side.Lo < 0 && side.Hi > 0
	cut := (1-offCenter)*side.Lo + offCenter*side.Hi
	switch {
	case !side.IsBounded():
		return mid
	case crossesZero && (e.grade < interval.Continuous || large > manyScales): // poles are most often there
		return 0
	case crossesZero:
	case small == 0 && large > manyScales:
		return math.Copysign(1, mid)
	case small == 0 && large < 1.0/manyScales:
		cut = mid / manyScales
	case small > 0 && large > manyScales*small:
		cut = math.Copysign(math.Sqrt(small)*math.Sqrt(large), mid)
	}
	if side.Lo < cut && cut < side.Hi {
		return cut
	}
	return mid
}
