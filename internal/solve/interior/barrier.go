package interior

// Algorithm A of Wächter and Biegler. Each barrier problem, to minimise φ = f - μ Σ log(distance) with c = s, is
// solved roughly and μ is then lowered.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

const barrierTolerance = 10 // κε: a barrier problem is solved once its error is within so many μ

// followBarrier iterates from the present point until a test ends the search.
func (s *solver) followBarrier() Status {
	s.setBarrier(s.mu)
	if s.phase == nil {
		s.loosen(s.target)
		s.estimateMultipliers()
	}
	theta := max(1, s.meritOf(&s.point).theta)
	s.progress = progress{error: math.Inf(1)}
	s.filter = filter{smallTheta: 1e-4 * theta, most: 1e4 * theta}
	for {
		s.noise.clear()
		s.measure()
		if s.optimalityError(s.mu) > s.progress.error/2 { // only then may rounding be what is left
			s.measureNoise()
			s.measure()
			// A θmax that stayed as it was at the start would let steps only creep once the terms have grown.
			s.filter.most = max(s.filter.most, simd.Sum(s.noise.constraints)/rounding/10)
		}
		atFloor := s.filter.tinySteps > 1 && s.mu <= s.leastBarrier()
		if status := s.check(atFloor); status != running {
			return status
		}
		if !s.isJammed() && s.barrierStep() && s.searchLine() {
			s.observe(s.w[:s.n], s.value)
		} else if status := s.recover(); status != running {
			return s.conclude(status)
		}
	}
}

// isJammed reports whether the last steps have all been too short to matter. Newton steps can
// then creep for ever (Wächter and Biegler, 2000), which the restoration phase does not.
func (s *solver) isJammed() bool {
	const short, patience = 0.01, 10
	f := &s.filter
	f.shortSteps++
	mayRestore := s.primalError > nearlyFeasible && s.phase == nil
	if s.alpha >= short || !mayRestore && s.alpha >= nearlyFeasible {
		f.shortSteps = 0
	}
	if f.shortSteps <= patience {
		return false
	}
	f.shortSteps = 0
	return true
}

func (s *solver) leastBarrier() float64 { return s.target / (barrierTolerance + 1) }

// lowerBarrier lowers μ for as long as the iterate solves the barrier problem, or if steps no longer move it.
func (s *solver) lowerBarrier() {
	for s.mu > s.leastBarrier() && (s.optimalityError(s.mu) <= barrierTolerance*s.mu || s.filter.tinySteps > 1) {
		s.setBarrier(max(s.leastBarrier(), min(0.2*s.mu, math.Pow(s.mu, 1.5))))
		s.filter.tinySteps = 0
		s.measure()
	}
}

func (s *solver) setBarrier(mu float64) {
	s.mu, s.filter.entries = mu, s.filter.entries[:0]
	if s.phase != nil {
		s.phase.reweigh(mu)
	}
}

// recover goes on from a point where no step is acceptable.
func (s *solver) recover() Status {
	if s.ctx.Err() != nil {
		return Interrupted
	}
	if !s.evaluate(&s.point) || !s.differentiate() {
		return Stalled
	}
	switch {
	case s.primalError > nearlyFeasible:
	case s.isFaint():
		return s.runAway(s.step.w, falling)
	case s.seekAnswer():
		return Converged
	}
	if s.phase != nil {
		return s.phase.resetElastics()
	}
	if s.answer != nil || s.m == 0 {
		return Stalled
	}
	return s.restore()
}

// progress is the state of the adaptive choice of μ (Nocedal, Wächter and Waltz, 2009).
type progress struct {
	errors []float64 // the optimality errors of the last free steps
	error  float64   // of the barrier problem, before the last step
	isFree bool
}

// barrierStep chooses μ and computes the step. For as long as the optimality error keeps falling, μ is free and comes
// from Mehrotra's probe. Otherwise it is held until its barrier problem is solved.
func (s *solver) barrierStep() bool {
	const remembered, leastGain, restart = 4, 0.9999, 0.8 // as in Ipopt
	const boldest = 0.01                                  // of the error; a lower μ would jam the iterate
	p, now, wasFree := &s.progress, s.optimalityError(0), s.progress.isFree
	mayBeFree := wasFree || s.optimalityError(s.mu) <= barrierTolerance*s.mu || len(p.errors) == 0
	gains := len(p.errors) < remembered || now <= leastGain*slices.Max(p.errors)
	hasBarrier := len(s.bounds)+len(s.cones) > 0
	p.isFree = s.adaptive && s.phase == nil && hasBarrier && mayBeFree && gains && s.filter.tinySteps == 0
	if !p.isFree {
		if wasFree {
			s.setBarrier(max(s.leastBarrier(), restart*s.meanGap()))
		}
		s.lowerBarrier()
		p.error = s.optimalityError(s.mu)
		s.load(1)
		s.aim(s.mu)
		return s.newtonStep()
	}
	p.error = 0
	p.errors = append(p.errors[max(0, len(p.errors)+1-remembered):], now)
	s.load(1)
	s.aim(0)
	if !s.newtonStep() {
		return false
	}
	mu, _ := s.probe()
	s.setBarrier(max(mu, s.leastBarrier(), boldest*min(s.mu, now)))
	s.aim(s.mu)
	return s.solveFor(&s.step, s.residual) <= usableError
}
