package main

// x^y is exp(y*log(x)). An error in the exponent is magnified up to 745 times, so the logarithm and the product are
// kept as pairs of float64 (Dekker, 1971). The error before the last rounding is under half an ulp, so a power that
// float64 can hold, such as 10^2, comes out exactly. The special cases are those of math.Pow.

import (
	"math"

	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

// pair is the number hi + lo, where lo is far smaller than hi.
type pair struct{ hi, lo vec.Vec }

// exactSum needs a to be 0 or no smaller than b in size.
func exactSum(a, b vec.Vec) pair {
	hi := a.Add(b)
	return pair{hi, a.Sub(hi).Add(b)}
}

func exactProduct(a, b vec.Vec) pair {
	hi := a.Mul(b)
	return pair{hi, a.MulSub(b, hi)}
}

func (p pair) times(v vec.Vec) pair {
	product := exactProduct(p.hi, v)
	product.lo.AccumulateProduct(p.lo, v)
	return product
}

// plus needs p to be 0 or no smaller than q in size.
func (p pair) plus(q pair) pair {
	lo := p.lo.Add(q.lo)
	total := exactSum(p.hi, q.hi)
	return pair{total.hi, total.lo.Add(lo)}
}

// fineLogOfParts is logOfParts to about 65 bits.
func fineLogOfParts(f *vec.File, k, d vec.Vec) pair {
	inverse := f.Const(1).Div(d.Add(f.Const(2)))
	s := d.Mul(inverse)
	lost := d.SubMul(s, f.Const(2)).SubMul(s, d).Mul(inverse)
	z := exactProduct(s, s)
	// What s lost counts at the derivative of atanh, 1 + z + z² + ...
	lost.AccumulateProduct(lost, z.hi.MulAdd(z.hi, z.hi))
	whole := pair{k.Mul(f.Const(approx.Ln2[0])), k.Mul(f.Const(approx.Ln2[1]))}
	total := whole.plus(pair{s.Add(s), lost.Add(lost)})

	cube := z.times(s)
	factor := exactSum(f.Const(approx.TwoThirds[0]), z.hi.Poly(approx.FineLog).Mul(z.hi))
	rest := cube.times(factor.hi)
	rest.lo.AccumulateProduct(cube.hi, factor.lo.Add(f.Const(approx.TwoThirds[1])))
	return total.plus(rest)
}

// expOfPair takes any t.hi. Where that is out of range t.lo may be anything, NaN included, so it is limited too.
func expOfPair(f *vec.File, t pair) vec.Vec {
	lo := f.Const(0.25).AtMost(t.lo).AtLeast(f.Const(-0.25))
	hi := t.hi.Clamp(-expLimit, expLimit)
	n := nearestMultiple(f, hi, math.Log2E)
	r := exactSum(remainder(f, hi, n, approx.Ln2[:1]), remainder(f, lo, n, approx.Ln2[1:]))
	r.lo.AccumulateProduct(r.lo, r.hi)
	r.lo.AccumulateProduct(r.hi.Poly(approx.FineExp), r.hi.Mul(r.hi))
	leading := exactSum(f.Const(1), r.hi)
	return leading.hi.Add(leading.lo.Add(r.lo)).Scale(n)
}

func pow(f *vec.File, x, y input) vec.Vec {
	unusual := append(notPositiveNormal(x), func() vec.Mask { return y().Abs().Is(vec.NotLess, math.Inf(1)) })
	return f.Either(unusual, func() vec.Vec { return powOfAny(f, x, y) }, func() vec.Vec {
		k, d := logParts(f, x())
		return expOfPair(f, fineLogOfParts(f, k, d).times(y()))
	})
}

func powOfAny(f *vec.File, x, y input) vec.Vec {
	size := func() vec.Vec { return x().Abs() }
	k, d := logPartsOfPositive(f, size())
	exponent := fineLogOfParts(f, k, d)
	exponent.hi = withLogLimits(f, exponent.hi, size)
	// A finite stand-in for an infinite y gives the same limits, and 1 for a base of -1.
	power := expOfPair(f, exponent.times(y().Clamp(-math.MaxFloat64, math.MaxFloat64)))

	half := y().Mul(f.Const(0.5))
	odd := half.Sub(half.Floor()).Is(vec.Equal, 0.5)
	power = power.Or(y().Floor().Compare(vec.Equal, y()).Keep(odd.Keep(x().SignBit())))

	fractional := y().Floor().Compare(vec.Less, y()).Keep(f.Const(math.NaN()))
	power = power.Or(x().Is(vec.Less, 0).Keep(x().Is(vec.Greater, math.Inf(-1)).Keep(fractional)))

	power = x().Is(vec.Equal, 1).Select(f.Const(1), power)
	return y().Is(vec.Equal, 0).Select(f.Const(1), power)
}
