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
	case isTailOfLargeShape(a, x):
		return lowerTail(gammaTail(jet{v: a}, x).v)
	case isSubnormal(x):
		return mathext.GammaIncReg(a, x*0x1p54) * math.Exp2(-54*a)
	}
	return mathext.GammaIncReg(a, x)
}

func gammaIncC(a, x float64) float64 {
	switch {
	case !isShape(a) || !(x >= 0):
		return math.NaN()
	case math.IsInf(x, 1):
		return 0
	case isTailOfLargeShape(a, x):
		return lowerTail(-gammaTail(jet{v: a}, x).v)
	case isSubnormal(x):
		return gammaIncC(a, x*0x1p54) - gammaInc(a, x*0x1p54)*math.Expm1(-54*math.Ln2*a)
	}
	return mathext.GammaIncRegComp(a, x)
}

// isSubnormal reports whether mathext would take a wrong log of x. So near 0, the lower tail goes as x^a.
func isSubnormal(x float64) bool { return 0 < x && x < 0x1p-1022 }

// isTailOfLargeShape reports whether mathext would leave its uniform expansion for a series, and cut that short.
func isTailOfLargeShape(a, x float64) bool {
	return 1e4 < a && a < 1e24 && 4*math.Sqrt(a) < math.Abs(x-a) && math.Abs(x-a) < a/2
}

func betaInc(a, b, x float64) float64 {
	switch {
	case !isShape(a) || !isShape(b) || !isFraction(x):
		return math.NaN()
	case x == 0 || x == 1:
		return math.Abs(x)
	case a+b <= 100 && isSubnormal(x):
		return mathext.RegIncBeta(a, b, x*0x1p54) * math.Exp2(-54*a)
	case a+b <= 100 && x < 0.99: // elsewhere mathext loses digits to differences of lgamma, or stops too soon
		return mathext.RegIncBeta(a, b, x)
	}
	return betaSide(a, b, x, 1)
}

// betaSide returns the probability below x if sign is 1, and that above if it is -1.
func betaSide(a, b, x, sign float64) float64 {
	const large = 1e5 // past it, the terms that the expansion leaves out are near rounding
	same, other := gammaInc, gammaIncC
	if sign < 0 {
		same, other = other, same
	}
	spread := math.Sqrt(1 / (1/a + 1/b))
	z := (b*x - a*(1-x)) / spread
	switch {
	case min(a, b) > 1e12 && math.Abs(z) < 1: // the fraction takes too long, and the rest of Edgeworth's series is 1/a
		z += (1 - z*z) * (b - a) / (a + b) / (3 * spread)
		return math.Erfc(-sign*z/math.Sqrt2) / 2
	case b > max(large, 10*a*a):
		u, correction := towardsGamma(a, b, -math.Log1p(-x))
		return same(a, u) - sign*correction
	case a > max(large, 10*b*b):
		u, correction := towardsGamma(b, a, -math.Log(x))
		return other(b, u) + sign*correction
	case sign > 0 && b < 1e-6*min(a, 1) && x*(a+b+2) > a+1:
		// 1 less the upper tail would have few digits. This is the midpoint rule from b = 0, where it is 0.
		return b * betaTail(jet{v: a}, jet{v: b / 2, d: 1}, x).d
	}
	return lowerTail(sign * betaTail(jet{v: a}, jet{v: b}, x).v)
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
	case p == 0:
		return 0
	case p == 1:
		return math.Inf(1)
	}
	tail, target, sign := gammaInc, p, 1.0
	if p > 0.5 {
		tail, target, sign = gammaIncC, 1-p, -1
	}
	return search(a, math.Inf(1), func(x float64) (excess, next float64) {
		t, factor := tail(a, x), math.Exp(logPoisson(jet{v: a}, jet{v: x}, jet{v: x - a}).v)
		excess = math.Log(t / target)
		step := halley(excess, sign*a*factor/t, a-x)
		return sign * excess, x * math.Exp(step)
	})
}

func betaIncInv(a, b, p float64) float64 {
	switch {
	case !isShape(a) || !isShape(b) || !isFraction(p):
		return math.NaN()
	case p == 0 || p == 1:
		return p
	}
	target, sign := p, 1.0
	if p > 0.5 {
		target, sign = 1-p, -1
	}
	return search(a/(a+b), 1, func(x float64) (excess, next float64) {
		t := betaSide(a, b, x, sign)
		excess = math.Log(t / target)
		step := halley(excess, sign*betaFactor(jet{v: a}, jet{v: b}, x).v/(1/a+1/b)/t, a-(a+b)*x)
		return sign * excess, x / (x + (1-x)*math.Exp(-step))
	})
}

// halley returns the step of Halley's method, in log x or the log odds, on the log of a tail, which is concave there.
// It takes the derivatives of that log and of the log of the density, and goes at most twice as far as Newton's.
func halley(excess, derivative, score float64) float64 {
	newton := -excess / derivative
	return newton / max(1+newton*(score-derivative)/2, 0.5)
}

// search returns the x from 0 to most at which a rising excess is 0. Where the next x that it proposes is not inside
// the bracket so far, it bisects the bits of x, which is as good in a far tail as in the middle.
func search(x, most float64, at func(x float64) (excess, next float64)) float64 {
	const (
		near      = 1e-6 // a step of the third order takes this excess to below rounding
		proposals = 16   // past these, rounding has swamped them
	)
	low, high := uint64(0), math.Float64bits(most)
	for steps := 0; low+1 < high; steps++ {
		excess, next := at(x)
		if math.Abs(excess) < near && low <= math.Float64bits(next) && math.Float64bits(next) <= high {
			return next
		}
		if excess < 0 {
			low = math.Float64bits(x)
		} else {
			high = math.Float64bits(x)
		}
		x = next
		if bits := math.Float64bits(x); bits <= low || bits >= high || steps >= proposals {
			x = math.Float64frombits(low + (high-low)/2)
		}
	}
	return math.Float64frombits(high)
}

func probit(p float64) float64 {
	if !isFraction(p) {
		return math.NaN()
	}
	z := mathext.NormalQuantile(p)
	if isSubnormal(p) { // mathext takes its logarithm wrongly
		for range 5 { // each round gains three digits
			z = -math.Sqrt(2 * (math.Log(erfcx(-z/math.Sqrt2)/2) - log(p)))
		}
	}
	return z
}
