package algebra

import (
	"math/big"
	"slices"

	g "gdsh/internal/graph"
	"gdsh/internal/number"
)

// write returns the formula of t, with its exponentials joined and a minus sign taken into a difference.
func (r *ring) write(t term) *g.Node {
	c := t.c
	factors := []*g.Node{nil}
	var exponents []term
	for _, p := range t.m {
		base := p.node
		switch {
		case p.kind == expAtom:
			exponents = append(exponents, p.arg.times(term{c: p.k.rat()}))
			continue
		case c.Sign() < 0 && p.isDifference():
			c, base = new(big.Rat).Neg(c), r.writeSum(p.value.negated())
		}
		factors = append(factors, g.Pow(base, g.Num(number.Rat(p.k.rat()))))
	}
	if len(exponents) > 0 {
		factors = append(factors, g.Exp(r.writeSum(exponents)))
	}
	factors[0] = r.writeNumber(c)
	return g.Mul(factors...)
}

// isDifference reports whether p is an odd power of a sum that has a negative term.
func (p power) isDifference() bool {
	return p.kind == sumAtom && p.k%whole == 0 && !p.k.isEven() && slices.ContainsFunc(p.value, term.isNegated)
}

func (t term) isNegated() bool { return t.c.Sign() < 0 }

func (p poly) negated() poly {
	negated := make(poly, len(p))
	for i, t := range p {
		negated[i] = t.neg()
	}
	return negated
}

func (r *ring) writeSum(terms []term) *g.Node {
	nodes := make([]*g.Node, len(terms))
	for i, t := range terms {
		nodes[i] = r.write(t)
	}
	if len(nodes) == 2 && g.IsNegated(nodes[0]) && !g.IsNegated(nodes[1]) {
		slices.Reverse(nodes)
	}
	return g.Add(nodes...)
}

func (r *ring) writeNumber(c *big.Rat) *g.Node {
	if max(c.Num().BitLen(), c.Denom().BitLen()) > number.MaxBits {
		r.failed = true // it would be rounded
		return g.One
	}
	if r.decimals && !c.IsInt() {
		if places, ends := c.FloatPrec(); ends {
			decimal, _ := number.Parse(c.FloatString(places))
			return g.Num(decimal)
		}
	}
	return g.Num(number.Rat(c))
}
