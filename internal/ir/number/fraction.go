package number

import "math"

// Fractions whose terms are under 2^53 are by far the commonest exact numbers, and need no math/big.

// Terms returns a as p/q in lowest terms, if it is exact and both are under 2^53.
func (a Number) Terms() (p, q float64, ok bool) {
	if a.denominator != 0 {
		return a.numerator, a.denominator, true
	}
	return a.float, 1, a.rat == nil && !a.rounded
}

// fraction returns p/q, unless a term is so large that computing it may have rounded. q is not 0.
func fraction(p, q float64) (Number, bool) {
	if max(math.Abs(p), math.Abs(q)) >= maxSmall {
		return Number{}, false
	}
	if q != 1 {
		common := math.Copysign(float64(gcd(int64(math.Abs(p)), int64(math.Abs(q)))), q)
		p, q = p/common, q/common
	}
	if q == 1 {
		return Number{float: float64(int64(p))}, true // through int64, to drop the sign of -0
	}
	return Number{float: p / q, numerator: p, denominator: q}, true
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// smallSum returns a+b, if it is quick to compute.
func smallSum(a, b Number) (Number, bool) {
	p, q, aSmall := a.Terms()
	r, s, bSmall := b.Terms()
	if !aSmall || !bSmall || max(math.Abs(p*s), math.Abs(r*q)) >= maxSmall {
		return Number{}, false
	}
	return fraction(p*s+r*q, q*s)
}

// smallProduct returns a*b, if it is quick to compute.
func smallProduct(a, b Number) (Number, bool) {
	p, q, aSmall := a.Terms()
	r, s, bSmall := b.Terms()
	if !aSmall || !bSmall {
		return Number{}, false
	}
	return fraction(p*r, q*s)
}

// smallPower returns a^b for a small whole b, if it is quick to compute. If b is negative, a is not 0.
func smallPower(a, b Number) (Number, bool) {
	p, q, small := a.Terms()
	k, whole := b.Int()
	if k < 0 {
		p, q, k = q, p, -k
	}
	if !small || !whole || k > 52 {
		return Number{}, false
	}
	numerator, denominator := 1.0, 1.0
	for range k {
		numerator, denominator = numerator*p, denominator*q
	}
	return fraction(numerator, denominator)
}
