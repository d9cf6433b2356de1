package stabilize

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// largestAdjugate is the side up to which cofactors cost little more than an inverse.
const largestAdjugate = 4

// adjugate rewrites a product of det(A) and something linear in inv(A) with the
// cofactors of A, so that the gradient of a small determinant is defined where that is zero.
func adjugate(product *g.Node) *g.Node {
	for _, f := range product.Args {
		det, k := g.AsPower(f)
		if det.Op != op.Det || !isWhole(k) || !k.IsPositive() {
			continue
		}
		a := det.Args[0]
		if !a.Shape.Known() || a.Shape.Dims[0].N > largestAdjugate {
			continue
		}
		if scaled := timesDet(product, a, map[g.ID]bool{}); scaled != nil {
			return g.Div(scaled, det)
		}
	}
	return product
}

// timesDet returns det(a)*n with an inv(a) that n is a multiple of replaced, or nil if there is none.
func timesDet(n, a *g.Node, searched map[g.ID]bool) *g.Node {
	if searched[n.ID] {
		return nil
	}
	searched[n.ID] = true
	switch n.Op {
	case op.Inv:
		if n.Args[0].Same(a) {
			return g.Adjugate(a)
		}
	case op.Mul, op.MatMul, op.Outer, op.Transpose, op.Index, op.Diagonal, op.Sum:
		for i, arg := range n.Args {
			if scaled := timesDet(arg, a, searched); scaled != nil {
				return g.Rebuild(n, slices.Replace(slices.Clone(n.Args), i, i+1, scaled))
			}
		}
	}
	return nil
}
