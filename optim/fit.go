package optim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/solve/problem"
)

// MaxFitParameters is the most entries that the parameters of a fit may have.
const MaxFitParameters = 500

// Columns is data by name. The slices are read where they are, and never changed.
type Columns map[string][]float64

// Loss says what a fit to a model minimises.
type Loss string

// The losses. The robust ones take each residual in units of [FitOptions.Scale], and call that u.
const (
	Squares Loss = ""       // the sum of squares
	Huber   Loss = "huber"  // quadratic up to |u| = 1.345, and linear beyond
	Cauchy  Loss = "cauchy" // log(1 + (u/2.385)^2), which gives far outliers next to no say
)

// FitOptions adjust [Fit] and its kin. The zero value works.
// Each slice for the parameters is empty, has one element for all their entries, or one for each.
type FitOptions struct {
	// From is the start. Without one, Fit searches for its own.
	From []float64
	// FromRanges replaces From for a start that is given in part, or as ranges to search in; see [Range].
	FromRanges []Range
	// Over bounds the parameters. A range of one number holds a parameter fixed.
	Over []Range
	// Sigma is [Response.Sigma] for each response that has none.
	Sigma []float64

	// Loss makes the fit robust.
	Loss Loss
	// Scale is that of a robust loss. The default is the median size of the residuals over 0.6745, iterated.
	Scale float64

	// LazyResiduals leaves the field Residuals nil, which saves a pass over the data and the memory of a column.
	// [FitResult.ComputeResiduals] gives them later.
	LazyResiduals bool

	// MaxSteps limits the steps from any one start. The default is 1000.
	MaxSteps int
	// Seed selects the guesses, and the sample of long data.
	Seed uint64
	// Progress, if set, is called after each step on all rows.
	Progress func(Progress)
	// Locate is [Response.Locate] for each response that has none.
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
	return FitResponses(ctx, options, Response{Model: model, Columns: columns, Values: response})
}

// MLE maximises a log-likelihood, which is summed over the rows of its data. Names are as in [Fit].
func MLE(ctx context.Context, logLikelihood *autodiff.Func, columns Columns, options FitOptions) (*FitResult, error) {
	return FitResponses(ctx, options, Response{LogLikelihood: logLikelihood, Columns: columns})
}

// FitResponses is [Fit] for all that a [Response] can describe: weights, distributions, censoring and groups.
// Several responses share the parameters that have the same name.
func FitResponses(ctx context.Context, options FitOptions, responses ...Response) (*FitResult, error) {
	f, err := newFit(ctx, options, responses)
	if err != nil {
		return nil, err
	}
	solution, err := fitting.Solve(ctx, f.Problem)
	if err != nil {
		return nil, err
	}
	r, err := f.result(ctx, solution)
	if err != nil || options.LazyResiduals || f.Series[0].Response == nil {
		return r, err
	}
	if r.Residuals, err = r.ComputeResiduals(ctx); err != nil && ctx.Err() == nil {
		return nil, err
	}
	return r, nil
}

// FitParameters returns a function that has the parameters of a fit to the responses, in the order in which a point
// holds them. One that has a value for each level is a vector.
func FitParameters(responses ...Response) (*autodiff.Func, error) {
	f := &fit{Problem: &fitting.Problem{}, levels: map[string][]string{}}
	for _, r := range responses {
		m, _, err := r.model()
		if err == nil {
			err = f.addParameters(m.Params(), r.Levels)
		}
		if err != nil {
			return nil, err
		}
	}
	return (*autodiff.Func)(f.signature()), nil
}

// fit is a fit that is ready to be made.
type fit struct {
	*fitting.Problem
	loss   Loss
	levels map[string][]string // of the parameters that have a value for each
	parts  []part
}

func newFit(ctx context.Context, options FitOptions, responses []Response) (*fit, error) {
	if err := options.check(len(responses)); err != nil {
		return nil, err
	}
	f := &fit{loss: options.Loss, levels: map[string][]string{}, Problem: &fitting.Problem{
		Loss: map[Loss]*fitting.Loss{Huber: fitting.Huber, Cauchy: fitting.Cauchy}[options.Loss], Scale: options.Scale,
		MaxSteps: cmp.Or(options.MaxSteps, 1000), Seed: options.Seed,
	}}
	for _, r := range responses {
		if err := f.add(ctx, r.withDefaults(options)); err != nil {
			return nil, err
		}
	}
	if options.Progress != nil {
		f.Observe = func(step int, cost, gradientNorm float64) { options.Progress(Progress{step, cost, gradientNorm}) }
	}
	f.Locate = f.locate
	signature, err := f.signature(), f.checkParameters()
	if err != nil {
		return nil, err
	}
	if f.Box, err = problem.NewBox(signature, options.Over); err != nil {
		return nil, err
	}
	starts, err := problem.NewStarts(problem.New(ctx, signature), f.Box, options.From, options.FromRanges, options.Seed)
	if err != nil {
		return nil, err
	}
	f.From = starts.Given()
	return f, f.checkEnoughRows()
}

func (o FitOptions) check(responses int) error {
	switch {
	case responses == 0:
		return errors.New("there is no response to fit")
	case o.MaxSteps < 0:
		return fmt.Errorf("the limit on steps is %d, but cannot be negative", o.MaxSteps)
	case o.Loss != Squares && o.Loss != Huber && o.Loss != Cauchy:
		return fmt.Errorf("there is no loss %q; the choices are %q and %q", o.Loss, Huber, Cauchy)
	case o.Scale != 0 && o.Loss == Squares:
		return errors.New("scale belongs to a robust loss, and there is none")
	case !(0 <= o.Scale && o.Scale < math.Inf(1)):
		return fmt.Errorf("the scale is %v, but must be finite and above 0", o.Scale)
	}
	return nil
}

func (f *fit) signature() *graph.Function { return graph.NewFunction(f.Params, graph.Zero, nil) }

func (f *fit) add(ctx context.Context, r Response) error {
	p, err := r.part(ctx)
	switch {
	case err != nil:
		return err
	case f.Loss != nil && p.IsLikelihood():
		return errors.New("a likelihood takes no loss; for outliers, use a distribution such as StudentT")
	case len(f.parts) > 0 && p.IsLikelihood() != f.parts[0].IsLikelihood():
		return errors.New("either all responses follow distributions or none does; Normal(model, s) is least squares")
	case len(f.parts) > 0 && p.known != f.parts[0].known:
		return errors.New("either all responses have a sigma or none has")
	}
	if err := f.addParameters(p.Model.Params(), r.Levels); err != nil {
		return err
	}
	f.parts, f.Series, f.Known = append(f.parts, p), append(f.Series, p.Series), p.known
	return nil
}

// locate names a row, counting through all responses.
func (f *fit) locate(row int) string {
	for _, p := range f.parts {
		if row < p.Rows {
			return p.locate(row)
		}
		row -= p.Rows
	}
	return ""
}
