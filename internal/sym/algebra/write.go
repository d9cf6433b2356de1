package algebra

import (
	"math/big"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
)

// write returns the formula of t, with its exponentials joined and a minus sign taken into a difference.
func (r *ring) write(t term) *g.Node {
	c := t.c
	factors := []*g.Node{nil}
	var exponents []term
	for _, p := range slices.SortedStableFunc(slices.Values(t.m), func(p, q power) int { return p.rank() - q.rank() }) {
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

// rank puts sums after other factors, in the order of their first unknowns.
func (p power) rank() int {
	if p.kind != sumAtom {
		return -1
	}
	return p.value[0].m[0].index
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
	return sumOf(nodes)
}

// sumOf adds terms, writing 1 - x rather than -x + 1.
func sumOf(terms []*g.Node) *g.Node {
	if len(terms) == 2 && g.IsNegated(terms[0]) && !g.IsNegated(terms[1]) {
		return g.Add(terms[1], terms[0])
	}
	return g.Add(terms...)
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
