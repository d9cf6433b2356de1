package op

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// These give NaN outside their domains, where those of mathext panic.

func isShape(a float64) bool { return 0 < a && a <= math.MaxFloat64 }

func isFraction(p float64) bool { return 0 <= p && p <= 1 }

func gammaInc(a, x float64) float64 {
	switch {
	case !isShape(a) || !(x >= 0):
		return math.NaN()
	case math.IsInf(x, 1):
		return 1
	}
	return mathext.GammaIncReg(a, x)
}

func gammaIncC(a, x float64) float64 {
	switch {
	case !isShape(a) || !(x >= 0):
		return math.NaN()
	case math.IsInf(x, 1):
		return 0
	}
	return mathext.GammaIncRegComp(a, x)
}

func betaInc(a, b, x float64) float64 {
	if !isShape(a) || !isShape(b) || !isFraction(x) {
		return math.NaN()
	}
	const large = 1e5 // past it, the differences of lgamma in mathext lose more digits than the expansion does
	switch {
	case 0 < x && x < 1 && b > max(large, 10*a*a):
		u, correction := towardsGamma(a, b, -math.Log1p(-x))
		return gammaInc(a, u) - correction
	case 0 < x && x < 1 && a > max(large, 10*b*b):
		u, correction := towardsGamma(b, a, -math.Log(x))
		return gammaIncC(b, u) + correction
	}
	return mathext.RegIncBeta(a, b, x)
}

// towardsGamma returns the argument of the incomplete gamma function that the beta function tends to as one shape
// grows, and the next term of that expansion (Wise, 1950).
func towardsGamma(small, large, logarithm float64) (u, correction float64) {
	t := large + (small-1)/2
	u = t * logarithm
	logGamma, _ := math.Lgamma(small)
	return u, math.Exp(small*math.Log(u)-u-logGamma) * (small - 1) * (small + 1 + u) / (24 * t * t)
}

func gammaIncInv(a, p float64) float64 {
	switch {
	case !isShape(a) || !isFraction(p):
		return math.NaN()
	case p == 1:
		return math.Inf(1)
	case p > 0.5:
		return leastWhere(math.Inf(1), func(x float64) bool { return gammaIncC(a, x) <= 1-p })
	}
	return leastWhere(math.Inf(1), func(x float64) bool { return gammaInc(a, x) >= p })
}

func betaIncInv(a, b, p float64) float64 {
	switch {
	case !isShape(a) || !isShape(b) || !isFraction(p):
		return math.NaN()
	case p == 1:
		return 1
	}
	return leastWhere(1, func(x float64) bool { return betaInc(a, b, x) >= p })
}

// leastWhere returns the least x from 0 to most at which a rising condition holds. Bisecting the bits of x takes at
// most 63 steps, and is as accurate in a far tail as in the middle.
func leastWhere(most float64, holds func(x float64) bool) float64 {
	low, high := uint64(0), math.Float64bits(most)
	for low < high {
		if middle := low + (high-low)/2; holds(math.Float64frombits(middle)) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return math.Float64frombits(low)
}

func probit(p float64) float64 {
	if !isFraction(p) {
		return math.NaN()
	}
	return mathext.NormalQuantile(p)
}
