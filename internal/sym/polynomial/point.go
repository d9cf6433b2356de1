package polynomial

import (
	"context"
	"math/big"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/ir/graph"
)

// Point is a real solution of a system, known exactly. The points of one system are for one goroutine.
type Point struct {
	system *quotient
	t      *realRoot
}

// IsSibling reports whether two points are different solutions of one system.
func (p *Point) IsSibling(other *Point) bool { return p.system == other.system && p != other }

// Value returns a formula's value at p to 64 bits, and with the right sign. It reports false for a formula that
// cannot be written in the system's variables and radicals, that divides by 0 at p, or that takes too much work.
func (p *Point) Value(ctx context.Context, n *graph.Node) (*big.Float, bool) {
	q := p.system
	q.Budget = budget.New(ctx, MaxWork)
	f, ok := q.fractionOf(n)
	if !ok {
		return nil, false
	}
	above, below := p.valueOf(q.numerator(f.above)), p.valueOf(q.numerator(f.below))
	if below.Sign() == 0 || q.failed() {
		return nil, false
	}
	return above.Quo(above, below), true
}

func (p *Point) signOf(v poly) int {
	return p.valueOf(p.system.numerator(v)).Sign() * p.valueOf(p.system.unity).Sign()
}

// valueOf returns g(t) to 66 bits. It narrows the interval of t until the mean value theorem shows that many, unless
// a common factor with f shows that the value is 0.
func (p *Point) valueOf(coefficients []*big.Rat) *big.Float {
	const bits = 66
	q, g := p.system, integral(coefficients)
	zero := new(big.Float)
	if len(g) == 0 {
		return zero
	}
	steepest := g.derivative()
	for _, c := range steepest {
		c.Abs(c)
	}
	for round := 0; !q.failed(); round++ {
		t := p.t
		value := q.at(g, t.lo, t.shift)
		reach := new(big.Int).Abs(t.lo)
		doubt := q.at(steepest, reach.Add(reach, big.NewInt(1)), t.shift) // in the same unit as value
		if t.isExact || value.BitLen() > doubt.BitLen()+bits || len(g) == 1 {
			result := new(big.Float).SetPrec(2 * bits).SetInt(value)
			result.SetMantExp(result, -int(t.shift)*(len(g)-1))
			k := slices.IndexFunc(g, func(c *big.Int) bool { return c.Sign() != 0 })
			scale := new(big.Rat).Quo(coefficients[k], new(big.Rat).SetInt(g[k]))
			return result.Mul(result, new(big.Float).SetPrec(2*bits).SetRat(scale))
		}
		if round == 2 && q.isRootOf(q.gcd(q.f, g), t) {
			return zero
		}
		q.refine(q.f, t, bits)
	}
	return zero
}
