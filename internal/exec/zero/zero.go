// Package zero finds where a function of one number is 0.
//
// Newton's method, damped so that |f| falls, runs until it converges or steps across a change of sign. From then
// on it is kept within that bracket by bisection, as in rtsafe of Numerical Recipes. If it stalls, points ever
// farther from the start are tried for a change of sign. A change of sign at a pole or a jump is no zero.
package zero

import (
	"cmp"
	"math"
)

// A Function returns its value and its derivative at x.
type Function func(x float64) (value, derivative float64)

type point struct{ x, value, derivative float64 }

func (p point) newtonStep() float64 { return -p.value / p.derivative }

func (p point) opposes(q point) bool { return p.value < 0 && q.value > 0 || p.value > 0 && q.value < 0 }

const (
	epsilon = 0x1p-52
	// maxSteps lets halving cross all of float64.
	maxSteps = 2200
)

type search struct {
	f         Function
	low, high float64
}

// Find returns a zero of f from low to high, the one that Newton's method reaches from start if there is such,
// or NaN if it finds none. A start of NaN stands for the middle, or for the point nearest 0 if an end is infinite.
func Find(f Function, start, low, high float64) float64 {
	if !(low <= high) {
		return math.NaN()
	}
	s := search{f, low, high}
	first := s.at(startWithin(start, low, high))
	if first.value == 0 {
		return first.x
	}
	if x, found := s.newton(first); found {
		return x
	}
	return s.scan(first)
}

func startWithin(start, low, high float64) float64 {
	switch middle := low/2 + high/2; {
	case !math.IsNaN(start):
	case math.Abs(middle) <= math.MaxFloat64:
		start = middle
	default:
		start = 0
	}
	return min(max(start, low), high)
}

func (s search) at(x float64) point {
	x = min(max(x, s.low), s.high)
	value, derivative := s.f(x)
	return point{x, value, derivative}
}

func (s search) newton(p point) (x float64, found bool) {
	previous, stretch := math.Inf(1), 1.0
	for range maxSteps {
		step := p.newtonStep()
		switch size := math.Abs(step); {
		case p.value == 0:
			return p.x, s.isIsolated(p)
		case !(size <= math.MaxFloat64) || math.IsInf(p.derivative, 0):
			return 0, false
		case size <= 4*epsilon*math.Abs(p.x):
			return min(max(p.x+step, s.low), s.high), true
		case size > 0.95*previous: // steps down an exponential are all alike
			stretch *= 2
		default:
			stretch = 1
		}
		previous = math.Abs(step)
		next, fell := s.damp(p, step*stretch)
		if p.opposes(next) {
			return s.within(p, next)
		}
		if !fell {
			return p.x, previous <= math.Sqrt(epsilon)*math.Abs(p.x)/4 && s.isBesideZero(p)
		}
		p = next
	}
	return 0, false
}

// damp halves a step from p until it lowers |f| or changes its sign.
func (s search) damp(p point, step float64) (next point, fell bool) {
	for range 64 {
		next = s.at(p.x + step)
		if next.x == p.x {
			break
		}
		if math.Abs(next.value) < math.Abs(p.value) || p.opposes(next) {
			return next, true
		}
		step = (next.x - p.x) / 2
	}
	return p, false
}

// isBesideZero reports whether f changes sign within a few of Newton's steps from p, where rounding hides its fall.
func (s search) isBesideZero(p point) bool {
	beyond := s.at(p.x + 16*p.newtonStep())
	return beyond.value == 0 || p.opposes(beyond)
}

// isIsolated reports whether p, where f is 0, is more than a point of a tail that has underflowed.
func (s search) isIsolated(p point) bool {
	if math.Abs(p.derivative) >= 0x1p-1022 {
		return true
	}
	const share = 1e-3
	apart := share * max(math.Abs(p.x), 1)
	below, _ := s.f(p.x - apart)
	above, _ := s.f(p.x + apart)
	return below != 0 && above != 0
}

// within narrows a change of sign between a and b.
func (s search) within(a, b point) (x float64, found bool) {
	scale := min(math.Abs(a.value), math.Abs(b.value))
	previous := math.Inf(1)
	for range maxSteps {
		best := a
		if math.Abs(b.value) < math.Abs(a.value) {
			best = b
		}
		step := best.newtonStep()
		x = best.x + step
		rises := (b.value > a.value) == (b.x > a.x)
		agrees := rises == (best.derivative > 0) && !math.IsInf(best.derivative, 0)
		if agrees && math.Abs(step) <= 2*epsilon*math.Abs(x) {
			return min(max(x, s.low), s.high), true
		}
		if !(min(a.x, b.x) < x && x < max(a.x, b.x) && math.Abs(step) <= previous/2) {
			x = a.x/2 + b.x/2
		}
		if x == a.x || x == b.x {
			tiny := math.Sqrt(epsilon)
			return best.x, math.Abs(best.value) <= tiny*scale || agrees && math.Abs(step) <= tiny*math.Abs(x)
		}
		previous = math.Abs(x - best.x)
		switch p := s.at(x); {
		case p.value == 0 || math.IsNaN(p.value):
			return x, p.value == 0
		case p.opposes(a):
			b = p
		default:
			a = p
		}
	}
	return 0, false
}

// scan looks on both sides of first for a change of sign, and failing that tries Newton's method from the least |f|.
func (s search) scan(first point) float64 {
	const (
		growth    = math.Sqrt2
		nearest   = 0x1p-40
		farthest  = 0x1p100
		leastGrid = 256 // points across a bounded range
	)
	unit, longest := cmp.Or(math.Abs(first.x), min(1, s.high-s.low)), (s.high-s.low)/leastGrid
	best, last := first, [2]point{first, first}
	for d := nearest * unit; d > 0 && d < farthest*max(unit, 1); d = min(d*growth, d+longest) {
		if last[0].x == s.high && last[1].x == s.low {
			break
		}
		for side, direction := range [2]float64{1, -1} {
			p := s.at(first.x + direction*d)
			if p.value == 0 && s.isIsolated(p) {
				return p.x
			}
			if p.opposes(last[side]) {
				if x, found := s.within(last[side], p); found {
					return x
				}
			}
			if math.Abs(p.value) < math.Abs(best.value) || math.IsNaN(best.value) {
				best = p
			}
			last[side] = p
		}
	}
	if x, found := s.newton(best); found {
		return x
	}
	return math.NaN()
}
