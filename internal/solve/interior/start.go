package interior

import (
	"math"

	"gdsh/internal/ir/number"
)

var (
	coldStart = opening{push: 1e-2, mu: 0.1, z: 1}
	warmStart = opening{push: 1e-6, mu: 1e-6}
)

// opening is how a search begins.
type opening struct {
	push, mu float64 // the least distance from a bound, relative to its size, and the barrier parameter
	z        float64 // the multipliers of the bounds, or 0 for those that match μ
}

// Inside returns the point within the bounds, and a little way off them, at which a search from x begins.
func Inside(x, lo, hi []float64) []float64 {
	inside := make([]float64, len(x))
	for i := range x {
		inside[i] = pushed(x[i], lo[i], hi[i], coldStart.push)
	}
	return inside
}

func pushed(x, lo, hi, push float64) float64 {
	if number.IsFinite(lo) {
		x = max(x, lo+push*min(max(1, math.Abs(lo)), hi-lo))
	}
	if number.IsFinite(hi) {
		x = min(x, hi-push*min(max(1, math.Abs(hi)), hi-lo))
	}
	return x
}

// start makes the first iterate from x. It reports false if the functions have no value or no derivatives there.
func (s *solver) start(x []float64, o opening) bool {
	s.mu, s.relaxed, s.target, s.answer, s.falls = o.mu, 0, firstTarget, nil, nil
	s.farSteps = 0
	clear(s.y)
	for push := o.push; ; push /= 100 {
		for i := range x {
			s.w[i] = pushed(x[i], s.Lo[i], s.Hi[i], push)
		}
		if s.evaluate(&s.point) && s.differentiate() {
			break
		}
		if push < epsilon {
			return false
		}
	}
	for i, c := range s.c {
		switch s.Relations[i] {
		case AtMost:
			c = min(c, -o.push)
		case Equal:
			c = 0
		case Head, Tail:
		}
		s.w[s.n+i] = c
	}
	for k := range s.cones {
		slacks := s.slacks(&s.cones[k], s.w)
		slacks[0] = pushed(slacks[0], tailLength(slacks), math.Inf(1), math.Sqrt(o.push))
	}
	s.centreCones(o.mu)
	s.loosen(0)
	if s.m == 0 && len(s.bounds) > 0 && !s.Quadratic {
		// The start is feasible, and a barrier over many bounds that outweighs the gradient would throw it away.
		gap := 0.0
		for k, b := range s.bounds {
			gap += math.Abs(s.g[b.index]) * s.distance[k] / float64(len(s.bounds))
		}
		s.mu = min(o.mu, max(gap, firstTarget))
		o.mu, o.z = s.mu, 0
	}
	for k, distance := range s.distance {
		s.z[k] = o.z
		if o.z == 0 {
			s.z[k] = o.mu / distance
		}
	}
	return s.plan()
}

// loosen sets how far the bounds that allow it are moved out (section 3.5 of the paper). An unknown that a bound
// would pass goes along with it.
func (s *solver) loosen(share float64) {
	for k := range s.bounds {
		b := &s.bounds[k]
		if b.kind != Plain {
			continue
		}
		b.limit = b.exact - b.sign*share*max(1, math.Abs(b.exact))
		if share < s.relaxed && b.sign*(s.w[b.index]-b.limit) < min(s.distance[k], s.relaxed)/2 {
			s.w[b.index] = b.limit + b.sign*min(s.distance[k], s.relaxed)/2
		}
	}
	s.relaxed = share
	s.measureDistances()
}

func (s *solver) measureDistances() {
	for k, b := range s.bounds {
		s.distance[k] = max(b.sign*(s.w[b.index]-b.limit), epsilon*math.Abs(b.limit))
	}
}
