// Package stable turns the form of a graph that reads well into the form that computes well.
package stable

import (
	g "gdsh/internal/graph"
	"gdsh/internal/op"
)

// Rewrite returns outputs in forms that neither overflow nor cancel needlessly, and
// in which a zero factor that is free of vars makes its product zero.
func Rewrite(outputs, vars []*g.Node) []*g.Node {
	order := g.Order(outputs...)
	if !mayChange(order) {
		return outputs
	}
	s := scaler{}
	return g.Rewrite(zeros(outputs, order, vars), func(n *g.Node) *g.Node {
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
			return s.quotient(n)
		}
		return n
	})
}

// mayChange spares polynomials and the like two passes.
func mayChange(order []*g.Node) bool {
	for _, n := range order {
		switch n.Op {
		case op.Exp, op.Sinh, op.Cosh, op.Sigmoid, op.Gamma, op.Cbrt:
			return true
		case op.Pow:
			if !isWhole(n.Args[1]) {
				return true
			}
		}
	}
	return false
}

func isWhole(n *g.Node) bool { return n.Op == op.Number && n.Value.IsWhole() }
