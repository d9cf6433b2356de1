package interior

// A point that meets the first-order conditions is a minimum if the Hessian of the Lagrangian is positive definite
// along the active constraints, which the inertia of one more factorisation shows. If it is not, inverse iteration
// finds the direction of least curvature. Should the Lagrangian fall that way, the search goes on from there.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

// leaveSaddles goes on from an answer for as long as that leads to a lower one.
func (s *solver) leaveSaddles(status Status) Status {
	const shortSearch = 200 // steps in which a lower point must show
	for status == Converged && !s.convex {
		saddle := s.answer
		from := s.lowerNeighbour()
		if from == nil {
			break
		}
		margin, limit, lowest := s.allowed.objective, s.limit, s.lowest
		status, s.limit, s.lowest = Stalled, min(limit, s.steps+shortSearch), nil
		if s.start(from, warmStart) {
			status = s.followBarrier()
		}
		s.limit = limit
		isLower := s.lowest != nil && s.lowest.value < saddle.value-nearlyFeasible*max(1, math.Abs(saddle.value))
		if isLower && status == OutOfSteps {
			status = s.followBarrier()
		}
		isLower = isLower || status == Converged && s.answer.value < saddle.value-margin || status == Unbounded ||
			status == outgrown && s.value < saddle.value-margin
		if !isLower && status != restored && status != Interrupted {
			s.answer, s.lowest = saddle, lowest
			return Converged
		}
	}
	return status
}

// lowerNeighbour returns a point near the answer at which the Lagrangian is lower, or nil if it finds none.
func (s *solver) lowerNeighbour() []float64 {
	s.moveTo(s.answer)
	s.measureAllowance()
	s.computeResiduals()
	if direction := s.leastCurvature(); direction != nil {
		if lower := s.lowerAlong(direction); lower != nil {
			return lower
		}
	}
	const maxAxes = 200 // each costs a few evaluations
	for j := 0; s.Rough && j < min(s.n, maxAxes); j++ {
		axis := make([]float64, s.n)
		axis[j] = max(1, math.Abs(s.w[j]))
		if lower := s.lowerAlong(axis); lower != nil {
			return lower
		}
	}
	return nil
}

// lowerAlong returns a point on either side along a direction at which the Lagrangian is lower, or nil.
func (s *solver) lowerAlong(direction []float64) []float64 {
	here, x := s.value+simd.Dot(s.y, s.c), s.trial.w[:s.n]
	margin := s.noise.objective
	for i, y := range s.y {
		margin += math.Abs(y) * s.noise.constraints[i]
	}
	for _, length := range []float64{1e-2, -1e-2, 1e-4, -1e-4} {
		tolerated := margin
		for j, d := range direction {
			x[j] = min(max(s.w[j]+length*d, s.Lo[j]), s.Hi[j])
			if x[j] != s.w[j] {
				tolerated += math.Abs(s.stationarity[j] * (x[j] - s.w[j]))
			}
		}
		if s.evaluate(&s.trial) && s.trial.value+simd.Dot(s.y, s.trial.c) < here-2*tolerated {
			return slices.Clone(x)
		}
	}
	return nil
}

// leastCurvature returns the direction along the binding constraints in which the Lagrangian curves least, at about
// the size of the variables, or nil if it curves up in all.
func (s *solver) leastCurvature() []float64 {
	pinned, k := s.pinned, s.system
	s.pinned = slices.Clone(pinned)
	defer func() { s.pinned = pinned }()
	for _, b := range s.bounds {
		threshold := optimality
		if b.index < s.n {
			threshold = s.allowed.gradient[b.index]
		}
		s.pinned[b.index] = s.pinned[b.index] || b.sign*s.stationarity[b.index] > threshold
	}
	for _, c := range s.cones {
		for i := c.first; i < c.end; i++ {
			s.pinned[s.n+i] = c.face != inside
		}
	}
	s.alignCones()
	// Newton's steps end so near an inflection, as that of x^3, that it still curves up a little.
	floor := 100 * min(1, s.units.objective)
	if s.factorActive(-firstProximity, rounding, floor) {
		return nil
	}
	for shift := firstProximity; !s.factorActive(shift, rounding, floor); shift *= 10 {
		if shift > 1/firstProximity || s.ctx.Err() != nil {
			return nil
		}
	}
	direction, weights := make([]float64, s.n), k.matrix.Value[:s.n]
	simd.Uniform(direction, 1, 0)
	simd.Affine(direction, direction, 1, -0.25)
	const iterations = 20
	for range iterations {
		clear(k.side)
		for j, d := range direction {
			if !s.pinned[j] {
				k.side[j] = d * weights[j]
			}
		}
		k.ldl.Solve(k.x, k.side)
		size := 0.0
		for j := range direction {
			size = max(size, math.Abs(k.x[j])/max(1, math.Abs(s.w[j])))
		}
		if !(size > 0) {
			return nil
		}
		simd.Affine(direction, k.x[:s.n], 1/size, 0)
	}
	return direction
}
