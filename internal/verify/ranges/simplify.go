package ranges

import (
	"context"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
)

// Simplify returns the shortest form found that equals f on its domain, using the signs and the equalities that
// its guards give.
func Simplify(ctx context.Context, f *graph.Function) (*graph.Node, error) {
	facts := NewFacts()
	facts.AssumeGuards(f.Guards())
	domain := algebra.Domain{Guards: f.Guards(), Signs: facts.Signs}
	simpler, err := domain.Simplify(ctx, f.Body())
	zeros, _ := graph.Equalities(f.Guards())
	if err != nil || len(zeros) == 0 {
		return simpler, err
	}
	for _, form := range []*graph.Node{f.Body(), simpler} {
		other, err := domain.Simplify(ctx, graph.Eliminate(form, zeros))
		if err != nil {
			return nil, err
		}
		if format.Symbols(other) < format.Symbols(simpler) {
			simpler = other
		}
	}
	return simpler, nil
}
