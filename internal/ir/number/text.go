package number

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Fraction returns a as a literal over a literal. The denominator is empty
// where a reads better, and just as exactly, as one literal.
func (a Number) Fraction() (numerator, denominator string) {
	if a.rounded {
		return Text(a.float), ""
	}
	// Up to 15 digits, the shortest literal of the nearest float64 is the number's own.
	if p, q, small := a.Terms(); small && (a.decimal || q == 1) && math.Mod(1e9, q) == 0 &&
		math.Abs(p) < 1e6*q && math.Abs(a.float) >= 1e-4 {
		return strconv.FormatFloat(a.float, 'f', -1, 64), ""
	}
	r := a.Rat()
	if literal, ok := decimalText(r); ok && (a.decimal || r.IsInt()) {
		return literal, ""
	}
	if inverse, ok := decimalText(new(big.Rat).Abs(new(big.Rat).Inv(r))); ok && a.decimal {
		return strconv.Itoa(r.Sign()), inverse
	}
	numerator, _ = decimalText(new(big.Rat).SetInt(r.Num()))
	denominator, _ = decimalText(new(big.Rat).SetInt(r.Denom()))
	return numerator, denominator
}

func (a Number) String() string {
	numerator, denominator := a.Fraction()
	if denominator == "" {
		return numerator
	}
	return numerator + "/" + denominator
}

// decimalText returns the literal of r, if its decimal expansion ends.
func decimalText(r *big.Rat) (string, bool) {
	places, ends := r.FloatPrec()
	if !ends {
		return "", false
	}
	plain := r.FloatString(places)
	unsigned := strings.TrimPrefix(plain, "-")
	digits := strings.TrimLeft(strings.Replace(unsigned, ".", "", 1), "0")
	significant := strings.TrimRight(digits, "0")
	exponent := len(digits) - places - 1
	if significant == "" || exponent >= -4 && len(digits)-len(significant) < 6 {
		return plain, true
	}
	mantissa := strings.TrimSuffix(significant[:1]+"."+significant[1:], ".")
	return plain[:len(plain)-len(unsigned)] + mantissa + "e" + strconv.Itoa(exponent), true
}

// Text returns the shortest literal that reads back as x.
func Text(x float64) string { return Rounded(x, -1) }

// BriefDigits is the significant digits of a number in a message, a report or an array.
const BriefDigits = 6

// Brief returns x to [BriefDigits].
func Brief(x float64) string { return Rounded(x, BriefDigits) }

// Rounded returns x to at most the given significant digits, with an exponent only where it is very large or small.
func Rounded(x float64, digits int) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 0):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
	case x == 0:
		return "0"
	case size < 1e15 && (x == math.Trunc(x) || digits < 0 && size >= 1e-4):
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	mantissa, exponent, found := strings.Cut(strconv.FormatFloat(x, 'g', digits, 64), "e")
	if !found {
		return mantissa
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "e" + strconv.Itoa(power)
}
