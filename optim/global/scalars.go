package global

import (
	"fmt"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

var errTooLarge = fmt.Errorf("the formula is too large for a global search: its arrays may hold %d entries in all; "+
	"use fewer rows, or look for a local minimum", maxEntries)

// writeOut returns f with a variable of its own for each entry of a point, no arrays, and
// exact numbers in place of rounded ones, so that simplifying its derivatives rounds nothing.
func writeOut(f *graph.Function) (*graph.Function, error) {
	var vars []*graph.Node
	arrays := map[graph.ID]*graph.Node{}
	for _, p := range f.Params() {
		if p.Structure != graph.General {
			return nil, fmt.Errorf("a global search cannot keep %s symmetric: write it with plain variables", p.Name)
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
	entries, err := exactEntries(roots, arrays)
	if err != nil {
		return nil, errTooLarge
	}
	var domains []*graph.Domain
	for i, g := range guards {
		for k, arg := range entries[2*i+1] {
			g.Arg, g.When = arg, entries[2*i+2][k]
			domains = append(domains, graph.Guarded(g))
		}
	}
	// Constants that outgrew exactness on the way count as they were rounded, as in a formula typed out.
	return graph.NewFunction(vars, entries[0][0], graph.Intersect(domains...).Guards()).Map(vars,
		func(roots []*graph.Node) []*graph.Node { return graph.Rewrite(roots, graph.ExactNumber) }), nil
}

// exactEntries writes roots out entry by entry, with the given arrays in place of the variables.
func exactEntries(roots []*graph.Node, arrays map[graph.ID]*graph.Node) ([][]*graph.Node, error) {
	order, room := graph.Order(roots...), maxEntries
	for _, n := range order {
		if n.Op == op.Data {
			room -= n.Shape.Len()
		}
	}
	if room < 0 {
		return nil, graph.ErrTooLarge
	}
	return graph.Entries(maxEntries, graph.Transform(roots, order, func(n *graph.Node, args []*graph.Node) *graph.Node {
		switch {
		case arrays[n.ID] != nil:
			return arrays[n.ID]
		case n.Op == op.Data:
			return graph.ExactData(n)
		}
		return graph.ExactNumber(graph.Rebuild(n, args))
	})...)
}
