// Package number is arithmetic on constants that stay exact while they can.
package number

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// MaxBits bounds the numerator and denominator of an exact number. Larger results are rounded to float64.
const MaxBits = 4096

// Epsilon is the gap between 1 and the next float64.
const Epsilon = 0x1p-52

// Number is an exact rational or a rounded float64. The zero value is the exact 0.
type Number struct {
	float float64 // the nearest float64, which is all that a whole number under 2^53 needs

	numerator, denominator float64  // in lowest terms, of any other fraction of such numbers
	rat                    *big.Rat // of any other exact number

	rounded bool
	decimal bool // came from a literal with a point, and so prints with one
}

const maxSmall = 1 << 53

// Int returns the exact number k.
func Int(k int64) Number {
	if -maxSmall < k && k < maxSmall {
		return Number{float: float64(k)}
	}
	return Rat(big.NewRat(k, 1))
}

// Ratio returns the exact number p/q.
func Ratio(p, q int64) Number { return Rat(big.NewRat(p, q)) }

// Rat returns the number r, which it keeps.
func Rat(r *big.Rat) Number {
	bits := max(r.Num().BitLen(), r.Denom().BitLen())
	if bits <= 53 {
		small, _ := fraction(float64(r.Num().Int64()), float64(r.Denom().Int64()))
		return small
	}
	if r.IsInt() && r.Num().IsInt64() {
		return Number{float: float64(r.Num().Int64()), rat: r}
	}
	x, _ := r.Float64()
	if bits > MaxBits {
		return Float(x)
	}
	return Number{float: x, rat: r}
}

// Float returns the result of a computation in float64. It counts as rounded, even if it is whole.
func Float(x float64) Number { return Number{float: x, rounded: true} }

// Parse returns the exact value of a decimal literal, rounded if that would pass MaxBits.
func Parse(literal string) (Number, bool) {
	whole, decimals, _ := strings.Cut(literal, ".")
	if k, err := strconv.ParseInt(whole+decimals, 10, 64); err == nil && decimals == "" {
		return Int(k), true
	} else if small, ok := fraction(float64(k), math.Pow10(len(decimals))); ok && err == nil && decimals[0] >= '0' {
		return small.styled(small.denominator != 0), true
	}
	if len(literal) > 2*MaxBits { // too long to stay exact, and math/big would take quadratic time
		x, err := strconv.ParseFloat(literal, 64)
		return Float(x), !errors.Is(err, strconv.ErrSyntax)
	}
	approximate, _, err := big.ParseFloat(literal, 10, 53, big.ToNearestEven)
	if err != nil {
		return Number{}, false
	}
	if exponent := approximate.MantExp(nil); approximate.IsInf() || max(exponent, -exponent) > MaxBits {
		x, _ := approximate.Float64()
		return Float(x), true
	}
	if approximate.Sign() == 0 {
		return Number{}, true
	}
	r, ok := new(big.Rat).SetString(literal)
	if !ok {
		return Number{}, false
	}
	return Rat(r).styled(!r.IsInt()), true
}

// Decimal returns the shortest decimal that rounds to x, which is what a reader of x sees.
func Decimal(x float64) Number {
	if decimal, ok := Parse(Text(x)); ok {
		return decimal
	}
	return Float(x)
}

func (a Number) styled(decimal bool) Number {
	a.decimal = decimal && !a.isFloat()
	return a
}

// isFloat reports whether a is just its float64.
func (a Number) isFloat() bool { return a.rat == nil && a.denominator == 0 }

// Float64 returns the nearest float64.
func (a Number) Float64() float64 { return a.float }

// Rat returns the value of a finite number, and nil otherwise. The caller must not change it.
func (a Number) Rat() *big.Rat {
	switch {
	case a.rat != nil:
		return a.rat
	case a.denominator != 0:
		return big.NewRat(int64(a.numerator), int64(a.denominator))
	case !a.rounded:
		return new(big.Rat).SetInt64(int64(a.float))
	}
	return new(big.Rat).SetFloat64(a.float)
}

// IsExact reports whether a was never rounded.
func (a Number) IsExact() bool { return !a.rounded }

// IsFinite reports whether a is a real number.
func (a Number) IsFinite() bool { return !a.rounded || IsFinite(a.float) }

// IsUnitFraction reports whether a is exactly 1/k or -1/k for a whole k above 1.
func (a Number) IsUnitFraction() bool {
	return a.IsExact() && !a.IsWhole() && a.Rat().Num().BitLen() == 1
}

// Is reports whether a equals k.
func (a Number) Is(k int64) bool { return a.float == float64(k) && a.isFloat() }

// Int returns a as an int, if it is whole and under 2^53 in size.
func (a Number) Int() (int, bool) {
	return int(a.float), a.isFloat() && a.float == math.Trunc(a.float) && math.Abs(a.float) < maxSmall
}

// IsWhole reports whether a is an integer.
func (a Number) IsWhole() bool {
	if a.rat != nil {
		return a.rat.IsInt()
	}
	return a.isFloat() && a.IsFinite() && a.float == math.Trunc(a.float)
}

// IsEven reports whether a is an even integer.
func (a Number) IsEven() bool {
	if a.rat != nil {
		return a.rat.IsInt() && a.rat.Num().Bit(0) == 0
	}
	return a.IsWhole() && a.float/2 == math.Trunc(a.float/2)
}

// Sign returns -1, 0 or 1, and 0 for NaN.
func (a Number) Sign() int {
	switch {
	case a.rat != nil:
		return a.rat.Sign()
	case a.float < 0:
		return -1
	case a.float > 0:
		return 1
	}
	return 0
}

// Cmp returns the sign of a-b.
func (a Number) Cmp(b Number) int { return a.Add(b.Neg()).Sign() }

// Neg returns -a.
func (a Number) Neg() Number {
	if a.rat != nil {
		a.rat = new(big.Rat).Neg(a.rat)
	}
	if a.rat != nil || a.float != 0 {
		a.float, a.numerator = -a.float, -a.numerator
	}
	return a
}

// Abs returns the size of a.
func (a Number) Abs() Number {
	if a.Sign() < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a+b.
func (a Number) Add(b Number) Number {
	return combine(a, b, a.float+b.float, smallSum, largeSum)
}

// largeSum is big.Rat's Add, which spends most of its time on denominators even when both are 1.
func largeSum(z, x, y *big.Rat) *big.Rat {
	if !x.IsInt() || !y.IsInt() {
		return z.Add(x, y)
	}
	return z.SetInt(z.Num().Add(x.Num(), y.Num()))
}

// Mul returns a*b.
func (a Number) Mul(b Number) Number {
	return combine(a, b, a.float*b.float, smallProduct, (*big.Rat).Mul)
}

func combine(
	a, b Number, inFloat float64, quickly func(a, b Number) (Number, bool), exactly func(z, x, y *big.Rat) *big.Rat,
) Number {
	if a.rounded || b.rounded {
		return Float(inFloat)
	}
	result, ok := quickly(a, b)
	if !ok {
		result = Rat(exactly(new(big.Rat), a.Rat(), b.Rat()))
	}
	return result.styled(a.decimal || b.decimal)
}

// Quo returns a/b.
func (a Number) Quo(b Number) Number {
	if a.rounded || b.rounded || b.Is(0) {
		return Float(a.float / b.float)
	}
	inverse, _ := b.Pow(Int(-1))
	return a.Mul(inverse.styled(b.decimal))
}

// Floor returns the largest integer that is not above a.
func (a Number) Floor() Number {
	if a.isFloat() {
		a.float = math.Floor(a.float)
		return a
	}
	r := a.Rat()
	return Rat(new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())))
}

// Pow returns a^b, unless a and b are exact and a^b is real but not known to be a rational within MaxBits.
// Past those only the power of a whole number is rounded: 1 - (1 - 1e-18)^1e6 needs all the digits of its base.
func (a Number) Pow(b Number) (Number, bool) {
	if a.rounded || b.rounded || a.Is(0) && b.Sign() < 0 || a.Sign() < 0 && !b.IsWhole() {
		return Float(math.Pow(a.float, b.float)), true
	}
	if a.Is(1) || a.Is(0) && b.Sign() > 0 {
		return a, true
	}
	if power, ok := smallPower(a, b); ok {
		return power.styled(a.decimal), true
	}
	base, exponent := a.Rat(), b.Rat()
	num, numOK := root(base.Num(), exponent.Denom())
	den, denOK := root(base.Denom(), exponent.Denom())
	if !numOK || !denOK {
		return Number{}, false
	}
	power := new(big.Int).Abs(exponent.Num())
	if !power.IsInt64() || float64(max(num.BitLen(), den.BitLen())-1)*float64(power.Int64()) > MaxBits {
		return Float(math.Pow(a.float, b.float)), a.IsWhole()
	}
	num, den = new(big.Int).Exp(num, power, nil), new(big.Int).Exp(den, power, nil)
	if b.Sign() < 0 {
		num, den = den, num
	}
	result := Rat(new(big.Rat).SetFrac(num, den)).styled(a.decimal)
	return result, !result.rounded || a.IsWhole()
}

// root returns the kth root of x, if a float64 estimate shows it to be whole.
func root(x, k *big.Int) (*big.Int, bool) {
	if k.BitLen() == 1 {
		return x, true
	}
	if !k.IsInt64() || k.Int64() > 64 {
		return nil, false
	}
	approximate, _ := x.Float64()
	estimate := math.Round(math.Pow(approximate, 1/float64(k.Int64())))
	if estimate >= maxSmall {
		return nil, false
	}
	guess := big.NewInt(int64(estimate))
	return guess, new(big.Int).Exp(guess, k, nil).Cmp(x) == 0
}

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return x-x == 0 }

// NotFinite is the opposite of [IsFinite], for searching slices.
func NotFinite(x float64) bool { return !IsFinite(x) }
