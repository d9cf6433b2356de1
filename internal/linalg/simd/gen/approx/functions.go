package approx

import (
	"math"
	"math/big"
)

// Constants as sums of float64, largest first.
var (
	// Ln2 has a first part so short that its product with any exponent is exact.
	Ln2       = split(ln2(), 42, 53)
	Log2E     = split(quo(num(1), ln2()), 53, 53)
	Log10E    = split(quo(num(1), log(num(10))), 53, 53)
	HalfPi    = split(halfPi(), 53, 53, 53)
	TwoThirds = split(quo(num(2), num(3)), 53, 53)
)

// FaddeevaStep is the distance between the twelve nodes of that function's rule.
var FaddeevaStep = math.Sqrt(math.Pi / 12)

// FaddeevaWeights holds exp(-t²) at each half step from 0, with the first halved as it has no mirror image.
var FaddeevaWeights = func() (weights [24]float64) {
	for k := range weights {
		t := num(float64(k) * FaddeevaStep / 2)
		weights[k], _ = quo(num(1), series(mul(t, t), func(k float64) (p, q float64) { return 1, k })).Float64()
	}
	weights[0] /= 2
	return weights
}()

// The ends of the reduced ranges, with a margin for rounding in the reduction.
const (
	expRange  = math.Ln2/2 + 1e-6
	trigRange = math.Pi/4 + 1e-5
	logRange  = (math.Sqrt2-1)/(math.Sqrt2+1) + 1e-6
)

// erf changes formula at ErfSplit, and rounds to 1 before ErfEnd.
const (
	ErfSplit = 1
	ErfEnd   = 6
)

// ErfcxCentre is the argument of erfcx that lies in the middle of the interval of its polynomial.
const ErfcxCentre = 4

// Each polynomial has the fewest terms that keep its own error well below that of rounding.
var (
	// Exp is P in exp(r) = 1 + r + r²P(r), for |r| <= log(2)/2.
	Exp = expTail.fit(10)
	// FineExp is Exp with the further term that expm1 and pow need.
	FineExp = expTail.fit(11)

	// Log is P in 2*atanh(s) = 2s + s³P(s²), for s = (m-1)/(m+1) and m within a factor √2 of 1.
	Log = target{
		value: func(z *big.Float) *big.Float { return oddReciprocals(z, 3) },
		hi:    logRange * logRange, weight: power(1),
	}.fit(7)
	// FineLog is P in 2*atanh(s) = 2s + 2s³/3 + s⁵P(s²), to the 65 bits that pow needs.
	FineLog = target{
		value: func(z *big.Float) *big.Float { return oddReciprocals(z, 5) },
		hi:    logRange * logRange, weight: power(2),
	}.fit(8)

	// Sin is P in sin(r) = r + r³P(r²), for |r| <= π/4.
	Sin = target{
		value: func(z *big.Float) *big.Float { return trigTail(z, 3) },
		hi:    trigRange * trigRange, weight: power(1),
	}.fit(6)
	// Cos is P in cos(r) = 1 + r²P(r²), for |r| <= π/4.
	Cos = target{
		value: func(z *big.Float) *big.Float { return trigTail(z, 2) },
		hi:    trigRange * trigRange, weight: power(1),
	}.fit(7)
	// Atan is P in atan(x) = x + x³P(x²), for |x| <= 1.
	Atan = target{
		value: func(z *big.Float) *big.Float { return quo(sub(atanOverX(z), num(1)), z) },
		hi:    1, weight: power(1),
	}.fit(20)

	// Erf is P in erf(x) = x + xP(x²), for |x| <= ErfSplit.
	Erf = target{
		value: func(z *big.Float) *big.Float { return sub(erfOverX(z), num(1)) },
		hi:    ErfSplit * ErfSplit, weight: power(0),
	}.fit(12)
	// LogErfc is P in erf(x) = 1 - exp(P(x - ErfSplit)), from ErfSplit to ErfEnd.
	LogErfc = target{
		value: func(t *big.Float) *big.Float {
			x := add(t, num(ErfSplit))
			return log(sub(num(1), mul(x, erfOverX(mul(x, x)))))
		},
		hi: ErfEnd - ErfSplit, weight: func(t float64) float64 { return math.Erfc(t+ErfSplit) + 1e-14 },
	}.fit(16)
	// Erfcx is P in (1 + 2x)*erfcx(x) = 1 + tP(2t - 1), for t = x/(x + ErfcxCentre) and x >= 0.
	Erfcx = target{
		value: func(u *big.Float) *big.Float {
			t := quo(add(u, num(1)), num(2))
			x := quo(mul(t, num(ErfcxCentre)), sub(num(1), t))
			return quo(sub(mul(add(num(1), add(x, x)), erfcx(x)), num(1)), t)
		},
		lo: -1, hi: 1, weight: power(0),
	}.fit(25)

	// Lgamma is P in lgamma(2 + t) = tP(t), for |t| <= 1/2.
	Lgamma = target{
		value: func(t *big.Float) *big.Float { return quo(lgamma(add(t, num(2))), t) },
		lo:    -0.5, hi: 0.5, weight: power(0),
	}.fit(19)
)

var expTail = target{
	value: func(r *big.Float) *big.Float {
		return quo(series(r, func(k float64) (p, q float64) { return 1, k + 2 }), num(2))
	},
	lo: -expRange, hi: expRange, weight: power(1),
}

// trigTail returns -1/n! + z/(n+2)! - z²/(n+4)! + ..., for n = 2 or 3.
func trigTail(z *big.Float, n float64) *big.Float {
	sum := series(z, func(k float64) (p, q float64) { return -1, (n + 2*k - 1) * (n + 2*k) })
	return quo(sum, num(-n*(n-1)))
}

func power(n float64) func(float64) float64 {
	return func(x float64) float64 { return math.Pow(math.Abs(x), n) }
}
