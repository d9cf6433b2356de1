package problem

import (
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/curvature"
	"gdsh/internal/verify/ranges"
)

// IsConvexByRules reports whether composition rules and tests of quadratic forms prove f convex over the ranges.
func IsConvexByRules[R Range](ctx context.Context, f *graph.Function, over []R) bool {
	question, err := Ask(WithoutInfinity(f, curvature.Convex), ranges.Given([]ranges.Exact(nil), over))
	return err == nil && question.Holds(ctx, curvature.Convex, curvature.RulesOnly)
}

// Ask returns the question whether f is convex over the ranges.
func Ask(f *graph.Function, over []ranges.Exact) (curvature.Question, error) {
	question := curvature.Question{Function: f}
	if f == nil || f.Body() == nil || !f.Body().Shape.IsScalar() {
		return question, errors.New("the function must give one number")
	}
	// Bounds go by entry, so a parameter that takes one for all its entries is laid out as a number.
	laidOut := slices.Clone(f.Params())
	if len(over) <= 1 || slices.ContainsFunc(laidOut, (*graph.Node).HasSymbolicSize) {
		for i, param := range laidOut {
			laidOut[i] = graph.Var(param.Name, graph.Shape{})
		}
	}
	sides, err := ExactBox(graph.NewFunction(laidOut, f.Body(), nil), over)
	if err != nil {
		return question, err
	}
	for _, param := range laidOut {
		own := make([]ranges.Exact, 1)
		if count := param.Shape.Len(); count > 0 {
			own, sides = sides[:count], sides[count:]
		}
		question.Over = append(question.Over, own)
	}
	return question, nil
}

// WithoutInfinity turns each term where(condition, u, inf) of f into u and guards for the condition,
// since an infinite value and an undefined one mean the same here. For concavity that is -inf.
func WithoutInfinity(f *graph.Function, want curvature.Sign) *graph.Function {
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
