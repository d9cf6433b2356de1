package main

// Inverse functions, most by identities in atan and log1p that do not cancel.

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

// probitLimit is just inside exp(-25), beyond which the algorithm has a third formula.
const probitLimit = 1.4e-11

// probit is algorithm AS 241 (Wichura, 1988): a rational function in the middle, and another in the tails.
func probit(f *vec.File, p input) vec.Vec {
	r := logOfNormal(f, p().AtMost(f.Const(1).Sub(p()))).Neg().Sqrt().Sub(f.Const(1.6))
	above := r.Poly([]float64{
		1.42343711074968357734, 4.6303378461565452959, 5.7694972214606914055, 3.64784832476320460504,
		1.27045825245236838258, 0.24178072517745061177, 0.0227238449892691845833, 7.7454501427834140764e-4,
	})
	tail := above.Div(r.Poly([]float64{
		1, 2.05319162663775882187, 1.6763848301838038494, 0.68976733498510000455,
		0.14810397642748007459, 0.0151986665636164571966, 5.475938084995344946e-4, 1.05075007164441684324e-9,
	}))
	q := func() vec.Vec { return p().Sub(f.Const(0.5)) }
	r = f.Const(0.180625).SubMul(q(), q())
	above = r.Poly([]float64{
		3.387132872796366608, 133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
		45921.953931549871457, 67265.770927008700853, 33430.575583588128105, 2509.0809287301226727,
	})
	middle := above.Mul(q()).Div(r.Poly([]float64{
		1, 42.313330701600911252, 687.1870074920579083, 5394.1960214247511077,
		21213.794301586595867, 39307.89580009271061, 28729.085735721942674, 5226.495278852854561,
	}))
	return q().Abs().Is(vec.LessEq, 0.425).Select(middle, tail.Or(q().SignBit()))
}
