package main

// The Faddeeva function w(x + iy) for y >= 0, by the rule of package op (Al Azah and Chandler-Wilde, 2021): twelve
// nodes of the trapezoidal or the midpoint rule, whichever are further from z, and a term for the pole.

import (
	"math"

	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

// faddeevaLimit keeps the fourth power of an argument in range, and the phase of the pole's term below trigLimit.
const faddeevaLimit = 1e8

func pastFaddeevaLimit(x, y input) vec.Mask {
	return outside(0, faddeevaLimit)(x().Abs().Add(y().Abs()).Or(y().SignBit()))
}

// faddeevaPart returns the real part of w, or the imaginary one.
func faddeevaPart(imaginary bool) binaryFormula {
	return func(f *vec.File, signed, y input) vec.Vec {
		h := approx.FaddeevaStep
		x := func() vec.Vec { return signed().Abs() }
		steps := x().Div(f.Const(h))
		isMidway := steps.Sub(steps.Floor()).Sub(f.Const(0.5)).Abs().Is(vec.LessEq, 0.25)
		trapezoidal := y().Compare(vec.Less, x()).Keep(isMidway.Keep(f.Const(1))) // 1 or 0

		sum := func() vec.Vec { return faddeevaSum(f, x, y, trapezoidal, imaginary) }
		hasPole := func() vec.Mask {
			const underflow = 746
			near := x().Sub(y()).Mul(x().Add(y())).Is(vec.Less, underflow).Keep(f.Const(1))
			return y().Is(vec.Less, math.Pi/h).Keep(near).Is(vec.NotEqual, 0)
		}
		w := f.Either([]func() vec.Mask{hasPole}, func() vec.Vec {
			pole, rest := faddeevaPole(f, x, y, trapezoidal, imaginary), sum()
			return hasPole().Select(rest.Add(pole), rest)
		}, sum)
		if imaginary {
			return w.Xor(signed().SignBit())
		}
		return w
	}
}

// faddeevaSum returns a part of (2ih/π)·z·Σ exp(-t²)/(z² - t²).
func faddeevaSum(f *vec.File, x, y input, trapezoidal vec.Vec, imaginary bool) vec.Vec {
	h, b := approx.FaddeevaStep, x().Add(x()).Mul(y())
	re, total := f.Const(0), f.Const(0)
	for k := 0; k < len(approx.FaddeevaWeights); k += 2 {
		either := func(even, odd float64) vec.Vec {
			return trapezoidal.Is(vec.NotEqual, 0).Select(f.Const(even), f.Const(odd))
		}
		t := either(float64(k)*h/2, float64(k+1)*h/2)
		a := x().Sub(t).Mul(x().Add(t)).SubMul(y(), y())
		scale := either(approx.FaddeevaWeights[k], approx.FaddeevaWeights[k+1]).Div(a.MulAdd(a, b.Mul(b)))
		re, total = a.MulAdd(scale, re), total.Add(scale)
	}
	minusIm := b.Mul(total)
	if imaginary {
		return x().MulAdd(re, y().Mul(minusIm)).Mul(f.Const(2 * h / math.Pi))
	}
	return x().MulSub(minusIm, y().Mul(re)).Mul(f.Const(2 * h / math.Pi))
}

// faddeevaPole returns a part of 2·exp(-z²)/(1 ± exp(-2πiz/h)).
func faddeevaPole(f *vec.File, x, y input, trapezoidal vec.Vec, imaginary bool) vec.Vec {
	rate := 2 * math.Pi / approx.FaddeevaStep
	growth := exp(f, held(y().Mul(f.Const(rate)))).Mul(f.Const(1).SubMul(trapezoidal, f.Const(2)))
	angle := func() vec.Vec { return x().Mul(f.Const(rate)) }
	below, belowMinusIm := growth.MulAdd(cos(f, angle), f.Const(1)), growth.Mul(sin(f, angle))

	phase := func() vec.Vec { return x().Add(x()).Mul(y()) }
	var above vec.Vec
	if imaginary {
		above = cos(f, phase).Mul(belowMinusIm)
		above = above.SubMul(sin(f, phase), below)
	} else {
		above = cos(f, phase).Mul(below)
		above = sin(f, phase).MulAdd(belowMinusIm, above)
	}
	above = above.Div(below.MulAdd(below, belowMinusIm.Mul(belowMinusIm)))
	return above.Add(above).Mul(exp(f, held(y().Sub(x()).Mul(y().Add(x())))))
}
