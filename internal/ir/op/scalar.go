package op

import "math"

// Unary returns the float64 form of o, or nil unless o.IsUnary.
func (o Op) Unary() func(x float64) float64 { return unary[o] }

// Binary returns the float64 form of o, or nil unless o.IsBinary.
func (o Op) Binary() func(x, y float64) float64 { return binary[o] }

var unary = [Count]func(float64) float64{
	Exp: exp, Expm1: math.Expm1, Log: log, Log2: log2, Log10: log10, Log1p: math.Log1p,
	Cbrt: math.Cbrt, Abs: math.Abs, Sign: sign, Floor: math.Floor,
	Sin: math.Sin, Cos: math.Cos, Tan: math.Tan, Asin: math.Asin, Acos: math.Acos, Atan: math.Atan,
	Sinh: math.Sinh, Cosh: math.Cosh, Tanh: math.Tanh, Asinh: math.Asinh, Acosh: math.Acosh, Atanh: math.Atanh,
	Erf: math.Erf, Gamma: math.Gamma, Lgamma: lgamma, Sigmoid: sigmoid, Softplus: softplus,
	Not: func(x float64) float64 { return Truth(x == 0) },
}

var binary = [Count]func(x, y float64) float64{
	Add:       func(x, y float64) float64 { return x + y },
	Mul:       func(x, y float64) float64 { return x * y },
	Max:       func(x, y float64) float64 { return max(x, y) },
	Min:       func(x, y float64) float64 { return min(x, y) },
	Pow:       math.Pow,
	Atan2:     math.Atan2,
	Polygamma: polygamma,
	Less:      func(x, y float64) float64 { return Truth(x < y) },
	LessEq:    func(x, y float64) float64 { return Truth(x <= y) },
	Equal:     func(x, y float64) float64 { return Truth(x == y) },
	NotEqual:  func(x, y float64) float64 { return Truth(x != y) },
	And:       func(x, y float64) float64 { return Truth(x != 0 && y != 0) },
	Or:        func(x, y float64) float64 { return Truth(x != 0 || y != 0) },
}

// Truth returns 1 for true and 0 for false.
func Truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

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

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

func lgamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func sigmoid(x float64) float64 {
	small := math.Exp(-math.Abs(x))
	if x < 0 {
		return small / (1 + small)
	}
	return 1 / (1 + small)
}

func softplus(x float64) float64 {
	return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
}
