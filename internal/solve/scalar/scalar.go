// Package scalar writes a function and its constraints out entry by entry, for the searches that give proofs.
package scalar

import (
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/local"
	"gdsh/internal/sym/format"
)

// MaxEntries bounds the entries of all arrays in the formulas, intermediate ones included.
const MaxEntries = 50_000

// ErrOpaque is wrapped by the error for a formula with an operation of which nothing can be proved.
var ErrOpaque = errors.New("proofs cannot see inside")

var errTooLarge = fmt.Errorf("the formula is too large for a search with proof: "+
	"its arrays may hold %d entries in all; use fewer rows, or a local search", MaxEntries)

// Constraint is one entry of a comparison: Gap stands in Relation to 0.
type Constraint struct {
	Gap      *graph.Node
	Relation op.Op // Less, LessEq or Equal
}

// Holds returns the condition that the constraint is met.
func (c Constraint) Holds() *graph.Node { return graph.Apply(c.Relation, c.Gap, graph.Zero) }

// WriteOut returns the scalar f and conditions on its parameters with a variable of its own for each entry of a
// point, no arrays, and exact numbers in place of rounded ones, so that simplifying derivatives rounds nothing.
func WriteOut(f *graph.Function, conditions []*graph.Function) (*graph.Function, []Constraint, error) {
	var vars []*graph.Node
	arrays := map[graph.ID]*graph.Node{}
	for _, p := range f.Params() {
		if p.Structure != graph.General {
			return nil, nil, fmt.Errorf("this search cannot keep %s symmetric: write it with plain variables", p.Name)
		}
		first := len(vars)
		for range p.Shape.Len() {
			vars = append(vars, graph.Var(format.EntryName(f, len(vars)), graph.Shape{}))
		}
		arrays[p.ID] = graph.Assemble(p.Shape, vars[first:])
	}
	isAboutData := func(g graph.Guard) bool { return g.Need == graph.NeedPresent }
	guards := slices.DeleteFunc(slices.Clone(f.Guards()), isAboutData)
	roots := []*graph.Node{f.Body()}
	for _, g := range guards {
		when := graph.One
		if g.When != nil {
			when = g.When
		}
		shape := graph.JoinShapes(g.Arg, when)
		roots = append(roots, graph.Broadcast(g.Arg, shape), graph.Broadcast(when, shape))
	}
	var comparisons []local.Comparison
	for _, condition := range conditions {
		more, err := local.Comparisons(condition.Body())
		if err != nil {
			return nil, nil, err
		}
		comparisons = append(comparisons, more...)
	}
	for _, c := range comparisons {
		for _, side := range c.Node.Args {
			roots = append(roots, graph.Broadcast(side, c.Node.Shape))
		}
	}
	for _, n := range graph.Order(roots...) {
		if n.Op.Traits().Smoothness == op.Opaque {
			return nil, nil, fmt.Errorf("%w %s", ErrOpaque, n.Op)
		}
	}
	entries, err := exactEntries(roots, arrays)
	if err != nil {
		return nil, nil, errTooLarge
	}
	var domains []*graph.Domain
	for i, g := range guards {
		for k, arg := range entries[2*i+1] {
			g.Arg, g.When = arg, entries[2*i+2][k]
			domains = append(domains, graph.Guarded(g))
		}
	}
	// Constants that outgrew exactness on the way count as they were rounded, as in a formula typed out.
	exact := func(roots []*graph.Node) []*graph.Node { return graph.Rewrite(roots, graph.ExactNumber) }
	var constraints []Constraint
	for i, c := range comparisons {
		sides := entries[1+2*len(guards)+2*i:]
		for k, left := range sides[0] {
			gap := graph.Add(left, graph.Opposite(sides[1][k]))
			constraints = append(constraints, Constraint{exact([]*graph.Node{gap})[0], c.Node.Op})
		}
	}
	f = graph.NewFunction(vars, entries[0][0], graph.Intersect(domains...).Guards())
	return f.Map(vars, exact), constraints, nil
}

// exactEntries writes roots out entry by entry, with the given arrays in place of the variables.
func exactEntries(roots []*graph.Node, arrays map[graph.ID]*graph.Node) ([][]*graph.Node, error) {
	order, room := graph.Order(roots...), MaxEntries
	for _, n := range order {
		if n.Op == op.Data {
			room -= n.Shape.Len()
		}
	}
	if room < 0 {
		return nil, graph.ErrTooLarge
	}
	return graph.Entries(MaxEntries, graph.Transform(roots, order, func(n *graph.Node, args []*graph.Node) *graph.Node {
		switch {
		case arrays[n.ID] != nil:
			return arrays[n.ID]
		case n.Op == op.Data:
			return graph.ExactData(n)
		}
		return graph.ExactNumber(graph.Rebuild(n, args))
	})...)
}
