package global

import (
	"math"
	"slices"

	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// planSplit chooses the side along which the function may change most, or failing that the widest.
func (e *examiner) planSplit(isLocating bool) {
	b := e.box
	byWidth := isLocating || !e.box.sides.IsBounded()
	b.axis, b.zeros = -1, nil
	var mostChange, widest float64
	for i, side := range b.sides {
		cut, ok := branch.Cut(side, e.grade < interval.Continuous)
		if !ok {
			continue
		}
		change, width := e.gradient[i].Width()*side.Width(), branch.Share(side, e.search.region.outer[i])
		if byWidth || math.IsNaN(change) {
			change = 0
		}
		if b.axis < 0 || change > mostChange || change == mostChange && width > widest {
			b.axis, b.cut, mostChange, widest = i, cut, change, width
		}
	}
}

// children splits boxes as planned.
func children(boxes []*box) []*box {
	all := make([]*box, 0, 2*len(boxes))
	for _, b := range boxes {
		include := func(sides branch.Box) {
			all = append(all, &box{sides: sides, lower: b.lower, sample: b.sample})
		}
		if b.zeros == nil {
			lower, upper := b.sides.Halves(b.axis, b.cut)
			include(lower)
			include(upper)
		}
		for _, i := range b.zeros {
			if b.sides[i].Contains(0) {
				sides := slices.Clone(b.sides)
				sides[i] = interval.Point(0)
				include(sides)
			}
		}
	}
	return all
}
