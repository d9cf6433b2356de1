package analysis

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// Switches returns formulas, no more than most, whose signs choose among the pieces of an elementwise operation.
// It has none for a staircase, whose steps have no end, nor for an operation that only follows a condition.
func Switches(n *graph.Node, most int) []*graph.Node {
	switch at := n.Op.Traits().Switch; {
	case at == op.AtZero:
		return n.Args[:1]
	case at != op.AtTie || !n.Op.IsElementwise():
		return nil
	case len(n.Args) == 2:
		return []*graph.Node{difference(n.Args[0], n.Args[1])}
	}
	leads := make([]*graph.Node, min(len(n.Args), most))
	for i := range leads {
		leads[i] = difference(n.Args[i], graph.Apply(n.Op, slices.Concat(n.Args[:i], n.Args[i+1:])...))
	}
	return leads
}

// difference returns a-b or b-a, whichever has its unknowns in front.
func difference(a, b *graph.Node) *graph.Node {
	if !a.HasVar() {
		a, b = b, a
	}
	return graph.Sub(a, b)
}

// IsRough reports whether a formula may have a kink or a jump in its unknowns.
func IsRough(formula *graph.Node) bool {
	return slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasVar, formula), IsRoughOperation)
}

// IsRoughOperation reports whether n, which has unknowns, may itself kink or jump in them.
// A choice that only the data makes does not.
func IsRoughOperation(n *graph.Node) bool {
	return n.Op.IsPiecewise() && (n.Op != op.Where || n.Args[0].HasVar())
}
