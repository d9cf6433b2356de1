package fitting

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// structure is what the form of a curve says of the parts that its parameters play.
type structure struct {
	linear     int     // the curve is jointly affine in this many, which come first
	components [][]int // for each term, those that are not linear; terms alike in that count once
	jumpers    []int   // those that say at which row it jumps
	repeats    int     // how many of the others are further levels of a parameter
	phases     []int   // those that are terms of the argument of a sine or cosine
}

func (s scalars) structureOf(curve *graph.Node, linear int) structure {
	acrossRows := slices.DeleteFunc(jumps(curve), func(n *graph.Node) bool { return !n.HasArray() })
	return structure{
		linear: linear, components: s.componentsOf(curve, linear), jumpers: s.within(acrossRows...),
		phases: s.phasesOf(curve),
	}
}

// countRepeats returns how many of some entries are further levels of the grouped ones among params.
func countRepeats(params []*graph.Node, grouped []string, entries []int) (repeats int) {
	first := 0
	for _, p := range params {
		end := first + p.Shape.Len()
		own := slices.DeleteFunc(slices.Clone(entries), func(entry int) bool { return entry < first || entry >= end })
		if slices.Contains(grouped, p.Name) {
			repeats += max(0, len(own)-1)
		}
		first = end
	}
	return repeats
}

func (s *structure) add(other structure) {
	s.components, s.jumpers = append(s.components, other.components...), append(s.jumpers, other.jumpers...)
}

// jumps returns the parts of n that change by jumps, of which derivatives show nothing.
func jumps(n *graph.Node) []*graph.Node {
	return slices.DeleteFunc(graph.OrderWithin((*graph.Node).HasVar, n), func(part *graph.Node) bool {
		return !part.Op.IsStep()
	})
}

// within returns the parameters that occur in nodes, in the order in which they are written.
func (s scalars) within(nodes ...*graph.Node) (params []int) {
	index := make(map[graph.ID]int, len(s.params))
	for j, param := range s.params {
		index[param.ID] = j
	}
	for _, v := range graph.Vars(nodes...) {
		params = append(params, index[v.ID])
	}
	return params
}

func (s scalars) componentsOf(curve *graph.Node, linear int) (groups [][]int) {
	var visit func(n *graph.Node, depth int)
	visit = func(n *graph.Node, depth int) {
		group := slices.DeleteFunc(s.within(n), func(j int) bool { return j < linear })
		switch {
		case len(group) == 0:
		case n.Op == op.Log && n == curve: // the components of a mixture
			visit(n.Args[0], depth)
		case n.Op == op.Where && !n.Args[0].HasVar():
			visit(n.Args[1], depth)
			visit(n.Args[2], depth)
		case depth > 0 && n.Op == op.Add:
			for _, term := range terms(n) {
				visit(term, depth-1)
			}
		case !slices.ContainsFunc(groups, func(g []int) bool { return slices.Equal(g, group) }):
			groups = append(groups, group)
			for _, factor := range graph.Factors(n) {
				if factor.Op == op.Add && depth > 0 {
					visit(factor, depth)
				}
			}
		}
	}
	visit(curve, 2)
	return groups
}

func (s scalars) phasesOf(curve *graph.Node) (params []int) {
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, curve) {
		if n.Op != op.Sin && n.Op != op.Cos {
			continue
		}
		for _, term := range terms(n.Args[0]) {
			if term.Op == op.Var || graph.Neg(term).Op == op.Var {
				params = append(params, s.within(term)...)
			}
		}
	}
	return params
}
