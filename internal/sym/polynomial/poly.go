// Package polynomial finds all real solutions of polynomial equations in exact arithmetic, whatever their
// multiplicity and however far out they lie, and decides the signs of other polynomials at them.
//
// Formulas become polynomials with rational coefficients, with a further variable for each radical. A Gröbner basis
// shows whether they have finitely many complex solutions. If so, a rational univariate representation turns each
// into a root of one polynomial in one variable, whose real roots Descartes's rule isolates.
package polynomial

import (
	"cmp"
	"math/big"
	"slices"

	"gdsh/internal/base/budget"
)

// maxVars bounds the variables, those for radicals included, and maxDegree the degree of a monomial.
const maxVars, maxDegree = 16, 1000

// monomial holds the exponent of each variable.
type monomial [maxVars]int16

func (m monomial) degree() (sum int) {
	for _, k := range m {
		sum += int(k)
	}
	return sum
}

// compare is the graded reverse lexicographic order.
func (m monomial) compare(n monomial) int {
	order := cmp.Compare(m.degree(), n.degree())
	for i := maxVars - 1; i >= 0 && order == 0; i-- {
		order = cmp.Compare(n[i], m[i])
	}
	return order
}

func (m monomial) times(n monomial) monomial {
	for i, k := range n {
		m[i] += k
	}
	return m
}

func (m monomial) over(n monomial) monomial {
	for i, k := range n {
		m[i] -= k
	}
	return m
}

func (m monomial) lcm(n monomial) monomial {
	for i, k := range n {
		m[i] = max(m[i], k)
	}
	return m
}

func (m monomial) divides(n monomial) bool { return m.lcm(n) == n }

func unit(variable int) (m monomial) {
	m[variable] = 1
	return m
}

type term struct {
	c *big.Rat
	m monomial
}

// poly is a sum of terms, the greatest first. Neither it nor its coefficients change once made.
type poly []term

var one, minusOne = big.NewRat(1, 1), big.NewRat(-1, 1)

func constant(c *big.Rat) poly {
	if c.Sign() == 0 {
		return nil
	}
	return poly{{c: c}}
}

// arithmetic charges its work to a budget. Once that has run out, its results mean nothing.
type arithmetic struct{ *budget.Budget }

func (a arithmetic) failed() bool { return a.Err() != nil }

// mulAdd returns x + y*z, where a nil x is 0. Reducing a fraction costs about the square of its length.
func (a arithmetic) mulAdd(x, y, z *big.Rat) *big.Rat {
	result := new(big.Rat)
	if y.IsInt() && z.IsInt() && (x == nil || x.IsInt()) {
		result.Num().Mul(y.Num(), z.Num())
		if x != nil {
			result.Num().Add(result.Num(), x.Num())
		}
		a.Spend(1 + len(result.Num().Bits())/8)
		return result
	}
	result.Mul(y, z)
	if x != nil {
		result.Add(result, x)
	}
	words := len(result.Num().Bits()) + len(result.Denom().Bits())
	a.Spend(4 + 2*words + words*words/32)
	return result
}

// addMultiple returns p + factor*q.
func (a arithmetic) addMultiple(p poly, factor term, q poly) poly {
	if !a.Spend(len(p)/8) || len(q) > 0 && factor.m.degree()+q[0].m.degree() > maxDegree {
		a.Spend(a.Left() + 1)
		return nil
	}
	sum := make(poly, 0, len(p)+len(q))
	for _, t := range q {
		m := t.m.times(factor.m)
		for len(p) > 0 && p[0].m.compare(m) > 0 {
			sum, p = append(sum, p[0]), p[1:]
		}
		var like *big.Rat
		if len(p) > 0 && p[0].m == m {
			like, p = p[0].c, p[1:]
		}
		if c := a.mulAdd(like, factor.c, t.c); c.Sign() != 0 {
			sum = append(sum, term{c, m})
		}
	}
	return append(sum, p...)
}

func (a arithmetic) add(p, q poly) poly { return a.addMultiple(p, term{c: one}, q) }
func (a arithmetic) sub(p, q poly) poly { return a.addMultiple(p, term{c: minusOne}, q) }

func (a arithmetic) mul(p, q poly) (product poly) {
	for _, t := range p {
		product = a.addMultiple(product, t, q)
	}
	return product
}

func (a arithmetic) pow(p poly, k int) poly {
	power := constant(one)
	for ; k > 0 && !a.failed(); k-- {
		power = a.mul(p, power)
	}
	return power
}

// reduce returns the remainder of p by polynomials whose leading coefficients are 1.
func (a arithmetic) reduce(p poly, divisors []poly) (remainder poly) {
	for len(p) > 0 && a.Spend(1+len(divisors)/4) {
		lead := p[0]
		if i := slices.IndexFunc(divisors, func(d poly) bool { return d[0].m.divides(lead.m) }); i >= 0 {
			p = a.addMultiple(p[1:], term{new(big.Rat).Neg(lead.c), lead.m.over(divisors[i][0].m)}, divisors[i][1:])
		} else {
			remainder, p = append(remainder, lead), p[1:]
		}
	}
	return remainder
}

// groebner returns a minimal Gröbner basis, by Buchberger's algorithm with his two criteria, least pairs first.
func (a arithmetic) groebner(generators []poly) []poly {
	type pair struct {
		i, j int
		lcm  monomial
	}
	var all, basis []poly
	var pairs []pair
	include := func(p poly) {
		p = a.reduce(p, basis)
		if len(p) == 0 || !a.Spend(len(pairs)+len(all)) {
			return
		}
		p = a.addMultiple(nil, term{c: new(big.Rat).Inv(p[0].c)}, p)
		if a.failed() {
			return
		}
		lead := p[0].m
		pairs = slices.DeleteFunc(pairs, func(s pair) bool { // the chain criterion
			return lead.divides(s.lcm) && lead.lcm(all[s.i][0].m) != s.lcm && lead.lcm(all[s.j][0].m) != s.lcm
		})
		for i, q := range all {
			if lcm := lead.lcm(q[0].m); lcm != lead.times(q[0].m) {
				pairs = append(pairs, pair{i, len(all), lcm})
			}
		}
		all = append(all, p)
		basis = append(slices.DeleteFunc(basis, func(q poly) bool { return lead.divides(q[0].m) }), p)
	}
	for _, p := range generators {
		include(p)
	}
	for len(pairs) > 0 && a.Spend(len(pairs)) {
		s := slices.MinFunc(pairs, func(s, t pair) int { return s.lcm.compare(t.lcm) })
		pairs = slices.DeleteFunc(pairs, func(t pair) bool { return t == s })
		p, q := all[s.i], all[s.j]
		raised := a.addMultiple(nil, term{one, s.lcm.over(p[0].m)}, p)
		include(a.addMultiple(raised, term{minusOne, s.lcm.over(q[0].m)}, q))
	}
	return basis
}
