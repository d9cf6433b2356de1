package main

// Inverse functions, by identities in atan and log1p that do not cancel.

import (
	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

// squareLimit is a size whose square neither overflows nor, for its reciprocal, underflows.
const squareLimit = 0x1p500

// held returns an input that is kept in registers.
func held(v vec.Vec) input { return func() vec.Vec { return v } }

func asin(f *vec.File, x input) vec.Vec {
	return atan(f, held(x().Div(f.Const(1).SubMul(x(), x()).Sqrt())))
}

func acos(f *vec.File, x input) vec.Vec {
	half := atan(f, held(f.Const(1).Sub(x()).Div(f.Const(1).Add(x())).Sqrt()))
	return half.Add(half)
}

// atan2 takes y first. Where the sizes are equal their ratio is 1, even for inf/inf, but 0 for 0/0.
func atan2(f *vec.File, y, x input) vec.Vec {
	ratio := y().Abs().Compare(vec.Equal, x().Abs()).Select(truth(f, y()), y().Abs().Div(x().Abs()))
	acute := atan(f, held(ratio))
	obtuse := f.Const(2 * approx.HalfPi[0]).Sub(acute)
	return x().SelectBySign(obtuse, acute).Or(y().SignBit())
}

func asinh(f *vec.File, x input) vec.Vec {
	size, one := x().Abs(), f.Const(1)
	excess := size.Mul(size).Div(size.MulAdd(size, one).Sqrt().Add(one))
	return log1pOfFinite(f, size.Add(excess)).Or(x().SignBit())
}

func acosh(f *vec.File, x input) vec.Vec {
	t := x().Sub(f.Const(1))
	return log1pOfFinite(f, t.Add(t.MulAdd(t, t.Add(t)).Sqrt()))
}

func atanh(f *vec.File, x input) vec.Vec {
	size := x().Abs()
	return log1pOfFinite(f, size.Add(size).Div(f.Const(1).Sub(size))).Mul(f.Const(0.5)).Or(x().SignBit())
}

// cbrt mends exp(log|x|/3) by one step of Newton's method, with the cube exact, so whole roots come out whole.
func cbrt(f *vec.File, x input) vec.Vec {
	y := expWithinLimit(f, logOfNormal(f, x().Abs()).Mul(f.Const(1.0/3)))
	square := exactProduct(y, y)
	excess := square.lo.MulAdd(y, square.hi.MulSub(y, x().Abs()))
	return y.Sub(excess.Div(square.hi.Mul(f.Const(3)))).Or(x().SignBit())
}

// lambertW takes two steps of the method of Fritsch, Shafer and Crowley (1973), which is of the fourth order, from
// the approximation of Winitzki (2003).
func lambertW(f *vec.File, x input) vec.Vec {
	l := log1pOfFinite(f, x())
	w := l.SubMul(l, log1pOfFinite(f, l).Div(l.Add(f.Const(2))))
	for range 2 {
		z, next := logOfNormal(f, x().Div(w)).Sub(w), w.Add(f.Const(1))
		q := z.MulAdd(f.Const(2.0/3), next).Mul(next.Add(next)).Sub(z)
		w = w.MulAdd(z.Mul(q).Div(next.Mul(q.Sub(z))), w)
	}
	return x().Abs().Is(vec.Less, 0x1p-54).Select(x(), w)
}
