package op

import "math"

// These are the float64 functions that package math lacks or gets wrong. Exported Go carries their text, so they
// use nothing but Go 1.21, math and those before them.

// exp repairs math.Exp, which on amd64 overflows from 709.44 instead of 709.78.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// log repairs math.Log, which on amd64 is wrong for subnormal numbers.
func log(x float64) float64 {
	if 0 < x && x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// log2 is exact on powers of two and, unlike math.Log2, accurate just above 1.
func log2(x float64) float64 {
	if 0.5 < x && x < 2 {
		return log(x) * math.Log2E
	}
	return math.Log2(x)
}

// log10 is exact on powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	y := log(x) * math.Log10E
	if whole := math.Round(y); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

// pow repairs math.Pow, which takes the logarithm of a subnormal number wrongly.
func pow(x, y float64) float64 {
	if 0 < x && x < 0x1p-1022 && math.Abs(y) < 2 {
		return math.Pow(x*0x1p64, y) * math.Exp2(-64*y)
	}
	return math.Pow(x, y)
}

// cosh repairs math.Cosh, which overflows where exp does, before its result would.
func cosh(x float64) float64 {
	if math.Abs(x) > 709 {
		root := math.Exp(math.Abs(x) / 2)
		return root / 2 * root
	}
	return math.Cosh(x)
}

// sinh repairs math.Sinh likewise.
func sinh(x float64) float64 {
	if math.Abs(x) > 709 {
		return math.Copysign(cosh(x), x)
	}
	return math.Sinh(x)
}

// asin avoids the cancellation in 1 - x^2 that costs math.Asin digits near 1.
func asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }

// acos does the same for math.Acos.
func acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// lgamma repairs math.Lgamma, which takes the logarithm of a subnormal number wrongly.
func lgamma(x float64) float64 {
	if math.Abs(x) < 0x1p-1022 {
		return -log(math.Abs(x))
	}
	y, _ := math.Lgamma(x)
	return y
}

// sigmoid returns 1/(1 + exp(-x)) without overflow.
func sigmoid(x float64) float64 {
	small := math.Exp(-math.Abs(x))
	if x < 0 {
		return small / (1 + small)
	}
	return 1 / (1 + small)
}

// softplus returns log(1 + exp(x)) without overflow.
func softplus(x float64) float64 {
	return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
}

// erfcx returns exp(x^2)*erfc(x). Where erfc nears underflow it sums the asymptotic series (DLMF 7.12.1).
func erfcx(x float64) float64 {
	if x >= 26 {
		sum, ratio := 1.0, 0.5/(x*x)
		for k := 15.0; k > 0; k -= 2 {
			sum = 1 - k*ratio*sum
		}
		return sum / math.SqrtPi / x
	}
	if x < -27 {
		return math.Inf(1)
	}
	square := float64(x * x)
	return exp(square) * math.Erfc(x) * (1 + math.FMA(x, x, -square)) // exp magnifies what x*x rounds off
}

// lambertw returns the w >= -1 with w*exp(w) = x.
func lambertw(x float64) float64 {
	const inverseE, inverseERest = 0.36787944117144233, -1.2428753672788363e-17
	switch {
	case x == 0 || math.IsInf(x, 1):
		return x
	case !(x >= -inverseE):
		return math.NaN()
	case x < -0.25:
		// Newton's method on v = w + 1, where 1 + e*x = v^2/2! + 2*v^3/3! + ... has no cancellation.
		gap := max(math.E*(x+inverseE+inverseERest), 0)
		v := math.Sqrt(2 * gap)
		for i := 0; i < 6 && v > 0; i++ {
			sum, term := 0.0, v
			for k := 2.0; k < 22; k++ {
				term *= v / k
				sum += (k - 1) * term
			}
			v -= (sum - gap) / (v * math.Exp(v))
		}
		return v - 1
	}
	// The start is that of Winitzki (2003), and the step, of fourth order, that of Fritsch, Shafer and Crowley (1973).
	w := math.Log1p(x)
	w *= 1 - math.Log1p(w)/(2+w)
	for i := 0; i < 3; i++ {
		z := math.Log(x/w) - w
		q := 2 * (1 + w) * (1 + w + 2*z/3)
		w += w * z / (1 + w) * (q - z) / (q - 2*z)
	}
	return w
}

// cotPiDerivative returns the kth derivative of cot(pi*x), a polynomial in the cotangent.
func cotPiDerivative(k int, x float64) float64 {
	coefficients := []float64{0, 1}
	for order := 0; order < k; order++ {
		next := make([]float64, len(coefficients)+1)
		for i := 1; i < len(coefficients); i++ {
			part := -math.Pi * float64(i) * coefficients[i]
			next[i-1] += part
			next[i+1] += part
		}
		coefficients = next
	}
	cot, sum := 1/math.Tan(math.Pi*(x-math.Round(x))), 0.0
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = sum*cot + coefficients[i]
	}
	return sum
}

// polygamma returns the derivative of lgamma of order k+1. It shifts x up by
// the recurrence until the asymptotic series is good to rounding.
func polygamma(k, x float64) float64 {
	parity := 1 - 2*math.Mod(k, 2)
	switch {
	case k < 0 || k != math.Floor(k) || math.IsNaN(x) || x <= 0 && x == math.Floor(x):
		return math.NaN()
	case x < 0:
		return parity*polygamma(k, 1-x) - math.Pi*cotPiDerivative(int(k), x)
	}
	shifted := 0.0
	for ; x < 12+k; x++ {
		shifted += math.Pow(x, -k-1)
	}
	evenBernoulli := [...]float64{
		1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66,
		-691.0 / 2730, 7.0 / 6, -3617.0 / 510, 43867.0 / 798, -174611.0 / 330,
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
	return -parity * math.Gamma(k+1) * (math.Pow(x, -k)*(1/k+series) + shifted)
}
