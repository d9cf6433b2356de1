package trustregion

// A step is judged by the ratio of the fall it brings to the fall predicted. Near a minimum the fall drowns in the
// rounding of the value while half the digits of the point are still wrong. From there on the fall is taken from
// the gradients at both ends of the step, which stay meaningful to the last digit; such steps are called blind.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

const (
	acceptable = 1e-4 // the least ratio at which a step is taken
	poor       = 0.25
	lucky      = 100 // a fall this much greater than predicted may be rounding
	good       = 0.75
)

// try evaluates the trial point and returns the ratio of the step, which is -Inf if it cannot be taken.
func (s *Search) try(st step) (ratio float64, blind bool) {
	if !s.visit(&s.trial) {
		return math.Inf(-1), false
	}
	fall, rounding := s.Value-s.trial.Value, 32*number.Epsilon*math.Abs(s.Value)
	ratio = fall / st.fall
	if poor < ratio && ratio < lucky && fall > rounding {
		return ratio, false
	}
	byGradients := -(simd.Dot(s.G, s.p) + simd.Dot(s.trial.G, s.p)) / 2
	switch gap := math.Abs(fall - byGradients); {
	case gap <= rounding && math.Abs(fall) <= 2*rounding:
	case byGradients < poor*st.fall || st.fall > 1e-6*math.Abs(s.Value) && s.shareOf(s.p) > 1e-4:
		return ratio, false
	case s.Costly && s.shareOf(s.p) < nearShare && gap < nearFall*math.Abs(s.Value): // not worth measuring the noise
	case gap > 4*s.Noise():
		return ratio, false
	}
	return byGradients / st.fall, true
}

// backtrack shortens a step that has failed, keeping its direction, and reports whether that found a clear fall.
// Between the pieces of a piecewise function the direction stays good where the model's lengths do not. So it does
// when a first try leaves the domain: that is the damped Newton method for barriers such as -log(det(P)) (Nesterov and
// Nemirovskii, 1994), along whose edge the steps of a smaller region would only creep.
func (s *Search) backtrack(st step, isFirst bool) bool {
	descent := -simd.Dot(s.gradient, s.p)
	for t, tries := 1.0, 0; ; {
		switch {
		case s.Damped && isFirst && math.IsNaN(s.trial.Value) && t > lastShare:
			t /= 4
		case s.Piecewise && s.isUsable(&s.trial) && tries < 6: // to where the gradient along it, as a line, is 0
			t, tries = t*max(0.1, min(0.7, descent/(descent+simd.Dot(s.trial.G, s.p)))), tries+1
		default:
			return false
		}
		if !(t*descent > 1e3*number.Epsilon*math.Abs(s.Value)) {
			return false
		}
		simd.ScaleAdd(s.trial.X, t, s.p, s.X)
		s.clamp(s.trial.X)
		if s.visit(&s.trial) && s.Value-s.trial.Value > 0.1*t*descent {
			s.radius = 1.5 * st.length
			return true
		}
	}
}

// Noise estimates the rounding error of the value at X, from points so near that nothing else sets them apart
// from what the gradients predict. Cancellation can make it far larger than the last digit of the value.
func (s *Search) Noise() float64 {
	if s.noise > 0 {
		return s.noise
	}
	s.noise = max(number.Epsilon, s.Accuracy)*math.Abs(s.Value) + math.SmallestNonzeroFloat64
	for sample := range 3 {
		simd.Uniform(s.scratch, uint64(sample), 0)
		for i, x := range s.X {
			s.spare.X[i] = x * (1 + 1e-13*float64(int(1)<<(4*sample))*(s.scratch[i]-0.5))
		}
		s.clamp(s.spare.X)
		simd.Sub(s.scratch, s.spare.X, s.X)
		s.evaluate(&s.spare)
		before, after := simd.Dot(s.G, s.scratch), simd.Dot(s.spare.G, s.scratch)
		// A change of gradient may be a kink, so it is not counted.
		if gap := math.Abs(s.spare.Value-s.Value-(before+after)/2) - math.Abs(after-before); gap > s.noise &&
			(!s.Piecewise || gap < 1e-9*math.Abs(s.Value)) {
			s.noise = gap
		}
	}
	return s.noise
}

// MeasuredNoise returns what [Search.Noise] has found at X, or 0 if it has not been asked.
func (s *Search) MeasuredNoise() float64 { return s.noise }

// blindSteps tells blind steps that converge from those that only follow the rounding of the gradient.
type blindSteps struct {
	least   float64 // predicted fall
	strikes int
}

// patience is the number of strikes at which blind steps count as lost.
const patience = 40

// areLost reports whether the steps have stopped shrinking.
func (b *blindSteps) areLost() bool { return b.strikes >= patience }

// note takes in a blind step. Noisy says that cancellation has been seen in the value.
// A costly function gets less patience, which would mostly go on wandering along a level direction.
func (b *blindSteps) note(st step, share float64, noisy, costly bool) {
	switch {
	case b.least == 0 || st.fall < 0.7*b.least:
		b.least = st.fall
	case share < 1e-7 && st.interior:
		b.strikes += patience / 2
	case noisy && st.interior, costly:
		b.strikes += patience / 5
	default:
		b.strikes++
	}
}

// resize sets the radius from how the last step fared, after a number of rejections before it.
func (s *Search) resize(st step, ratio float64, rejected int) {
	switch {
	case ratio >= good || ratio >= poor && st.interior:
		s.radius = max(2*st.length, s.radius/2)
	case ratio >= poor:
	case rejected >= 6:
		s.radius = min(s.radius, st.length) / 100
	default:
		// The lowest point of the parabola through both values and the first gradient.
		descent, share := -simd.Dot(s.gradient, s.p), 0.25
		if number.IsFinite(ratio) && descent > ratio*st.fall {
			share = max(0.1, min(0.5, descent/(descent-ratio*st.fall)/2))
		}
		s.radius = share * min(s.radius, st.length)
	}
}

// extend lengthens a step at whose end the function still falls steeply, for as long as it goes on falling.
// That speeds up the approach to flat minima, and finds out quickly when there is no minimum.
// Where an estimate of the curvature falls a little short, its next update makes up for that at no cost.
func (s *Search) extend(ctx context.Context, st step, ratio float64) {
	remaining := simd.Dot(s.trial.G, s.p) / simd.Dot(s.gradient, s.p)
	if !(remaining > 0.9 || st.interior && s.age != estimated && ratio > 1.1 && remaining > 0.22) {
		return
	}
	for t := 2.0; ctx.Err() == nil && s.trial.Value > -hugeValue; t *= max(2, t/16) {
		simd.ScaleAdd(s.spare.X, t, s.p, s.X)
		if s.bounds != nil && s.bounds.near.Clamp(s.spare.X) || simd.MaxAbs(s.spare.X) > 1e20*hugePoint ||
			!s.visit(&s.spare) || !(s.spare.Value < s.trial.Value && simd.Dot(s.spare.G, s.p) < 0) {
			return
		}
		s.trial, s.spare = s.spare, s.trial
		s.radius = max(s.radius, t*st.length)
	}
}
