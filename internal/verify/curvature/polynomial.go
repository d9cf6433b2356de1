package curvature

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// asPolynomial shows a sum not to be negative by taking the functions in it for independent unknowns.
func (r *region) asPolynomial(n *g.Node, depth int) bool {
	if n.Op != op.Add {
		return false
	}
	free := newRegion(r.job)
	atoms := map[g.ID]*g.Node{}
	var degrees []int
	var terms []*g.Node
	renamed := false
	for _, term := range n.Args {
		var factors []*g.Node
		total := 0
		for _, factor := range g.Factors(term) {
			atom, k := atomOf(factor)
			if !atom.HasVar() {
				factors = append(factors, factor)
				continue
			}
			if atoms[atom.ID] == nil {
				v := g.Fresh("u", g.Shape{})
				atoms[atom.ID], renamed = v, renamed || atom.Op != op.Var
				free.limit(v, r.stretchOf(atom))
			}
			factors, total = append(factors, g.Pow(atoms[atom.ID], g.Int(k))), total+k
		}
		terms, degrees = append(terms, g.Mul(factors...)), append(degrees, total)
	}
	poly := g.Add(terms...)
	if free.isNegativeSomewhere(poly) {
		return false
	}
	return free.fromCorner(poly) || free.byDiscriminant(poly, depth) ||
		slices.Min(degrees) == slices.Max(degrees) && free.byScaling(poly, degrees[0], depth) ||
		renamed && free.bySubdivision(poly, depth+1)
}

// atomOf writes a factor as a whole positive power, as high as its form allows.
func atomOf(factor *g.Node) (atom *g.Node, power int) {
	const highest = 64
	base, k := g.AsPower(factor)
	if factor.Op == op.Exp {
		c, rest := g.Coefficient(factor.Args[0])
		base, k = g.Exp(g.Scale(c.Quo(c.Abs()), rest...)), g.Num(c.Abs())
	}
	if k.Op == op.Number {
		if power, whole := k.Value.Int(); whole && 0 < power && power <= highest {
			return base, power
		}
	}
	return factor, 1
}

// fromCorner multiplies a polynomial out around a corner of its box. It is not negative if no term then is.
func (r *region) fromCorner(poly *g.Node) bool {
	offsets, corner := newRegion(r.job), map[g.ID]*g.Node{}
	for _, v := range g.Vars(poly) {
		switch s, values := r.stretchOf(v), r.span(v); {
		case s.lo != nil && (values.Lo >= 0 || s.hi == nil):
			corner[v.ID] = g.Add(s.lo, v)
		case s.hi != nil && (values.Hi <= 0 || s.lo == nil):
			corner[v.ID] = g.Sub(s.hi, v)
		default:
			offsets.Learn(v, values)
			continue
		}
		offsets.Learn(v, span{Interval: interval.Interval{Lo: 0, Hi: r.span(v).Width()}})
	}
	if len(corner) == 0 || !r.affordsAlgebra(poly) {
		return false
	}
	expanded, err := algebra.Expand(r.ctx, g.Replace(corner, poly)[0])
	return err == nil && expanded.IsExact() && offsets.span(expanded).Lo >= 0
}

// byDiscriminant looks for an unknown in which a polynomial is a quadratic without two roots.
func (r *region) byDiscriminant(poly *g.Node, depth int) bool {
	for _, x := range g.Vars(poly) {
		a, b, c := r.coefficients(poly, x)
		if a == nil || a.IsZero() {
			continue
		}
		return r.isNonNegative(a, depth+1) && r.isNonNegative(c, depth+1) &&
			r.isNonNegative(g.Sub(g.Mul(g.Int(4), a, c), g.Square(b)), depth+1)
	}
	return false
}

// byScaling sets one unknown of a homogeneous polynomial to 1, which leaves its sign on each ray as it is.
func (r *region) byScaling(poly *g.Node, degree, depth int) bool {
	unknowns := g.Vars(poly)
	if len(unknowns) < 2 {
		return false
	}
	unit := slices.IndexFunc(unknowns, func(v *g.Node) bool { return r.span(v).Lo >= 0 })
	if unit < 0 && degree%2 == 1 {
		return false
	}
	rays, scale := newRegion(r.job), unknowns[max(unit, 0)]
	for _, v := range unknowns {
		if sign := r.span(v).Sign(); unit >= 0 && sign != 0 {
			rays.limit(v, floatStretch(ranges.From(0).Mul(interval.Point(float64(sign)))))
		}
	}
	return rays.isNonNegative(put(poly, scale, g.One), depth+1)
}
