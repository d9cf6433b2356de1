package trust

import (
	"math"

	"gdsh/internal/simd"
)

// modelAge says how the model relates to the curvature at the current point.
type modelAge uint8

const (
	stale     modelAge = iota // it is that of another point
	exact                     // it is that of this point, or of one too near to tell apart
	estimated                 // it has been updated from gradients since it was exact
)

// nearShare is the change of a point up to which its curvature is kept.
const nearShare = 1e-7

// ageAfterStep updates the model for the step to the trial point, where that saves evaluating it.
func (s *Search) ageAfterStep(share float64) modelAge {
	band, factored := s.model.(*Band)
	switch {
	case !factored || s.age == stale:
		return stale
	case share < nearShare && s.age == exact && s.Secant:
		return exact
	case !s.Secant:
		return stale
	}
	simd.Sub(s.p, s.trial.X, s.X)
	simd.Sub(s.scratch, s.trial.G, s.G)
	if s.estimates++; s.estimates%maxEstimates == 0 || !band.learn(s.p, s.scratch) {
		return stale
	}
	return estimated
}

const maxEstimates = 12

// needsExactModel reports whether the end is so near that one exact Newton step will reach it.
func (s *Search) needsExactModel(st step, share float64) bool {
	return share < nearShare || st.fall < epsilon*math.Abs(s.Value)
}
