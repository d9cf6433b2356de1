package problem

import (
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// AreAffine reports for each of nodes whether its form shows it to be a constant plus multiples of the unknowns.
func AreAffine(nodes ...*graph.Node) []bool {
	curved := map[graph.ID]bool{}
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, nodes...) {
		varying := 0
		for _, arg := range n.Args {
			if curved[arg.ID] {
				curved[n.ID] = true
			}
			if arg.HasVar() {
				varying++
			}
		}
		switch n.Op {
		case op.Var, op.Add, op.Sum, op.Broadcast, op.Reshape, op.Transpose, op.Index, op.Scatter, op.Diag, op.Diagonal:
		case op.Mul, op.MatMul, op.Outer:
			if varying > 1 {
				curved[n.ID] = true
			}
		default:
			curved[n.ID] = true
		}
	}
	affine := make([]bool, len(nodes))
	for i, n := range nodes {
		affine[i] = !curved[n.ID]
	}
	return affine
}
