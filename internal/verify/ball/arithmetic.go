package ball

import (
	"math"
	"math/big"
)

// Precision is the number of bits kept in the midpoint of a result, at least 64.
// A well-conditioned operation has a radius of about 2^-bits of its result.
type Precision int

// guardBits are added to the precision inside a function, to absorb the rounding of its steps.
const guardBits = 24

func (p Precision) float() *big.Float { return new(big.Float).SetPrec(uint(p)) }

func (p Precision) round(x Ball) Ball {
	if !x.IsReal() {
		return x
	}
	return rounded(p.float().Set(x.mid), x.radius)
}

// Add returns x + y.
func (p Precision) Add(x, y Ball) Ball {
	if !x.IsReal() || !y.IsReal() {
		return notReal(x, y)
	}
	if x.size.less(y.size) {
		x, y = y, x
	}
	if y.size.less(x.size.shift(-int(p) - 2)) { // math/big would align the two, however far apart
		return rounded(p.float().Set(x.mid), x.radius.add(y.upper()))
	}
	return rounded(p.float().Add(x.mid, y.mid), x.radius.add(y.radius))
}

// Sub returns x - y.
func (p Precision) Sub(x, y Ball) Ball { return p.Add(x, y.Neg()) }

// Mul returns x * y.
func (p Precision) Mul(x, y Ball) Ball {
	if !x.IsReal() || !y.IsReal() {
		return notReal(x, y)
	}
	return rounded(p.float().Mul(x.mid, y.mid), x.upper().mul(y.radius).add(y.size.mul(x.radius)))
}

// Div returns x / y.
func (p Precision) Div(x, y Ball) Ball {
	switch {
	case y.IsZero():
		return Undefined()
	case !x.IsReal() || !y.IsNonZero():
		return notReal(x, y)
	}
	least := y.lower()
	return rounded(p.float().Quo(x.mid, y.mid), x.radius.add(x.size.mul(y.radius).div(least)).div(least))
}

// sqrt bounds its error by |sqrt(x) - r| <= |x - r^2|/r, which also finds exact roots.
func (p Precision) sqrt(x Ball) Ball {
	switch {
	case x.IsZero():
		return x
	case !x.IsPositive():
		return outsideIf(x.undefined || x.IsNegative())
	}
	root := newBall(p.float().Sqrt(x.mid), magnitude{})
	if residual := (2 * p).Sub(x, (2*p).Mul(root, root)); residual.IsReal() {
		return root.widen(residual.upper().div(root.lower()))
	}
	return Unknown()
}

// outsideIf returns the result for an argument that is not known to be in the domain.
func outsideIf(certain bool) Ball { return Ball{undefined: certain} }

func (p Precision) powInt(x Ball, k int64) Ball {
	if k < 0 {
		return p.powInt(p.Div(Int(1), x), -k)
	}
	power := Int(1)
	for ; k > 0; k >>= 1 {
		if k&1 == 1 {
			power = p.Mul(power, x)
		}
		if k > 1 {
			x = p.Mul(x, x)
		}
	}
	return power
}

func (p Precision) pow(x, y Ball) Ball {
	if twice := y.Shift(1); twice.isWhole() && y.size.under(24) {
		k, _ := twice.mid.Int64()
		if k%2 == 0 {
			return p.powInt(x, k/2)
		}
		return p.powInt(p.sqrt(x), k)
	}
	switch {
	case x.IsPositive():
		p += Precision(min(y.bitsAbovePoint(), 64))
		return p.exp(p.Mul(y, p.log(x)))
	case x.IsZero() && y.IsPositive():
		return x
	case x.IsNegative() && y.Shift(-1).isWhole():
		return p.pow(x.Neg(), y)
	case x.IsNegative() && y.isWhole():
		return p.pow(x.Neg(), y).Neg()
	}
	return outsideIf(x.IsZero() && y.IsNegative() || x.IsNegative() && p.fraction(y).IsNonZero())
}

func (p Precision) cbrt(x Ball) Ball {
	switch {
	case x.IsZero():
		return x
	case x.IsNegative():
		return p.cbrt(x.Neg()).Neg()
	case !x.IsPositive():
		return aroundZero(powerOfTwo(int(math.Ceil(float64(x.upper().exponent) / 3))))
	}
	root := p.exp(p.Div(p.log(x), Int(3)))
	if short := (p / 3).round(root).center(); p.Sub(x, p.powInt(short, 3)).IsZero() {
		return short
	}
	return root
}

// nearest returns the integer nearest the midpoint of a real ball, exactly.
func nearest(x Ball) Ball {
	switch {
	case x.mid.IsInt():
		return x.center()
	case x.size.under(-1):
		return Int(0)
	}
	halfAway := new(big.Float).SetPrec(x.mid.Prec()+2).Add(x.mid, big.NewFloat(float64(x.mid.Sign())/2))
	whole, _ := halfAway.Int(nil)
	return bigInt(whole)
}

// fraction returns a real ball less its nearest integer. It is certainly not 0 only if x is certainly not whole.
func (p Precision) fraction(x Ball) Ball { return p.Sub(x, nearest(x)) }

// series sums terms from the first, getting term k from term k-1 by next. Once terms
// are negligible each must be at most half the one before, so that the last bounds the tail.
func (p Precision) series(first Ball, next func(k int64, term Ball) Ball) Ball {
	negligible := first.upper().shift(-int(p)).add(powerOfTwo(4 - maxExponent))
	sum, term := first, first
	for k := int64(1); term.IsReal() && negligible.less(term.upper()); k++ {
		term = next(k, term)
		sum = p.Add(sum, term)
	}
	return sum.widen(term.upper())
}
