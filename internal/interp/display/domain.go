package display

import (
	"context"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/ranges"
)

// hiddenConditions returns a comment with the part of a formula's domain that its text does not show, if there is any.
func hiddenConditions(v eval.Value) string {
	var n *graph.Node
	var guards []graph.Guard
	switch v := v.(type) {
	case eval.Math:
		n, guards = v.Node, v.Domain.Guards()
	case *eval.Func:
		n, guards = v.Written(), v.Guards()
	}
	const mostGuards, mostSymbols, mostNamed = 12, 200, 4 // a longer formula is not read for its domain
	if len(guards) == 0 || len(guards) > mostGuards || format.Symbols(n) > mostSymbols {
		return ""
	}
	shown := ranges.NaturalGuards(n)
	guards = slices.DeleteFunc(slices.Clone(guards), func(guard graph.Guard) bool {
		return guard.When != nil || guard.Arg.HasArray() || format.Symbols(guard.Arg) > mostSymbols
	})
	facts := ranges.NewFacts()
	facts.AssumeGuards(shown)
	hidden := format.Conditions(context.Background(), algebra.Domain{Guards: shown, Signs: facts.Signs}, guards)
	if len(hidden) == 0 {
		return ""
	}
	return "  # for " + prose.List(hidden, mostNamed)
}
