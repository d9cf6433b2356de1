package ball

// erf sums 2/sqrt(π) * exp(-x^2) * (x + 2x^3/3 + 4x^5/15 + ...), whose terms have one sign.
func (p Precision) erf(x Ball) Ball {
	if !x.IsExact() { // the slope is under 2*exp(-x^2)
		least := newBall(x.lower().float(), magnitude{})
		slope := powerOfTwo(1)
		if decay := p.exp(p.Mul(least, least).Neg()); decay.IsReal() {
			slope = slope.mul(decay.upper())
		}
		return p.erf(x.center()).widen(slope.mul(x.radius))
	}
	square := p.Mul(x, x)
	if estimate := x.Float64(); estimate*estimate > float64(p) { // then 1 - |erf(x)| < exp(-x^2) < 2^-p
		return Int(int64(x.mid.Sign())).widen(powerOfTwo(-int(p)))
	}
	sum := p.series(x, func(k int64, term Ball) Ball { return p.Div(p.Mul(term, square), Float(float64(k)+0.5)) })
	return p.Div(p.Mul(sum, p.exp(square.Neg())), p.sqrt(p.Pi())).Shift(1)
}

func (p Precision) erfc(x Ball) Ball {
	if !x.IsPositive() {
		return p.Sub(Int(1), p.erf(x))
	}
	return p.Mul(p.erfcx(x), p.exp(p.Mul(x, x).Neg()))
}

// erfcx sums the asymptotic series where that reaches the precision: on the positive numbers its error is less than
// the first term left out (DLMF 7.12.1). Elsewhere it takes 1 - erf(x) with the bits that cancel to spare.
func (p Precision) erfcx(x Ball) Ball {
	square, estimate := p.Mul(x, x), max(x.Float64(), 0)
	switch {
	case !x.IsExact() && x.IsPositive(): // the derivative is under 2*erfcx(x) in size, and the function falls
		center := p.erfcx(x.center())
		if !center.IsReal() || !x.radius.under(-2) {
			return aroundZero(powerOfTwo(0))
		}
		return center.widen(center.upper().mul(x.radius).shift(2))
	case !x.IsPositive() || estimate*estimate < 2*float64(p):
		p += Precision(1.5 * min(estimate*estimate, 2*float64(p)))
		return p.Mul(p.exp(p.Mul(x, x)), p.Sub(Int(1), p.erf(x)))
	}
	sum := p.series(Int(1), func(k int64, term Ball) Ball { return p.Div(p.Mul(term, Float(0.5-float64(k))), square) })
	return p.Div(sum, p.Mul(x, p.sqrt(p.Pi())))
}
