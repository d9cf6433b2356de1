package algebra

import (
	"math/big"
	"slices"
)

// poly is a sum of terms with distinct monomials, the greatest first.
// The functions in this file treat atoms as free, ignoring their relations.
type poly []term

// collect sorts terms, which it takes over, and adds those that are alike.
func collect(terms []term) poly {
	slices.SortFunc(terms, func(a, b term) int { return b.m.compare(a.m) })
	p := terms[:0]
	for _, t := range terms {
		if last := len(p) - 1; last >= 0 && p[last].m.compare(t.m) == 0 {
			p[last].c = new(big.Rat).Add(p[last].c, t.c)
		} else {
			p = append(p, t)
		}
	}
	return slices.DeleteFunc(p, term.isZero)
}

// weight is the cost of using p in a product: its terms, counted more if they are long.
func (p poly) weight() int {
	weight := 0
	for _, t := range p {
		weight += 1 + len(t.m)/4 + (t.c.Num().BitLen()+t.c.Denom().BitLen())/512
	}
	return weight
}

func (r *ring) times(p, q poly) poly {
	if !r.spend(p.weight() * q.weight()) {
		return nil
	}
	terms := make([]term, 0, len(p)*len(q))
	for _, a := range p {
		for _, b := range q {
			terms = append(terms, a.times(b))
		}
	}
	return collect(terms)
}

// minusMultiple returns p - factor*q.
func (r *ring) minusMultiple(p, factor, q poly) poly {
	if !r.spend(len(p) / 4) {
		return nil
	}
	terms := r.times(factor, q)
	for i, t := range terms {
		terms[i] = t.neg()
	}
	return collect(append(terms, p...))
}

// divide returns the quotient and remainder of p by d. If exactly is set it stops at the first term left over.
func (r *ring) divide(p, d poly, exactly bool) (quotient, remainder poly) {
	for len(p) > 0 && len(d) > 0 && !r.failed {
		step := p[0].over(d[0])
		if !slices.ContainsFunc(step.m, power.isBelow) {
			quotient, p = append(quotient, step), r.minusMultiple(p, poly{step}, d)
			continue
		}
		remainder, p = append(remainder, p[0]), p[1:]
		if exactly {
			break
		}
	}
	return quotient, remainder
}

// quotient returns p/d, or nil if that is no polynomial.
func (r *ring) quotient(p, d poly) poly {
	// The least terms must divide too, which turns most candidates away at once.
	if len(p) == 0 || len(d) == 0 || slices.ContainsFunc(p[len(p)-1].m.over(d[len(d)-1].m), power.isBelow) {
		return nil
	}
	quotient, remainder := r.divide(p, d, true)
	if len(remainder) > 0 || r.failed {
		return nil
	}
	return quotient
}

// commonMonomial returns the least power of each atom among terms.
func commonMonomial(terms []term) monomial {
	common := terms[0].m
	for _, t := range terms[1:] {
		common = common.merge(t.m, func(a, b exponent) exponent { return min(a, b) })
	}
	return common
}

// primitive returns p, which is not empty, as a term times a polynomial
// with whole coefficients, the first of them positive, and no common factor.
func (p poly) primitive() (content term, rest poly) {
	above, below := new(big.Int), big.NewInt(1)
	for _, t := range p {
		above.GCD(nil, nil, above, t.c.Num())
		shared := new(big.Int).GCD(nil, nil, below, t.c.Denom())
		below.Mul(below, shared.Quo(t.c.Denom(), shared))
	}
	if p[0].c.Sign() < 0 {
		above.Neg(above)
	}
	content = term{new(big.Rat).SetFrac(above, below), commonMonomial(p)}
	rest = make(poly, len(p))
	for i, t := range p {
		rest[i] = t.over(content)
	}
	return content, rest
}

// atoms returns the atoms of p, oldest first.
func (p poly) atoms() []*atom {
	var all monomial
	for _, t := range p {
		all = all.merge(t.m, func(_, _ exponent) exponent { return whole })
	}
	atoms := make([]*atom, len(all))
	for i, each := range all {
		atoms[i] = each.atom
	}
	return atoms
}
