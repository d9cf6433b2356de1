package main

// The gamma function, its logarithm and the derivatives of that, for positive arguments. From stirlingStart on the
// last two are Stirling's series (DLMF 5.11 and 5.15), and below it they come from gamma(x + 1) = x*gamma(x).

import (
	"math"

	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

// stirlingStart is where the first term left out of each series is below rounding.
const stirlingStart = 10

// stirlingSeries returns the sum of B(n)/(divisor(n)*x^(n-2)) over the Bernoulli numbers of even n, given 1/x.
func stirlingSeries(inverse vec.Vec, divisor func(n float64) float64) vec.Vec {
	terms := []float64{1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510}
	for i := range terms {
		terms[i] /= divisor(float64(2*i + 2))
	}
	return inverse.Mul(inverse).Poly(terms)
}

// lgamma moves a small x to within 1/2 of 2, where a polynomial keeps the relative error small at the zero.
func lgamma(f *vec.File, x input) vec.Vec {
	large := func() vec.Vec {
		inverse := f.Const(1).Div(x())
		rest := stirlingSeries(inverse, func(n float64) float64 { return n * (n - 1) })
		rest = rest.MulAdd(inverse, f.Const(math.Log(2*math.Pi)/2-0.5))
		return x().Sub(f.Const(0.5)).MulAdd(logOfNormal(f, x()).Sub(f.Const(1)), rest)
	}
	isSmall := func() vec.Mask { return x().Is(vec.Less, stirlingStart) }
	anywhere := func() vec.Vec {
		small := x().AtMost(f.Const(stirlingStart))
		factors := small.Is(vec.Less, 0.5).Select(small.MulAdd(small, small), small)
		factors = small.Is(vec.Less, 1.5).Select(factors, f.Const(1))
		for k := 1.0; k < stirlingStart-1; k++ {
			factors = small.Is(vec.NotLess, k+1.5).Select(factors.Mul(small.Sub(f.Const(k))), factors)
		}
		shift := logOfNormal(f, factors).Xor(x().Sub(f.Const(1.5)).SignBit())
		t := x().Sub(x().Sub(f.Const(0.5)).Floor().Add(f.Const(1)))
		near := t.MulAdd(t.Poly(approx.Lgamma), shift)
		far := large()
		return isSmall().Select(near, far)
	}
	return f.Either([]func() vec.Mask{isSmall}, anywhere, large)
}

// gammaLimit is short of where gamma overflows.
const gammaLimit = 171

// gamma moves x to within 1/2 of 2 by factors that are exact, and so are the factorials that float64 holds.
func gamma(f *vec.File, x input) vec.Vec {
	t := x().Sub(x().Sub(f.Const(0.5)).Floor().Add(f.Const(1)))
	y, rest := expWithinLimit(f, t.Mul(t.Poly(approx.Lgamma))), x()
	below := rest.Is(vec.Less, 0.5).Select(rest.MulAdd(rest, rest), rest)
	y = rest.Is(vec.Less, 1.5).Select(y.Div(below), y)
	f.Repeat(func() vec.Mask {
		rest.Accumulate(f.Const(-1))
		y.Set(rest.Is(vec.NotLess, 1.5).Select(y.Mul(rest), y))
		return rest.Is(vec.NotLess, 2.5)
	})
	return y
}

// shiftedUp returns x + stirlingStart, and the sum of term(1/(x + k)) for the whole k below that.
func shiftedUp(f *vec.File, x input, term func(inverse vec.Vec) vec.Vec) (shifted, total vec.Vec) {
	total = f.Const(0)
	for k := stirlingStart - 1.0; k >= 0; k-- {
		total = total.Add(term(f.Const(1).Div(x().Add(f.Const(k)))))
	}
	return x().Add(f.Const(stirlingStart)), total
}

func digamma(f *vec.File, x input) vec.Vec {
	shifted, total := shiftedUp(f, x, func(inverse vec.Vec) vec.Vec { return inverse })
	inverse := f.Const(1).Div(shifted)
	rest := stirlingSeries(inverse, func(n float64) float64 { return n }).MulAdd(inverse, f.Const(0.5))
	total.AccumulateProduct(rest, inverse)
	return logOfNormal(f, shifted).Sub(total)
}

// polygamma takes an order from 1 on.
func polygamma(order float64) unaryFormula {
	return func(f *vec.File, x input) vec.Vec {
		power := func(v vec.Vec) vec.Vec {
			product := v
			for k := 1.0; k < order; k++ {
				product = product.Mul(v)
			}
			return product
		}
		shifted, total := shiftedUp(f, x, func(inverse vec.Vec) vec.Vec { return power(inverse).Mul(inverse) })
		inverse := f.Const(1).Div(shifted)
		divisor := func(n float64) float64 { return math.Gamma(n+1) * math.Gamma(order+1) / math.Gamma(n+order) }
		rest := stirlingSeries(inverse, divisor).MulAdd(inverse, f.Const(0.5)).MulAdd(inverse, f.Const(1/order))
		return rest.MulAdd(power(inverse), total).Mul(f.Const(-math.Pow(-1, order) * math.Gamma(order+1)))
	}
}
