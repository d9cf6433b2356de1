package ball

import (
	"math"
	"math/big"
)

// magnitude is the number fraction * 2^exponent >= 0: a cheap float with a
// wide range, for error bounds. Its operations round up unless they say otherwise.
type magnitude struct {
	fraction float64 // 0, or in [0.5, 1)
	exponent int
}

// slack covers the rounding of a few float64 operations.
const slack = 0x1p-50

func scaled(x float64, exponent int) magnitude {
	if x <= 0 {
		return magnitude{}
	}
	fraction, shift := math.Frexp(x)
	return magnitude{fraction, exponent + shift}
}

func powerOfTwo(exponent int) magnitude { return magnitude{0.5, exponent + 1} }

// magnitudeOf returns |x|, too large by at most one part in 2^52.
func magnitudeOf(x *big.Float) magnitude {
	var top big.Float
	top.SetPrec(53).SetMode(big.AwayFromZero).Set(x)
	exponent := top.MantExp(&top)
	digits, _ := top.SetMantExp(top.Abs(&top), 64).Uint64()
	return scaled(float64(digits), exponent-64)
}

func (a magnitude) isZero() bool { return a.fraction == 0 }

func (a magnitude) less(b magnitude) bool {
	if a.isZero() || b.isZero() || a.exponent == b.exponent {
		return a.fraction < b.fraction
	}
	return a.exponent < b.exponent
}

// under reports whether a < 2^exponent.
func (a magnitude) under(exponent int) bool { return a.isZero() || a.exponent <= exponent }

func (a magnitude) shift(bits int) magnitude { return scaled(a.fraction, a.exponent+bits) }

// in returns a in units of 2^exponent, where that is not much under a. A tiny ratio is rounded up.
func (a magnitude) in(exponent int) float64 {
	return math.Ldexp(a.fraction, max(a.exponent-exponent, -100))
}

func (a magnitude) add(b magnitude) magnitude {
	if a.less(b) {
		a, b = b, a
	}
	if b.isZero() {
		return a
	}
	return scaled((a.fraction+b.in(a.exponent))*(1+slack), a.exponent)
}

// subDown returns a lower bound on a - b, or 0. It allows for a having been rounded up by magnitudeOf.
func (a magnitude) subDown(b magnitude) magnitude {
	if !b.less(a) {
		return magnitude{}
	}
	return scaled(a.fraction-b.in(a.exponent)-slack, a.exponent)
}

func (a magnitude) mul(b magnitude) magnitude {
	return scaled(a.fraction*b.fraction*(1+slack), a.exponent+b.exponent)
}

func (a magnitude) div(b magnitude) magnitude {
	return scaled(a.fraction/b.fraction*(1+slack), a.exponent-b.exponent)
}

func (a magnitude) float() *big.Float {
	x := big.NewFloat(a.fraction)
	return x.SetMantExp(x, a.exponent)
}
