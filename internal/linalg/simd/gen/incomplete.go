package main

// The incomplete beta function, and as its limit the incomplete gamma function, by the method of op's fraction.go:
// the continued fraction of DiDonato and Morris (1992), after a factor that is a ratio of Poisson terms.

import (
	"math"

	"gdsh/internal/linalg/simd/gen/vec"
)

const (
	// leastShape keeps the tail that is 1 less the other above 1/100.
	leastShape = 1.0 / 16
	// mostForSmaller is the shape from which the expansions of package op are quicker than the fraction.
	mostForSmaller = 1e5
	// mostForLarger keeps the square of the rounding of x, times a shape, below rounding.
	mostForLarger = 1e15
	// endless is a second shape with which the beta function is the gamma function, to rounding.
	endless = 0x1p200
)

// refusesIncomplete takes the shapes and then x, which must not underflow when a shape divides it.
func refusesIncomplete(f *vec.File, in []input) vec.Mask {
	a, b, x := in[0], in[len(in)-2], in[len(in)-1]
	refused := x().Abs().Is(vec.Less, 1/squareLimit).Keep(x().Abs())
	refused = outside(leastShape, mostForSmaller)(a().AtMost(b())).Select(f.Const(1), refused)
	return outside(0, mostForLarger)(a().Add(b())).Select(f.Const(1), refused).Is(vec.NotEqual, 0)
}

// gammaInc returns the lower tail, or the upper one.
func gammaInc(upper bool) formula {
	return func(f *vec.File, in []input) vec.Vec {
		x := func() vec.Vec { return in[1]().AtMost(f.Const(endless / 2)) }
		factor := exp(f, held(logPoisson(f, in[0], x)))
		t := quickerTail(f, in[0](), f.Const(endless), x().Abs().Mul(f.Const(1/endless)), f.Const(1), factor)
		if upper {
			return t.signed.SelectBySign(t.signed.Abs(), f.Const(1).Sub(t.signed))
		}
		return t.lower(f)
	}
}

func betaInc(f *vec.File, in []input) vec.Vec { return betaTail(f, in[0], in[1], in[2]).lower(f) }

func betaTail(f *vec.File, a, b, x input) tail {
	n, y := func() vec.Vec { return a().Add(b()) }, func() vec.Vec { return f.Const(1).Sub(x()) }
	share := func(x input) input { return func() vec.Vec { return n().Mul(x()) } }
	factor := exp(f, held(logPoisson(f, b, share(y)).Sub(logPoisson(f, n, n)).Add(logPoisson(f, a, share(x)))))
	return quickerTail(f, a(), b(), x().Clamp(0, 1), y().Clamp(0, 1), factor)
}

// betaIncStep moves dst towards betaincinv(x, y, z) by a step of Halley's method, as package op does. It negates an
// entry that has arrived, leaves a negative one alone, and gives NaN for what it refuses.
func betaIncStep(f *vec.File) {
	elementwise(f, []string{"x", "y", "z", "dst"}, func(_ vec.Step, in []input) vec.Vec {
		a, b, p, old := in[0], in[1], in[2], in[3]
		finiteB := func() vec.Vec { return b().Is(vec.Equal, endless).Select(a(), b()) }
		x := held(refusesIncomplete(f, []input{a, finiteB, old}).Select(f.Const(math.NaN()), old().AtLeast(f.Const(0))))
		t := betaTail(f, a, b, x)
		excess := logarithm(f, held(t.signed.Abs().Div(t.signed.SelectBySign(f.Const(1).Sub(p()), p()))))
		newton := excess.Div(t.derivative)
		back := newton.Div(f.Const(1).SubMul(newton.Mul(f.Const(0.5)), t.score.Sub(t.derivative)).AtLeast(f.Const(0.5)))
		odds := exp(f, held(back.Xor(t.signed.SignBit())))
		next := old().Div(f.Const(1).Sub(old()).MulAdd(odds, old()))
		next = excess.Abs().Is(vec.Less, 1e-6).Select(next.Neg(), next)
		return old().Is(vec.Less, 0).Select(old(), next)
	})
}

// logPoisson returns log(x^a*exp(-x)/a!), by Stirling's series at a shifted a.
func logPoisson(f *vec.File, a, x input) vec.Vec {
	z := func() vec.Vec { return a().Add(f.Const(stirlingStart)) }
	inverse := f.Const(1).Div(z())
	rising := a().Add(f.Const(1)).Mul(inverse)
	for k := 2.0; k < stirlingStart; k++ {
		rising = rising.Mul(a().Add(f.Const(k)).Mul(inverse))
	}
	rest := logOfNormal(f, rising.Mul(rising).Mul(inverse).Mul(f.Const(0.5/math.Pi))).Mul(f.Const(0.5))
	rest = rest.SubMul(stirlingSeries(inverse, func(n float64) float64 { return n * (n - 1) }), inverse)
	ratio := x().Div(z())
	lost := x().SubMul(ratio, z()).Div(x().AtLeast(f.Const(smallestNormal))) // in rounding the ratio
	rest = a().MulAdd(lost, rest)
	return logarithm(f, held(ratio)).MulSub(a(), x().Sub(z())).Add(rest)
}

// A tail is the probability on one side of x.
type tail struct {
	signed vec.Vec // negative for the upper side
	// These are the derivatives of its log and of the log of the density, by the log odds of that side.
	derivative, score vec.Vec
}

func (t tail) lower(f *vec.File) vec.Vec {
	return t.signed.SelectBySign(f.Const(1).Add(t.signed), t.signed)
}

// quickerTail returns the tail whose fraction converges faster, given y = 1 - x and x^a*y^b*(a + b)!/(a!*b!).
func quickerTail(f *vec.File, a, b, x, y, factor vec.Vec) tail {
	one := func() vec.Vec { return f.Const(1) }
	side := a.Add(one()).SubMul(x, a.Add(b).Add(f.Const(2)))
	a, b = side.SelectBySign(b, a), side.SelectBySign(a, b)
	x, y = side.SelectBySign(y, x), side.SelectBySign(x, y)
	factor = factor.Xor(side.SignBit())

	gap, reciprocal := a.MulSub(y, b.Mul(x)).Add(one()), one().Div(a.Add(one()))
	fraction, ratio, m := gap.Mul(reciprocal), f.Zeros(a.Len()), f.Zeros(1)
	u, weight := reciprocal.Add(ratio), ratio.Add(one())
	f.Repeat(func() vec.Mask {
		u.Set(u.Mul(a.Add(b).Add(m)).Mul(x))
		m.Accumulate(one())
		v := b.Sub(m).Mul(reciprocal).Mul(x).Mul(m)
		u.Set(u.Mul(v)) // for now the partial numerator
		ratio.Set(u.MulAdd(ratio, v.Add(m)))
		weight.Set(weight.Mul(u))
		reciprocal.Set(one().Div(a.Add(m.Add(m).Add(one()))))
		u.Set(a.Add(m).Mul(reciprocal))
		ratio.AccumulateProduct(u, f.Const(2).Sub(x).MulAdd(m, gap))
		ratio.Set(one().Div(ratio))
		weight.Set(weight.Mul(ratio)) // for now the change
		fraction.Accumulate(weight)
		goesOn := weight.Abs().Mul(f.Const(0x1p55)).Compare(vec.Greater, fraction)
		weight.Set(goesOn.Keep(weight.Mul(ratio).Neg()))
		return goesOn
	})
	return tail{factor.Mul(b.Div(a.Add(b).Mul(fraction))), a.Mul(fraction), gap.Sub(one())}
}
