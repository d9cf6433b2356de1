package curvature

import (
	"slices"

	"gdsh/internal/base/budget"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// isStrict reports whether no segment leaves all the pins of a proof unchanged.
func (p *prover) isStrict(top *step) bool {
	var squares []*g.Node
	pinned := map[g.ID]bool{}
	top.walk(func(s *step) bool {
		for _, pin := range s.pins {
			pinned[p.core(pin).ID] = true
			squares = append(squares, g.Sum(g.Square(pin)))
		}
		return !s.blunt
	})
	isLoose := func(v *g.Node) bool {
		if pinned[v.ID] || !v.Shape.Known() {
			return !pinned[v.ID]
		}
		for i := range v.Shape.Len() {
			if !pinned[g.Item(v, i).ID] {
				return true
			}
		}
		return false
	}
	if !slices.ContainsFunc(p.vars, isLoose) {
		return true
	}
	if len(squares) == 0 || slices.ContainsFunc(p.vars, (*g.Node).HasSymbolicSize) {
		return false
	}
	p.work = budget.New(p.ctx, min(p.work.Left(), briefBudget/2)) // strictness is not worth a long wait
	f := p.constantHessian(g.Add(squares...), p.vars)
	return f != nil && p.numericDefiniteness(f.matrix) == definite
}

// core strips an affine formula of the shifts, factors and rearrangements that change whenever their argument does.
func (p *prover) core(n *g.Node) *g.Node {
	constants, varying := p.split(n.Args)
	if len(varying) != 1 {
		return n
	}
	isScaled := n.Op == op.Mul && p.span(g.Mul(constants...)).NonZero
	if isScaled || n.Op == op.Add || n.Op == op.Transpose || n.Op == op.Reshape {
		return p.core(varying[0])
	}
	return n
}
