package format

import (
	"context"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
)

// Relation returns the text of a comparison of n with 0, such as "==" or ">", with a constant term on the right.
func Relation(n *g.Node, relation string) string {
	constants := slices.DeleteFunc(slices.Clone(g.Terms(n)), (*g.Node).HasVar)
	left := g.Add(slices.DeleteFunc(slices.Clone(g.Terms(n)), (*g.Node).IsClosed)...)
	right := g.Opposite(g.Add(constants...))
	if !n.HasVar() || n.HasSymbolicSize() {
		left, right = n, g.Zero
	}
	if !slices.ContainsFunc(g.Terms(left), func(term *g.Node) bool { return !g.IsNegated(term) }) {
		left, right = g.Opposite(left), g.Opposite(right)
		if mirrored, ok := map[string]string{">": "<", ">=": "<="}[relation]; ok {
			relation = mirrored
		}
	}
	return Brief(left) + " " + relation + " " + Brief(right)
}

// Conditions returns the guards that neither what is known nor the others imply, as comparisons such as "x != 1".
func Conditions(ctx context.Context, known algebra.Domain, guards []g.Guard) []string {
	zeros, others := g.Equalities(guards)
	equations := xslices.Map(zeros, func(n *g.Node) string { return Relation(n, "==") })
	return append(equations, xslices.Map(known.Unsettled(ctx, others), guardText)...)
}

func guardText(guard g.Guard) string {
	relations := map[g.Need]string{g.NeedPositive: ">", g.NeedNonNegative: ">=", g.NeedNonZero: "!="}
	text := Relation(guard.Arg, relations[guard.Need])
	if guard.When != nil {
		return text + " if " + Brief(guard.When)
	}
	return text
}
