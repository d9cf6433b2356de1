package global

import (
	"math"

	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// planSplit chooses the side along which the function may change most, or failing that the widest.
func (e *examiner) planSplit(isLocating bool) {
	b := e.box
	byWidth := isLocating || !e.box.sides.IsBounded()
	b.axis = -1
	var mostChange, widest float64
	for i, side := range b.sides {
		cut, ok := branch.Cut(side, e.grade < interval.Continuous)
		if !ok {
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
