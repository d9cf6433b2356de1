package ode

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/budget"
)

// advance takes steps up to target.
func (s *Solver) advance(target, end float64) error {
	for s.t != target {
		shortest := max(rounding*math.Abs(s.t), math.SmallestNonzeroFloat64/epsilon)
		h, arrival := math.Copysign(max(math.Abs(s.h), shortest), s.h), target
		clipped := math.Abs(h) >= math.Abs(target-s.t)
		if !clipped {
			arrival = s.t + h
		}
		h = arrival - s.t
		result, hopeless := s.try(h), s.isHopeless(end)
		s.fading.note(result.accepted)
		switch {
		case !s.budget.Spend(max(result.cost, leastStepCost)):
			if errors.Is(s.budget.Err(), budget.ErrExhausted) {
				return &Error{s.t, errTooLong}
			}
			return s.budget.Err()
		case hopeless && (s.lastResort || len(s.y) > maxImplicit):
			return &Error{s.t, errTooLong}
		case result.accepted && floats.Norm(s.next, math.Inf(1)) > largest:
			return &Error{s.t, errSingular}
		case result.err != nil:
			return &Error{s.t, result.err}
		case !result.accepted && math.Abs(s.h) <= shortest:
			return s.stuck()
		case !result.accepted || !clipped || math.Abs(result.h) > math.Abs(s.h):
			s.h = result.h
		}
		if result.accepted {
			s.accept(arrival)
			s.chooseMethod(h, end)
		}
		if hopeless { // the rounding in a fast equilibrium shortens explicit steps before stability does
			s.stiff, s.lastResort = true, true
		}
	}
	return nil
}

// isHopeless counts a step, and reports whether many whole budgets would not reach end at the latest pace.
func (s *Solver) isHopeless(end float64) bool {
	const shares, budgets = 64, 16
	s.steps++
	if s.steps%(maxWork/leastStepCost/shares) > 0 {
		return false
	}
	progress := math.Abs(s.t - s.mark)
	s.mark = s.t
	return progress*shares*budgets < math.Abs(end-s.t)
}

// A trial is the outcome of a step, whose states are in next.
type trial struct {
	accepted bool
	h        float64 // the step to try next
	cost     int
	err      error
}

func (s *Solver) try(h float64) trial {
	if !s.stiff {
		return s.explicit.try(s, h)
	}
	if s.implicit == nil {
		s.implicit = newImplicit(len(s.y))
	}
	return s.implicit.try(s, h)
}

func (s *Solver) accept(t float64) {
	crossed := s.cross(s.inside(s.t), s.inside(t), s.next)
	s.t, s.y, s.next = t, s.next, s.y
	if crossed {
		s.rate(s.t, s.y, s.explicit.rate)
	}
	for i, y := range s.y {
		if size := math.Abs(y); size > s.reached[i] {
			s.peak[i], s.reached[i] = max(s.peak[i], size), size
		}
	}
}

func (s *Solver) stuck() error {
	s.explicit.restart(s)
	if !allFinite(s.explicit.rate) {
		return &Error{s.t, errUndefined}
	}
	return &Error{s.t, errSingular}
}

// chooseMethod turns to the other method if the step of h just taken shows it to be the cheaper.
func (s *Solver) chooseMethod(h, end float64) {
	// The implicit method seldom needs more steps than this, whatever the span.
	const implicitSteps = 100
	switch {
	case s.lastResort:
	case s.stiff && math.Abs(s.h)*s.implicit.norm < s.stiffProduct:
		s.stiff = false
		s.explicit.restart(s)
	case s.stiff || !s.explicit.isHeldBack() || len(s.y) > maxImplicit:
	case (end-s.t)/h*float64(s.explicit.cost(s)) > implicitSteps*float64(implicitCost(s)):
		s.stiff = true
	}
}

// stepFactor returns what to multiply a step by whose error, which goes as its power order, was so many times that
// allowed. An error of NaN gives the least.
func stepFactor(excess, order float64) float64 {
	const safety, least, most = 0.9, 0.2, 6
	if factor := safety * math.Exp(-math.Log(excess)/order); factor > least {
		return min(factor, most)
	}
	return least
}
