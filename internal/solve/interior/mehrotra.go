package interior

// Mehrotra's predictor-corrector method (1992) for linear and convex quadratic programs. A first step aims at μ = 0.
// How far it gets sets μ for the second, which also makes up for the product of the first one's changes in distance
// and z. Both use one factorisation, and no line search is needed.

import (
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// isConvex reports whether the constant Hessian is positive semidefinite along the equalities.
func (s *solver) isConvex() bool {
	s.load(1)
	size := simd.MaxAbs(s.system.hessian)
	if size == 0 {
		return true
	}
	simd.Fill(s.system.sigma, 1e-11*size)
	s.setDiagonal(0, 1e-11/size)
	for k, c := range s.cones {
		s.setCone(k, 0, 1e11/size, c.w, 0, 1)
	}
	return s.factor() == s.system.want
}

// predictAndCorrect iterates until a test ends the search. It gives Stalled once the error has stopped falling or the
// iterates fly off, as they do if the problem is infeasible or unbounded.
func (s *solver) predictAndCorrect() Status {
	const patience = 12                     // steps in which the error must halve
	s.system.deficiency = lastingDeficiency // rounding can hide that rows depend on each other
	if !s.centre() {
		return Stalled
	}
	s.observe(s.w[:s.n], s.value)
	least, slow := math.Inf(1), 0
	for {
		s.measure()
		now := s.optimalityError(0)
		slow++
		if now < least/2 {
			least, slow = now, 0
		}
		isLost := slow > patience || !(now < least*1e8) || s.size() > 1e12
		if status := s.check(isLost || s.mu < s.target*1e-3); status != running || isLost {
			if status == running || status == Unbounded {
				status = Stalled
			}
			return s.conclude(status)
		}
		if !s.mehrotraStep() {
			return s.conclude(Stalled)
		}
		s.observe(s.w[:s.n], s.value)
	}
}

// centre moves to a start whose distances and multipliers are as large as a full Newton step shows they need to be
// (Gertz and Wright, 2003).
func (s *solver) centre() bool {
	simd.Fill(s.distance, 1)
	for k := range s.cones {
		slacks := s.slacks(&s.cones[k], s.w)
		clear(slacks)
		slacks[0] = 1
	}
	s.centreCones(1)
	s.aim(0)
	s.computeResiduals()
	if !s.newtonStep() {
		return false
	}
	simd.ScaleAdd(s.w, 1, s.step.w, s.w)
	simd.ScaleAdd(s.y, 1, s.step.y, s.y)
	simd.ScaleAdd(s.z, 1, s.step.z, s.z)
	var primal, dual float64 // the most by which a distance and a multiplier are negative
	for k, b := range s.bounds {
		primal, dual = max(primal, b.sign*(b.limit-s.w[b.index])), max(dual, -s.z[k])
	}
	for k := range s.cones {
		slacks, y := s.slacks(&s.cones[k], s.w), s.cones[k].of(s.y)
		primal, dual = max(primal, tailLength(slacks)-slacks[0]), max(dual, tailLength(y)+y[0])
	}
	primal, dual = max(1, 1.5*primal), max(1, 1.5*dual)
	for k := range s.cones {
		slacks, y := s.slacks(&s.cones[k], s.w), s.cones[k].of(s.y)
		slacks[0], y[0] = max(slacks[0], tailLength(slacks)+primal), min(y[0], -tailLength(y)-dual)
	}
	for k, b := range s.bounds {
		room := primal
		if b.index < s.n {
			room = min(room, (s.Hi[b.index]-s.Lo[b.index])/4)
		}
		s.w[b.index] = b.limit + b.sign*max(b.sign*(s.w[b.index]-b.limit), room)
		s.z[k] = max(s.z[k], dual)
	}
	s.measureDistances()
	for k, distance := range s.distance { // neither a narrow range nor a far bound may spoil the centring
		s.z[k] = min(max(s.z[k], dual*primal/distance/10), 1e3*dual*primal/distance)
	}
	return s.evaluate(&s.point) && s.differentiate()
}

// meanGap returns the mean of distance*z over the bounds and cones.
func (s *solver) meanGap() float64 {
	return (simd.Dot(s.distance, s.z) + s.coneGap(0, 0)) / float64(max(1, len(s.z)+len(s.cones)))
}

// probe returns the μ that a step which aims at 0 suggests, and how much of that step the bounds allow.
func (s *solver) probe() (mu, length float64) {
	d, gap := &s.step, s.meanGap()
	primal, dual := s.primalLimit(d, 1), s.dualLimit(d, 1)
	reached := simd.Sum(s.gapsAfter(primal, dual))
	share := min(1, (reached+s.coneGap(primal, dual))/float64(len(s.z)+len(s.cones))/gap)
	return gap * share * share * share, min(primal, dual)
}

// gapsAfter returns each distance*z after the step, at one length for the distances and another for z.
func (s *solver) gapsAfter(primal, dual float64) []float64 {
	gaps, z := s.perBound, s.spare.z
	simd.ScaleAdd(gaps, primal, s.step.distance, s.distance)
	simd.ScaleAdd(z, dual, s.step.z, s.z)
	simd.ScaleMul(gaps, 1, gaps, z, 0)
	return gaps
}

// recentre lengthens a short step by Gondzio's correction (1996), which pulls those products distance*z towards μ
// that a longer step would leave far from it.
func (s *solver) recentre() {
	const longEnough, reach, spread, leastGain = 0.8, 0.3, 10, 0.01
	d := &s.step
	primal, dual := s.primalLimit(d, 1), s.dualLimit(d, 1)
	if min(primal, dual) >= longEnough || len(s.cones) > 0 {
		return
	}
	low, high := s.mu/spread, s.mu*spread
	for k, gap := range s.gapsAfter(min(1, primal+reach), min(1, dual+reach)) {
		if gap < low {
			s.targets[k] += low - gap
		} else if gap > high {
			s.targets[k] -= min(gap-high, high)
		}
	}
	s.solveFor(&s.spare, s.residual)
	if s.primalLimit(&s.spare, 1)+s.dualLimit(&s.spare, 1) >= primal+dual+leastGain {
		s.step, s.spare = s.spare, s.step
	}
}

func (s *solver) mehrotraStep() bool {
	d, gap := &s.step, s.meanGap()
	s.aim(0)
	s.mu = max(min(s.mu, gap), epsilon*epsilon)
	if !s.newtonStep() {
		return false
	}
	if gap > 0 {
		var predicted float64
		s.mu, predicted = s.probe()
		s.aim(s.mu)
		simd.ScaleMul(s.targets, -1, d.distance, d.z, s.mu)
		for k := range s.cones {
			c := &s.cones[k]
			c.correct(s.slacks(c, s.w), s.slacks(c, d.w), c.of(d.y), s.scratch)
		}
		s.solveFor(d, s.residual)
		if min(s.primalLimit(d, 1), s.dualLimit(d, 1)) < min(predicted, 0.1) { // the prediction misled
			s.aim(s.mu)
			s.solveFor(d, s.residual)
		}
		s.recentre()
	}
	share := min(max(0.99, 1-gap), 1-1e-6)
	if len(s.cones) > 0 { // these must stay near the centre, or the step can only creep along their curved side
		share = 0.99
	}
	primal, dual := s.primalLimit(d, share), s.dualLimit(d, share)
	if simd.MaxAbs(s.system.hessian) > 0 || len(s.cones) > 0 {
		primal = min(primal, dual)
		dual = primal
	}
	if !s.tryStep(d.w, primal) || !number.IsFinite(simd.MaxAbs(d.y)) || !s.differentiate() {
		return false
	}
	s.point, s.trial, s.alpha = s.trial, s.point, primal
	s.stepMultipliers(d, dual, dual)
	s.mu = max(s.mu, s.meanGap())
	return true
}
