package curvature

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ranges"
)

// admit narrows the region by each guard that leaves it convex, and returns the others.
//
// A guard can only be judged where its argument is defined, so it waits for the guards of that argument. One
// that fails is tried again after the rest, since x ≠ 0 is harmless once x ≥ 0 is known.
func (p *prover) admit(guards []g.Guard) []g.Guard {
	for progress := true; progress && len(guards) > 0 && p.ctx.Err() == nil; {
		before := len(guards)
		guards = slices.DeleteFunc(slices.Clone(guards), func(guard g.Guard) bool {
			return guard.Need == g.NeedPresent || p.admitWithParts(guard)
		})
		progress = len(guards) < before
	}
	return guards
}

func (p *prover) admitWithParts(guard g.Guard) bool {
	if x := gammaArgument(guard); x != nil && p.span(x).Lo >= 0 {
		guard = g.Guard{Need: g.NeedPositive, Arg: x, Text: guard.Text}
	}
	if guard.When != nil {
		return !p.varies(guard.Arg) && !p.varies(guard.When) || p.holdsWhenNeeded(guard)
	}
	guard = p.withoutReciprocal(guard)
	for _, inner := range append(ranges.NaturalGuards(guard.Arg), guard) {
		if !p.admitOne(inner) {
			return false
		}
	}
	return true
}

// withoutReciprocal turns the guard that c/u is positive into the one that c*u is, which needs no other before it.
func (p *prover) withoutReciprocal(guard g.Guard) g.Guard {
	constants, varying := p.split(g.Factors(guard.Arg))
	if guard.Need == g.NeedNonZero || len(varying) != 1 || !p.span(g.Mul(constants...)).NonZero {
		return guard
	}
	if u, k := g.AsPower(varying[0]); k.Is(-1) {
		guard.Need, guard.Arg = g.NeedPositive, g.Mul(append(constants, u)...)
	}
	return guard
}

// gammaArgument returns x if the guard is that of gamma(x), and nil otherwise.
func gammaArgument(guard g.Guard) *g.Node {
	if guard.When == nil || guard.When.Op != op.LessEq {
		return nil
	}
	x := guard.When.Args[0]
	if !slices.ContainsFunc(g.DomainOf(op.Gamma, "", x).Guards(), func(own g.Guard) bool {
		return own.Need == guard.Need && own.Arg.Same(guard.Arg) && own.When != nil && own.When.Same(guard.When)
	}) {
		return nil
	}
	return x
}

func (p *prover) admitOne(guard g.Guard) bool {
	if guard.When != nil {
		return p.admitWithParts(guard)
	}
	values := p.span(guard.Arg)
	if values.Meets(guard.Need) {
		return true
	}
	allowed := values.Meet(ranges.Meeting(guard.Need))
	if p.impossible == nil && (allowed.IsEmpty() || allowed.NonZero && allowed.Mag() == 0) {
		p.impossible = &guard
	}
	if p.varies(guard.Arg) && !p.leavesConvex(guard.Arg, guard.Need) {
		return false
	}
	p.guards = append(p.guards, guard)
	p.Assume(guard.Arg, ranges.Meeting(guard.Need))
	p.sharpenEnds(guard)
	p.steps = map[claim]*step{}
	return true
}

// leavesConvex reports whether the points of the region at which n meets a need form a convex set.
func (p *prover) leavesConvex(n *g.Node, need g.Need) bool {
	values := p.span(n)
	if need == g.NeedNonZero {
		if sign := values.Sign(); sign != 0 {
			return p.leavesConvex(sign.Orient(n), g.NeedPositive)
		}
		return p.alwaysMeets(n, g.NeedPositive) || p.alwaysMeets(g.Neg(n), g.NeedPositive)
	}
	if values.Meets(need) || p.degree(n) <= analysis.Affine {
		return true
	}
	if s := p.prove(n, Concave); s != nil {
		p.domain = append(p.domain, s.saying("%s ≥ 0 bounds a concave function from below", n))
		return true
	}
	if p.factorsLeaveConvex(n, need) || p.alwaysMeets(n, need) || p.isQuasiconcave(n) || p.isConcaveRescaled(n) {
		return true
	}
	kind := "a cone, with a concave square root"
	if p.cone(n, g.Half) == nil {
		if !p.isMonotone(n) {
			return false
		}
		kind = "a half-space, by monotonicity"
	}
	p.domain = append(p.domain, fact("%s ≥ 0 marks out %s", n, kind))
	return true
}

// factorsLeaveConvex judges a product by its factors, if at most one of them can be negative.
func (p *prover) factorsLeaveConvex(n *g.Node, need g.Need) bool {
	if !p.spend(100) {
		return false
	}
	if n.Op == op.Prod {
		return need == g.NeedPositive && p.span(n.Args[0]).Lo >= 0 && p.leavesConvex(n.Args[0], need)
	}
	if base, k := g.AsPower(n); n.Op == op.Pow && k.Op == op.Number && k.Value.IsWhole() && !k.Value.IsEven() {
		return p.leavesConvex(base, need)
	}
	if _, factors := g.Coefficient(n); n.Op != op.Mul || len(factors) == 1 && n.Args[0].Is(-1) {
		return false
	}
	sign, unsigned := Convex, g.One
	for _, factor := range n.Args {
		switch values := p.span(factor); {
		case values.Sign() == 0 && unsigned == g.One:
			unsigned = factor
		case values.Sign() == 0:
			return false
		case values.NonZero || need == g.NeedPositive && p.leavesConvex(factor, g.NeedNonZero):
			sign *= values.Sign()
		default:
			return false
		}
	}
	rest := sign.Orient(unsigned)
	return !rest.Same(n) && p.leavesConvex(rest, need)
}

// isQuasiconcave reports whether n is a constant plus a multiple of a monotone function of a concave or convex one,
// so that every bound on it is one on that.
func (p *prover) isQuasiconcave(n *g.Node) bool {
	inner, way := n, Convex
	for p.spend(100) {
		constants, varying := p.split(inner.Args)
		if len(varying) != 1 {
			return false
		}
		u := varying[0]
		switch {
		case inner.Op == op.Add:
		case inner.Op == op.Mul:
			way *= p.span(g.Mul(constants...)).Sign()
		case inner.Op == op.Pow && u.Same(inner.Args[0]):
			way *= powerCurve(p.span(u), inner.Args[1], p.span(inner.Args[1])).direction
		case inner.Op.IsUnary() && !inner.Op.MayJump():
			way *= curveOf(inner.Op, p.span(u)).direction
		default:
			return false
		}
		if way == 0 {
			return false
		}
		inner = u
		if s := p.prove(inner, -way); s != nil {
			p.domain = append(p.domain,
				s.saying("%s %s with %s, which is %s", n, way.Pick("rises", "falls"), inner, -way))
			return true
		}
	}
	return false
}

// isConcaveRescaled reports whether n over one of the positive factors of its terms is concave, which has its sign.
// So x/y <= 2 is x <= 2*y for a positive y, and x*y >= 1 is y >= 1/x for a positive x.
func (p *prover) isConcaveRescaled(n *g.Node) bool {
	terms := flatTerms(n)
	for _, term := range terms {
		for _, factor := range g.Factors(term) {
			if !p.varies(factor) || !p.span(factor).IsPositive() || !p.spend(1000*len(terms)) {
				continue
			}
			rescaled := g.Add(xslices.Map(terms, func(t *g.Node) *g.Node { return g.Div(t, factor) })...)
			base, _ := g.AsPower(factor)
			if !p.span(base).IsPositive() {
				base = factor
			}
			if s := p.prove(rescaled, Concave); s != nil {
				p.domain = append(p.domain,
					s.saying("where %s > 0, %s has the sign of %s, which is concave", base, n, rescaled))
				return true
			}
		}
	}
	return false
}

// isMonotone reports whether n only rises or only falls with one affine formula.
func (p *prover) isMonotone(n *g.Node) bool {
	inner := p.affineParts(n)
	if p.effort == RulesOnly || len(inner) != 1 {
		return false
	}
	h := p.abstract(n, inner)
	if h == nil {
		return false
	}
	pieces := h.pieces()
	return pieces != nil && (moves(pieces, 0, Convex) || moves(pieces, 0, Concave))
}

// alwaysMeets reports whether n is positive, or not negative, throughout the region. If so, it remembers that.
func (p *prover) alwaysMeets(n *g.Node, need g.Need) bool {
	met := p.degree(n) == analysis.Quadratic && p.quadraticSign(n).Meets(need)
	if !met && p.effort > RulesOnly && !n.HasArray() {
		if need == g.NeedNonNegative {
			met = p.isNonNegative(n, 0)
		} else {
			met = p.isPositiveOnBoxes(n)
		}
	}
	if met {
		p.Learn(n, ranges.Meeting(need))
	}
	return met
}

// holdsWhenNeeded reports whether a guard is met wherever its condition makes it apply.
func (p *prover) holdsWhenNeeded(guard g.Guard) bool {
	applies := p.part()
	applies.Whole = p.Facts
	applies.AssumeCondition(guard.When, true)
	return p.span(guard.When).Hi == 0 || applies.span(guard.Arg).Meets(guard.Need)
}

// sharpenEnds gives an unknown the exact end at which a guard that is affine in it alone vanishes.
func (p *prover) sharpenEnds(guard g.Guard) {
	offset, terms := p.split(flatTerms(guard.Arg))
	if len(terms) != 1 || guard.Need == g.NeedNonZero {
		return
	}
	coefficient, factors := g.Coefficient(terms[0])
	end := g.Div(g.Neg(g.Add(offset...)), g.Num(coefficient))
	if x := factors[0]; len(factors) == 1 && x.Op == op.Var && end.IsClosed() && !end.HasArray() {
		s := p.ends[x.ID]
		switch {
		case !p.isInside(end, s):
		case coefficient.Sign() > 0:
			p.ends[x.ID] = stretch{end, s.hi}
		default:
			p.ends[x.ID] = stretch{s.lo, end}
		}
	}
}
