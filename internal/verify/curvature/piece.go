package curvature

import (
	"math/rand/v2"
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/probe"
	"gdsh/internal/verify/ranges"
)

// A piece is a formula on a convex region that has an inside. It is analytic inside and continuous up to the edge,
// so its derivatives inside settle its curvature everywhere.
type piece struct {
	*prover
	body     *g.Node
	gradient []*g.Node
	samples  []*region // single points inside
	bounds   stretch   // of the first variable
	jumps    []*g.Node // by how much the function differs from the formula at the ends of its range
	// rough is set if the derivatives may not exist on the edge.
	rough bool
}

// newPiece returns body on the part of r where it is defined, or nil unless that is known to make a piece.
func (p *prover) newPiece(body *g.Node, r *region) *piece {
	c := &piece{prover: p.within(r), body: body}
	if c.hasKink(body) || !c.isFinite([]*g.Node{body}) || len(c.admit(ranges.NaturalGuards(body))) > 0 {
		return nil
	}
	c.samples = c.pointsInside()
	if len(c.samples) == 0 {
		return nil
	}
	if slices.ContainsFunc(c.varyingNodes(body), func(n *g.Node) bool { return !c.isAnalytic(n) }) {
		return nil
	}
	gradient, err := derive.Gradient(c.ctx, body, c.vars)
	c.gradient = gradient
	if err != nil {
		return nil
	}
	return c
}

// firstKink returns the innermost node of n that may have a kink or a jump, or nil.
func (p *prover) firstKink(n *g.Node) *g.Node {
	for _, m := range p.varyingNodes(n) {
		if !m.Op.IsSmooth() && p.switches(m) {
			return m
		}
	}
	return nil
}

// switches reports whether a piecewise n may change pieces, as a where on a constant condition cannot.
func (p *prover) switches(n *g.Node) bool { return n.Op != op.Where || p.varies(n.Args[0]) }

func (p *prover) hasKink(n *g.Node) bool { return p.firstKink(n) != nil }

// isTotal reports whether n is defined throughout the region.
func (p *prover) isTotal(n *g.Node) bool {
	return !slices.ContainsFunc(p.varyingNodes(n), func(m *g.Node) bool {
		if !m.Op.IsElementwise() {
			return m.Op >= op.Inv
		}
		return slices.ContainsFunc(g.DomainOf(m.Op, "", m.Args...).Guards(), func(guard g.Guard) bool {
			return !p.span(guard.Arg).Meets(guard.Need)
		})
	})
}

// isAnalytic reports whether the operation of n is analytic inside the region and continuous on its edge.
func (c *piece) isAnalytic(n *g.Node) bool {
	if !n.Op.IsElementwise() {
		return n.Op == op.Var
	}
	x := n.Args[0]
	switch n.Op {
	case op.Pow:
		k := n.Args[1]
		if k.Op == op.Number && k.Value.IsWhole() {
			return true
		}
		meetsZeroToZero := c.varies(k) && !c.span(x).NonZero && !c.span(k).NonZero && c.varies(g.Div(k, x))
		return c.span(x).Lo >= 0 && !meetsZeroToZero && c.avoidsZero(x)
	case op.Cbrt:
		return c.avoidsZero(x)
	case op.Asin, op.Acos:
		return c.avoidsZero(g.Sub(g.One, x)) && c.avoidsZero(g.Add(g.One, x))
	case op.Acosh:
		return c.avoidsZero(g.Sub(x, g.One))
	case op.Atan2:
		return c.span(n.Args[1]).IsPositive() || c.span(x).NonZero && c.span(x).Sign() != 0
	case op.Where: // the guards of its branches are not among those admitted
		return c.isTotal(n)
	}
	return true
}

// avoidsZero reports whether the analytic formula n has no zero inside the region.
func (c *piece) avoidsZero(n *g.Node) bool {
	if c.span(n).NonZero || c.degree(n) == analysis.Quadratic && c.quadraticSign(n).NonZero {
		return true
	}
	c.rough = true
	sign := c.span(n).Sign()
	switch {
	case !c.spend(100):
		return false
	case n.Op == op.Mul && !slices.ContainsFunc(n.Args, func(f *g.Node) bool { return !c.avoidsZero(f) }):
		return true
	case n.Op == op.Pow:
		return c.avoidsZero(n.Args[0])
	case n.Op == op.Add && !slices.ContainsFunc(n.Args, func(t *g.Node) bool { return !c.span(t).Leans(sign) }) &&
		slices.ContainsFunc(n.Args, c.avoidsZero):
		return true
	}
	return sign != 0 && c.keepsOffZero(sign.Orient(n))
}

// keepsOffZero is avoidsZero for a formula that is known not to be negative. If it is concave, or monotone in one
// variable, then a zero inside would make it zero on a whole open set, and so everywhere.
func (c *piece) keepsOffZero(n *g.Node) bool {
	if !c.isSomewherePositive(n) {
		return false
	}
	if c.prove(n, Concave) != nil {
		return true
	}
	derivative, err := derive.Partial(c.ctx, n, c.vars[0])
	return len(c.vars) == 1 && err == nil && (c.isNonNegative(derivative, 0) || c.isNonNegative(g.Neg(derivative), 0))
}

func (c *piece) isSomewherePositive(n *g.Node) bool {
	return slices.ContainsFunc(c.samples, func(at *region) bool { return at.span(n).Lo > 0 })
}

// pointsInside returns a few scattered points of the open box at which all guards hold with room to spare.
func (p *prover) pointsInside() []*region {
	const wanted, tries = 8, 64
	random := rand.New(rand.NewPCG(1, 2))
	var found []*region
	for try := 0; try < tries && len(found) < wanted && p.spend(100*len(p.vars)); try++ {
		at, inside := newRegion(p.job), true
		for id, s := range p.ends {
			at.Set(id, p.enclose(s))
		}
		for _, v := range p.vars {
			side := p.span(v).Interval
			x := probe.Scatter(side, random, try)
			at.Set(v.ID, interval.Point(x))
			inside = inside && side.Lo < x && x < side.Hi
		}
		if inside && !slices.ContainsFunc(p.guards, func(guard g.Guard) bool {
			values := at.span(guard.Arg)
			return p.varies(guard.Arg) && (!values.NonZero || !values.Meets(guard.Need))
		}) {
			found = append(found, at)
		}
	}
	return found
}

// moves reports whether a function in pieces never falls (direction 1) or never rises (-1) with variable i.
func moves(pieces []*piece, i int, direction Sign) bool {
	return !slices.ContainsFunc(pieces, func(c *piece) bool {
		return len(c.jumps) > 0 || !c.isNonNegative(direction.Orient(c.gradient[i]), 0)
	})
}
