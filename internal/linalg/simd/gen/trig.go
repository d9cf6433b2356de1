package main

// Sine and cosine take the nearest multiple of π/2 from |x|, in three parts that give π to 159 bits, and choose
// between two polynomials by the quadrant. That keeps the relative error small beside the zeros too.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

// trigLimit is the largest size of argument for which the remainder stays within the polynomials' range.
const trigLimit = 1 << 32

func pastTrigLimit(x vec.Vec) vec.Mask { return x.Abs().Is(vec.Greater, trigLimit) }

func sin(f *vec.File, x input) vec.Vec { return shiftedSin(f, x, 0).Xor(x().SignBit()) }
func cos(f *vec.File, x input) vec.Vec { return shiftedSin(f, x, 1) }

// quadrantParts returns sin(r) and cos(r) for the remainder r of |x|. The low bits of quadrant count the quarter
// turns taken from it, plus quarters.
func quadrantParts(f *vec.File, x input, quarters float64) (sine, cosine, quadrant vec.Vec) {
	size, rounder := x().Abs(), f.Const(vec.Rounder+quarters)
	quadrant = size.MulAdd(f.Const(2/math.Pi), rounder)
	r := remainder(f, size, quadrant.Sub(rounder), approx.HalfPi)
	z := r.Mul(r)
	r.AccumulateProduct(z.Poly(approx.Sin).Mul(z), r)
	return r, z.Poly(slices.Concat([]float64{1}, approx.Cos)), quadrant
}

// shiftedSin returns sin(|x| + quarters*π/2).
func shiftedSin(f *vec.File, x input, quarters float64) vec.Vec {
	sine, cosine, quadrant := quadrantParts(f, x, quarters)
	return quadrant.ShiftLeft(63).SelectBySign(cosine, sine).Xor(quadrant.ShiftLeft(62).SignBit())
}

// tan is sin(r)/cos(r) in the even quadrants, and -cos(r)/sin(r) in the odd ones.
func tan(f *vec.File, x input) vec.Vec {
	sine, cosine, quadrant := quadrantParts(f, x, 0)
	odd := quadrant.ShiftLeft(63)
	return odd.SelectBySign(cosine, sine).Div(odd.SelectBySign(sine, cosine)).Xor(odd).Xor(x().SignBit())
}

// atan uses atan(x) = π/2 - atan(1/x) above 1.
func atan(f *vec.File, x input) vec.Vec {
	size, one := x().Abs(), f.Const(1)
	t := size.AtMost(one).Div(size.AtLeast(one))
	z := t.Mul(t)
	t.AccumulateProduct(z.Poly(approx.Atan).Mul(z), t)
	complement := f.Const(approx.HalfPi[1]).Sub(t).Add(f.Const(approx.HalfPi[0]))
	return x().Abs().Is(vec.Greater, 1).Select(complement, t).Or(x().SignBit())
}
