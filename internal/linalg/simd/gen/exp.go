package main

// The exponential and the functions built on it. With n the whole number nearest to x/log(2), and r what is left of
// x, exp(x) = 2^n * exp(r), and r is small enough for a polynomial. Clamping x keeps n in range, and lets overflow,
// underflow and NaN come out of the ordinary arithmetic.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

// expLimit is well past where exp reaches 0 and +Inf.
const expLimit = 1000

// nearestMultiple returns x*factor rounded to a whole number.
func nearestMultiple(f *vec.File, x vec.Vec, factor float64) vec.Vec {
	rounder := f.Const(vec.Rounder)
	return x.MulAdd(f.Const(factor), rounder).Sub(rounder)
}

// remainder returns x - n*period, where period is the sum of the parts. It overwrites x.
func remainder(f *vec.File, x, n vec.Vec, parts []float64) vec.Vec {
	for _, part := range parts {
		x.AccumulateProduct(n, f.Const(-part))
	}
	return x
}

// expWithinLimit overwrites x.
func expWithinLimit(f *vec.File, x vec.Vec) vec.Vec {
	n := nearestMultiple(f, x, math.Log2E)
	r := remainder(f, x, n, approx.Ln2)
	return r.Poly(slices.Concat([]float64{1, 1}, approx.Exp)).Scale(n)
}

func exp(f *vec.File, x input) vec.Vec { return expWithinLimit(f, x().Clamp(-expLimit, expLimit)) }

// decay returns exp(-|x|).
func decay(f *vec.File, x vec.Vec) vec.Vec {
	negative := x.Or(f.Const(math.Copysign(0, -1)))
	return expWithinLimit(f, negative.AtLeast(f.Const(-expLimit)))
}

// expm1Parts returns n and q with exp(x) = 2^n * (1 + q). It overwrites x.
func expm1Parts(f *vec.File, x vec.Vec) (n, q vec.Vec) {
	n = nearestMultiple(f, x, math.Log2E)
	r := remainder(f, x, n, approx.Ln2)
	r.AccumulateProduct(r.Poly(approx.FineExp).Mul(r), r)
	return n, r
}

// expm1 computes half of the result and doubles it, because 2^n alone can overflow where the result does not.
func expm1(f *vec.File, x input) vec.Vec {
	n, q := expm1Parts(f, x().Clamp(-50, 710))
	scale := n.Sub(f.Const(1)).Pow2()
	half := scale.MulAdd(q, scale.Sub(f.Const(0.5)))
	y := half.Add(half)
	return x().Abs().Is(vec.Less, 0x1p-54).Select(x(), y)
}

// tanh is e/(e + 2) for e = expm1(2|x|). It rounds to 1 before 20.
func tanh(f *vec.File, x input) vec.Vec {
	size := x().Abs().AtMost(f.Const(20))
	n, q := expm1Parts(f, size.Add(size))
	scale := n.Pow2()
	e := scale.MulAdd(q, scale.Sub(f.Const(1)))
	return e.Div(e.Add(f.Const(2))).Or(x().SignBit())
}

// halfExpm1 returns expm1(|x|)/2, which overflows only where sinh and cosh do.
func halfExpm1(f *vec.File, x input) vec.Vec {
	n, q := expm1Parts(f, x().Abs().AtMost(f.Const(711)))
	scale := n.Sub(f.Const(3)).Pow2()
	return scale.MulAdd(q, scale.Sub(f.Const(0.125))).Mul(f.Const(4))
}

// sinh is m + m/(2m + 1) for m = expm1(|x|)/2, in which nothing cancels. The limit on m keeps out inf/inf.
func sinh(f *vec.File, x input) vec.Vec {
	m := halfExpm1(f, x)
	limited := m.AtMost(f.Const(0x1p60))
	y := m.Add(limited.Div(limited.MulAdd(f.Const(2), f.Const(1)))).Or(x().SignBit())
	return x().Abs().Is(vec.Less, 0x1p-28).Select(x(), y)
}

// cosh is 1 + m*m/(m + 1/2), which is never below 1.
func cosh(f *vec.File, x input) vec.Vec {
	m := halfExpm1(f, x)
	limited := m.AtMost(f.Const(0x1p60))
	return m.MulAdd(limited.Div(limited.Add(f.Const(0.5))), f.Const(1))
}

// tanhSlope is 1 - y² for y = tanh(x) where that keeps its digits, and 4e/(1 + e)² for e = exp(-2|x|) further out.
func tanhSlope(f *vec.File, x, y input) vec.Vec {
	const end = 3 // as in the portable kernel
	near := func() vec.Vec { return f.Const(1).SubMul(y(), y()) }
	isFar := func() vec.Mask { return x().Abs().Is(vec.Greater, end) }
	anywhere := func() vec.Vec {
		e := decay(f, x().Mul(f.Const(2)))
		sum := e.Add(f.Const(1))
		far, nearby := e.Mul(f.Const(4)).Div(sum.Mul(sum)), near()
		return isFar().Select(far, nearby)
	}
	return f.Either([]func() vec.Mask{isFar}, anywhere, near)
}

func sigmoid(f *vec.File, x input) vec.Vec {
	small := decay(f, x())
	one := f.Const(1)
	return x().SelectBySign(small, one).Div(small.Add(one))
}

// softplus is max(x, 0) + log1p(exp(-|x|)).
func softplus(f *vec.File, x input) vec.Vec {
	return log1pOfFinite(f, decay(f, x())).Add(x().AtLeast(f.Const(0)))
}

// erf is an odd polynomial near 0, and 1 - exp(polynomial) further out.
func erf(f *vec.File, x input) vec.Vec {
	near := func() vec.Vec {
		size := x().Abs()
		return size.MulAdd(size.Mul(size).Poly(approx.Erf), size)
	}
	anywhere := func() vec.Vec {
		beyond := x().Abs().Clamp(approx.ErfSplit, approx.ErfEnd).Sub(f.Const(approx.ErfSplit))
		complement := expWithinLimit(f, beyond.Poly(approx.LogErfc))
		far, nearby := f.Const(1).Sub(complement), near()
		return x().Abs().Is(vec.Greater, approx.ErfSplit).Select(far, nearby)
	}
	isFar := func() vec.Mask { return x().Abs().Is(vec.Greater, approx.ErfSplit) }
	return f.Either([]func() vec.Mask{isFar}, anywhere, near).Or(x().SignBit())
}

// erfcxOfSize returns erfcx(|x|). Times 1 + 2|x|, that is close to a polynomial in a variable that maps the half line
// to an interval (Shepherd and Laframboise, 1981).
func erfcxOfSize(f *vec.File, x input) vec.Vec {
	size, centre := x().Abs(), f.Const(approx.ErfcxCentre)
	t := size.Div(size.Add(centre))
	one := f.Const(1)
	return t.MulAdd(t.MulAdd(f.Const(2), one.Neg()).Poly(approx.Erfcx), one).Div(x().Abs().MulAdd(f.Const(2), one))
}

// expOfSquare returns exp(sign*x²), with the square exact.
func expOfSquare(f *vec.File, x input, sign float64) vec.Vec {
	size := x().Abs().AtMost(f.Const(math.Sqrt(expLimit)))
	square := exactProduct(size, size.Mul(f.Const(sign)))
	return expWithinLimit(f, square.hi).Mul(square.lo.Add(f.Const(1)))
}

func erfc(f *vec.File, x input) vec.Vec {
	tail := erfcxOfSize(f, x).Mul(expOfSquare(f, x, -1))
	return x().SelectBySign(f.Const(2).Sub(tail), tail)
}

func erfcx(f *vec.File, x input) vec.Vec {
	right := erfcxOfSize(f, x)
	return x().SelectBySign(expOfSquare(f, x, 1).MulSub(f.Const(2), right), right)
}
