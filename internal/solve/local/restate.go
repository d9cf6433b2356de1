package local

// Some problems become easy once they have more variables: a kink or a curved edge of the domain turns into a bound.

import (
	"context"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
)

// restatement is a problem with the same minima as another, whose point begins with as many entries as the other's.
type restatement struct {
	solver *Solver
	// extend returns the point that stands for x.
	extend func(x []float64) []float64
	// reduce returns the point that z stands for, and the gradient there, given that at z.
	reduce func(z, gradient []float64) (x, g []float64)
}

// restate returns the solver for the function of s with further parameters, after a rewriting of all its formulas.
func (s *Solver) restate(ctx context.Context, added []*graph.Node, box problem.Box, links []Comparison,
	rewrite func(roots []*graph.Node) []*graph.Node,
) (*Solver, error) {
	f, comparisons := s.exact.Function(), slices.Clone(s.comparisons)
	for k := range comparisons {
		comparisons[k].Gap = rewrite([]*graph.Node{comparisons[k].Gap})[0]
	}
	f = f.Map(slices.Concat(f.Params(), added), rewrite)
	restated := newSolver(ctx, problem.New(ctx, f), box, append(comparisons, links...), s.method)
	return restated, restated.chooseMethod(ctx)
}

// solve is [Solver.Solve] in terms of the original point.
func (r *restatement) solve(ctx context.Context, a Attempt) (Result, error) {
	observe := a.Observe
	a.From, a.Observe = r.extend(a.From), func(z []float64, value float64, gradient []float64) {
		x, g := r.reduce(z, gradient)
		observe(x, value, g)
	}
	result, err := r.solver.Solve(ctx, a)
	if result.X != nil {
		result.X, result.Gradient = r.reduce(result.X, result.Gradient)
	}
	return result, err
}
