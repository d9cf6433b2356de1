package interval

import (
	"math"

	"gdsh/internal/ir/op"
)

// The float64 functions used here are good to a few units in the last place, and
// are allowed between 16 and 32. The tests hold them to a quarter of that.
const (
	relativeError  = 0x1p-48
	underflowError = 0x1p-1068
)

func near(y float64) Interval { return approximately(y, relativeError, underflowError) }

// rising encloses an increasing function that takes the value exactly at the given point.
// That point also keeps the values on either side of it from crossing over.
func rising(f func(float64) float64, x Interval, point, value float64) Interval {
	if x.IsEmpty() {
		return x
	}
	y := near(f(x.Lo))
	if !x.IsPoint() {
		y.Hi = near(f(x.Hi)).Hi
	}
	if x.Lo >= point {
		y.Lo = max(y.Lo, value)
	}
	if x.Hi <= point {
		y.Hi = min(y.Hi, value)
	}
	return y
}

func (x Interval) atLeast(lo float64) Interval { return x.Intersect(Interval{lo, inf}) }

// fromTraits returns the rule that the traits of a function of one number give. Where they give no direction, the
// function is opaque: it may take any value of its range, or none.
func fromTraits(o op.Op) func(Interval) Range {
	traits, f := o.Traits(), o.Unary()
	domain, image := spanned(traits.Domain), spanned(traits.Range)
	switch {
	case traits.Direction == op.Rising && o.IsStep():
		return staircase(f)
	case traits.Direction == 0 || !o.IsSmooth():
		return func(Interval) Range { return Range{image, Partial} }
	}
	point, value, exact := o.ExactPoint()
	if !exact {
		point = math.NaN()
	}
	over := func(x Interval) Interval { return rising(f, x, point, value) }
	if traits.Direction == op.Falling {
		negated := func(v float64) float64 { return -f(v) }
		over = func(x Interval) Interval { return rising(negated, x, point, -value).Neg() }
	}
	if domain == Entire() {
		return func(x Interval) Range { return smooth(over(x).Intersect(image)) }
	}
	return func(x Interval) Range {
		grade := gradeWithin(x, domain, traits.Domain.Closed)
		if grade == Undefined {
			return Range{Empty(), Undefined}
		}
		return Range{over(x.Intersect(domain)).Intersect(image), grade}
	}
}

func spanned(s op.Span) Interval {
	lo, hi := s.Ends()
	return Interval{lo, hi}
}

// gradeWithin grades a function that is smooth inside its domain, and continuous up to the ends if that is closed.
func gradeWithin(x, domain Interval, closed bool) Grade {
	reachesEnd := x.Lo <= domain.Lo || x.Hi >= domain.Hi && domain.Hi < inf
	switch {
	case !reachesEnd:
		return Smooth
	case !closed && (x.Hi <= domain.Lo || x.Lo >= domain.Hi):
		return Undefined
	case !closed || x.Lo < domain.Lo || x.Hi > domain.Hi || domain.Lo != math.Trunc(domain.Lo): // a rounded end
		return Partial
	}
	return Continuous
}

// The functions that other rules are built on.
var exp, log, atan = fromTraits(op.Exp), fromTraits(op.Log), fromTraits(op.Atan)

// TimesLog returns the range of x*log(x), which unlike the product of the two ranges stays bounded towards 0.
func TimesLog(x Range) Range {
	const turn, least = 1 / math.E, -0.3678794411714424 // the function is convex, with its minimum of -1/e at 1/e
	if !(x.Hi > 0) {
		return Range{Empty(), Undefined}
	}
	at := func(v float64) Interval {
		if v <= 0 {
			return Point(0)
		}
		return Point(v).Mul(log(Point(v)).Interval)
	}
	y := at(x.Lo).Hull(at(x.Hi))
	if !apart(x.Interval, Around(turn)) {
		y.Lo = least
	}
	return graded(y, x.Lo > 0, Partial).Within(x.Grade)
}

func cbrt(x Interval) Range { return graded(rising(math.Cbrt, x, 0, 0), !x.Contains(0), Continuous) }

func cosh(x Interval) Range { return smooth(rising(op.Cosh.Unary(), x.Abs(), 0, 1)) }
