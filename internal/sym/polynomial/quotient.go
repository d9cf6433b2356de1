package polynomial

import (
	"math/big"
	"slices"
)

// The rational univariate representation (Rouillier, 1999). Polynomials modulo the equations form a space with a
// finite basis of monomials, and the trace of multiplying by v there is the sum of v over all complex solutions. If a
// linear form t tells the solutions apart, the traces of its powers give the polynomial f whose roots are its values,
// and those of v*t^i give a polynomial g[v] for which v = g[v](t)/g[1](t) at each solution.

// quotient is the space of polynomials modulo a Gröbner basis.
type quotient struct {
	*ring
	basis      []poly
	monomials  []monomial        // that no leading monomial divides
	remainders map[monomial]poly // of those met so far
	traces     map[monomial]*big.Rat

	powers []poly       // of t, from the 0th
	f      univariate   // without repeated roots
	sums   [][]*big.Rat // sums[i][j] is the trace of t^i times monomials[j]
	unity  []*big.Rat   // g[1]
}

// realPoints returns the real solutions of a Gröbner basis that has finitely many.
func (r *ring) realPoints(basis []poly) []*Point {
	q := &quotient{ring: r, basis: basis, remainders: map[monomial]poly{}, traces: map[monomial]*big.Rat{}}
	q.listMonomials()
	if len(q.monomials) == 0 || r.failed() {
		return nil
	}
	q.separate()
	for i := 0; i < len(q.f)-1 && !r.failed(); i++ {
		sums := make([]*big.Rat, len(q.monomials))
		for j, m := range q.monomials {
			sums[j] = q.trace(q.powers[i], m)
		}
		q.sums = append(q.sums, sums)
	}
	if r.failed() {
		return nil
	}
	q.unity = q.numerator(constant(one))
	var points []*Point
	for _, t := range r.isolate(q.f) {
		p := &Point{q, t}
		if !slices.ContainsFunc(r.evenRoots, func(i int) bool { return p.signOf(poly{{one, unit(i)}}) < 0 }) {
			points = append(points, p)
		}
	}
	return points
}

func (q *quotient) listMonomials() {
	include := func(m monomial) {
		isLed := slices.ContainsFunc(q.basis, func(p poly) bool { return p[0].m.divides(m) })
		if !isLed && q.remainders[m] == nil {
			q.monomials, q.remainders[m] = append(q.monomials, m), poly{{one, m}}
		}
	}
	include(monomial{})
	for i := 0; i < len(q.monomials); i++ {
		if i == maxSolutions {
			q.Spend(q.Left() + 1)
			return
		}
		for v := range q.vars {
			include(q.monomials[i].times(unit(v)))
		}
	}
}

// remainder returns p times m, modulo the basis.
func (q *quotient) remainder(p poly, m monomial) (sum poly) {
	for _, t := range p {
		sum = q.addMultiple(sum, term{c: t.c}, q.remainderOf(t.m.times(m)))
	}
	return sum
}

// remainderOf replaces a leading monomial by the rest of its polynomial, whose monomials are all smaller.
func (q *quotient) remainderOf(m monomial) poly {
	rest, ok := q.remainders[m]
	if !ok && !q.failed() {
		p := q.basis[slices.IndexFunc(q.basis, func(p poly) bool { return p[0].m.divides(m) })]
		rest = q.sub(nil, q.remainder(p[1:], m.over(p[0].m)))
		if !q.failed() {
			q.remainders[m] = rest
		}
	}
	return rest
}

// trace returns that of p times m.
func (q *quotient) trace(p poly, m monomial) *big.Rat {
	sum := new(big.Rat)
	for i := 0; i < len(p) && !q.failed(); i++ {
		sum = q.mulAdd(sum, p[i].c, q.traceOf(p[i].m.times(m)))
	}
	return sum
}

func (q *quotient) traceOf(m monomial) *big.Rat {
	if q.traces[m] != nil {
		return q.traces[m]
	}
	sum := new(big.Rat)
	if rest := q.remainderOf(m); len(rest) != 1 || rest[0].m != m {
		sum = q.trace(rest, monomial{})
	} else {
		for _, n := range q.monomials {
			for _, t := range q.remainderOf(m.times(n)) {
				if t.m == n {
					sum = q.mulAdd(sum, t.c, one)
				}
			}
		}
	}
	q.traces[m] = sum
	return sum
}

// separate tries the forms x0 + k*x1 + k^2*x2 + ..., of which all but a few tell the solutions apart.
func (q *quotient) separate() {
	distinct := -1
	for k := int64(0); !q.failed(); k++ {
		var t poly
		for v, weight := 0, one; v < q.vars; v, weight = v+1, q.mulAdd(nil, weight, big.NewRat(k, 1)) {
			t = q.addMultiple(t, term{m: unit(v), c: one}, constant(weight))
		}
		q.f = q.withoutRepeats(integral(q.characteristic(t)))
		if len(q.f)-1 == len(q.monomials) || q.vars == 1 {
			return
		}
		if distinct < 0 && k > 0 {
			distinct = q.countDistinct()
		}
		if len(q.f)-1 == distinct {
			return
		}
	}
}

// characteristic returns the polynomial whose roots are the values of t, by Newton's identities.
func (q *quotient) characteristic(t poly) []*big.Rat {
	n := len(q.monomials)
	q.powers = []poly{constant(one)}
	sums, coefficients := make([]*big.Rat, n+1), []*big.Rat{one}
	for k := 1; k <= n && !q.failed(); k++ {
		q.powers = append(q.powers, q.remainder(q.mul(t, q.powers[k-1]), monomial{}))
		sums[k] = q.trace(q.powers[k], monomial{})
		var sum *big.Rat
		for i, c := range coefficients {
			sum = q.mulAdd(sum, c, sums[k-i])
		}
		coefficients = append(coefficients, q.mulAdd(nil, sum, big.NewRat(-1, int64(k))))
	}
	slices.Reverse(coefficients)
	return coefficients
}

// countDistinct returns the number of complex solutions, which is the rank of Hermite's matrix of traces.
func (q *quotient) countDistinct() int {
	rows := map[monomial]poly{} // in echelon form, by their first columns
	for _, m := range q.monomials {
		var row poly
		for _, n := range q.monomials {
			row = q.addMultiple(row, term{one, n}, constant(q.traceOf(m.times(n))))
		}
		for len(row) > 0 && rows[row[0].m] != nil {
			pivot := rows[row[0].m]
			factor := new(big.Rat).Quo(row[0].c, pivot[0].c)
			row = q.addMultiple(row, term{c: factor.Neg(factor)}, pivot)
		}
		if len(row) > 0 {
			rows[row[0].m] = row
		}
	}
	return len(rows)
}

// numerator returns g[v], up to a factor that all share.
func (q *quotient) numerator(v poly) []*big.Rat {
	v = q.remainder(v, monomial{})
	g := slices.Repeat([]*big.Rat{new(big.Rat)}, len(q.sums))
	for i, sums := range q.sums {
		trace := new(big.Rat)
		for _, t := range v {
			trace = q.mulAdd(trace, t.c, sums[slices.Index(q.monomials, t.m)])
		}
		for k := 0; k+i+1 < len(q.f); k++ {
			g[k] = q.mulAdd(g[k], trace, new(big.Rat).SetInt(q.f[k+i+1]))
		}
	}
	return g
}
