package trustregion

import (
	"cmp"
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
	borrowed                  // it is that of another search, and serves for all steps
)

const (
	maxEstimates = 12    // updates between two evaluations of the curvature
	maxKept      = 3     // steps near the end for which it is kept as it is
	nearShare    = 1e-5  // of the point: over a step this short the curvature hardly changes
	lastShare    = 1e-8  // and a Newton step this short leaves only rounding
	nearFall     = 1e-11 // of the value: a hundred times what the roundings of a million operations add up to
)

// curvature returns the second derivatives at the point.
func (s *Search) curvature() Curvature {
	if s.Differences == 0 {
		return s.problem.Curvature(s.X)
	}
	const share = 1e-6 // allows for gradients with errors of 1e-9, as those through a differential equation have
	n := len(s.X)
	if s.differenced == nil {
		s.differenced = NewBand(n, n)
	}
	columns, beside := make([]float64, n*n), s.NewPoint()
	for j, x := range s.X {
		if s.cancelled != nil && s.cancelled() != nil {
			break
		}
		move := share * max(cmp.Or(math.Abs(x), s.Scale(j)), math.Sqrt(share)*s.Scale(j))
		if x+move > min(s.Box.Hi[j], s.Domain.Hi[j]) {
			move = -move
		}
		copy(beside.X, s.X)
		beside.X[j] += move
		s.evaluate(beside)
		for i, g := range beside.G { // half to each of the two entries that are equal in truth
			change := (g - s.G[i]) / (beside.X[j] - x) / 2
			columns[i*n+j] += change
			columns[j*n+i] += change
		}
	}
	s.Differences--
	s.differenced.SetDense(1, columns)
	return s.differenced
}

// GiveUpDifferences makes the curvature exact from now on, and reports whether that changes the model.
// It does nothing if Differences has no limit.
func (s *Search) GiveUpDifferences() bool {
	if s.differenced == nil || s.model != Curvature(s.differenced) || s.Differences > math.MaxInt/2 {
		return false
	}
	s.Differences, s.differenced, s.age = 0, nil, stale
	return true
}

// isNearEnd reports whether a step is so short that the curvature hardly changes along it.
func (s *Search) isNearEnd(st step, share float64) bool {
	return share < nearShare || st.interior && st.fall < nearFall*math.Abs(s.Value)
}

// isLast reports whether a Newton step on a costly function is so short that it leaves only rounding, which further
// steps would spend many gradients on. The curvature is known to the share at which a step is near the end, so the
// step leaves 1e-13: what the roundings of a million operations add up to.
func (s *Search) isLast(st step, share float64) bool {
	if s.iterates() { // they find each entry only to a share of the whole
		share = max(st.length/s.metric.length(s.X), simd.MaxAbs(s.p)/simd.MaxAbs(s.X))
	}
	return s.Costly && !s.Piecewise && s.age == exact && st.interior && !st.rough && share < lastShare
}

// ageAfterLast keeps the model for judging the point, unless it costs next to nothing to renew.
func (s *Search) ageAfterLast() modelAge {
	if s.iterates() {
		return stale
	}
	return exact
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
