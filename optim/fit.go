package optim

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gdsh/autodiff"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/solve/problem"
	"gdsh/lang"
)

// MaxFitParameters is the most entries that the parameters of a fit may have.
const MaxFitParameters = 500

// Columns is data by name. The slices are read where they are, and never changed.
type Columns map[string][]float64

// FitOptions adjust [Fit]. The zero value works.
// Each slice for the parameters is empty, has one element for all their entries, or one for each.
type FitOptions struct {
	// From is the start. Without one, Fit searches for its own.
	From []float64
	// FromRanges replaces From for a start that is given in part, or as ranges to search in; see [Range].
	FromRanges []Range
	// Over bounds the parameters. A range of one number holds a parameter fixed.
	Over []Range
	// Sigma is the known standard deviation of the response: one for all rows, or one for each.
	// It is taken as absolute, so standard errors are not rescaled by the scatter of the residuals.
	Sigma []float64

	// MaxSteps limits the steps from any one start. The default is 1000.
	MaxSteps int
	// Seed selects the guesses, and the sample of long data.
	Seed uint64
	// Progress, if set, is called after each step on all rows.
	Progress func(Progress)
	// Locate, if set, names a row in errors, as in "line 12 of assay.csv". The default is "row 11".
	Locate func(row int) string
}

// Fit finds the parameters with which a model comes nearest to the response, in the sense of least squares.
//
// Those of the model's parameters that are named in columns are its data, and the others are fitted. Columns may be
// nil if the data was given to [autodiff.Parse], which also takes matrices.
//
// A model that is linear in its parameters is solved directly. Any other is taken to full precision from the given
// start or from one that Fit finds. If a given start leads to no fit, or to one that looks wrong, Fit tries others too,
// and says in the message when one of them did better. Among equally good fits it keeps the one nearest the start.
func Fit(
	ctx context.Context, model *autodiff.Func, columns Columns, response []float64, options FitOptions,
) (*FitResult, error) {
	if options.Locate == nil {
		options.Locate = func(row int) string { return fmt.Sprintf("row %d", row) }
	}
	f, err := withColumns((*graph.Function)(model), columns, len(response))
	if err != nil {
		return nil, err
	}
	if err := checkFit(ctx, f, response, options); err != nil {
		return nil, err
	}
	problem, err := newFitProblem(ctx, f, response, options)
	if err != nil {
		return nil, err
	}
	solution, err := fitting.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	return newFitResult(ctx, problem, solution)
}

// withColumns returns f with the columns put in for the parameters that they name.
func withColumns(f *graph.Function, columns Columns, rows int) (*graph.Function, error) {
	if f == nil || f.Body() == nil {
		return nil, errors.New("there is no model")
	}
	if rows == 0 {
		return nil, errors.New("the data has no rows")
	}
	data := map[string]*graph.Node{}
	for _, p := range f.Params() {
		column, given := columns[p.Name]
		if !given {
			continue
		}
		if len(column) != rows {
			return nil, fmt.Errorf("the column %s has %d rows, but there must be %d", p.Name, len(column), rows)
		}
		data[p.Name] = graph.Data(array.Vector(column), lang.QuoteName(p.Name))
	}
	if len(data) == 0 && len(columns) > 0 && !f.Body().HasArray() {
		return nil, errors.New("the model uses none of the columns; check their names")
	}
	return analysis.WithData(f, rows, data)
}

func newFitProblem(
	ctx context.Context, f *graph.Function, response []float64, options FitOptions,
) (*fitting.Problem, error) {
	box, err := problem.NewBox(f, options.Over)
	if err != nil {
		return nil, err
	}
	starts, err := problem.NewStarts(problem.New(ctx, f), box, options.From, options.FromRanges, options.Seed)
	if err != nil {
		return nil, err
	}
	p := &fitting.Problem{
		Model: f, Response: graph.Data(array.Vector(response), ""), Box: box, From: starts.Given(),
		MaxSteps: cmp.Or(options.MaxSteps, 1000), Seed: options.Seed, Locate: options.Locate,
	}
	if len(options.Sigma) == 1 {
		p.Sigma = graph.Float(options.Sigma[0])
	} else if len(options.Sigma) > 1 {
		p.Sigma = graph.Data(array.Vector(options.Sigma), "")
	}
	if options.Progress != nil {
		p.Observe = func(step int, rss, gradientNorm float64) { options.Progress(Progress{step, rss, gradientNorm}) }
	}
	return p, checkEnoughRows(p)
}
