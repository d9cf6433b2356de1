package interior

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

const (
	firstTarget    = 1e-8  // the optimality error at which the active set is first tried
	preciseTarget  = 1e-16 // at which an interior answer will do
	lastTarget     = 1e-32
	nearlyFeasible = 1e-6
	hugeMultiplier = 1e8  // times the gradient: its noise is then 1e-6 of that
	steep          = 1e12 // a gradient that began at 100 or less
	farOut         = 1e20 // where infeasible iterates are given up, as in Ipopt
)

// verdict is what a solver knows of how its search will end.
type verdict struct {
	target   float64      // the optimality error at which the next attempt to finish is made
	answer   *candidate   // that has passed the tests
	answered int          // the step at which there first was one
	lowest   *candidate   // the lowest feasible point so far
	falls    []*candidate // the feasible points at which attempts to finish have failed, valued by the Lagrangian
	last     *candidate   // the iterate at which the search stopped
	isSteep  bool         // the gradient at lowest, as near a pole
	farSteps int          // far out, from the first feasible point there that was lower than all before
	farthest *candidate   // the last such point
	ray      []float64

	noise, allowed tolerances
	sizes, weights []float64
}

// check applies the tests that end a search. It tries to finish if the error is small enough, or if told to.
func (s *solver) check(finish bool) Status {
	const patience = 30 // steps that may go into making an answer more precise
	s.noteLowest()
	switch {
	case s.ctx.Err() != nil:
		return Interrupted
	case s.phase != nil && s.phase.isDone():
		return restored
	case s.answer != nil && s.steps > s.answered+patience:
		return Converged
	case s.steps >= s.limit:
		return s.conclude(OutOfSteps)
	}
	if status := s.divergence(); status != running {
		return s.conclude(status)
	}
	if finish || s.optimalityError(0) <= s.target {
		return s.finish()
	}
	return running
}

// conclude returns the status of a search that can go no further.
func (s *solver) conclude(status Status) Status {
	if s.answer != nil && (status == Stalled || status == OutOfSteps) {
		return Converged
	}
	switch {
	case status != Stalled || s.Quadratic:
	case s.farSteps > 0 && s.size() > farOut: // nothing has stopped the steps since
		s.ray = s.farthest.x
		return Unbounded
	case s.farSteps > 0:
		s.moveTo(s.farthest)
		return s.runAway(s.w, level)
	case s.keepsFalling():
		return s.runAway(s.ray, level)
	case s.isSteep:
		return Pole
	}
	return status
}

// noteLowest keeps the iterate if it is the lowest so far that is plainly feasible.
func (s *solver) noteLowest() {
	isLower := s.lowest == nil || s.value < s.lowest.value
	if s.phase != nil || !isLower || s.size() > 1/nearlyFeasible { // there rounding hides violations
		return
	}
	for i, unit := range s.units.constraints {
		if !(s.violation(i) <= feasibility*min(1, unit)) {
			return
		}
	}
	x := s.scratch[:s.n]
	copy(x, s.w)
	// Curved constraints may conflict by ever less, as exp(x) <= y and y <= 0 do, so their own sizes must be the judge.
	if s.clamp(x) || !s.Quadratic && s.m > 0 && !s.isFeasibleTo(feasibility, 0, 0) {
		return
	}
	if s.lowest == nil {
		s.lowest = s.snapshot()
	}
	copy(s.lowest.x, s.w)
	copy(s.lowest.y, s.y)
	s.lowest.value, s.isSteep = s.value, s.steepest() > steep
}

// finish looks for an answer at the iterate, and lowers the target unless it finds a precise one.
func (s *solver) finish() Status {
	if s.isFaint() {
		return s.runAway(s.step.w, falling)
	}
	if s.seekAnswer() {
		return Converged
	}
	if s.optimalityError(0) <= nearlyFeasible {
		fall := s.snapshot()
		fall.value += simd.Dot(s.y, s.c)
		s.falls = append(s.falls, fall)
	}
	s.target /= 1000
	if s.relaxed > 0 {
		s.loosen(s.relaxed / 1000)
		s.evaluate(&s.point)
		s.differentiate()
		s.filter.entries = s.filter.entries[:0]
		s.measure()
	}
	if s.target < lastTarget || s.answer != nil && s.target < preciseTarget/1000 {
		return s.conclude(Stalled)
	}
	return running
}

// seekAnswer tries the solution on the active set, and then the iterate itself. It reports whether it has found an
// answer that is precise to rounding.
func (s *solver) seekAnswer() bool {
	if s.isDrifting() {
		return false
	}
	isNear, iterate := s.optimalityError(0) <= nearlyFeasible, s.snapshot()
	if s.phase != nil {
		s.phase.reweigh(0)
	}
	ceiling := s.ceiling()
	backward := s.polish()
	if backward <= optimality && s.value <= ceiling && s.isOptimal() {
		s.keepAnswer()
		if backward <= 8*rounding {
			return true
		}
	}
	within := &candidate{x: slices.Clone(iterate.x), y: iterate.y}
	s.clamp(within.x)
	isNear = s.moveTo(within) && isNear
	s.dropInactive()
	if isNear && s.isOptimal() {
		s.keepAnswer()
		s.snap()
	}
	s.moveTo(iterate)
	if s.phase != nil {
		s.phase.reweigh(s.mu)
	}
	s.measureNoise()
	s.measure()
	s.load(1)
	return false
}

// ceiling returns the most that a minimum beside a feasible iterate may be worth. A wrong guess at the active bounds
// can lead to a stationary point above it, as where two factors of a product are 0.
func (s *solver) ceiling() float64 {
	const share = 1e-3 // of their magnitudes, by which the functions may still be off
	x := s.scratch[:s.n]
	copy(x, s.w)
	isOutside := s.clamp(x)
	if isOutside || s.phase != nil || s.convex || !s.isFeasibleTo(share, 0, 0) {
		return math.Inf(1)
	}
	ceiling := s.value + share*s.noise.objective/rounding
	for i, y := range s.y {
		ceiling += 2 * math.Abs(y*s.c[i])
	}
	return ceiling
}

func (s *solver) keepAnswer() {
	if s.answer == nil {
		s.answered = s.steps
	}
	s.answer = s.snapshot()
}

// dropInactive clears the multipliers of inequalities and cones that are plainly not binding, and those below 0.
func (s *solver) dropInactive() {
	for i, y := range s.y {
		if s.Relations[i] == AtMost && (y < 0 || y < -s.c[i]*leastSize) {
			s.y[i] = 0
		}
	}
	for _, c := range s.cones {
		if y := c.of(s.y); -y[0] < -s.violation(c.first)*leastSize {
			clear(y)
		}
	}
}

// snap puts the variables of an interior answer on the bounds that they press against, if it stays feasible and low.
func (s *solver) snap() {
	for k, b := range s.bounds {
		if b.index < s.n && b.kind != Open && s.distance[k] < s.z[k] {
			s.w[b.index] = b.exact
		}
	}
	isLow := s.evaluate(&s.point) && s.value <= s.answer.value+s.allowed.objective
	for i, allowed := range s.allowed.constraints {
		isLow = isLow && s.violation(i) <= allowed
	}
	if isLow {
		s.answer = s.snapshot()
	}
}
