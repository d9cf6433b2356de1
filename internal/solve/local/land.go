package local

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/trustregion"
)

// landOnKinks puts the entries that are within rounding of a kink of their own, as in abs(x), exactly on it.
// So the coefficients that a lasso drops are 0, and not 1e-17. It returns the point and its value.
func (s *Solver) landOnKinks(ctx context.Context, from []float64, value float64, size func(entry int) float64) (
	x []float64, _ float64, moved bool,
) {
	x = slices.Clone(from)
	roots := append(gapsOf(s.general), s.exact.Function().Body())
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, roots...) {
		for _, u := range zeroAtKink(n) {
			for _, line := range s.places.lines(ctx, u) {
				if math.Abs(x[line.entry]-line.root) <= 1e-12*size(line.entry) {
					x[line.entry] = line.root
				}
			}
		}
	}
	s.Box.Clamp(x)
	landed := s.exact.Value(x)
	if slices.Equal(x, from) || !(landed <= value+1e-9*math.Abs(value)) {
		return from, value, false
	}
	return x, landed, true
}

// landSearch is landOnKinks for a trust-region search. An entry near 0 counts as large as it once was.
func (s *Solver) landSearch(ctx context.Context, search *trustregion.Search) (moved bool) {
	search.X, search.Value, moved = s.landOnKinks(ctx, search.X, search.Value, search.Peak)
	return moved
}

// zeroAtKink returns the formulas that are 0 on the kink of n, if it has one.
func zeroAtKink(n *graph.Node) []*graph.Node {
	switch {
	case n.Op == op.Abs:
		return n.Args
	case n.Op == op.Max || n.Op == op.Min:
		return []*graph.Node{graph.Sub(n.Args[0], n.Args[1])}
	case whereAsExtreme(n) != op.Where:
		return []*graph.Node{graph.Sub(n.Args[0].Args[0], n.Args[0].Args[1])}
	}
	return xslices.Map(normParts(n), func(part normPart) *graph.Node { return part.residual })
}
