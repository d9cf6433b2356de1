// Package ball computes the elementwise operations to any precision, with a rigorous error bound.
//
// It is ball arithmetic: a number is a midpoint and a radius that is certain to
// cover the true value. Every function is built from the four operations on
// balls plus a bound on the tail of its series, so no separate error analysis
// has to be trusted. A question that a ball is too wide to answer has no
// answer, and the caller asks again at a higher [Precision].
package ball

import (
	"math"
	"math/big"

	"gdsh/internal/ir/number"
)

// Ball is a real number known to within a radius, or the lack of one.
// Balls are immutable, and the zero value is unknown.
type Ball struct {
	mid       *big.Float // nil unless the ball is real
	size      magnitude  // of mid
	radius    magnitude
	undefined bool
}

// maxExponent bounds the binary exponent. Larger numbers are unknown, and smaller ones lost in the radius.
const maxExponent = 1 << 28

// Undefined returns the result of an operation that is certainly outside its domain.
func Undefined() Ball { return Ball{undefined: true} }

// Unknown returns a result that may be undefined or any number, as far as this precision shows.
func Unknown() Ball { return Ball{} }

func newBall(mid *big.Float, radius magnitude) Ball {
	size := magnitudeOf(mid)
	if !size.under(maxExponent) || !radius.under(maxExponent) {
		return Unknown()
	}
	if !size.isZero() && size.under(-maxExponent) {
		mid, size, radius = new(big.Float), magnitude{}, radius.add(size)
	}
	if !radius.isZero() && radius.under(-maxExponent) {
		radius = powerOfTwo(-maxExponent)
	}
	return Ball{mid: mid, size: size, radius: radius}
}

// rounded returns the ball around the result of one operation of math/big, counting its rounding.
func rounded(mid *big.Float, radius magnitude) Ball {
	if mid.Acc() != big.Exact {
		radius = radius.add(powerOfTwo(mid.MantExp(nil) - int(mid.Prec())))
	}
	return newBall(mid, radius)
}

// aroundZero returns the ball of all numbers up to the given size.
func aroundZero(radius magnitude) Ball { return newBall(new(big.Float), radius) }

// Int returns exactly k.
func Int(k int64) Ball {
	if -1<<53 < k && k < 1<<53 {
		return Float(float64(k))
	}
	return newBall(new(big.Float).SetInt64(k), magnitude{})
}

// Float returns exactly x. NaN is undefined, and an infinity unknown.
func Float(x float64) Ball {
	switch {
	case math.IsNaN(x):
		return Undefined()
	case math.IsInf(x, 0):
		return Unknown()
	}
	return Ball{mid: big.NewFloat(x + 0), size: scaled(math.Abs(x), 0)}
}

// Floats returns Float of each of xs.
func Floats(xs ...float64) []Ball {
	balls := make([]Ball, len(xs))
	for i, x := range xs {
		balls[i] = Float(x)
	}
	return balls
}

// Around returns the ball of the real numbers that round to x: half a unit in the last place either way.
// Zero is taken to be exact.
func Around(x float64) Ball {
	b := Float(x)
	if b.size.isZero() {
		return b
	}
	return b.widen(powerOfTwo(max(b.size.exponent-54, -1075)))
}

// Number returns a. A rounded number counts as the float64 it is.
func (p Precision) Number(a number.Number) Ball {
	if _, whole := a.Int(); whole || !a.IsExact() {
		return Float(a.Float64())
	}
	return p.Rat(a.Rat())
}

// Rat returns r.
func (p Precision) Rat(r *big.Rat) Ball { return p.Div(bigInt(r.Num()), bigInt(r.Denom())) }

// bigInt returns exactly k.
func bigInt(k *big.Int) Ball { return newBall(new(big.Float).SetInt(k), magnitude{}) }

// IsReal reports whether x is certainly defined, and so has a midpoint and a radius.
func (x Ball) IsReal() bool { return x.mid != nil }

// IsUndefined reports whether x is certainly undefined.
func (x Ball) IsUndefined() bool { return x.undefined }

// IsExact reports whether x is a real number with no error.
func (x Ball) IsExact() bool { return x.IsReal() && x.radius.isZero() }

// IsZero reports whether x is certainly 0.
func (x Ball) IsZero() bool { return x.IsExact() && x.size.isZero() }

// IsPositive reports whether x is certainly above 0.
func (x Ball) IsPositive() bool { return x.IsNonZero() && x.mid.Sign() > 0 }

// IsNegative reports whether x is certainly below 0.
func (x Ball) IsNegative() bool { return x.IsNonZero() && x.mid.Sign() < 0 }

// IsNonZero reports whether x is certainly a real number other than 0.
func (x Ball) IsNonZero() bool { return !x.lower().isZero() }

// IsAccurate reports whether x is real and its radius at most 2^-bits of its size.
func (x Ball) IsAccurate(bits int) bool { return x.IsReal() && !x.size.shift(-bits).less(x.radius) }

// Float64 returns the float64 nearest the midpoint, or NaN if x is not real.
func (x Ball) Float64() float64 {
	if !x.IsReal() {
		return math.NaN()
	}
	nearest, _ := x.mid.Float64()
	return nearest
}

// Bounds returns float64 numbers that enclose x: NaN if it is undefined, and infinities if it is unknown.
func (x Ball) Bounds() (lo, hi float64) {
	switch {
	case x.undefined:
		return math.NaN(), math.NaN()
	case !x.IsReal():
		return math.Inf(-1), math.Inf(1)
	}
	return 0 - x.Neg().upperBound(), x.upperBound()
}

func (x Ball) upperBound() float64 {
	top := x.mid
	if !x.radius.isZero() {
		// Adding numbers of very different sizes would take math/big as many bits as lie between them.
		radius := x.radius.add(x.size.shift(-4096))
		top = radius.add(x.size).float()
		if !x.size.less(radius.shift(-64)) {
			top.SetMode(big.ToPositiveInf).Add(x.mid, radius.float())
		}
	}
	bound, accuracy := top.Float64()
	if accuracy == big.Below {
		return math.Nextafter(bound, math.Inf(1))
	}
	return bound
}

// Neg returns -x.
func (x Ball) Neg() Ball {
	if !x.size.isZero() {
		x.mid = new(big.Float).Neg(x.mid)
	}
	return x
}

// Abs returns the absolute value of x.
func (x Ball) Abs() Ball {
	if x.IsReal() && x.mid.Sign() < 0 {
		return x.Neg()
	}
	return x
}

// Shift returns x * 2^bits, for a number of bits up to 2^28 in size.
func (x Ball) Shift(bits int) Ball {
	if !x.IsReal() {
		return x
	}
	return newBall(new(big.Float).SetMantExp(x.mid, bits), x.radius.shift(bits))
}

func (x Ball) String() string {
	switch {
	case x.undefined:
		return "undefined"
	case !x.IsReal():
		return "unknown"
	}
	return text(x.mid, 30) + " ± " + text(x.radius.float(), 2)
}

// text writes x in decimal, unless its exponent would make that slow.
func text(x *big.Float, digits int) string {
	if exponent := x.MantExp(nil); max(exponent, -exponent) > 1<<14 {
		return x.Text('x', digits)
	}
	return x.Text('g', digits)
}

// upper and lower bound the absolute value of a real ball.
func (x Ball) upper() magnitude { return x.size.add(x.radius) }
func (x Ball) lower() magnitude { return x.size.subDown(x.radius) }

// bitsAbovePoint returns how many bits the whole part of a real ball can have.
func (x Ball) bitsAbovePoint() int { return max(x.upper().exponent, 0) }

func (x Ball) widen(by magnitude) Ball {
	if !x.IsReal() {
		return x
	}
	return newBall(x.mid, x.radius.add(by))
}

// center returns the midpoint of a real ball as an exact number.
func (x Ball) center() Ball { return Ball{mid: x.mid, size: x.size} }

func (x Ball) isWhole() bool { return x.IsExact() && x.mid.IsInt() }

// notReal returns the result of an operation on x and y, of which at least one is not real.
func notReal(x, y Ball) Ball { return Ball{undefined: x.undefined || y.undefined} }
