// Package interval encloses the values of operations on sets of real numbers.
//
// Every result contains the true real result for all members of the arguments
// at which the operation is defined. Arithmetic rounds outward only when it is
// inexact, so 2 - 2 is 0 and a square is never negative. The other functions
// widen the results of package math by several times their known error.
package interval

import (
	"fmt"
	"math"
	"math/big"

	"gdsh/internal/ir/number"
)

// Interval is the set of real numbers from Lo to Hi. An infinite end means no
// bound on that side, so Lo is never +Inf and Hi never -Inf. The empty set has NaN ends.
type Interval struct{ Lo, Hi float64 }

var inf = math.Inf(1)

// Empty returns the empty set.
func Empty() Interval { return Interval{math.NaN(), math.NaN()} }

// Entire returns the whole real line.
func Entire() Interval { return Interval{-inf, inf} }

// Point returns the set of x alone. An infinity stands for all numbers beyond float64, and NaN for none.
func Point(x float64) Interval {
	return Interval{min(x, math.MaxFloat64), max(x, -math.MaxFloat64)}
}

// Around returns an interval that holds every real number that rounds to x.
func Around(x float64) Interval {
	return Interval{math.Nextafter(x, -inf), math.Nextafter(x, inf)}
}

// Pi returns the tightest interval around π.
func Pi() Interval { return Interval{0x1.921fb54442d18p1, 0x1.921fb54442d19p1} }

// Number returns the tightest interval around a. A rounded number counts as the float64 it is.
func Number(a number.Number) Interval {
	nearest := a.Float64()
	if _, whole := a.Int(); whole || !a.IsExact() || math.IsInf(nearest, 0) {
		return Point(nearest)
	}
	switch a.Rat().Cmp(new(big.Rat).SetFloat64(nearest)) {
	case -1:
		return Interval{Around(nearest).Lo, nearest}
	case 1:
		return Interval{nearest, Around(nearest).Hi}
	}
	return Point(nearest)
}

// IsEmpty reports whether x has no member.
func (x Interval) IsEmpty() bool { return !(x.Lo <= x.Hi) }

// IsPoint reports whether x has exactly one member.
func (x Interval) IsPoint() bool { return x.Lo == x.Hi }

// IsBounded reports whether x has two finite ends.
func (x Interval) IsBounded() bool { return x.Lo >= -math.MaxFloat64 && x.Hi <= math.MaxFloat64 }

// Contains reports whether v lies between the ends of x, or on one.
func (x Interval) Contains(v float64) bool { return x.Lo <= v && v <= x.Hi }

// Width returns an upper bound on the distance between the ends.
func (x Interval) Width() float64 { return addUp(x.Hi, -x.Lo) }

// Mag returns the largest absolute value in x.
func (x Interval) Mag() float64 { return max(-x.Lo, x.Hi) }

// Mig returns the smallest absolute value in x.
func (x Interval) Mig() float64 { return max(x.Lo, -x.Hi, 0) }

// Mid returns a finite member of x: its middle if x is bounded. Otherwise it
// is 0 or a point well past the finite end, so that repeated splits soon reach any scale.
func (x Interval) Mid() float64 {
	switch {
	case x.IsBounded():
		return min(max(float64(x.Lo/2)+float64(x.Hi/2), x.Lo), x.Hi)
	case x.Lo >= 0:
		return min(max(1, 4*x.Lo, x.Lo*math.Sqrt(x.Lo)), math.MaxFloat64)
	case x.Hi <= 0:
		return -x.Neg().Mid()
	}
	return 0
}

// Hull returns the smallest interval that holds x and y.
func (x Interval) Hull(y Interval) Interval {
	switch {
	case x.IsEmpty():
		return y
	case y.IsEmpty():
		return x
	}
	return Interval{min(x.Lo, y.Lo), max(x.Hi, y.Hi)}
}

// Intersect returns the members that x and y share.
func (x Interval) Intersect(y Interval) Interval {
	if both := (Interval{max(x.Lo, y.Lo), min(x.Hi, y.Hi)}); !both.IsEmpty() {
		return both
	}
	return Empty()
}

func (x Interval) String() string {
	if x.IsEmpty() {
		return "empty"
	}
	return fmt.Sprintf("[%v, %v]", x.Lo, x.Hi)
}

func (x Interval) isZero() bool { return x.Lo == 0 && x.Hi == 0 }

// hasWhole reports whether x holds an integer.
func (x Interval) hasWhole() bool { return math.Ceil(x.Lo) <= x.Hi }
