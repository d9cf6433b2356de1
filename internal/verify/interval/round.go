package interval

import "math"

// Directed rounding without changing the processor's mode: compute the nearest
// result, find on which side of it the true one lies, and step if need be.
// Products are wrapped in float64 so that no compiler fuses them with a later sum.

// tiny is the size under which the error of a product or quotient may itself underflow.
const tiny = 0x1p-960

// stepDown returns the float64 that lies steps places (0 or 1) below x. It does not step from 0.
// It has no branch, since the direction of a rounding error cannot be predicted.
func stepDown(x float64, steps int64) float64 {
	bits := int64(math.Float64bits(x))
	return math.Float64frombits(uint64(bits - steps*(bits>>63|1)))
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// addDown relies on Dekker's lemma: subtracting the larger term from a rounded sum is exact.
func addDown(a, b float64) float64 {
	sum := a + b
	return stepDown(sum, oneIf(sum-a > b)|oneIf(sum-b > a))
}

func addUp(a, b float64) float64 { return 0 - addDown(-a, -b) }

// mulDown takes 0 times an infinite end to be 0.
func mulDown(a, b float64) float64 {
	product := float64(a * b)
	if math.Abs(product) > tiny {
		return stepDown(product, oneIf(math.FMA(a, b, -product) < 0))
	}
	if a == 0 || b == 0 {
		return 0
	}
	return underflowDown(product, a, b)
}

func mulUp(a, b float64) float64 { return 0 - mulDown(-a, b) }

// divDown needs b >= 0, and takes a/0 and a/Inf to be their limits.
func divDown(a, b float64) float64 {
	if a == 0 || b == inf {
		return 0
	}
	quotient := a / math.Abs(b)
	if math.Abs(a) > tiny && math.Abs(quotient) > tiny {
		return stepDown(quotient, oneIf(math.FMA(quotient, b, -a) > 0))
	}
	return underflowDown(quotient, a, math.Abs(b))
}

func divUp(a, b float64) float64 { return 0 - divDown(-a, b) }

// underflowDown steps below the product or quotient of a and b, but not across zero.
func underflowDown(result, a, b float64) float64 {
	if result == 0 && (a < 0) == (b < 0) {
		return 0
	}
	return math.Nextafter(result, -inf)
}

// sqrtAt encloses the root of a >= 0.
func sqrtAt(a float64) Interval {
	root := math.Sqrt(a)
	if 0 < a && a < tiny {
		return Around(root)
	}
	excess := math.FMA(root, root, -a)
	return Interval{stepDown(root, oneIf(excess > 0)), -stepDown(-root, oneIf(excess < 0))}
}

// approximately encloses a number that was computed as y, with the given errors at most.
// Package math overflows a little early, so an infinite y only shows that the number is huge.
func approximately(y, relative, absolute float64) Interval {
	const huge = 0x1p1020
	switch {
	case y > huge:
		return Interval{huge / 2, inf}
	case y < -huge:
		return Interval{-inf, -huge / 2}
	case math.IsNaN(y):
		return Entire()
	}
	margin := float64(math.Abs(y)*relative) + absolute
	return Interval{y - margin, y + margin}
}
