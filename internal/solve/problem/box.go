package problem

import (
	"fmt"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
)

// Range is any type that holds a closed range, such as the public one.
type Range interface{ ~struct{ Lo, Hi float64 } }

type span struct{ Lo, Hi float64 }

func (s span) String() string { return number.Brief(s.Lo) + ".." + number.Brief(s.Hi) }

// Box holds a lower and an upper bound for each entry of a point. Bounds may be infinite or equal.
type Box struct{ Lo, Hi []float64 }

// NewBox returns the bounds of f's entries from no range, one range for all, or one range for each.
func NewBox[R Range](f *graph.Function, over []R) (Box, error) { return newBox(f, "over", over) }

func newBox[R Range](f *graph.Function, option string, ranges []R) (Box, error) {
	n := f.Len()
	if len(ranges) > 1 && len(ranges) != n {
		return Box{}, wrongLength(f, option, len(ranges), "range")
	}
	box := Box{Lo: make([]float64, n), Hi: make([]float64, n)}
	for i := range n {
		r := span{math.Inf(-1), math.Inf(1)}
		if len(ranges) > 0 {
			r = span(ranges[min(i, len(ranges)-1)])
		}
		switch {
		case r.Lo > r.Hi:
			return Box{}, fmt.Errorf("%s gives %s the empty range %v; put the lower end first: %v",
				option, EntryName(f, i), r, span{r.Hi, r.Lo})
		case !(r.Lo < math.Inf(1) && r.Hi > math.Inf(-1)):
			return Box{}, fmt.Errorf("%s gives %s the range %v, which holds no number", option, EntryName(f, i), r)
		}
		box.Lo[i], box.Hi[i] = r.Lo, r.Hi
	}
	return box, nil
}

// Clone returns a box that shares nothing with b.
func (b Box) Clone() Box { return Box{Lo: slices.Clone(b.Lo), Hi: slices.Clone(b.Hi)} }

// FirstEmpty returns the first entry for which the bounds leave no number, or -1.
func (b Box) FirstEmpty() int {
	for i, lo := range b.Lo {
		if lo > b.Hi[i] || math.IsInf(lo, 1) || math.IsInf(b.Hi[i], -1) {
			return i
		}
	}
	return -1
}

// Bounded reports whether any bound is finite.
func (b Box) Bounded() bool {
	for i := range b.Lo {
		if !b.isOpen(i) {
			return true
		}
	}
	return false
}

func (b Box) isOpen(i int) bool { return math.IsInf(b.Lo[i], -1) && math.IsInf(b.Hi[i], 1) }

// Clamp moves x to the nearest point of the box, and reports whether it had to.
func (b Box) Clamp(x []float64) (moved bool) {
	for i, entry := range x {
		if entry < b.Lo[i] {
			x[i], moved = b.Lo[i], true
		} else if entry > b.Hi[i] {
			x[i], moved = b.Hi[i], true
		}
	}
	return moved
}

// Blocks reports whether a bound keeps entry i, which is at x, from moving against the given slope.
func (b Box) Blocks(i int, x, slope float64) bool {
	return x <= b.Lo[i] && (slope > 0 || x >= b.Hi[i]) || x >= b.Hi[i] && slope < 0
}

// GradientNorm returns the length of the gradient g at x, leaving out the entries that bounds block.
func (b Box) GradientNorm(x, g []float64) float64 {
	largest := 0.0
	for i, slope := range g {
		if !b.Blocks(i, x[i], slope) {
			largest = max(largest, math.Abs(slope))
		}
	}
	if largest == 0 || math.IsInf(largest, 0) {
		return largest
	}
	sum := 0.0
	for i, slope := range g {
		if !b.Blocks(i, x[i], slope) {
			sum += slope / largest * (slope / largest)
		}
	}
	return largest * math.Sqrt(sum)
}

// Everywhere returns the box of n entries that has no bounds.
func Everywhere(n int) Box {
	return Box{Lo: slices.Repeat([]float64{math.Inf(-1)}, n), Hi: slices.Repeat([]float64{math.Inf(1)}, n)}
}
