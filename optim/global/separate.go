package global

import (
	"cmp"
	"fmt"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/scalar"
	"gdsh/internal/verify/ranges"
)

// part is a sum of terms that share no variable with the other parts, and so can be minimised alone.
type part struct {
	f           *graph.Function // of numbers only
	entries     []int           // the position of each of its variables in a point of the whole
	region      region
	constraints []scalar.Constraint
}

// separate writes f as a sum of parts, the smallest first. Under constraints there is one part.
func separate(f *graph.Function, subjectTo []*graph.Function, over []ranges.Exact) ([]part, error) {
	if f.Len() > MaxVariables {
		return nil, fmt.Errorf("%d variables are too many for a global search: the limit is %d", f.Len(), MaxVariables)
	}
	sides, err := problem.ExactBox(f, over)
	if err != nil {
		return nil, err
	}
	f, constraints, err := scalar.WriteOut(f, subjectTo)
	if err != nil {
		return nil, err
	}
	if len(constraints) > 0 {
		whole := part{f: f, constraints: constraints}
		for i, side := range sides {
			whole.entries = append(whole.entries, i)
			whole.region.add(side)
		}
		return []part{whole}, nil
	}
	terms := summands(f.Body())
	groups := groupVariables(f, terms)
	parts := make([]part, f.Len())
	vars, sums, guards := make([][]*graph.Node, f.Len()), make([][]*graph.Node, f.Len()), make([][]graph.Guard, f.Len())
	for i, v := range f.Params() {
		p := groups.of(v)
		vars[p], parts[p].entries = append(vars[p], v), append(parts[p].entries, i)
		parts[p].region.add(sides[i])
	}
	for _, term := range terms {
		sums[groups.of(term)] = append(sums[groups.of(term)], term)
	}
	for _, g := range f.Guards() {
		guards[groups.of(g.Holds())] = append(guards[groups.of(g.Holds())], g)
	}
	for p := range parts {
		parts[p].f = graph.NewFunction(vars[p], graph.Add(sums[p]...), guards[p])
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return len(p.entries) == 0 })
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(len(a.entries), len(b.entries)) })
	if len(parts) == 1 {
		parts[0].f = f
	}
	return parts, nil
}

// summands returns the terms of a sum, with constant factors multiplied into the sums that they scale.
func summands(sum *graph.Node) []*graph.Node {
	const maxDepth = 4 // shared sums could otherwise multiply without end
	var terms []*graph.Node
	var open func(scale, n *graph.Node, depth int)
	open = func(scale, n *graph.Node, depth int) {
		varying := slices.DeleteFunc(slices.Clone(graph.Factors(n)), (*graph.Node).IsClosed)
		if len(varying) != 1 || varying[0].Op != op.Add || depth == maxDepth || len(terms) > scalar.MaxEntries {
			terms = append(terms, graph.Mul(scale, n))
			return
		}
		scale = graph.Mul(append(slices.DeleteFunc(slices.Clone(graph.Factors(n)), (*graph.Node).HasVar), scale)...)
		for _, term := range varying[0].Args {
			open(scale, term, depth+1)
		}
	}
	open(graph.One, sum, 0)
	return terms
}

// groups is a union-find forest over the variables.
type groups struct {
	parent []int
	member map[graph.ID]int // a variable under each node that has any
}

func groupVariables(f *graph.Function, terms []*graph.Node) groups {
	g := groups{member: map[graph.ID]int{}}
	for i, v := range f.Params() {
		g.parent, g.member[v.ID] = append(g.parent, i), i
	}
	roots := slices.Clone(terms)
	for _, guard := range f.Guards() {
		roots = append(roots, guard.Holds())
	}
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, roots...) {
		for _, arg := range n.Args {
			if !arg.HasVar() {
				continue
			}
			if _, joined := g.member[n.ID]; !joined {
				g.member[n.ID] = g.member[arg.ID]
			}
			g.parent[g.of(arg)] = g.of(n)
		}
	}
	return g
}

// of returns the group of the variables under n. A constant joins the first variable.
func (g groups) of(n *graph.Node) int {
	i := g.member[n.ID]
	for g.parent[i] != i {
		g.parent[i] = g.parent[g.parent[i]]
		i = g.parent[i]
	}
	return i
}
