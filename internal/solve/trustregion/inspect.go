package trustregion

// A search stops on its own tests and never says that it has found a minimum. This is what it offers to those who
// judge the place.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// Quadratic is the model of the function at the point of a search. It holds until that search or one of its faces
// takes a step.
type Quadratic struct {
	Gradient []float64 // with 0 where pinned
	Weight   []float64 // of each entry, in the units of the curvature
	Pinned   []bool    // entries that a bound holds

	search *Search
}

// Quadratic returns the exact model, with weights that owe nothing to earlier points.
// It leaves entries pinned only where the derivative that holds them is more than rounding.
func (s *Search) Quadratic() Quadratic {
	if s.age == estimated {
		s.age = stale
	}
	s.metric.reset()
	s.refresh()
	for i, pinned := range s.metric.pinned {
		if pinned && s.Box.Lo[i] < s.Box.Hi[i] && math.Abs(s.G[i]) < 1e-12*s.metric.weight[i]*math.Abs(s.X[i]) {
			s.metric.pinned[i] = false
		}
	}
	return Quadratic{Gradient: s.gradient, Weight: s.metric.weight, Pinned: s.metric.pinned, search: s}
}

// Pin takes entry i out of the model.
func (q Quadratic) Pin(i int) {
	q.Pinned[i], q.Gradient[i] = true, 0
	if number.NotFinite(q.Weight[i]) {
		q.Weight[i] = 1
	}
}

// Diagonal returns the size of the curvature along each axis.
func (q Quadratic) Diagonal() []float64 {
	sizes := make([]float64, len(q.Weight))
	q.search.model.sizes(sizes)
	return sizes
}

// Factor chooses the matrix H + shift*diag(Weight) for Solve.
func (q Quadratic) Factor(ctx context.Context, shift float64) {
	q.search.model.prepare(ctx, &q.search.metric, shift)
}

// Solve writes the inverse of that matrix times b, within the free entries. If the matrix proves not to be positive
// definite, it writes a direction that shows so and returns false.
func (q Quadratic) Solve(ctx context.Context, dst, b []float64) bool {
	return q.SolveWithin(ctx, dst, b, 0)
}

// SolveWithin is Solve for a caller to whom an error of some length, by the weights, is harmless.
func (q Quadratic) SolveWithin(ctx context.Context, dst, b []float64, harmless float64) bool {
	s := q.search
	s.metric.free(s.scratch, b)
	if operator, iterates := s.model.(*Operator); iterates {
		return operator.solveWithin(ctx, dst, s.scratch, harmless)
	}
	return s.model.solve(ctx, dst, s.scratch)
}

// Times writes H@v.
func (q Quadratic) Times(dst, v []float64) { q.search.model.times(dst, v) }

// GradientLength returns the length of a gradient in the metric of the steps, less what bounds hold back.
func (s *Search) GradientLength(g []float64) float64 {
	s.metric.free(s.scratch, g)
	return s.metric.dualLength(s.scratch)
}

// Promise returns about how much a further step could gain, by the gradient, the weights and the radius.
func (s *Search) Promise() float64 {
	length := s.GradientLength(s.Quadratic().Gradient)
	return finiteOrZero(length * min(length, s.radius))
}

// Peak returns the largest size that entry i has had.
func (s *Search) Peak(i int) float64 { return s.peak[i] }

// Scale returns Peak, or 1 for an entry that has never left 0.
func (s *Search) Scale(i int) float64 {
	if s.peak[i] < 1/hugePoint {
		return 1
	}
	return s.peak[i]
}

// Size returns the size of entry i, against which its changes are measured. It is never 0.
func (s *Search) Size(i int) float64 { return math.Abs(s.X[i]) + zeroShare*s.Scale(i) }

// NewPoint returns room for a point.
func (s *Search) NewPoint() *Point {
	at := &Point{}
	simd.Vectors(len(s.X), &at.X, &at.G)
	return at
}

// Reaches moves a point inside the bounds and evaluates it. It reports whether the function has a value there and on
// the way.
func (s *Search) Reaches(at *Point) bool {
	s.clamp(at.X)
	s.evaluate(at)
	return number.IsFinite(at.Value) && !s.problem.CrossesPole(s.X, at.X)
}

// ShiftTo puts the search on a point that differs from its own only by what the steps could not resolve.
func (s *Search) ShiftTo(at *Point) { s.Point, s.age, s.noise = *at, stale, 0 }

// StepTo takes a step to a lower point. It returns Runaway if that is too far out to go on from, and else Settled.
func (s *Search) StepTo(at *Point) Outcome {
	s.trial = *at
	if s.accept(stale) == Runaway {
		return Runaway
	}
	return Settled
}

// Face returns a search of the same problem from another point, whose given entry it keeps as it is.
// If borrow is set, it takes all its steps by the curvature that s has, and so costs only gradients.
func (s *Search) Face(at *Point, fixed int, borrow bool) *Search {
	box := s.Box.Clone()
	box.Lo[fixed], box.Hi[fixed] = at.X[fixed], at.X[fixed]
	options := s.Options
	options.Box, options.MaxSteps, options.Observe, options.Secant = box, 0, nil, false
	face := allocate(len(s.X), options)
	face.problem, face.Value, face.startValue, face.steepest = s.problem, at.Value, at.Value, s.steepest
	if borrow {
		face.model, face.age = s.model, borrowed
	} else {
		s.age = stale // a problem has room for one curvature
	}
	copy(face.X, at.X)
	copy(face.G, at.G)
	for i, x := range at.X {
		face.peak[i] = max(math.Abs(x), math.Abs(x-s.X[i]))
	}
	return face
}

// IsHuge reports whether a point or its value is too large in size to go on from.
func IsHuge(at *Point) bool { return at.Value < -hugeValue || simd.MaxAbs(at.X) > hugePoint }
