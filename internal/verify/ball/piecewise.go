package ball

import "gdsh/internal/ir/op"

func sign(x Ball) Ball {
	if x.IsZero() || x.IsNonZero() {
		return Int(int64(x.mid.Sign()))
	}
	return aroundZero(powerOfTwo(0))
}

func (p Precision) floor(x Ball) Ball {
	switch excess := p.fraction(x); {
	case excess.IsZero() || excess.IsPositive():
		return nearest(x)
	case excess.IsNegative():
		return p.Sub(nearest(x), Int(1))
	}
	return x.widen(powerOfTwo(0))
}

func (p Precision) ceil(x Ball) Ball { return p.floor(x.Neg()).Neg() }

func (p Precision) roundToEven(x Ball) Ball {
	above := p.Add(x, Float(0.5))
	if above.isWhole() {
		return p.floor(above.Shift(-1)).Shift(1)
	}
	return p.floor(above)
}

func (p Precision) max(x, y Ball) Ball {
	if x.mid.Cmp(y.mid) < 0 {
		x, y = y, x
	}
	if p.Sub(x, y).IsPositive() {
		return x
	}
	return x.widen(y.radius)
}

func (p Precision) min(x, y Ball) Ball { return p.max(x.Neg(), y.Neg()).Neg() }

// decided returns the value of a condition: 1, 0, or a ball that holds both.
func decided(holds, fails bool) Ball {
	if holds || fails {
		return Float(op.Truth(holds))
	}
	return Float(0.5).widen(powerOfTwo(-1))
}

// isTrue reports whether x certainly counts as true. As in float64, something undefined does.
func (x Ball) isTrue() bool { return x.undefined || x.IsNonZero() }

func not(x Ball) Ball { return decided(x.IsZero(), x.isTrue()) }

// condition returns the value of a condition on two arguments, which need not be real.
func (p Precision) condition(o op.Op, x, y Ball) Ball {
	switch difference := p.Sub(x, y); o {
	case op.Less:
		return decided(difference.IsNegative(), difference.IsPositive() || difference.IsZero() || difference.undefined)
	case op.LessEq:
		return decided(difference.IsNegative() || difference.IsZero(), difference.IsPositive() || difference.undefined)
	case op.Equal:
		return not(difference)
	case op.NotEqual:
		return not(not(difference))
	case op.And:
		return decided(x.isTrue() && y.isTrue(), x.IsZero() || y.IsZero())
	}
	return decided(x.isTrue() || y.isTrue(), x.IsZero() && y.IsZero())
}

func (p Precision) where(condition, a, b Ball) Ball {
	switch {
	case condition.isTrue():
		return a
	case condition.IsZero():
		return b
	}
	if gap := p.Sub(a, b); gap.IsReal() {
		return a.widen(gap.upper())
	}
	return outsideIf(a.undefined && b.undefined)
}
