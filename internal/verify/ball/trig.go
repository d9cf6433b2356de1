package ball

import (
	"math"
	"math/big"
	"sync/atomic"
)

// maxAngleBits bounds the angles that are reduced, since that takes as many bits of π.
const maxAngleBits = 1 << 13

// knownPi remembers the most precise π so far.
var knownPi atomic.Pointer[Ball]

// Pi returns π, by Machin's formula.
func (p Precision) Pi() Ball {
	pi := knownPi.Load()
	if pi == nil || !pi.IsAccurate(int(p)+2*guardBits) {
		q := 2*p + 4*guardBits
		arccot := func(k int64) Ball { return q.atanSeries(q.Div(Int(1), Int(k))) }
		fresh := q.Sub(arccot(5).Shift(4), arccot(239).Shift(2))
		pi = &fresh
		knownPi.Store(pi)
	}
	// A radius of its own keeps the result independent of what was asked before.
	return newBall(p.float().Set(pi.mid), powerOfTwo(3-int(p)))
}

// wave returns sin(x + quarters*π/2).
func (p Precision) wave(x Ball, quarters int64) Ball {
	switch {
	case !x.IsReal():
		return x
	case !x.upper().under(maxAngleBits) || !x.radius.under(-3):
		return aroundZero(powerOfTwo(0))
	}
	if !x.size.under(-1) {
		q := p + Precision(x.bitsAbovePoint())
		quarter := q.Pi().Shift(-1)
		count := nearest(q.Div(x, quarter))
		x = q.Sub(x, q.Mul(count, quarter))
		whole, _ := count.mid.Int(nil)
		quarters += whole.Mod(whole, big.NewInt(4)).Int64()
	}
	first, degree := x, int64(1)
	if quarters%2 == 1 {
		first, degree = Int(1), 0
	}
	ratio := p.Mul(x, x).Neg()
	y := p.series(first, func(k int64, term Ball) Ball {
		return p.Div(p.Mul(term, ratio), Int((2*k+degree-1)*(2*k+degree)))
	})
	if quarters%4 >= 2 {
		return y.Neg()
	}
	return y
}

func (p Precision) sin(x Ball) Ball { return p.wave(x, 0) }
func (p Precision) cos(x Ball) Ball { return p.wave(x, 1) }
func (p Precision) tan(x Ball) Ball { return p.Div(p.sin(x), p.cos(x)) }

func (p Precision) atanSeries(x Ball) Ball { return p.oddSeries(x, p.Mul(x, x).Neg()) }

// atan corrects a float64 estimate by the small angle that is left after turning back by it.
func (p Precision) atan(x Ball) Ball {
	switch {
	case !x.IsReal():
		return x
	case x.upper().under(-8):
		return p.atanSeries(x)
	case !x.lower().under(8):
		return p.Sub(p.Mul(p.Pi(), sign(x)).Shift(-1), p.atanSeries(p.Div(Int(1), x)))
	case !x.IsExact():
		return p.atan(x.center()).widen(x.radius)
	}
	estimate := Float(math.Atan(x.Float64()))
	sin, cos := p.sin(estimate), p.cos(estimate)
	return p.Add(estimate, p.atanSeries(p.Div(p.Sub(p.Mul(x, cos), sin), p.Add(cos, p.Mul(x, sin)))))
}

// atan2 is 0 at the origin and π on the negative x axis.
func (p Precision) atan2(y, x Ball) Ball {
	switch {
	case !x.IsReal() || !y.IsReal():
		return notReal(x, y)
	case x.IsPositive():
		return p.atan(p.Div(y, x))
	case y.IsNonZero():
		return p.Sub(p.Mul(p.Pi(), sign(y)).Shift(-1), p.atan(p.Div(x, y)))
	case y.IsZero() && x.IsZero():
		return y
	case y.IsZero() && x.IsNegative():
		return p.Pi()
	}
	return aroundZero(powerOfTwo(2))
}

// leg returns sqrt(1 - x^2).
func (p Precision) leg(x Ball) Ball { return p.sqrt(p.Mul(p.Sub(Int(1), x), p.Add(Int(1), x))) }

func (p Precision) asin(x Ball) Ball { return p.atan2(x, p.leg(x)) }
func (p Precision) acos(x Ball) Ball { return p.atan2(p.leg(x), x) }
