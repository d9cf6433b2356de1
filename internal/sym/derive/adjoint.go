package derive

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// adjoint is the derivative of the output by a node: value where mask holds, and exactly zero elsewhere.
// The mask travels beside the value so that an untaken side stays zero even where its derivatives are NaN.
type adjoint struct {
	value     *g.Node
	mask      *g.Node // nil for everywhere
	needsMask bool    // value may be other than zero outside the mask
	steep     bool    // value may be infinite where the output is defined, so that a share of 0 does not cancel it
}

// part is what one use of a node adds to its adjoint: to all of it, or at a place.
type part struct {
	adjoint
	index *g.Node // the use, if it takes only a place
}

func (a adjoint) masked() *g.Node {
	if a.mask == nil || !a.needsMask {
		return a.value
	}
	return g.Where(a.mask, a.value, g.Zero)
}

// through applies a rule that mixes entries, which only a scalar mask outlives.
func (a adjoint) through(rule func(*g.Node) *g.Node) adjoint {
	if a.mask != nil && !a.mask.Shape.IsScalar() {
		a = adjoint{value: a.masked(), steep: a.steep}
	}
	a.value = rule(a.value)
	return a
}

// throughEntries returns the share of the ith argument of the elementwise node y, whose derivative by it is local.
func (a adjoint) throughEntries(y *g.Node, i int, local *g.Node) adjoint {
	x := y.Args[i]
	if !local.Is(1) {
		a.value = timesPartial(a.value, local)
	}
	if condition := taken(y, i); condition != nil {
		a.needsMask = a.mask != nil && a.needsMask || y.Op == op.Where || a.steep
		if a.mask != nil {
			condition = g.And(a.mask, condition)
		}
		a.mask = condition
	}
	if x.Shape == y.Shape {
		return a
	}
	return a.through(func(d *g.Node) *g.Node { return g.SumTo(d, x.Shape) })
}

// gather adds up the parts of the adjoint of n. It overwrites them.
func gather(n *g.Node, parts []part) adjoint {
	if len(parts) == 1 && parts[0].value != nil && parts[0].index == nil {
		return parts[0].adjoint
	}
	shape := n.Shape
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.value == nil || p.value.IsZero() })
	if len(parts) == 1 && parts[0].index == nil {
		return parts[0].adjoint
	}
	terms := make([]*g.Node, 0, len(parts))
	var pieces []*g.Node
	var places []g.Place
	for _, p := range parts {
		if p.index == nil {
			terms = append(terms, withoutDoubleMinus(p.masked()))
		} else {
			pieces, places = append(pieces, p.masked()), append(places, p.index.Places[0])
		}
	}
	if len(pieces) > 0 {
		terms = append(terms, g.Scatter(shape, pieces, places))
	}
	terms = joinBranches(terms)
	if len(terms) == 2 {
		terms = joinSigmoids(terms[0], terms[1])
	}
	terms = joinTransposes(terms)
	// The sum is zero outside the mask, but a product has yet to multiply it by factors that may be NaN there.
	sum := adjoint{mask: eitherMask(parts)}
	sum.needsMask = n.Op != op.Var && slices.ContainsFunc(parts, func(p part) bool { return p.needsMask })
	if shape.IsScalar() || n.Op == op.Var {
		sum.value = g.Broadcast(g.Add(terms...), shape)
	} else {
		sum.value = g.Broadcast(addFactored(terms), shape)
	}
	return sum
}

// eitherMask returns the condition that any part is in force, or nil if one always is.
func eitherMask(parts []part) *g.Node {
	either := g.Zero
	for _, p := range parts {
		if p.mask == nil || p.index != nil {
			return nil
		}
		either = g.Or(either, p.mask)
	}
	if either.Op == op.Number {
		return nil
	}
	return either
}
