package convex

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/curvature"
)

// indicator returns the function that is 0 where a condition holds, and undefined elsewhere.
// It is convex just if that set is.
func indicator(condition *graph.Function) *graph.Function {
	guards := slices.Concat(condition.Guards(), graph.Requiring(condition.Body()))
	return graph.NewFunction(condition.Params(), graph.Zero, guards)
}

// withoutInfinity turns each term where(condition, u, inf) of f into u and guards for the condition,
// since an infinite value and an undefined one mean the same here. For concavity that is -inf.
func withoutInfinity(f *graph.Function, want curvature.Sign) *graph.Function {
	if f == nil || f.Body() == nil || !f.Body().Shape.IsScalar() {
		return f
	}
	isInfinite := func(n *graph.Node) bool { return n.Op == op.Number && math.IsInf(n.Value.Float64(), int(want)) }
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
		guards = append(guards, graph.Requiring(finite)...)
	}
	if !changed {
		return f
	}
	return graph.NewFunction(f.Params(), graph.Add(terms...), guards)
}
