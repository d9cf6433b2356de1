package optim

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/parallel"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/solve/inference"
	"gdsh/internal/sym/distribution"
)

// GroupFit is the gist of one of many fits.
type GroupFit struct {
	At, StdErr []float64 // as in [FitResult]
	Value, RSS float64
	Rows       int
	Status     Status
	Message    string
	Err        error // why there is no fit, in which case only Rows is set
}

// FitBy makes a separate fit for each level of a factor, on all cores. A level that fails does not stop the others.
// What the model makes of whole columns, such as their mean, it makes of all the rows.
func FitBy(ctx context.Context, options FitOptions, response Response, by Factor) ([]GroupFit, error) {
	response = response.withDefaults(options)
	m, rows, err := response.model()
	if err == nil {
		err = cmp.Or(options.check(1), response.checkShapes(m, rows), by.check(rows))
	}
	if err != nil {
		return nil, err
	}
	options.Progress = nil
	fits, done := make([]GroupFit, len(by.Levels)), make([]bool, len(by.Levels))
	// If a row is at fault, each level is checked by itself.
	if f, err := newFit(ctx, options, []Response{response}); err == nil {
		codes := by.Codes
		if used := f.parts[0].used; used != nil {
			codes = xslices.Pick(codes, used)
		}
		groups := rowsByLevel(len(by.Levels), codes, nil)
		err = fitting.SolveEach(ctx, f.Problem, groups, func(i int, s *fitting.Solution) {
			if s != nil {
				fits[i], done[i] = f.gist(s, len(groups[i])), true
			}
		})
		if err != nil || !slices.Contains(done, false) {
			return fits, err
		}
	}
	groups := rowsByLevel(len(by.Levels), by.Codes, response.Rows)
	return fits, parallel.Try(ctx, len(fits), func(ctx context.Context, i int) error {
		if !done[i] {
			fits[i] = fitGroup(ctx, options, response.only(m, rows, groups[i]))
		}
		return ctx.Err()
	})
}

// Groups returns the rows of each level.
func (f Factor) Groups() [][]int { return rowsByLevel(len(f.Levels), f.Codes, nil) }

// rowsByLevel returns those of the given rows, or of all if that is nil, that have each code.
func rowsByLevel(levels int, codes, rows []int) [][]int {
	if rows == nil {
		rows = xslices.Indexes(len(codes))
	}
	counts := make([]int, levels+1)
	for _, row := range rows {
		counts[codes[row]+1]++
	}
	groups, room := make([][]int, levels+1), make([]int, len(rows))
	for i, count := range counts {
		groups[i], room = room[:0:count], room[count:]
	}
	for _, row := range rows {
		groups[codes[row]+1] = append(groups[codes[row]+1], row)
	}
	return groups[1:]
}

// only returns the response of some of its rows, given its model with the data put in.
func (r Response) only(m distribution.Model, all int, rows []int) Response {
	if len(rows) == 0 || r.Formula != nil {
		r.Rows = rows
		return r
	}
	picked := fitting.Series{Model: m, Rows: all, Weight: graph.One, Censored: graph.Zero}
	if r.Values != nil {
		picked.Response = graph.Data(array.Vector(r.Values), "")
	}
	picked = picked.Pick(rows)
	some := Response{
		Sigma: pickEach(r.Sigma, rows), Weights: pickEach(r.Weights, rows), Censored: pickEach(r.Censored, rows),
		Levels: map[string]Factor{}, Locate: func(row int) string { return r.locator()(rows[row]) },
	}
	for name, factor := range r.Levels {
		some.Levels[name] = Factor{factor.Name, factor.Levels, xslices.Pick(factor.Codes, rows)}
	}
	switch f := (*autodiff.Func)(picked.Model.Function); {
	case r.LogLikelihood != nil:
		some.LogLikelihood = f
	case r.Model != nil:
		some.Model, some.Values = f, picked.Response.Array.Data
	default:
		some.Distribution, some.Values = (*autodiff.Distribution)(&picked.Model), picked.Response.Array.Data
	}
	return some
}

// pickEach picks rows from what may also be empty, or one for all.
func pickEach[T any](values []T, rows []int) []T {
	if len(values) <= 1 {
		return values
	}
	return xslices.Pick(values, rows)
}

// FitEach is [FitResponses] for each of many groups, on all cores. A group that fails does not stop the others.
func FitEach(ctx context.Context, options FitOptions, groups [][]Response) ([]GroupFit, error) {
	options.Progress = nil
	fits := make([]GroupFit, len(groups))
	return fits, parallel.Try(ctx, len(groups), func(ctx context.Context, i int) error {
		fits[i] = fitGroup(ctx, options, groups[i]...)
		return ctx.Err()
	})
}

func fitGroup(ctx context.Context, options FitOptions, responses ...Response) GroupFit {
	f, err := newFit(ctx, options, responses)
	if err != nil {
		failed := GroupFit{Value: math.NaN(), Err: err}
		for _, r := range responses {
			failed.Rows += len(r.Rows)
			if r.Rows == nil {
				failed.Rows += len(r.Values)
			}
		}
		return failed
	}
	s, err := fitting.Solve(ctx, f.Problem)
	if err != nil {
		return GroupFit{Value: math.NaN(), Rows: f.Rows(), Err: err}
	}
	return f.gist(s, f.Rows())
}

func (f *fit) gist(s *fitting.Solution, rows int) GroupFit {
	status, message := f.verdict(s)
	return GroupFit{s.X, xslices.Map(s.Root, inference.StdErr), s.Cost, s.Norm * s.Norm, rows, status, message, nil}
}
