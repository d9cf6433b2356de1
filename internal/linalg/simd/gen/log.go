package main

// Logarithms. With x = 2^k * (1 + d) and 1 + d within a factor √2 of 1, log(x) = k*log(2) + 2*atanh(s) for
// s = d/(2 + d), which is small enough for a polynomial in s².

import (
	"math"

	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

const smallestNormal = 0x1p-1022

// logParts returns k and d for a positive normal x, and finite numbers for any other.
func logParts(f *vec.File, x vec.Vec) (k, d vec.Vec) {
	lowest := math.Float64bits(1 / math.Sqrt2)
	shifted := x.AddInt(f.Bits(math.Float64bits(1) - lowest))
	k = shifted.ShiftRight(vec.FractionBits).Or(f.Const(vec.Rounder)).Sub(f.Const(vec.Rounder + vec.ExponentBias))
	d = shifted.And(f.Bits(1<<vec.FractionBits - 1)).AddInt(f.Bits(lowest)).Sub(f.Const(1))
	return k, d
}

// logPartsOfPositive is logParts for subnormal numbers too.
func logPartsOfPositive(f *vec.File, x vec.Vec) (k, d vec.Vec) {
	shift := x.Is(vec.Less, smallestNormal).Keep(f.Const(vec.FractionBits))
	k, d = logParts(f, x.Mul(shift.Pow2()))
	return k.Sub(shift), d
}

// logOfParts writes 2s as d - s*d, so that the largest term carries no rounding error. It overwrites d.
func logOfParts(f *vec.File, k, d vec.Vec) vec.Vec {
	s := d.Div(d.Add(f.Const(2)))
	z := s.Mul(s)
	small := z.Poly(approx.Log).MulSub(z, d).Mul(s)
	small.AccumulateProduct(k, f.Const(approx.Ln2[1]))
	d.Accumulate(small)
	d.AccumulateProduct(k, f.Const(approx.Ln2[0]))
	return d
}

// withLogLimits returns y where x is positive and finite, and log(x) elsewhere.
func withLogLimits(f *vec.File, y vec.Vec, x input) vec.Vec {
	y = x().Is(vec.NotLess, math.Inf(1)).Select(x(), y)
	y = x().Is(vec.Less, 0).Select(f.Const(math.NaN()), y)
	return x().Is(vec.Equal, 0).Select(f.Const(math.Inf(-1)), y)
}

// notPositiveNormal lists the tests for a number that logParts cannot take.
func notPositiveNormal(x input) []func() vec.Mask {
	return []func() vec.Mask{func() vec.Mask { return outside(smallestNormal, math.MaxFloat64)(x()) }}
}

// ofLogParts returns the logarithm that formula makes of the parts of x.
func ofLogParts(f *vec.File, x input, formula func(f *vec.File, k, d vec.Vec) vec.Vec) vec.Vec {
	general := func() vec.Vec {
		k, d := logPartsOfPositive(f, x())
		return withLogLimits(f, formula(f, k, d), x)
	}
	return f.Either(notPositiveNormal(x), general, func() vec.Vec {
		k, d := logParts(f, x())
		return formula(f, k, d)
	})
}

// logOfNormal takes a positive normal x.
func logOfNormal(f *vec.File, x vec.Vec) vec.Vec {
	k, d := logParts(f, x)
	return logOfParts(f, k, d)
}

func logarithm(f *vec.File, x input) vec.Vec { return ofLogParts(f, x, logOfParts) }

// logTimes returns log(x)*factor, which rounds once from about 65 bits, and so is exact on powers of the base.
func logTimes(factor []float64) unaryFormula {
	return func(f *vec.File, x input) vec.Vec {
		return ofLogParts(f, x, func(f *vec.File, k, d vec.Vec) vec.Vec {
			log := fineLogOfParts(f, k, d)
			small := log.lo.MulAdd(f.Const(factor[0]), log.hi.Mul(f.Const(factor[1])))
			return log.hi.MulAdd(f.Const(factor[0]), small)
		})
	}
}

// log1pOfFinite takes x > -1. It puts back into d what was lost in rounding 1 + x.
func log1pOfFinite(f *vec.File, x vec.Vec) vec.Vec {
	u := x.Add(f.Const(1))
	lost := x.Sub(u.Sub(f.Const(1)))
	k, d := logParts(f, u)
	d.AccumulateProduct(lost, k.AtMost(f.Const(1000)).Neg().Pow2())
	return logOfParts(f, k, d)
}

func log1p(f *vec.File, x input) vec.Vec {
	onePlus := func() vec.Vec { return x().Add(f.Const(1)) }
	ordinary := func() vec.Vec { return log1pOfFinite(f, x()).Or(x().SignBit()) }
	general := func() vec.Vec { return withLogLimits(f, ordinary(), onePlus) }
	return f.Either(notPositiveNormal(onePlus), general, ordinary)
}
