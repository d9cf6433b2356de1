// Package local finds a local minimum of a formula under bounds and constraints.
//
// It reads from the formula what package trust needs to know: whether it is a sum of squares, which entries of its
// Hessian are zero, where its domain ends and where its kinks are. Problems with constraints, or with kinks
// that may hold the minimum, go to the interior-point method instead.
package local

import (
	"context"
	"errors"
	"slices"
	"sync"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/interior"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

// trialSteps is how long a formula is treated as smooth when its kinks are unlikely to hold the minimum.
const trialSteps = 300

// Solver minimises one function from any number of starts.
type Solver struct {
	// Allowed holds the bounds, with those that constraints on single variables add. It may be empty.
	Allowed problem.Box
	// Box also has those that the domain adds.
	Box problem.Box

	exact       *problem.Objective
	method      Method
	places      layout
	domain      problem.Box
	comparisons []Comparison
	general     []Comparison // those that are not bounds
	hasKinks    bool
	isRough     bool            // it has kinks or jumps
	doubtful    bool            // it has kinks whose role is not known
	gaps        problem.Routine // of general
	facts       diagnose.Facts
	tall        []*tallLoss  // if there are any, each search makes smaller problems in place of the next three
	split       *restatement // takes the place of the next two if all kinks are penalties on single entries
	plain       *smooth      // for the trust-region method, or else nil
	program     *program     // for the interior-point method, or else nil

	sample func() *graph.Function // of the rows of plain; it gives nil if they are few
}

// Result is where a search ended.
type Result struct {
	X          []float64
	Value      float64
	Noise      float64   // the rounding of the value, or 0 if the search had no need to measure it
	Gradient   []float64 // of the Lagrangian
	Steps      int
	Method     Method
	Outcome    diagnose.Verdict
	Infeasible bool       // X is a minimum of the violation, and the multipliers show which constraints conflict
	Violates   bool       // X misses a constraint by more than rounding
	Ray        []float64  // along which the function keeps falling under constraints, or nil
	Standings  []Standing // one per comparison
}

// New prepares to minimise o. The comparisons may use its parameters only, and their guards must be among its own.
func New(ctx context.Context, o *problem.Objective, box problem.Box, comparisons []Comparison, method Method) (
	*Solver, error,
) {
	s := newSolver(ctx, o, box, comparisons, method)
	if s.isRough && method != LevenbergMarquardt {
		s.tall = s.tallLosses()
	}
	if s.tall != nil {
		return s, nil
	}
	return s, s.chooseMethod(ctx)
}

// newSolver reads the bounds and the kinks.
func newSolver(ctx context.Context, o *problem.Objective, box problem.Box, comparisons []Comparison, method Method,
) *Solver {
	f := o.Function()
	s := &Solver{exact: o, method: method, places: layoutOf(f.Params()), comparisons: slices.Clone(comparisons)}
	s.Allowed = box.Clone()
	for k := range s.comparisons {
		c := &s.comparisons[k]
		c.lines = s.places.lines(ctx, c.Gap)
		for _, l := range c.lines {
			keepBelow(s.Allowed, l)
			if c.IsEquality() {
				keepBelow(s.Allowed, line{l.entry, -l.slope, l.root})
			}
		}
		if c.lines == nil {
			s.general = append(s.general, *c)
		}
	}
	s.Box = s.Allowed.Clone()
	s.domain = s.places.limitByGuards(ctx, f.Guards(), s.Box)
	s.facts = factsOf(ctx, o)
	nodes := graph.OrderWithin((*graph.Node).HasVar, append(gapsOf(s.general), f.Body())...)
	s.hasKinks = slices.ContainsFunc(nodes, isKink)
	s.isRough = s.hasKinks || slices.ContainsFunc(nodes, analysis.IsRoughOperation)
	s.gaps = o.Routine(problem.Formulas(gapsOf(s.general)...))
	return s
}

// chooseMethod prepares the split problem, the interior-point method or the trust-region method.
func (s *Solver) chooseMethod(ctx context.Context) error {
	o, method := s.exact, s.method
	if s.hasKinks && len(s.comparisons) == 0 && method != LevenbergMarquardt && s.domain.Lo == nil {
		s.split = s.splitPenalised(ctx)
		if s.split != nil {
			return nil
		}
	}
	var err error
	roots, added := s.smoothed(false)
	s.doubtful = added.doubtful
	switch isExtended := len(s.general)+len(added.vars) > 0; {
	case isExtended && method == LevenbergMarquardt:
		err = errors.New(`the method "lm" needs a sum of squares with no constraints but bounds; leave method out`)
	case s.Box.FirstEmpty() >= 0:
	case isExtended:
		s.program, err = s.newProgram(ctx, roots, added)
	default:
		s.plain, err = newSmooth(ctx, o, method)
		s.sample = sync.OnceValue(func() *graph.Function { return sampleOf(ctx, s.exact.Function()) })
	}
	return err
}

// Attempt describes one search.
type Attempt struct {
	From     []float64 // within Box, where the function is defined
	Value    float64   // of the function at From
	MaxSteps int
	Newton   bool // skip the steps of Levenberg-Marquardt, which lead elsewhere than Newton's
	// Observe is called after each step with the point, the function's value and the gradient of what is minimised.
	Observe func(x []float64, value float64, g []float64)
}

// Solve searches for a minimum. Its error is that of compiling a derivative.
func (s *Solver) Solve(ctx context.Context, a Attempt) (Result, error) {
	if s.tall != nil {
		return s.solveTall(ctx, a)
	}
	if s.split != nil {
		r, err := s.split.solve(ctx, a)
		if r.X != nil {
			r.Value = s.exact.Value(r.X)
		}
		return r, err
	}
	r, err := s.solveAsStated(ctx, a)
	if err == nil {
		r, err = s.crossCheck(ctx, a, r)
	}
	if err == nil {
		r, err = s.leaveCurvedSaddle(ctx, a, r)
	}
	if r.Outcome == diagnose.Pole {
		r.Outcome = steepEnd(s.exact.Function().Guards())
	}
	if err == nil && r.Outcome == diagnose.Edge && !r.Infeasible {
		return s.followEdge(ctx, a, r)
	}
	return r, err
}

func (s *Solver) solveAsStated(ctx context.Context, a Attempt) (r Result, err error) {
	var trial *trustregion.Search // which goes on if nothing better follows it
	switch {
	case s.program != nil:
		r, _, err = s.solveProgram(ctx, s.program, a)
	case s.method == Automatic && s.hasManySparseBounds():
		return s.solveManyBounds(ctx, a)
	default:
		search, outcome := s.solvePlain(ctx, a)
		if outcome == diagnose.Minimum && s.hasKinks {
			s.landSearch(ctx, search)
		}
		r, trial, err = s.plainResult(search, outcome), search, s.exact.Err()
		if a.Newton && r.Method == LevenbergMarquardt {
			r.Method = Newton
		}
	}
	isStalled := r.Outcome == diagnose.Stuck || r.Outcome == diagnose.OutOfSteps
	if err == nil && s.doubtful && isStalled && r.Steps < a.MaxSteps {
		r, err = s.solveRelaxed(ctx, a, r)
	}
	if trial != nil && err == nil && r.Outcome == diagnose.OutOfSteps && r.Steps < a.MaxSteps {
		trial.MaxSteps = a.MaxSteps
		return s.plainResult(trial, diagnose.Minimize(ctx, trial, s.facts)), s.exact.Err()
	}
	return r, err
}

func (s *Solver) plainResult(search *trustregion.Search, outcome diagnose.Verdict) Result {
	return Result{
		X: search.X, Value: search.Value, Gradient: search.G, Steps: search.Steps, Outcome: outcome,
		Noise: search.MeasuredNoise(), Method: s.plain.method,
		Standings: s.standings(search.X, search.G, interior.Result{}),
	}
}

func (s *Solver) options(of *smooth, a Attempt) trustregion.Options {
	options := of.options
	options.Box, options.Domain, options.MaxSteps, options.Observe = s.Box, s.domain, a.MaxSteps, a.Observe
	return options
}

func (s *Solver) solvePlain(ctx context.Context, a Attempt) (*trustregion.Search, diagnose.Verdict) {
	options := s.options(s.plain, a)
	options.Piecewise = analysis.IsRough(s.exact.Function().Body())
	if s.doubtful {
		options.MaxSteps = min(a.MaxSteps, trialSteps)
	}
	if search := s.startFromSample(ctx, a, options); search != nil {
		return search, diagnose.Minimize(ctx, search, s.facts)
	}
	search := trustregion.New(s.plain, a.From, options)
	if !a.Newton {
		outcome := s.plain.approach(ctx, search)
		if outcome == trustregion.Runaway || outcome == trustregion.Interrupted {
			return search, diagnose.Of(outcome)
		}
	}
	outcome := diagnose.Minimize(ctx, search, s.facts)
	if outcome == diagnose.Stuck && s.hasKinks && s.landSearch(ctx, search) {
		search.Reset(s.plain, search.X)
		outcome = diagnose.Minimize(ctx, search, s.facts)
	}
	return search, outcome
}
