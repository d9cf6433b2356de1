package problem

import (
	"fmt"
	"math"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/sym/format"
)

// Range is any type that holds a closed range, such as the public one.
type Range interface{ ~struct{ Lo, Hi float64 } }

type span struct{ Lo, Hi float64 }

func (s span) String() string { return number.Brief(s.Lo) + ".." + number.Brief(s.Hi) }

// Box holds a lower and an upper bound for each entry of a point. Bounds may be infinite or equal.
type Box = bounds.Box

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
				option, format.EntryName(f, i), r, span{r.Hi, r.Lo})
		case !(r.Lo < math.Inf(1) && r.Hi > math.Inf(-1)):
			return Box{}, fmt.Errorf("%s gives %s the range %v, which holds no number",
				option, format.EntryName(f, i), r)
		}
		box.Lo[i], box.Hi[i] = r.Lo, r.Hi
	}
	return box, nil
}

// Everywhere returns the box of n entries that has no bounds.
func Everywhere(n int) Box { return bounds.Everywhere(n) }

// wrongLength is the error for an option that has neither one element nor one per entry.
func wrongLength(f *graph.Function, option string, got int, noun string) error {
	names := format.EntryName(f, 0)
	switch n := f.Len(); {
	case n == 2:
		names += ", " + format.EntryName(f, 1)
	case n == 3:
		names += ", " + format.EntryName(f, 1) + ", " + format.EntryName(f, 2)
	case n > 3:
		names += ", ..., " + format.EntryName(f, n-1)
	}
	return fmt.Errorf("%s has %s, but the function has %s (%s)",
		option, prose.Count(got, noun), prose.Count(f.Len(), "variable"), names)
}
