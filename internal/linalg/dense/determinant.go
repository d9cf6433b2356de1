package dense

import "math"

// A Determinant is fraction*2^exponent, which neither overflows nor underflows.
type Determinant struct {
	fraction float64
	exponent int
}

func (d Determinant) times(x float64) Determinant {
	factor, scale := math.Frexp(x)
	fraction, carry := math.Frexp(d.fraction * factor)
	return Determinant{fraction, d.exponent + scale + carry}
}

// Value returns d, rounded to the range of float64.
func (d Determinant) Value() float64 {
	if d.fraction == 0 {
		return 0
	}
	return math.Ldexp(d.fraction, d.exponent)
}

// Log returns the logarithm of d, which is NaN where d is negative.
func (d Determinant) Log() float64 {
	if d.exponent > 0 { // so that just above 1 the two terms do not cancel
		d = Determinant{2 * d.fraction, d.exponent - 1}
	}
	return math.Log(d.fraction) + float64(d.exponent)*math.Ln2
}
