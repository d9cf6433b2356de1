package convex

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// withoutInfinity turns each term where(condition, u, inf) of f into u and guards for the condition,
// since an infinite value and an undefined one mean the same here.
func withoutInfinity(f *graph.Function) *graph.Function {
	if f == nil || f.Body() == nil || !f.Body().Shape.IsScalar() {
		return f
	}
	isInfinite := func(n *graph.Node) bool { return n.Op == op.Number && math.IsInf(n.Value.Float64(), 1) }
	terms, guards := slices.Clone(graph.Terms(f.Body())), slices.Clone(f.Guards())
	changed := false
	for i, term := range terms {
		if term.Op != op.Where || !slices.ContainsFunc(term.Args[1:], isInfinite) {
			continue
		}
		finite := term.Args[0]
		terms[i], changed = term.Args[1], true
		if isInfinite(terms[i]) {
			finite, terms[i] = graph.Not(finite), term.Args[2]
		}
		for k, guard := range guards {
			if guard.When != nil && guard.When.Same(finite) {
				guards[k].When = nil
			}
		}
		guards = append(guards, guardsOf(finite)...)
	}
	if !changed {
		return f
	}
	return graph.NewFunction(f.Params(), graph.Add(terms...), guards)
}

// guardsOf returns guards that together hold just where a condition does.
func guardsOf(condition *graph.Node) []graph.Guard {
	c, holds := condition, true
	if c.Op == op.Not {
		c, holds = c.Args[0], false
	}
	switch {
	case c.Op == op.And && holds:
		return append(guardsOf(c.Args[0]), guardsOf(c.Args[1])...)
	case c.Op == op.Or && !holds:
		return append(guardsOf(graph.Not(c.Args[0])), guardsOf(graph.Not(c.Args[1]))...)
	case c.Op == op.Less || c.Op == op.LessEq:
		guard := graph.Guard{Need: graph.NeedNonNegative, Arg: graph.Add(c.Args[1], graph.Opposite(c.Args[0]))}
		if holds == (c.Op == op.Less) {
			guard.Need = graph.NeedPositive
		}
		if !holds {
			guard.Arg = graph.Opposite(guard.Arg)
		}
		return []graph.Guard{guard}
	}
	return []graph.Guard{{Need: graph.NeedNonZero, Arg: condition}}
}
