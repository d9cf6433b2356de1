package algebra

import (
	"context"
	"maps"
	"slices"

	g "gdsh/internal/ir/graph"
)

// factorBudget is the work allowed for one search for factors, which may fail without harm.
const factorBudget = 5000

// factorise splits the polynomials of t along the factors that they repeat or share with each other or a guard.
func (r *ring) factorise(t term) term {
	for i := 0; i < len(t.m) && !r.failed; i++ {
		p := t.m[i]
		if p.kind != sumAtom || p.k%whole != 0 {
			continue
		}
		var divisor, rest poly
		found := r.attempt(factorBudget, func() {
			divisor = r.properDivisor(p.atom, t.m)
			rest = r.quotient(p.value, divisor)
		})
		if found && rest != nil {
			parts := r.mul(r.termOf(divisor), r.termOf(rest))
			if parts.m.degreeIn(p.atom) == 0 {
				t, i = r.mul(t.over(p.to(p.k)), r.pow(parts, p.k)), -1
			}
		}
	}
	return t
}

// properDivisor returns a divisor of the polynomial a that is neither a number nor all of it, or nil.
func (r *ring) properDivisor(a *atom, others monomial) poly {
	p := a.value
	isProper := func(d poly) bool { return len(d) > 1 && d[0].m.compare(p[0].m) != 0 }
	for _, other := range slices.Concat(others, r.guarded) {
		if other.kind == sumAtom && other.atom != a {
			if d := r.gcd(p, other.value); isProper(d) {
				return d
			}
		}
	}
	atoms := p.atoms()
	for _, v := range atoms {
		if d := r.contentIn(p, v); isProper(d) {
			return d
		}
	}
	if d := r.gcd(p, p.scaledDerivative(atoms[0])); isProper(d) {
		return d
	}
	return nil
}

// scaledDerivative returns v times the derivative of p by v. It shares the repeated factors of p.
func (p poly) scaledDerivative(v *atom) poly {
	terms := make([]term, len(p))
	for i, t := range p {
		terms[i] = t.times(term{c: t.m.degreeIn(v).rat()})
	}
	return collect(terms)
}

// coefficients returns p as a polynomial in v: its degree, and its coefficients with the highest first.
func (p poly) coefficients(v *atom) (exponent, []poly) {
	byDegree := map[exponent]poly{}
	for _, t := range p {
		k := t.m.degreeIn(v)
		byDegree[k] = append(byDegree[k], term{t.c, t.m.over(v.to(k).m)})
	}
	degrees := slices.Sorted(maps.Keys(byDegree))
	slices.Reverse(degrees)
	coefficients := make([]poly, len(degrees))
	for i, k := range degrees {
		coefficients[i] = byDegree[k]
	}
	return degrees[0], coefficients
}

// contentIn returns the greatest divisor of p that is free of v.
func (r *ring) contentIn(p poly, v *atom) poly {
	_, coefficients := p.coefficients(v)
	_, content := coefficients[0].primitive()
	for _, c := range coefficients[1:] {
		content = r.gcd(content, c)
	}
	return content
}

// gcd returns the greatest common divisor of p and q, monomials aside, by primitive remainder sequences.
func (r *ring) gcd(p, q poly) poly {
	if len(p) < 2 || len(q) < 2 || !r.spend(len(p)+len(q)) {
		return poly{integer(1)}
	}
	_, p = p.primitive()
	_, q = q.primitive()
	v := p[0].m[0].atom
	contentP, contentQ := r.contentIn(p, v), r.contentIn(q, v)
	common := r.gcd(contentP, contentQ)
	p, q = r.quotient(p, contentP), r.quotient(q, contentQ)
	for len(q) > 1 && !r.failed {
		remainder := r.pseudoRemainder(p, q, v)
		if len(remainder) == 0 {
			return r.times(common, q)
		}
		_, remainder = remainder.primitive()
		p, q = q, r.quotient(remainder, r.contentIn(remainder, v))
	}
	return common
}

// pseudoRemainder reduces a multiple of p below the degree of q in v.
func (r *ring) pseudoRemainder(p, q poly, v *atom) poly {
	degreeQ, ofQ := q.coefficients(v)
	for len(p) > 0 && !r.failed {
		degreeP, ofP := p.coefficients(v)
		if degreeP < degreeQ {
			break
		}
		p = r.minusMultiple(r.times(ofQ[0], p), r.times(ofP[0], poly{v.to(degreeP - degreeQ)}), q)
	}
	return p
}

// Factors returns, for each scalar formula, factors of which one is 0 just where it is, wherever it is defined in d.
// Denominators and factors that are never 0 are left out, and factors that the formulas share are split off. A
// formula that is always 0 has the factor 0. With isOpened, functions are first opened by every known identity.
// The result is nil if that takes too much work.
func (d Domain) Factors(ctx context.Context, isOpened bool, formulas ...*g.Node) [][]*g.Node {
	depth := surface
	if isOpened {
		depth = transcendental
	}
	r := newRing(ctx, d, depth, formulas...)
	terms := make([]term, len(formulas))
	for i, n := range formulas {
		terms[i] = r.normal(n)
		r.guarded = append(r.guarded, terms[i].m...)
	}
	factors := make([][]*g.Node, len(formulas))
	for i, t := range terms {
		factors[i] = r.vanishing(t)
	}
	if r.failed {
		return nil
	}
	return factors
}

func (r *ring) vanishing(t term) (factors []*g.Node) {
	if t.isZero() {
		return []*g.Node{g.Zero}
	}
	for _, p := range r.factorise(t).m {
		switch {
		case p.k < 0 || r.signsOf(p.atom)&Zero == 0:
		case p.kind == magnitudeAtom || p.kind == signAtom:
			factors = append(factors, r.vanishing(p.arg)...)
		default:
			factors = append(factors, p.node)
		}
	}
	return factors
}
