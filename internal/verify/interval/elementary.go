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

// odd encloses an increasing function through the origin whose size is at most limit.
func odd(f func(float64) float64, x Interval, limit float64) Interval {
	return rising(f, x, 0, 0).Intersect(Interval{-limit, limit})
}

func (x Interval) atLeast(lo float64) Interval { return x.Intersect(Interval{lo, inf}) }

func exp(x Interval) Range { return smooth(rising(op.Exp.Unary(), x, 0, 1).atLeast(0)) }

func expm1(x Interval) Range { return smooth(rising(math.Expm1, x, 0, 0).atLeast(-1)) }

func log(x Interval) Range   { return logarithm(op.Log, x, 0) }
func log2(x Interval) Range  { return logarithm(op.Log2, x, 0) }
func log10(x Interval) Range { return logarithm(op.Log10, x, 0) }
func log1p(x Interval) Range { return logarithm(op.Log1p, x, -1) }

func logarithm(o op.Op, x Interval, pole float64) Range {
	if x.Hi <= pole {
		return Range{Empty(), Undefined}
	}
	return graded(rising(o.Unary(), x.atLeast(pole), pole+1, 0), x.Lo > pole, Partial)
}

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

func cbrt(x Interval) Range { return graded(odd(math.Cbrt, x, inf), !x.Contains(0), Continuous) }

func sinh(x Interval) Range  { return smooth(odd(math.Sinh, x, inf)) }
func cosh(x Interval) Range  { return smooth(rising(math.Cosh, x.Abs(), 0, 1)) }
func tanh(x Interval) Range  { return smooth(odd(math.Tanh, x, 1)) }
func asinh(x Interval) Range { return smooth(odd(math.Asinh, x, inf)) }
func erf(x Interval) Range   { return smooth(odd(math.Erf, x, 1)) }

func acosh(x Interval) Range {
	return Range{rising(math.Acosh, x.atLeast(1), 1, 0), closedDomainGrade(x, Interval{1, inf})}
}

func atanh(x Interval) Range {
	if x.Mig() >= 1 {
		return Range{Empty(), Undefined}
	}
	return graded(odd(math.Atanh, x.Intersect(Interval{-1, 1}), inf), x.Mag() < 1, Partial)
}

func sigmoid(x Interval) Range {
	return smooth(rising(op.Sigmoid.Unary(), x, 0, 0.5).Intersect(Interval{0, 1}))
}

func softplus(x Interval) Range { return smooth(rising(op.Softplus.Unary(), x, -inf, 0)) }

// closedDomainGrade grades a function that is smooth inside its domain and continuous up to the ends.
func closedDomainGrade(x, domain Interval) Grade {
	switch {
	case x.Lo < domain.Lo || x.Hi > domain.Hi:
		return Partial
	case x.Lo == domain.Lo || x.Hi == domain.Hi && domain.Hi < inf:
		return Continuous
	}
	return Smooth
}
