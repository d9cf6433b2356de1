package gradcheck

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// transposed finds a transpose that is lost or too many, or a matrix product in the wrong order.
func (q *inquiry) transposed() []slip {
	if q.truth.Shape.IsSquare() && q.isClaim(g.Transpose(q.truth)) {
		var repaired *g.Node
		if q.claim != nil {
			repaired = g.Transpose(q.claim)
		}
		return found(Transpose, repaired, "%s is the transpose of the derivative", q.subject)
	}
	for _, s := range q.claimSites() {
		if !s.node.Shape.IsSquare() || s.isUnder(op.Transpose) {
			continue
		}
		if repaired := s.put(g.Transpose(s.node)); q.isRepair(repaired) {
			return found(Transpose, repaired, "%s should be %s", brief(s.node), brief(g.Transpose(s.node)))
		}
		if args := s.node.Args; s.node.Op == op.MatMul && args[0].Shape.IsSquare() {
			if turned := g.MatMul(args[1], args[0]); q.isRepair(s.put(turned)) {
				return found(Swap, s.put(turned), "%s is in the wrong order: it should be %s",
					brief(s.node), brief(turned))
			}
		}
	}
	return nil
}

// symmetricOnly finds a claim that holds if a square matrix is taken to be symmetric.
func (q *inquiry) symmetricOnly() []slip {
	if q.claim == nil {
		return nil
	}
	for _, a := range g.Vars(q.truth, q.claim) {
		if !a.Shape.IsSquare() || a.Structure != g.General {
			continue
		}
		symmetric := g.Binding{Values: map[string]*g.Node{a.Name: g.Div(g.Add(a, g.Transpose(a)), g.Two)}}
		sides := g.Substitute(symmetric, q.truth, q.claim)
		if c, ok := ratio(q.of(sides[0]), q.of(sides[1]), q.floor); ok && isNear(c, 1) {
			return found(Region, nil, "%s is right only if %s is symmetric; if it is, declare it so with sym",
				q.subject, brief(a))
		}
	}
	return nil
}

// innerChange finds a part of the claim that should be its opposite, another power, or a part of the derivative.
func (q *inquiry) innerChange() []slip {
	sites := q.claimSites()
	for _, s := range sites {
		if s.parent != nil && !s.isUnder(op.Mul) && q.isRepair(s.put(g.Opposite(s.node))) {
			repaired := s.put(g.Opposite(s.node))
			return found(Sign, repaired, "in %s, %s has the wrong sign", brief(s.parent.node), brief(s.node))
		}
	}
	// The innermost change that will do says the most.
	for _, s := range slices.Backward(sites) {
		for _, other := range q.alternatives(s) {
			if repaired := s.put(other); q.isRepair(repaired) {
				return q.changeSlip(s, other, repaired)
			}
		}
	}
	return nil
}

func (q *inquiry) changeSlip(s *site, other, repaired *g.Node) []slip {
	if s.parent == nil || !s.node.Op.IsLeaf() {
		return found(Other, repaired, "%s should be %s", brief(s.node), brief(other))
	}
	args := slices.Clone(s.parent.node.Args)
	args[s.index] = g.Broadcast(other, s.node.Shape)
	return found(Other, repaired, "%s should be %s", brief(s.parent.node), brief(g.Rebuild(s.parent.node, args)))
}

// alternatives returns what may have been meant at a site.
func (q *inquiry) alternatives(s *site) []*g.Node {
	const most = 8
	n := s.node
	if n.Op == op.Number && s.isUnder(op.Pow) {
		return []*g.Node{g.Sub(n, g.One), g.Add(n, g.One), g.Mul(n, g.Two), g.Div(n, g.Two)}
	}
	if !n.HasVar() || s.parent == nil && n.Op.IsVariadic() {
		return nil
	}
	others := []*g.Node{g.Square(n)}
	if n.Op == op.Less || n.Op == op.LessEq {
		return []*g.Node{g.Apply(n.Op, n.Args[1], n.Args[0])}
	}
	if n.Op.HasAxis() && n.Axis != g.All {
		if other := g.Reduce(n.Op, n.Args[0], 1-n.Axis); other.Shape == n.Shape {
			others = append(others, other)
		}
	}
	for _, t := range slices.Backward(sitesOf(q.truth)) {
		m := t.node
		isKin := m.Op == op.Var && n.Op == op.Var || slices.ContainsFunc(m.Args, n.Same) && m.Op.IsUnary() ||
			slices.ContainsFunc(n.Args, m.Same) && n.Op.IsUnary() ||
			len(m.Args) > 0 && len(n.Args) > 0 && m.Args[0].HasVar() && m.Args[0].Same(n.Args[0])
		if isKin && m.Shape == n.Shape && !m.Same(n) && len(others) < most && !slices.ContainsFunc(others, m.Same) {
			others = append(others, m)
		}
	}
	return others
}
