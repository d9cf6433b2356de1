package main

// Sine and cosine take the nearest multiple of π/2 from |x|, in three parts that give π to 159 bits, and choose
// between two polynomials by the quadrant. That keeps the relative error small beside the zeros too.

import (
	"math"
	"slices"

	"gdsh/internal/simd/gen/approx"
	"gdsh/internal/simd/gen/vec"
)

// trigLimit is the largest size of argument for which the remainder stays within the polynomials' range.
const trigLimit = 1 << 32

// periodic is like mapOne, but stops before a step that holds an argument past trigLimit, and returns its index.
func periodic(formula unaryFormula) func(*vec.File) {
	return func(f *vec.File) {
		stop := f.NewLabel("stop")
		reached := elementwise(f, []string{"x"}, func(_ vec.Step, in []input) vec.Vec {
			in[0]().Abs().Is(vec.Greater, trigLimit).JumpIfAny(stop)
			return formula(f, in[0])
		})
		f.Place(stop)
		f.Store(reached, f.ReturnIndex(0))
	}
}

func sin(f *vec.File, x input) vec.Vec { return shiftedSin(f, x, 0).Xor(x().SignBit()) }
func cos(f *vec.File, x input) vec.Vec { return shiftedSin(f, x, 1) }

// shiftedSin returns sin(|x| + quarters*π/2).
func shiftedSin(f *vec.File, x input, quarters float64) vec.Vec {
	size, rounder := x().Abs(), f.Const(vec.Rounder+quarters)
	quadrant := size.MulAdd(f.Const(2/math.Pi), rounder)
	r := remainder(f, size, quadrant.Sub(rounder), approx.HalfPi)
	z := r.Mul(r)
	r.AccumulateProduct(z.Poly(approx.Sin).Mul(z), r)
	cosine := z.Poly(slices.Concat([]float64{1}, approx.Cos))
	return quadrant.ShiftLeft(63).SelectBySign(cosine, r).Xor(quadrant.ShiftLeft(62).SignBit())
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
