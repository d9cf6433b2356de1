// Package stabilize turns the form of a graph that reads well into the form that computes well.
package stabilize

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// Rewrite returns outputs in forms that neither overflow nor cancel needlessly, and
// in which a zero factor that is free of vars makes its product zero.
func Rewrite(outputs, vars []*g.Node) []*g.Node {
	s, norms := scaler{}, normScaler{}
	p := passes{outputs, mayChange(outputs)}
	p.accept(zeros(outputs, p.order, vars))
	p.accept(p.rewritten(scaler{}.opened))
	return p.rewritten(func(n *g.Node) *g.Node {
		switch n.Op {
		case op.Add:
			return complement(n)
		case op.Log:
			return s.log(n)
		case op.Less, op.NotEqual: // a guard, on what has turned out to be positive even where it underflows
			a, b := n.Args[0], n.Args[1]
			if a.Is(0) && b.IsPositive() || n.Op == op.NotEqual && b.Is(0) && a.IsPositive() {
				return g.Broadcast(g.Not(g.IsNaN(g.Add(a, b))), n.Shape)
			}
		case op.Pow:
			return norms.power(n)
		case op.Mul:
			if cofactored := adjugate(n); cofactored != n {
				return cofactored
			}
			return s.quotient(norms.product(n))
		}
		return n
	})
}

// passes are outputs on their way through the rewrites. They are listed anew only when one has changed them.
type passes struct{ outputs, order []*g.Node }

func (p *passes) accept(outputs []*g.Node) {
	if !slices.Equal(outputs, p.outputs) {
		p.outputs, p.order = outputs, mayChange(outputs)
	}
}

func (p *passes) rewritten(rule func(*g.Node) *g.Node) []*g.Node {
	return g.Transform(p.outputs, p.order, func(n *g.Node, args []*g.Node) *g.Node {
		return rule(g.Rebuild(n, args))
	})
}

// mayChange returns the nodes that this package could rewrite, in order. It spares polynomials and the like any pass.
func mayChange(outputs []*g.Node) []*g.Node {
	return g.OrderWithin((*g.Node).HasFragile, outputs...)
}

func isWhole(n *g.Node) bool { return n.Op == op.Number && n.Value.IsWhole() }
