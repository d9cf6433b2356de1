package problem

import (
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/ranges"
)

// ExactBox is [NewBox] for a proof. It returns a range for each entry of a point.
func ExactBox(f *graph.Function, over []ranges.Exact) ([]ranges.Exact, error) {
	if _, err := NewBox(f, xslices.Map(over, ranges.Exact.Nearest)); err != nil {
		return nil, err
	}
	sides := make([]ranges.Exact, f.Len())
	for i := 0; i < len(sides) && len(over) > 0; i++ {
		sides[i] = over[min(i, len(over)-1)]
	}
	return sides, nil
}
