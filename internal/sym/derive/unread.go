package derive

// A body takes the parts that are free of its variables as arguments, even those that only one side of a where
// reads. If that side is never taken, the argument's adjoint is 0, but its own derivatives may be NaN. The node's
// value shows when this is so: it is finite though the argument is not.

import (
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maskUnread makes the shares of the arguments of y exactly zero where they are undefined and y did not read them.
// The masks are free of the adjoint, in which a share must stay linear.
func maskUnread(y *g.Node, shares []adjoint) {
	size := func(n *g.Node) *g.Node { return g.Apply(op.Abs, n) }
	for i, always := range alwaysRead(y) {
		share, arg := &shares[i], y.Args[i]
		if always || share.value == nil || allPartialsAreFinite(arg) {
			continue
		}
		counts := g.Or(g.Less(size(arg), g.Inf(1)), g.Not(g.Less(g.Reduce(op.Sum, size(y), g.All), g.Inf(1))))
		if share.mask != nil {
			counts = g.And(share.mask, counts)
		}
		share.mask, share.needsMask = counts, true
	}
}

// alwaysRead reports for each argument of a node with a body whether it is read outside the sides of every where.
func alwaysRead(y *g.Node) []bool {
	read := map[g.ID]bool{}
	var visit func(n *g.Node)
	visit = func(n *g.Node) {
		if read[n.ID] {
			return
		}
		read[n.ID] = true
		switch {
		case n.Op == op.Where && !isDomainTest(n):
			visit(n.Args[0])
		case n.Op.HasBody():
			for i, always := range alwaysRead(n) {
				if always {
					visit(n.Args[i])
				}
			}
		default:
			for _, arg := range n.Args {
				visit(arg)
			}
		}
	}
	for _, result := range y.Inner.Results {
		visit(result)
	}
	always := slices.Repeat([]bool{true}, len(y.Args)-len(y.Inner.Inputs))
	for _, input := range y.Inner.Inputs {
		always = append(always, read[input.ID])
	}
	return always
}

// isDomainTest reports whether n is a where that only makes a formula NaN outside its domain.
func isDomainTest(n *g.Node) bool {
	return n.Op == op.Where && n.Args[2].Op == op.Number && math.IsNaN(n.Args[2].Value.Float64())
}

func allPartialsAreFinite(n *g.Node) bool {
	varying := g.OrderWithin((*g.Node).HasVar, n)
	return !slices.ContainsFunc(varying, func(m *g.Node) bool { return !hasFinitePartial(m) })
}
