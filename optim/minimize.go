package optim

import (
	"context"
	"fmt"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/exec/ode"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
)

// MinimizeOptions adjust [Minimize] and [Maximize]. The zero value works.
// Each slice of numbers or ranges is empty, has one element for all entries of the point, or one for each.
type MinimizeOptions struct {
	// From is the start. The default is 0 if the function is defined there, and else a random point where it is.
	From []float64
	// FromRanges replaces From for a start that is random or given in part; see [Range].
	FromRanges []Range
	// Over bounds the entries. A start outside is moved to the nearest point inside.
	Over []Range
	// SubjectTo holds comparisons such as "x + y <= 1", "A@w == b" or "0 <= w <= 1". Their parameters are matched
	// with the function's by name, and those that it lacks are added at the end of the point. The start need not
	// meet them. A strict comparison counts as one that allows equality.
	SubjectTo []*autodiff.Func
	// ConstraintNames is empty, or has a name for each of SubjectTo by which the run then calls it. A name may be "".
	ConstraintNames []string

	// Method overrides the choice that is made from the formula and its size. Constraints other than bounds, and
	// kinks that may hold the minimum, always take the interior-point method.
	Method MinimizeMethod
	// MaxSteps limits the steps. The default is 5000, and 20 more for each entry.
	MaxSteps int
	// Seed selects the random start.
	Seed uint64
	// Progress, if set, is called after each step.
	Progress func(Progress)
}

// MinimizeMethod is a way in which [Minimize] takes steps. All go to full precision and end with the same tests.
type MinimizeMethod string

// The methods of [Minimize].
const (
	// Newton is trust-region Newton on the exact Hessian, which is factored as a dense or a banded matrix.
	Newton MinimizeMethod = "newton"
	// LevenbergMarquardt is for sums of squares, and hands over to Newton once they stop shrinking.
	LevenbergMarquardt MinimizeMethod = "lm"
	// NewtonCG needs only products with the Hessian, and so memory linear in the number of variables.
	NewtonCG MinimizeMethod = "newton-cg"
	// LBFGS needs only gradients, and hands over to NewtonCG for the last digits.
	LBFGS MinimizeMethod = "lbfgs"
)

// Minimize finds a local minimum of f.
//
// It leaves saddles, reaches minima on the kinks of abs, max, min and norm, never steps across a pole, and does not
// depend on the units of f or of a variable. The run has converged only if first- and second-order conditions hold.
func Minimize(ctx context.Context, f *autodiff.Func, options MinimizeOptions) (*Run, error) {
	return optimize(ctx, (*graph.Function)(f), options, downhill)
}

// Maximize finds a local maximum of f, as [Minimize] finds a minimum.
func Maximize(ctx context.Context, f *autodiff.Func, options MinimizeOptions) (*Run, error) {
	return optimize(ctx, (*graph.Function)(f), options, uphill)
}

// minimizer holds what the searches of one call share.
type minimizer struct {
	MinimizeOptions
	sense       sense
	objective   *problem.Objective
	over        problem.Box
	comparisons []local.Comparison
	names       []string        // of the comparisons
	texts       func() []string // likewise
	solver      *local.Solver
}

func optimize(ctx context.Context, f *graph.Function, options MinimizeOptions, sense sense) (*Run, error) {
	ctx, started := ode.ForDescent(ctx)
	m := &minimizer{MinimizeOptions: options, sense: sense}
	if err := m.prepare(ctx, f); err != nil {
		return nil, err
	}
	run, err := m.run(ctx, started)
	if err != nil {
		return nil, err
	}
	run.f = graph.NewFunction(m.objective.Function().Params(), f.Body(), f.Guards())
	run.over, run.sense, run.constrained = slices.Clone(m.Over), sense, len(m.SubjectTo) > 0
	return run, nil
}

func (m *minimizer) run(ctx context.Context, started func()) (*Run, error) {
	box, conflict := m.solver.Allowed, m.solver.Box.FirstEmpty()
	if conflict >= 0 {
		box = m.over
	}
	starts, err := problem.NewStarts(m.objective, box, m.From, m.FromRanges, m.Seed)
	if err != nil {
		return nil, err
	}
	starts.Evaluate = m.solver.StartValue
	start := make([]float64, m.objective.Len())
	moved, err := starts.Next(ctx, start)
	if err != nil {
		return nil, err
	}
	if conflict >= 0 {
		return m.conflictingBounds(start, conflict), nil
	}
	started()
	m.solver.Box.Clamp(start) // an edge of the domain is only known to rounding
	best, err := m.searchWithRetries(ctx, start, starts.Value())
	if err != nil {
		return nil, err
	}
	run := m.report(ctx, best)
	run.StartMoved = moved
	return run, nil
}

// prepare checks the function and the options, and builds the solver.
func (m *minimizer) prepare(ctx context.Context, f *graph.Function) (err error) {
	if !slices.Contains([]MinimizeMethod{"", Newton, LevenbergMarquardt, NewtonCG, LBFGS}, m.Method) {
		return fmt.Errorf("there is no method %q; use %q, %q, %q or %q, or leave it out",
			m.Method, Newton, LevenbergMarquardt, NewtonCG, LBFGS)
	}
	if m.MaxSteps < 0 {
		return fmt.Errorf("the limit on steps is %d, but cannot be negative", m.MaxSteps)
	}
	f, err = m.withConstraints(f)
	if err != nil {
		return err
	}
	if err := problem.Check(ctx, f); err != nil {
		return err
	}
	f = withStructure(f)
	if m.sense == uphill {
		f = f.WithBody(graph.Opposite(f.Body()))
	}
	if m.over, err = problem.NewBox(f, m.Over); err != nil {
		return err
	}
	m.objective = problem.New(ctx, f)
	m.solver, err = local.New(ctx, m.objective, m.over, m.comparisons, local.Method(m.Method))
	return err
}

// search is one search from one start.
type search struct {
	local.Result
	history History
	moved   bool // it began at another start than the given one
	wasted  int  // steps of earlier searches, which led to no minimum
}

// search runs an attempt, to which it adds the history and the reports of progress.
func (m *minimizer) search(ctx context.Context, attempt local.Attempt) (*search, error) {
	s, step := &search{}, 0
	s.history.record(0, attempt.From, m.sense.value(attempt.Value))
	attempt.Observe = func(x []float64, value float64, g []float64) {
		step++
		s.history.record(step, x, m.sense.value(value))
		if m.Progress != nil {
			m.Progress(Progress{step, m.sense.value(value), m.solver.Box.GradientNorm(x, g)})
		}
	}
	var err error
	s.Result, err = m.solver.Solve(ctx, attempt)
	if ctx.Err() != nil && s.X != nil {
		s.Outcome, s.Infeasible, err = diagnose.Interrupted, false, nil
	}
	return s, err
}
