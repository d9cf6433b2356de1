package interval

import (
	"math"

	"gdsh/internal/ir/op"
)

const (
	gammaError  = 0x1p-44              // allowed to lgamma and polygamma; math.Lgamma is off by 3e-15 near 1.2
	leastLgamma = -0.12148629053584962 // just under the minimum of lgamma on the positive numbers
	maxOrder    = 30                   // of a polygamma whose float64 form is trusted
)

// hasPole reports whether x holds 0 or a negative integer.
func hasPole(x Interval) bool { return math.Ceil(x.Lo) <= min(x.Hi, 0) }

// overPoles returns the range of a function with the given values, for an x that holds a pole.
func overPoles(x, values Interval) Range {
	if x.IsPoint() {
		return Range{Empty(), Undefined}
	}
	return Range{values, Partial}
}

func gamma(x Interval) Range {
	size := lgamma(x)
	if size.Grade == Undefined {
		return size
	}
	y := exp(size.Interval).Interval
	switch {
	case x.Lo < 0 && hasPole(x):
		y = Entire()
	case x.Lo < 0 && math.Mod(math.Floor(x.Lo), 2) != 0:
		y = y.Neg()
	}
	return Range{y, size.Grade}
}

// lgamma is convex between poles, so it lies under its ends and above its tangents there.
func lgamma(x Interval) Range {
	switch {
	case x.Lo < 0 && hasPole(x) || x.isZero():
		return overPoles(x, Entire())
	case x.IsPoint():
		return smooth(lgammaAt(x.Lo))
	}
	left, right := lgammaAt(x.Lo), lgammaAt(x.Hi)
	y := Interval{-inf, max(left.Hi, right.Hi)}
	if x.Lo >= 0 {
		y.Lo = leastLgamma
	}
	for _, end := range [...]float64{x.Lo, x.Hi} {
		if end != 0 && end < inf {
			slope := polygamma(Point(0), Point(end))
			y.Lo = max(y.Lo, lgammaAt(end).Add(slope.Mul(x.Sub(Point(end)))).Lo)
		}
	}
	return graded(y, x.Lo != 0, Partial)
}

func lgammaAt(x float64) Interval {
	y, _ := math.Lgamma(x)
	switch {
	case x == 1 || x == 2:
		return Point(0)
	case math.Abs(x) < 0x1p-70:
		return near(-op.Log.Unary()(math.Abs(x)))
	case x < 0: // the reflection formula cancels terms of up to about 40
		return approximately(y, gammaError, 8*gammaError)
	}
	return approximately(y, gammaError, gammaError)
}

func polygamma(order, x Interval) Range {
	k := order.Lo
	if !order.IsPoint() || k < 0 || k != math.Trunc(k) {
		return Range{Entire(), Partial}
	}
	isOdd := math.Mod(k, 2) == 1
	switch {
	case x.Lo >= 0 && x.Hi > 0:
		return graded(positivePolygamma(k, x), x.Lo > 0, Partial)
	case hasPole(x) && isOdd:
		return overPoles(x, Interval{0, inf})
	case hasPole(x):
		return overPoles(x, Entire())
	}
	// Reflection, with the periodic part written in terms of the two neighbouring poles.
	below := Point(math.Floor(x.Lo))
	fromBelow, toAbove := x.Sub(below), below.Add(Point(1)).Sub(x)
	rest := positivePolygamma(k, Point(1).Sub(x)).Sub(positivePolygamma(k, toAbove))
	if isOdd {
		rest = rest.Neg()
	}
	return smooth(positivePolygamma(k, fromBelow).Add(rest))
}

// positivePolygamma encloses a polygamma over x >= 0, where it is monotonic and, past order 0, of one sign.
func positivePolygamma(k float64, x Interval) Interval {
	left, right := polygammaAt(k, x.Lo), polygammaAt(k, x.Hi)
	switch {
	case k == 0:
		return Interval{left.Lo, right.Hi}
	case math.Mod(k, 2) == 1:
		return Interval{max(right.Lo, 0), left.Hi}
	}
	return Interval{left.Lo, min(right.Hi, 0)}
}

func polygammaAt(k, x float64) Interval {
	if k > maxOrder || x < 0x1p-1000 {
		return Entire()
	}
	y := op.Polygamma.Binary()(k, x)
	if k == 0 {
		return approximately(y, gammaError, gammaError)
	}
	return approximately(y, gammaError, 0x1p-900) // a power may underflow before k! multiplies it
}
