package interior

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

// A problem is called unbounded only on the evidence of feasible points that keep falling: points along a ray, or
// iterates that fly off or drift outwards where no constraint lies ahead.

// divergence ends a search whose iterates have grown or fallen so far that rounding hides the data. Halfway there,
// a search that stays feasible and falling has a few more steps in which to find a minimum.
func (s *solver) divergence() Status {
	const halfway, patience = 1e8, 50
	size, isDeep := s.size(), s.value < -farOut*farOut
	if size <= halfway && !isDeep {
		return running
	}
	isFalling := s.phase == nil && (s.lowest == nil || s.value <= s.lowest.value) && s.isRoughlyFeasible(optimality)
	hasStrayed := !isFalling && s.farSteps > 0 && !s.Quadratic // from a curved constraint, on its way out
	if hasStrayed {
		s.farSteps++
	}
	switch {
	case !isFalling && size > farOut, hasStrayed && s.farSteps > patience:
		return Stalled
	case !isFalling:
		return running
	case size < 1/leastSize:
		return Pole
	}
	if s.value < -size*leastSize*min(1, s.units.objective) || s.gainsByGrowth() {
		s.farSteps, s.farthest = s.farSteps+1, s.snapshot()
	}
	switch isBeyond := size > halfway*halfway || isDeep; {
	case s.Quadratic && isBeyond: // its data were all known at the start, so none lies this far out
		s.ray = slices.Clone(s.w[:s.n])
		return Unbounded
	case !s.Quadratic && (isBeyond || s.farSteps > patience):
		return s.runAway(s.w, level)
	}
	return running
}

// isFaint reports whether the objective has all but lost its derivatives since the units were chosen.
func (s *solver) isFaint() bool {
	size := simd.MaxAbs(s.g)
	if s.phase != nil || s.Quadratic || !(size < faint) {
		return false
	}
	size = max(size, simd.MaxAbs(s.Hessian(1, s.y).Value))
	return 0 < size && size < faint
}

// runAway ends a search that is on its way out. Unless the ray in that direction is as asked, something may yet
// stop it.
func (s *solver) runAway(direction []float64, least slope) Status {
	here, direction := s.snapshot(), slices.Clone(direction[:s.n])
	defer s.moveTo(here)
	if s.isRoughlyFeasible(feasibility) && s.isRay(here, direction, least) {
		return Unbounded
	}
	return outgrown
}

// gainsByGrowth reports whether a large variable would gain a fair share of the objective by growing more.
// That holds on the way to an infimum, however small the gradient has become.
func (s *solver) gainsByGrowth() bool {
	for j, x := range s.w[:s.n] {
		isLarge := math.Abs(x) > s.units.reach/math.Sqrt(leastSize)
		if isLarge && s.pullsOutward(j) && -x*s.stationarity[j] > nearlyFeasible*s.noise.objective/rounding {
			return s.noise.objective > 0
		}
	}
	return false
}

// pullsOutward reports whether a fair share of the gradient pulls variable j away from 0, with no bound in the way.
func (s *solver) pullsOutward(j int) bool {
	pull := -math.Copysign(1, s.w[j]) * s.stationarity[j]
	return pull > leastSize*s.noise.gradient[j]/rounding && s.isOutward(j, s.w[j])
}

// slope is what the objective does along a ray.
type slope uint8

const (
	level    slope = iota // or lower. That will do where the steps have shown the fall, on a way that may be curved.
	falling               // if only towards a limit
	plunging              // at least linearly, as a quadratic that has no minimum does
)

// isRay reports whether points far out from a feasible one, along a direction without its negligible entries, are
// feasible and have the least slope. They go as far as rounding lets that be seen.
func (s *solver) isRay(base *candidate, direction []float64, least slope) bool {
	size := simd.MaxAbs(direction)
	if !(size > 0) {
		return false
	}
	for j, d := range direction {
		direction[j] = d / size
		if !s.isOutward(j, d) || math.Abs(d) < feasibility*size {
			direction[j] = 0
		}
	}
	clear(s.y)
	before, lengths := 0.0, []float64{1, 1e2, 1e4, 1e7, 1e10, 1e13}
	if least == plunging {
		lengths = lengths[3:]
	}
	for _, length := range lengths {
		simd.ScaleAdd(s.w[:s.n], length*max(1, simd.MaxAbs(base.x)), direction, base.x)
		if !s.evaluate(&s.point) || !s.differentiate() || !s.isRoughlyFeasible(feasibility) {
			return false
		}
		fall, noise := base.value-s.value, s.noise.objective
		if !(fall >= before-noise) || least >= falling && fall <= noise || least == plunging && fall <= 500*before {
			return false
		}
		before = fall
	}
	s.ray = direction
	return simd.MaxAbs(direction) > 0
}

// isDrifting reports whether a large variable has grown since the last attempt to finish, and would gain by growing
// more. However small that gain is, such a point is on the way to an infimum and no minimum.
func (s *solver) isDrifting() bool {
	if len(s.falls) == 0 {
		return false
	}
	s.measureNoise()
	for j, before := range s.falls[len(s.falls)-1].x {
		if s.pullsOutward(j) && math.Abs(s.w[j]) > 1.1*max(1, math.Abs(before)) {
			return true
		}
	}
	return false
}

// keepsFalling reports whether the last attempts to finish failed at all but feasible points that were ever lower, as a
// variable moved ever further towards a side without a bound. The function then has its infimum out there.
func (s *solver) keepsFalling() bool {
	const evidence = 4
	if len(s.falls) < evidence || s.phase != nil {
		return false
	}
	first, last := s.falls[0], s.falls[len(s.falls)-1]
	s.ray = make([]float64, s.n)
	for j := range s.ray {
		outward := math.Abs(last.x[j]) > 2*max(1, math.Abs(first.x[j])) && s.isOutward(j, last.x[j])
		for k, fall := range s.falls[1:] {
			before := s.falls[k]
			outward = outward && math.Abs(fall.x[j]) >= math.Abs(before.x[j]) &&
				atMost(fall.value, before.value, fall.value)
		}
		if outward {
			s.ray[j] = last.x[j] - first.x[j]
		}
	}
	return last.value < first.value && simd.MaxAbs(s.ray) > 0
}

// isOutward reports whether variable j has no bound on the side of the given sign.
func (s *solver) isOutward(j int, sign float64) bool {
	return sign > 0 && math.IsInf(s.Hi[j], 1) || sign < 0 && math.IsInf(s.Lo[j], -1)
}
