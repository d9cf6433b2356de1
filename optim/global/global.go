// Package global finds the global minimum of a formula, and proves it.
//
// [Minimize] covers the range with boxes and bounds the function over each in
// interval arithmetic, so that no valley is missed however narrow it is. Boxes
// that cannot hold the minimum are dropped and the rest are split, until the
// lowest bound meets the best value found. The work grows quickly with the
// number of variables that interact; a handful is typical.
//
// The proof is about the formula in real numbers: literals and pi are exact,
// and data are the float64 numbers they are. Places where the formula is
// undefined do not count. Equal inputs give equal results on any number of cores.
package global

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/scalar"
	"gdsh/internal/verify/ranges"
	"gdsh/optim"
)

const (
	// Tolerance is the gap, as a share of max(1, |Value|), within which a minimum counts as proved.
	Tolerance = 1e-9
	// ConstrainedTolerance takes its place under constraints.
	ConstrainedTolerance = 1e-6
	// Feasibility is the most by which a point may miss a constraint, unless rounding the point does more.
	Feasibility = 1e-9
	// DefaultBudget takes a few seconds to use up.
	DefaultBudget = 500_000_000
	// MaxVariables bounds the entries of a point.
	MaxVariables = 1000
	// MaxMinimizers bounds the places that are listed.
	MaxMinimizers = 1000
)

// Options adjust a search. The zero value searches everywhere.
type Options struct {
	// Over bounds the entries of the point: one range for all, or one for each.
	// An end is the shortest decimal of its float64.
	Over []optim.Range
	// ExactOver takes the place of Over where an end is no decimal, such as pi/2.
	ExactOver []optim.ExactRange
	// SubjectTo holds comparisons, as in [optim.MinimizeOptions].
	SubjectTo []*autodiff.Func
	// Budget limits the work, counted in interval operations. 0 means DefaultBudget.
	Budget int64
	// Progress, if set, is called now and then on the caller's goroutine.
	Progress func(Progress)
}

// Progress is the state of a search that is under way.
type Progress struct {
	Boxes int     // examined so far
	Gap   float64 // between the best value and the lower bound, among the variables being searched
}

// Status says how a search ended.
type Status string

// The statuses.
const (
	Proved      Status = "proved"      // Value - Lower is within the tolerance
	Undecided   Status = "undecided"   // a wider gap is left
	Unbounded   Status = "unbounded"   // there is no lower bound, and the function was seen to keep falling
	Infeasible  Status = "infeasible"  // it is proved that no point meets the constraints
	Interrupted Status = "interrupted" // the context was cancelled
)

// Result is what is known of the global minimum. Points list the entries of the parameters, matrices by rows.
type Result struct {
	Status  Status
	Value   float64   // the lowest value found
	At      []float64 // where the function takes it, to within a few roundings; nil if no feasible point was found
	Lower   float64   // the function is nowhere below this
	Boxes   int       // how many were examined
	Message string    // what keeps the result from being proved and complete, if anything does

	// Minimizers lists places that reach Value, each once, in ascending order.
	// It is empty if the lowest value is only approached.
	Minimizers [][]float64
	// Complete is true when every global minimizer is known to lie at or right beside one of Minimizers.
	Complete bool

	f     *graph.Function
	sense ranges.Sign // negative if f is the negation of what the report speaks of
}

// Proved reports whether Value is the global minimum to within the tolerance.
func (r *Result) Proved() bool { return r.Status == Proved }

// Minimize searches for the global minimum of f. When the budget runs out or the context is
// cancelled, it returns the best point so far with the gap that is left. An error means
// that the search could not start, or that it found no point at which f is defined.
func Minimize(ctx context.Context, f *autodiff.Func, options Options) (*Result, error) {
	return optimize(ctx, (*graph.Function)(f), options, ranges.Positive)
}

// Maximum is what is known of the global maximum. Its fields mirror those of [Result].
type Maximum struct {
	Status     Status
	Value      float64
	At         []float64
	Upper      float64 // the function is nowhere above this
	Boxes      int
	Message    string
	Maximizers [][]float64
	Complete   bool

	negated *Result
}

// Proved reports whether Value is the global maximum to within the tolerance.
func (m *Maximum) Proved() bool { return m.Status == Proved }

// Maximize searches for the global maximum of f, as [Minimize] does for the minimum.
func Maximize(ctx context.Context, f *autodiff.Func, options Options) (*Maximum, error) {
	r, err := optimize(ctx, (*graph.Function)(f), options, ranges.Negative)
	if err != nil {
		return nil, err
	}
	return &Maximum{r.Status, 0 - r.Value, r.At, 0 - r.Lower, r.Boxes, r.Message, r.Minimizers, r.Complete, r}, nil
}

// optimize minimizes the function times sense.
func optimize(ctx context.Context, function *graph.Function, options Options, sense ranges.Sign) (*Result, error) {
	if options.Budget < 0 {
		return nil, errors.New("the budget must not be negative")
	}
	subjectTo := xslices.Map(options.SubjectTo, func(c *autodiff.Func) *graph.Function { return (*graph.Function)(c) })
	function, err := problem.Join(function, subjectTo)
	if err != nil {
		return nil, err
	}
	if err := problem.Check(ctx, function); err != nil {
		return nil, err
	}
	function = function.WithBody(sense.Orient(function.Body()))
	parts, err := separate(function, subjectTo, ranges.Given(options.ExactOver, options.Over))
	if errors.Is(err, scalar.ErrOpaque) {
		return localOnly(ctx, function, options, sense, err)
	}
	if err != nil {
		return nil, err
	}
	searches := make([]*search, len(parts))
	for i, p := range parts { // every part gets a point first, so that an interrupted search has a result
		searches[i], err = newSearch(ctx, p, len(parts), sense)
		if err != nil {
			return nil, err
		}
	}
	left, boxes := int(min(cmp.Or(options.Budget, DefaultBudget), math.MaxInt)), 0
	for i, s := range searches {
		s.report = func(gap float64) {
			if options.Progress != nil {
				options.Progress(Progress{Boxes: boxes + s.boxes, Gap: gap})
			}
		}
		share := left / (len(parts) - i)
		left -= share - s.run(ctx, share)
		if s.best.at == nil && s.isConstrained() {
			return s.withoutPoint(ctx, function), nil
		}
		if math.IsInf(s.best.value.Hi, 1) {
			return nil, cmp.Or(ctx.Err(), s.whyNoPoint())
		}
		boxes += s.boxes
	}
	return conclude(ctx, function, searches), nil
}
