package local

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/trustregion"
)

// landOnKinks puts the entries that are within rounding of a kink of their own, as in abs(x), exactly on it.
// So the coefficients that a lasso drops are 0, and not 1e-17. It reports whether any entry moved.
func (s *Solver) landOnKinks(ctx context.Context, search *trustregion.Search) bool {
	roots := []*graph.Node{s.exact.Function().Body()}
	for _, c := range s.comparisons {
		roots = append(roots, c.Gap)
	}
	x, sizes := slices.Clone(search.X), sizesOf(search)
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, roots...) {
		for _, u := range zeroAtKink(n) {
			for _, line := range s.places.lines(ctx, u) {
				if math.Abs(x[line.entry]-line.root) <= 1e-12*sizes[line.entry] {
					x[line.entry] = line.root
				}
			}
		}
	}
	if s.Box.Clamp(x); slices.Equal(x, search.X) {
		return false
	}
	value := s.exact.Value(x)
	if !(value <= search.Value+1e-9*math.Abs(search.Value)) {
		return false
	}
	search.X, search.Value = x, value
	return true
}

// zeroAtKink returns the formulas that are 0 on the kink of n, if it has one.
func zeroAtKink(n *graph.Node) (zeros []*graph.Node) {
	switch {
	case n.Op == op.Abs:
		return n.Args
	case n.Op == op.Max || n.Op == op.Min:
		return []*graph.Node{graph.Sub(n.Args[0], n.Args[1])}
	case whereAsExtreme(n) != op.Where:
		return []*graph.Node{graph.Sub(n.Args[0].Args[0], n.Args[0].Args[1])}
	}
	for _, part := range normParts(n) {
		zeros = append(zeros, part.residual)
	}
	return zeros
}
