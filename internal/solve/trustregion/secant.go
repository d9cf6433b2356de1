package trustregion

import (
	"context"
	"math"

	"gdsh/internal/linalg/simd"
)

// modelAge says how the model relates to the curvature at the current point.
type modelAge uint8

const (
	stale     modelAge = iota // it is that of another point
	exact                     // it is that of this point, or of one too near to tell apart
	estimated                 // it has been updated from gradients since it was exact
)

const (
	maxEstimates = 12 // updates between two evaluations of the curvature
	maxKept      = 3  // steps near the end for which it is kept as it is
)

// isNearEnd reports whether a step is so short that the curvature hardly changes along it.
func (s *Search) isNearEnd(st step, share float64) bool {
	return share < 1e-5 || st.interior && st.fall < 1e-11*math.Abs(s.Value)
}

// ageAfterStep updates the model for the step to the trial point, where that saves evaluating it.
func (s *Search) ageAfterStep(nearEnd bool) modelAge {
	band, factored := s.model.(*Band)
	s.updates++
	switch {
	case !s.Secant || !factored || s.age == stale || s.updates > maxEstimates:
		return stale
	case nearEnd && s.age == exact && s.updates <= maxKept:
		return exact
	}
	simd.Sub(s.p, s.trial.X, s.X)
	simd.Sub(s.scratch, s.trial.G, s.G)
	if !band.learn(s.p, s.scratch) {
		return stale
	}
	return estimated
}

// Adopt takes over the curvature of a search on a like problem, as a first estimate of its own.
func (s *Search) Adopt(like *Search) {
	if _, factored := like.model.(*Band); factored && s.Secant {
		s.model, s.age = like.model, estimated
	}
}

// IsNearMinimum reports whether the Hessian is positive definite and a Newton step would change the point but little.
func (s *Search) IsNearMinimum(ctx context.Context) bool {
	q := s.Quadratic()
	q.Factor(ctx, 1e3*leastShift)
	return q.Solve(ctx, s.p, q.Gradient) && s.metric.length(s.p) <= 1e-3*s.metric.length(s.X)
}
