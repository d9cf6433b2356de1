package probe

import (
	"fmt"
	"math"
	"strconv"
)

// ToDigits returns x to so many significant digits.
func ToDigits(x float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return short
}

// Near returns a short decimal that is within about step of x.
func Near(x, step float64) float64 {
	if math.Abs(x) < step {
		return 0
	}
	digits := math.Ceil(math.Log10(math.Abs(x)/step)) + 1
	if !(digits < 17) {
		return x
	}
	return ToDigits(x, int(digits))
}

// ToPlaces returns x to so many decimal places, which may be fewer than none.
func ToPlaces(x float64, places int) float64 {
	whole := math.Round(x * math.Pow10(places))
	if !(math.Abs(whole) < 1e15) {
		return x
	}
	if 0 <= places && places <= 22 { // the power is exact, so the quotient is the nearest float64
		return whole/math.Pow10(places) + 0
	}
	rounded, err := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", whole, -places), 64)
	if err != nil {
		return x
	}
	return rounded + 0
}
