package ball

import (
	"math"

	"gdsh/internal/ir/op"
)

// The functions of this package that are not exported take real balls, unless they are built
// only from arithmetic. exp and log take any, since the others are built on them.

// maxExpBits bounds the argument of exp: e^(2^27) is under 2^maxExponent.
const maxExpBits = 27

// exp halves its argument until the series is short, and then squares the sum as often.
func (p Precision) exp(x Ball) Ball {
	switch {
	case !x.IsReal():
		return x
	case x.IsZero():
		return Int(1)
	case x.IsNegative() && !x.lower().under(maxExpBits):
		return aroundZero(powerOfTwo(-1 << maxExpBits))
	case !x.upper().under(maxExpBits + 1):
		return Unknown()
	}
	halvings := max(x.upper().exponent+p.smallBits(), 0)
	p += Precision(halvings)
	y := p.Add(Int(1), p.expm1Series(x.Shift(-halvings)))
	for range halvings {
		y = p.Mul(y, y)
	}
	return y
}

// smallBits returns how many bits under 1 an argument should be for its series to be worth summing.
func (p Precision) smallBits() int { return int(math.Sqrt(float64(p))) }

func (p Precision) expm1Series(x Ball) Ball {
	return p.series(x, func(k int64, term Ball) Ball { return p.Div(p.Mul(term, x), Int(k+1)) })
}

func (p Precision) expm1(x Ball) Ball {
	if x.IsReal() && x.upper().under(-4) {
		return p.expm1Series(x)
	}
	return p.Sub(p.exp(x), Int(1))
}

// log corrects a float64 estimate y by log(x) = y + log(x*exp(-y)), whose series is short.
func (p Precision) log(x Ball) Ball {
	switch {
	case !x.IsPositive():
		return outsideIf(x.undefined || x.IsZero() || x.IsNegative())
	case !x.IsExact():
		return p.log(x.center()).widen(x.radius.div(x.lower()))
	}
	if excess := p.Sub(x, Int(1)); excess.IsReal() && excess.upper().under(-8) {
		return p.log1p(excess)
	}
	estimate := Float(math.Log(x.size.fraction) + float64(x.size.exponent)*math.Ln2)
	if excess := p.Sub(p.Mul(x, p.exp(estimate.Neg())), Int(1)); excess.IsReal() && excess.upper().under(-8) {
		return p.Add(estimate, p.log1p(excess))
	}
	return Unknown()
}

func (p Precision) log1p(x Ball) Ball {
	if !x.IsReal() || !x.upper().under(-8) {
		return p.log(p.Add(Int(1), x))
	}
	z := p.Div(x, p.Add(Int(2), x))
	return p.oddSeries(z, p.Mul(z, z)).Shift(1)
}

// oddSeries returns z*(1 + ratio/3 + ratio^2/5 + ...): atanh(z) for a ratio of z^2, atan(z) for -z^2.
// The ratio must be at most 1/2 in size.
func (p Precision) oddSeries(z, ratio Ball) Ball {
	power := z
	return p.series(z, func(k int64, _ Ball) Ball {
		power = p.Mul(power, ratio)
		return p.Div(power, Int(2*k+1))
	})
}

// logBase is exact on the whole powers of the base that x can hold.
func (p Precision) logBase(x Ball, base int64) Ball {
	y := p.Div(p.log(x), p.log(Int(base)))
	if x.IsExact() && y.IsReal() {
		whole := nearest(y)
		if p.Sub(x, p.pow(Int(base), whole)).IsZero() {
			return whole
		}
	}
	return y
}

func (p Precision) log2(x Ball) Ball  { return p.logBase(x, 2) }
func (p Precision) log10(x Ball) Ball { return p.logBase(x, 10) }

func (p Precision) sinh(x Ball) Ball { return p.Sub(p.expm1(x), p.expm1(x.Neg())).Shift(-1) }
func (p Precision) cosh(x Ball) Ball { return p.Add(p.exp(x), p.exp(x.Neg())).Shift(-1) }

func (p Precision) tanh(x Ball) Ball {
	if x.IsPositive() {
		return p.tanh(x.Neg()).Neg()
	}
	excess := p.expm1(x.Shift(1))
	return p.Div(excess, p.Add(excess, Int(2)))
}

func (p Precision) asinh(x Ball) Ball {
	if x.IsNegative() {
		return p.asinh(x.Neg()).Neg()
	}
	square := p.Mul(x, x)
	return p.log1p(p.Add(x, p.Div(square, p.Add(Int(1), p.sqrt(p.Add(Int(1), square))))))
}

func (p Precision) acosh(x Ball) Ball {
	excess := p.Sub(x, Int(1))
	return p.log1p(p.Add(excess, p.Mul(p.sqrt(excess), p.sqrt(p.Add(x, Int(1))))))
}

func (p Precision) atanh(x Ball) Ball { return p.Sub(p.log1p(x), p.log1p(x.Neg())).Shift(-1) }

func (p Precision) sigmoid(x Ball) Ball {
	if x.IsNegative() {
		small := p.exp(x)
		return p.Div(small, p.Add(Int(1), small))
	}
	return p.Div(Int(1), p.Add(Int(1), p.exp(x.Neg())))
}

func (p Precision) softplus(x Ball) Ball {
	if x.IsPositive() {
		return p.Add(x, p.softplus(x.Neg()))
	}
	return p.log1p(p.exp(x))
}

// lambertw refines the float64 value by Newton's method, and bounds its error by a change of sign in w*exp(w) - x.
func (p Precision) lambertw(x Ball) Ball {
	if x.IsZero() {
		return x
	}
	excess := func(w Ball) Ball { return p.Sub(p.Mul(w, p.exp(w)), x) }
	w := Float(op.LambertW.Unary()(x.Float64()))
	var step Ball
	for bits := Precision(8); bits < 4*p && w.IsReal(); bits *= 2 {
		step = p.Div(excess(w.center()), p.Mul(p.exp(w.center()), p.Add(w.center(), Int(1))))
		w = p.Sub(w.center(), step)
	}
	if !w.IsReal() {
		return outsideIf(excess(Int(-1)).IsPositive())
	}
	reach := newBall(step.upper().add(w.size.shift(-int(p))).shift(3).float(), magnitude{})
	below, above := (2*p).Sub(w.center(), reach), (2*p).Add(w.center(), reach)
	if !excess(below).IsNegative() || !excess(above).IsPositive() {
		return Unknown()
	}
	return w.center().widen(reach.upper().shift(1))
}
