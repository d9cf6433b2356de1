package fitting

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"gdsh/internal/base/parallel"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
)

// maxSharedEntries bounds the Jacobian of a group that shares its program. For a larger one, compiling costs little
// beside the fit.
const maxSharedEntries = 1 << 14

// SolveEach fits each group of the rows of p, which has one series, on all cores. It passes each solution to use, or
// nil if the group is to be fitted by itself: because that will give an error, or because the group does not suit.
//
// Compiling takes longer than a small fit, so groups of one size share a program that has their data as unknowns.
func SolveEach(ctx context.Context, p *Problem, groups [][]int, use func(group int, s *Solution)) error {
	t, err := newTemplate(ctx, p)
	if err != nil {
		return err
	}
	systems := make([]map[int]*system, runtime.GOMAXPROCS(0)) // of each worker, by the size of the group
	for worker := range systems {
		systems[worker] = map[int]*system{}
	}
	parallel.Each(len(systems), len(groups), func(worker, i int) {
		if ctx.Err() == nil {
			use(i, t.solve(ctx, systems[worker], groups[i]))
		}
	})
	return ctx.Err()
}

// template is a model of all rows, with the arrays that it takes them from.
type template struct {
	*Problem
	model   *model // nil if groups cannot share it
	sources []*graph.Node
	data    []*array.Array
}

func newTemplate(ctx context.Context, p *Problem) (*template, error) {
	t := &template{Problem: p}
	if p.Series[0].IsLikelihood() || p.Loss != nil {
		return t, nil
	}
	m, err := newModel(ctx, p.Series[0], p.Box)
	if err != nil {
		return nil, err
	}
	t.sources = analysis.RowSources(m.rows, m.roots()...)
	if slices.ContainsFunc(t.sources, (*graph.Node).HasVar) {
		return t, nil
	}
	t.model, t.data = m, make([]*array.Array, len(t.sources))
	for i, source := range t.sources {
		if t.data[i], err = vm.Evaluate(ctx, source); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *template) solve(ctx context.Context, systems map[int]*system, rows []int) *Solution {
	if t.model == nil || len(rows) < max(1, len(t.model.params)) || len(rows) > 2*sampleRows ||
		len(rows)*len(t.model.params) > maxSharedEntries {
		return nil
	}
	if systems[len(rows)] == nil {
		compiled, err := t.compile(ctx, len(rows))
		if err != nil {
			return nil
		}
		systems[len(rows)] = compiled
	}
	s := systems[len(rows)]
	inputs := s.point[len(s.params):]
	for _, a := range t.data {
		for _, row := range rows {
			inputs = inputs[copy(inputs, a.Row(row)):]
		}
	}
	s.withData = sync.OnceValue(func() *model { return t.model.pick(rows) })
	if err := s.measureResponse(ctx); err != nil || s.unit() != 1 {
		return nil
	}
	solution, err := newSolver(t.Problem, s, 1).solve(ctx)
	if err != nil {
		return nil
	}
	solution.explain(ctx)
	return solution
}

func (t *template) compile(ctx context.Context, rows int) (*system, error) {
	inputs := make([]*graph.Node, len(t.sources))
	for i, source := range t.sources {
		shape := source.Shape
		shape.Dims[0] = graph.Fixed(rows)
		inputs[i] = graph.Fresh("", shape)
	}
	m := t.model.withRows(rows, func(source *graph.Node) *graph.Node {
		return inputs[slices.IndexFunc(t.sources, source.Same)]
	})
	return newSystem(ctx, m, inputs...)
}
