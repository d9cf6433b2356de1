package convex

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/probe"
)

// boundaryStarts is how many walks lead to each edge of the domain, and mostBoundaryPoints how many ends are paired.
const boundaryStarts, mostBoundaryPoints = 16, 96

// tryBoundary tries chords between points on the edge of the domain, which show a slight hollow in it, and are the
// only chords of a set without an inside.
func (s *search) tryBoundary() bool {
	var points [][]float64
	for _, t := range triggers(s.f.WithBody(graph.Zero)) {
		edge := problem.New(s.ctx, graph.NewFunction(s.f.Params(), t.node, nil))
		for round := 0; round < boundaryStarts && len(points) < mostBoundaryPoints; round++ {
			start := s.draw(round % 3)
			if round < boundaryStarts/2 { // whole numbers often lead to a point that a short decimal hits
				for j := range start {
					start[j] = float64(s.random.IntN(3) - 1)
				}
				s.box.Clamp(start)
			}
			x := s.justInside(s.seekZero(edge, start))
			if x == nil {
				continue
			}
			if slices.ContainsFunc(points, func(y []float64) bool { return s.isHollow(chord{x, y}) }) {
				return true
			}
			points = append(points, x)
		}
	}
	return false
}

// justInside returns a point of the domain at or beside a landmark, or nil.
func (s *search) justInside(l landmark) []float64 {
	if l.at == nil || l.across == nil {
		return nil
	}
	points := probe.Beside(l.at, l.across)[:9] // the edge, and then pairs at four ever smaller distances
	slices.Reverse(points[1:])
	for _, x := range points {
		s.box.Clamp(x)
		if !math.IsNaN(s.objective.Value(x)) {
			return x
		}
	}
	return nil
}

func (s *search) isHollow(c chord) bool {
	gap, _ := s.excess(c)
	return math.IsInf(gap, 1) && s.work.Err() == nil && s.submit(c)
}
