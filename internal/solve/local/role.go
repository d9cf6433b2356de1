package local

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// role says how the objective and the constraints answer to a rise of a subformula.
type role uint8

const (
	raises role = 1 << iota
	lowers

	either = raises | lowers
)

func (r role) flipped() role { return r&raises<<1 | r&lowers>>1 }

// rolesUnder returns the nodes under roots that have variables, and the roles that those of the roots give them.
func rolesUnder(roots []*graph.Node, rootRoles []role) (order []*graph.Node, roles map[graph.ID]role) {
	order, roles = graph.OrderWithin((*graph.Node).HasVar, roots...), map[graph.ID]role{}
	for i, root := range roots {
		roles[root.ID] |= rootRoles[i]
	}
	for _, n := range slices.Backward(order) {
		for i, arg := range n.Args {
			if arg.HasVar() {
				roles[arg.ID] |= roleOfArgument(roles[n.ID], n, i)
			}
		}
	}
	return order, roles
}

// roleOfArgument returns the role that n, which has its own, gives its ith argument.
func roleOfArgument(own role, n *graph.Node, i int) role {
	rising := []op.Op{op.Add, op.Max, op.Min, op.Sum, op.Largest, op.Smallest, op.LogSumExp}
	switch traits := n.Op.Traits(); {
	case n.Op == op.Mul:
		return roleInProduct(own, n, i)
	case slices.Contains(rising, n.Op), n.Op.MovesEntries(),
		traits.Direction == op.Rising && traits.Convexity.Above > 0 && traits.Domain == op.Span{}:
		return own
	}
	return either
}

// roleInProduct returns the role of the ith factor of n, which is known if the signs of the others are.
func roleInProduct(own role, n *graph.Node, i int) role {
	for k, factor := range n.Args {
		switch {
		case k == i:
		case factor.Op == op.Number && factor.Value.Sign() < 0:
			own = own.flipped()
		case factor.HasVar() || !isWeight(factor):
			return either
		}
	}
	return own
}

func isKink(n *graph.Node) bool {
	return n.Op.Traits().Smoothness == op.Kinks || whereAsExtreme(n) != op.Where || normParts(n) != nil
}

// whereAsExtreme returns Max or Min if n is a where that picks the larger or the smaller side, and otherwise Where.
// It does if the difference of the sides is a multiple of that in the condition.
func whereAsExtreme(n *graph.Node) op.Op {
	if n.Op != op.Where || n.Args[0].Op != op.Less && n.Args[0].Op != op.LessEq {
		return op.Where
	}
	lead, margin := multiples{}, multiples{}
	lead.add(1, graph.Sub(n.Args[1], n.Args[2]))
	margin.add(1, graph.Sub(n.Args[0].Args[1], n.Args[0].Args[0]))
	ratio := 0.0
	for id, k := range margin {
		r := lead[id] / k
		if len(lead) != len(margin) || r == 0 || ratio != 0 && math.Abs(r/ratio-1) > 1e-14 {
			return op.Where
		}
		ratio = r
	}
	switch {
	case ratio > 0:
		return op.Max
	case ratio < 0:
		return op.Min
	}
	return op.Where
}

// withKinksSpelt returns roots with a where in place of each product that hides a kink, as do x*sign(x) and the
// quantile loss r*(0.9 - (r < 0)).
func withKinksSpelt(roots []*graph.Node) []*graph.Node {
	order := graph.OrderWithin((*graph.Node).HasVar, roots...)
	return graph.Transform(roots, order, func(n *graph.Node, args []*graph.Node) *graph.Node {
		n = graph.Rebuild(n, args)
		for i := 0; n.Op == op.Mul && i < len(n.Args); i++ {
			condition, yes, no := asSwitch(n.Args[i])
			if condition == nil {
				continue
			}
			rest := graph.Mul(slices.Delete(slices.Clone(n.Args), i, i+1)...)
			if spelt := graph.Where(condition, graph.Mul(yes, rest), graph.Mul(no, rest)); spelt.Shape == n.Shape &&
				whereAsExtreme(spelt) != op.Where {
				return spelt
			}
		}
		return n
	})
}

// asSwitch writes n as the constant yes where a condition holds and no elsewhere, or gives nil for the condition.
func asSwitch(n *graph.Node) (condition, yes, no *graph.Node) {
	scale, offset, inner := asLineIn(n, isSwitch)
	switch {
	case inner == nil:
		return nil, nil, nil
	case inner.Op == op.Sign:
		condition, yes, no = graph.Less(graph.Zero, inner.Args[0]), graph.One, graph.Int(-1)
	case inner.Op == op.Where:
		condition, yes, no = inner.Args[0], inner.Args[1], inner.Args[2]
	default:
		condition, yes, no = inner, graph.One, graph.Zero
	}
	return condition, graph.Add(graph.Mul(scale, yes), offset), graph.Add(graph.Mul(scale, no), offset)
}

func isSwitch(n *graph.Node) bool {
	return n.HasVar() && (n.Op == op.Less || n.Op == op.LessEq || n.Op == op.Sign ||
		n.Op == op.Where && !n.Args[1].HasVar() && !n.Args[2].HasVar())
}

// multiples is a sum with its brackets multiplied out: the coefficient of each distinct term.
type multiples map[graph.ID]float64

func (m multiples) add(scale float64, n *graph.Node) {
	for _, term := range graph.Terms(n) {
		coefficient, factors := graph.Coefficient(term)
		k, rest := scale*coefficient.Float64(), graph.Mul(factors...)
		if rest.Op == op.Add {
			m.add(k, rest)
			continue
		}
		m[rest.ID] += k
		if m[rest.ID] == 0 {
			delete(m, rest.ID)
		}
	}
}
