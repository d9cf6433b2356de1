package global

import (
	"context"
	"slices"

	"gdsh/internal/verify/interval"
)

// locate splits the boxes that are left, breadth first, until each is a speck at which the value is reached.
func (s *search) locate(ctx context.Context) {
	s.waiting = slices.DeleteFunc(s.waiting, s.isBeaten)
	room := maxLocating + 2*len(s.waiting)
	for len(s.waiting) > 0 && len(s.waiting)+len(s.finished) < room && s.mayGoOn(ctx) {
		var batch []*box
		for len(batch) < s.batchSize() && len(s.waiting) > 0 {
			b := s.waiting[0]
			s.waiting = s.waiting[1:]
			switch {
			case s.isBeaten(b):
			case s.isLocated(b):
				s.finished = append(s.finished, b)
			default:
				batch = append(batch, b)
			}
		}
		s.waiting = append(s.waiting, s.examine(ctx, children(batch), true)...)
	}
}

// isLocated reports whether splitting a box would tell no more of where the minimizers are.
func (s *search) isLocated(b *box) bool {
	switch {
	case b.axis < 0 || b.isFlat || s.isWithin(b.sides, finestWidth):
		return true
	case s.isConstrained():
		return b.isResolved && s.isWithin(b.sides, isolatedWidth/8)
	}
	return b.isResolved && s.isWithin(b.sides, speckWidth) && s.reaches(b.sample)
}

func (s *search) reaches(value float64) bool { return value <= s.best.value.Hi+s.tolerance() }

// isWithin reports whether all sides are at most so wide, relative to their scale.
func (s *search) isWithin(sides []interval.Interval, width float64) bool {
	for i, side := range sides {
		if !s.isNarrow(i, side, width) {
			return false
		}
	}
	return true
}

func (s *search) isNarrow(i int, side interval.Interval, width float64) bool {
	return side.Width() <= width*s.scale(i, side)
}

// scale is that of the region, but no more than the constraints leave of a variable that they do not fix.
func (s *search) scale(i int, side interval.Interval) float64 {
	scale := s.region.scale(i, side)
	if s.isConstrained() && s.feasible[i].Width() > speckWidth*scale {
		return min(scale, s.feasible[i].Width())
	}
	return scale
}
