package curvature

import (
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/ranges"
)

// mostCuts bounds the places at which a function of one variable is cut into pieces.
const mostCuts = 24

// pieces cuts h at its kinks, from left to right. It returns nil unless h is continuous inside a convex domain.
// A function of several variables must be one piece.
func (h *outer) pieces() []*piece {
	whole := h.within(h.part())
	whole.admit(ranges.NaturalGuards(h.body)) // each piece goes on to admit its own
	cuts := mostCuts
	pieces := whole.cut(h.body, &cuts)
	if len(pieces) == 0 || len(h.vars) > 1 {
		return pieces
	}
	// A piece may be undefined at 0 where h is not, so only h can say that an end at 0 is left out.
	matters := func(end *g.Node) bool { return end != nil && (!end.Is(0) || !whole.span(h.vars[0]).NonZero) }
	for i, c := range pieces {
		isFirst, isLast := i == 0, i == len(pieces)-1
		if (!isFirst || matters(c.bounds.lo)) && !h.reaches(c, c.bounds.lo, !isFirst) ||
			(!isLast || matters(c.bounds.hi)) && !h.reaches(c, c.bounds.hi, !isLast) {
			return nil
		}
	}
	return pieces
}

// reaches reports whether h is continuous where a piece ends. At an outer end it may jump instead, which is noted.
func (h *outer) reaches(c *piece, end *g.Node, isJoint bool) bool {
	x, mayJump := h.vars[0], h.mayJump(h.body)
	if !isJoint && !mayJump {
		return true
	}
	limit := h.valueAt(c.body, x, end)
	if limit == nil && !isJoint {
		limit = h.valueAt(withoutZeroLogZero(c.body, x, end), x, end)
	}
	if limit == nil || !mayJump {
		return limit != nil
	}
	value := h.valueAt(h.body, x, end)
	if value == nil || h.isZero(g.Sub(value, limit)) {
		return value != nil
	}
	c.jumps = append(c.jumps, g.Sub(value, limit))
	return !isJoint
}

// withoutZeroLogZero drops the terms of n that are a number times u*log(u) for a u that is 0 at the end,
// since they vanish in the limit.
func withoutZeroLogZero(n, x, end *g.Node) *g.Node {
	return g.Add(slices.DeleteFunc(flatTerms(n), func(term *g.Node) bool {
		_, factors := g.Coefficient(term)
		i := slices.IndexFunc(factors, func(f *g.Node) bool { return f.Op == op.Log })
		if len(factors) != 2 || i < 0 {
			return false
		}
		u := factors[1-i]
		return factors[i].Args[0].Same(u) && isMultiple(u, x) && put(u, x, end).IsZero()
	})...)
}

func (p *prover) mayJump(n *g.Node) bool {
	return slices.ContainsFunc(p.varyingNodes(n), func(m *g.Node) bool {
		return m.Op.MayJump() && p.switches(m)
	})
}

// cut resolves the kinks of body from the inside out, splitting the region where one changes sides.
func (p *prover) cut(body *g.Node, cuts *int) []*piece {
	x := p.vars[0]
	kink := p.firstKink(body)
	if kink == nil {
		c := p.newPiece(body, p.part())
		if c == nil {
			return nil
		}
		c.bounds = p.stretchOf(x)
		return []*piece{c}
	}
	trigger := triggerOf(kink)
	if trigger == nil || !p.spend(1000) {
		return nil
	}
	if side := p.sideOf(trigger, kink.Op.MayJump()); side != 0 {
		return p.cut(g.Replace(map[g.ID]*g.Node{kink.ID: resolved(kink, side)}, body)[0], cuts)
	}
	*cuts--
	if len(p.vars) > 1 || *cuts < 0 {
		return nil
	}
	s := p.stretchOf(x)
	at := p.rootIn(trigger, x, s)
	if at == nil {
		return nil
	}
	left := p.within(p.on(x, stretch{s.lo, at})).cut(body, cuts)
	if left == nil {
		return nil
	}
	right := p.within(p.on(x, stretch{at, s.hi})).cut(body, cuts)
	if right == nil {
		return nil
	}
	return append(left, right...)
}

// triggerOf returns the formula whose sign decides which side of a kink applies, or nil.
func triggerOf(kink *g.Node) *g.Node {
	switch kink.Op {
	case op.Abs, op.Sign:
		return kink.Args[0]
	case op.Max, op.Min, op.Less, op.LessEq, op.Equal, op.NotEqual:
		return g.Add(kink.Args[0], g.Opposite(kink.Args[1]))
	}
	return nil
}

// resolved returns what a kink is where its trigger has the given sign.
func resolved(kink *g.Node, side Sign) *g.Node {
	switch kink.Op {
	case op.Abs:
		return side.Orient(kink.Args[0])
	case op.Sign:
		return g.Int(int(side))
	case op.Max, op.Min:
		loser := 0
		if (kink.Op == op.Max) == (side > 0) {
			loser = 1
		}
		return g.Apply(kink.Op, slices.Delete(slices.Clone(kink.Args), loser, loser+1)...)
	}
	return g.Apply(kink.Op, g.Int(int(side)), g.Zero)
}

// sideOf returns the sign that a trigger keeps, or 0. That of a jump must also stay off zero, except at the two ends
// of a single variable, whose values are looked at apart.
func (p *prover) sideOf(trigger *g.Node, isJump bool) Sign {
	if !p.isTotal(trigger) {
		return 0
	}
	for _, side := range []Sign{1, -1} {
		n := side.Orient(trigger)
		switch {
		case !p.isNonNegative(n, 0):
		case !isJump || p.span(n).NonZero:
			return side
		case len(p.vars) == 1 && p.endsAreEdges():
			if c := p.newPiece(n, p.part()); c != nil && c.keepsOffZero(n) {
				return side
			}
		}
	}
	return 0
}

// endsAreEdges reports whether no guard cuts the one variable short of the ends that are known for it.
func (p *prover) endsAreEdges() bool {
	return !slices.ContainsFunc(p.guards, func(guard g.Guard) bool {
		return p.varies(guard.Arg) && !isMultiple(guard.Arg, p.vars[0])
	})
}

// rootIn guesses an exact zero of n inside s, or returns nil.
func (p *prover) rootIn(n, x *g.Node, s stretch) *g.Node {
	for _, root := range append(p.polynomialRoots(n, x), g.Zero, g.One, g.Int(-1)) {
		if !root.IsClosed() || !p.isInside(root, s) {
			continue
		}
		if value := p.valueAt(n, x, root); value != nil && p.isZero(value) {
			return root
		}
	}
	return nil
}

// polynomialRoots returns the roots of n if it is of the first or second degree in x.
func (p *prover) polynomialRoots(n, x *g.Node) []*g.Node {
	a, b, c := p.coefficients(n, x)
	switch {
	case a == nil || a.IsZero() && b.IsZero():
		return nil
	case a.IsZero():
		return []*g.Node{g.Div(g.Neg(c), b)}
	}
	spread := g.Sqrt(g.Sub(g.Square(b), g.Mul(g.Int(4), a, c)))
	return []*g.Node{g.Div(g.Sub(g.Neg(b), spread), g.Mul(g.Two, a)), g.Div(g.Sub(spread, b), g.Mul(g.Two, a))}
}

// coefficients writes n as a*x^2 + b*x + c, or returns nils.
func (r *region) coefficients(n, x *g.Node) (a, b, c *g.Node) {
	if newProver(r.job, []*g.Node{x}).degree(n) > analysis.Quadratic {
		return nil, nil, nil
	}
	derivative, err := derive.Partial(r.ctx, n, x)
	if err != nil {
		return nil, nil, nil
	}
	second, err := derive.Partial(r.ctx, derivative, x)
	if err != nil {
		return nil, nil, nil
	}
	return g.Div(second, g.Two), put(derivative, x, g.Zero), put(n, x, g.Zero)
}

func put(n, x, value *g.Node) *g.Node {
	return g.Replace(map[g.ID]*g.Node{x.ID: value}, n)[0]
}

// valueAt returns n with the constant at in place of x, or nil unless it is certainly defined there.
func (r *region) valueAt(n, x, at *g.Node) *g.Node {
	for _, guard := range ranges.NaturalGuards(n) {
		if guard.When != nil && put(guard.When, x, at).IsZero() {
			continue
		}
		arg := put(guard.Arg, x, at)
		if !r.span(arg).Meets(guard.Need) && (guard.Need != g.NeedNonNegative || !r.isZero(arg)) {
			return nil
		}
	}
	if value := put(n, x, at); r.isFinite([]*g.Node{value}) {
		return value
	}
	return nil
}
