package approx

import "math/big"

// precision, in bits, leaves room for the conditioning of the normal equations and for cancellation in series.
const precision = 384

func num(x float64) *big.Float       { return new(big.Float).SetPrec(precision).SetFloat64(x) }
func add(x, y *big.Float) *big.Float { return num(0).Add(x, y) }
func sub(x, y *big.Float) *big.Float { return num(0).Sub(x, y) }
func mul(x, y *big.Float) *big.Float { return num(0).Mul(x, y) }
func quo(x, y *big.Float) *big.Float { return num(0).Quo(x, y) }

// series returns 1 + t(1) + t(2) + ..., where t(k) = t(k-1) * x * p/q for the p and q that ratio gives.
func series(x *big.Float, ratio func(k float64) (p, q float64)) *big.Float {
	total, term := num(1), num(1)
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > -precision; k++ {
		p, q := ratio(k)
		term = quo(mul(mul(term, x), num(p)), num(q))
		total = add(total, term)
	}
	return total
}

// oddReciprocals returns 2/first + 2z/(first+2) + 2z²/(first+4) + ...
func oddReciprocals(z *big.Float, first float64) *big.Float {
	sum := series(z, func(k float64) (p, q float64) { return first + 2*k - 2, first + 2*k })
	return quo(add(sum, sum), num(first))
}

// logNearOne returns log(x) as 2*atanh((x-1)/(x+1)).
func logNearOne(x *big.Float) *big.Float {
	s := quo(sub(x, num(1)), add(x, num(1)))
	return mul(s, oddReciprocals(mul(s, s), 1))
}

func ln2() *big.Float { return logNearOne(num(2)) }

func log(x *big.Float) *big.Float {
	fraction := num(0)
	exponent := x.MantExp(fraction)
	return add(logNearOne(fraction), mul(num(float64(exponent)), ln2()))
}

// atanOverX returns atan(x)/x for z = x², by Euler's series.
func atanOverX(z *big.Float) *big.Float {
	d := add(num(1), z)
	return quo(series(quo(z, d), func(k float64) (p, q float64) { return 2 * k, 2*k + 1 }), d)
}

func halfPi() *big.Float { return mul(num(2), atanOverX(num(1))) }

// erfOverX returns erf(x)/x for z = x².
func erfOverX(z *big.Float) *big.Float {
	sum := series(z, func(k float64) (p, q float64) { return 1 - 2*k, k * (2*k + 1) })
	return mul(sum, num(0).Sqrt(quo(num(2), halfPi())))
}

// erfcx returns exp(x²)*erfc(x) for x >= 0: from the series of erf, or further out by Laplace's continued fraction.
func erfcx(x *big.Float) *big.Float {
	const split, depth = 6, 200
	if z := mul(x, x); x.Cmp(num(split)) < 0 {
		return mul(series(z, func(k float64) (p, q float64) { return 1, k }), sub(num(1), mul(x, erfOverX(z))))
	}
	fraction := x
	for k := float64(depth); k > 0; k-- {
		fraction = add(x, quo(num(k/2), fraction))
	}
	return quo(num(1), mul(fraction, num(0).Sqrt(mul(num(2), halfPi()))))
}

// lgamma takes an x near 2 that float64 holds. It is the series of the integral that defines gamma, cut off far out.
func lgamma(x *big.Float) *big.Float {
	const end = 100
	first, _ := x.Float64()
	sum := series(num(end), func(k float64) (p, q float64) { return 1, first + k })
	return add(sub(mul(x, log(num(end))), num(end)), log(quo(sum, x)))
}

// split returns numbers that add up to x, each with at most the given number of significant bits.
func split(x *big.Float, bits ...uint) []float64 {
	parts := make([]float64, len(bits))
	for i := range parts {
		parts[i], _ = new(big.Float).SetPrec(bits[i]).Set(x).Float64()
		x = sub(x, num(parts[i]))
	}
	return parts
}
