package op

import "math"

// evenBernoulli holds B2, B4, ..., B20.
var evenBernoulli = [...]float64{
	1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66,
	-691.0 / 2730, 7.0 / 6, -3617.0 / 510, 43867.0 / 798, -174611.0 / 330,
}

// polygamma returns the derivative of lgamma of order k+1. It shifts x up by
// the recurrence until the asymptotic series is good to rounding.
func polygamma(k, x float64) float64 {
	switch {
	case k < 0 || k != math.Floor(k) || math.IsNaN(x) || x <= 0 && x == math.Floor(x):
		return math.NaN()
	case x < 0:
		return parity(k)*polygamma(k, 1-x) - math.Pi*cotPiDerivative(int(k), x)
	}
	shifted := 0.0
	for ; x < 12+k; x++ {
		shifted += math.Pow(x, -k-1)
	}
	series, term := 0.5/x, (k+1)/(2*x*x)
	for i, b := range evenBernoulli {
		series += b * term
		j := float64(2*i + 2)
		term *= (j + k) * (j + k + 1) / ((j + 1) * (j + 2) * x * x)
	}
	if k == 0 {
		return math.Log(x) - series - shifted
	}
	return -parity(k) * math.Gamma(k+1) * (math.Pow(x, -k)*(1/k+series) + shifted)
}

// parity returns (-1)^k.
func parity(k float64) float64 { return 1 - 2*math.Mod(k, 2) }

// cotPiDerivative returns the kth derivative of cot(pi*x), a polynomial in the cotangent.
func cotPiDerivative(k int, x float64) float64 {
	coefficients := []float64{0, 1}
	for range k {
		next := make([]float64, len(coefficients)+1)
		for i := 1; i < len(coefficients); i++ {
			slope := -math.Pi * float64(i) * coefficients[i]
			next[i-1] += slope
			next[i+1] += slope
		}
		coefficients = next
	}
	cot, sum := 1/math.Tan(math.Pi*(x-math.Round(x))), 0.0
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = sum*cot + coefficients[i]
	}
	return sum
}
