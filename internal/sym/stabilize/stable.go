// Package stabilize turns the form of a graph that reads well into the form that computes well.
package stabilize

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// Rewrite returns outputs in forms that neither overflow nor cancel needlessly, and
// in which a zero factor that is free of vars makes its product zero.
func Rewrite(outputs, vars []*g.Node) []*g.Node {
	s := scaler{}
	return rewrite(rewrite(Zeros(outputs, vars), scaler{}.opened), func(n *g.Node) *g.Node {
		switch n.Op {
		case op.Add:
			if u := g.OneMinusSigmoid(n); u != nil {
				return g.Apply(op.Sigmoid, g.Opposite(u))
			}
		case op.Log:
			if x := n.Args[0]; x.Op == op.Gamma {
				return g.Apply(op.Lgamma, x.Args[0])
			}
			return s.log(n)
		case op.Mul:
			if cofactored := adjugate(n); cofactored != n {
				return cofactored
			}
			return s.quotient(n)
		}
		return n
	})
}

func rewrite(outputs []*g.Node, rule func(*g.Node) *g.Node) []*g.Node {
	return g.Transform(outputs, mayChange(outputs), func(n *g.Node, args []*g.Node) *g.Node {
		return rule(g.Rebuild(n, args))
	})
}

// mayChange returns the nodes that this package could rewrite, in order. It spares polynomials and the like any pass.
func mayChange(outputs []*g.Node) []*g.Node {
	return g.OrderWithin((*g.Node).HasFragile, outputs...)
}

func isWhole(n *g.Node) bool { return n.Op == op.Number && n.Value.IsWhole() }
