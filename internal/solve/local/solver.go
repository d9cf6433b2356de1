// Package local finds a local minimum of a formula under bounds and constraints.
//
// It reads from the formula what package trust needs to know: whether it is a sum of squares, which entries of its
// Hessian are zero, where its domain ends and where its kinks are. Constraints and kinks are turned into a sequence
// of smooth problems by the method of multipliers.
package local

import (
	"context"
	"errors"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/diagnose"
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
	hasKinks    bool
	gaps        problem.Routine
	facts       diagnose.Facts
	split       *restatement // takes the place of the next two if all kinks are penalties on single entries
	plain       *smooth      // nil if the formula cannot be minimised as it is
	lagrangian  *lagrangian  // nil if it has neither kinks nor constraints other than bounds
}

// Result is where a search ended.
type Result struct {
	X           []float64
	Value       float64
	Gradient    []float64 // of the Lagrangian
	Steps       int
	Method      Method
	Multipliers bool // the method of multipliers was used around Method
	Outcome     diagnose.Verdict
	Infeasible  bool
	Standings   []Standing // one per comparison
}

// New prepares to minimise o. The comparisons may use its parameters only, and their guards must be among its own.
func New(ctx context.Context, o *problem.Objective, box problem.Box, comparisons []Comparison, method Method) (
	*Solver, error,
) {
	f := o.Function()
	s := &Solver{exact: o, method: method, places: layoutOf(f.Params()), comparisons: slices.Clone(comparisons)}
	s.Allowed = box.Clone()
	var gaps []*graph.Node
	general := false
	for k := range s.comparisons {
		c := &s.comparisons[k]
		c.lines = s.places.lines(ctx, c.Gap)
		for _, l := range c.lines {
			if keepBelow(s.Allowed, l); c.IsEquality() {
				keepBelow(s.Allowed, line{l.entry, -l.slope, l.root})
			}
		}
		gaps, general = append(gaps, c.Gap), general || c.lines == nil
	}
	s.Box = s.Allowed.Clone()
	s.domain = s.places.limitByGuards(ctx, f.Guards(), s.Box)
	s.facts = factsOf(ctx, o)
	s.hasKinks = slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasVar, append(gaps, f.Body())...), isKink)
	s.gaps = o.Routine(problem.Formulas(gaps...))
	if s.hasKinks && len(comparisons) == 0 && method != LevenbergMarquardt && s.domain.Lo == nil {
		if s.split = s.splitPenalised(ctx); s.split != nil {
			return s, nil
		}
	}
	var err error
	if s.lagrangian, err = newLagrangian(ctx, f, s.comparisons, method); err != nil {
		return nil, err
	}
	if s.lagrangian == nil || !general && !s.lagrangian.convex {
		s.plain, err = newSmooth(ctx, o, method, false)
	} else if method == LevenbergMarquardt {
		err = errors.New(`the method "lm" needs a sum of squares with no constraints but bounds; leave method out`)
	}
	return s, err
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
	if s.split != nil {
		r, err := s.split.solve(ctx, a)
		if r.X != nil {
			r.Value = s.exact.Value(r.X)
		}
		return r, err
	}
	r, err := s.solveAsStated(ctx, a)
	if r.Outcome == diagnose.Pole {
		r.Outcome = steepEnd(s.exact.Function().Guards())
	}
	if err == nil && r.Outcome == diagnose.Edge && !r.Infeasible {
		return s.followEdge(ctx, a, r)
	}
	return r, err
}

func (s *Solver) solveAsStated(ctx context.Context, a Attempt) (Result, error) {
	var r Result
	var search *trustregion.Search
	if s.plain != nil {
		search, r.Outcome = s.solvePlain(ctx, a)
		if r.Method = s.plain.method; a.Newton && r.Method == LevenbergMarquardt {
			r.Method = Newton
		}
		r.Steps, a.From = search.Steps, search.X
	}
	l := s.lagrangian
	if s.plain != nil && (r.Outcome != diagnose.Stuck && r.Outcome != diagnose.OutOfSteps ||
		r.Steps >= a.MaxSteps) {
		l = nil
	}
	if l != nil {
		search, r.Outcome, r.Infeasible = s.solveByMultipliers(ctx, a, r.Steps)
		r.Method, r.Multipliers = l.method, true
		if err := l.Err(); err != nil {
			return r, err
		}
	}
	if r.Outcome == diagnose.Minimum && s.hasKinks {
		s.landOnKinks(ctx, search)
	}
	r.X, r.Value, r.Steps = search.X, search.Value, search.Steps
	r.Gradient, r.Standings = search.G, s.standings(search.X, search.G, l)
	return r, s.exact.Err()
}

func (s *Solver) options(of *smooth, a Attempt) trustregion.Options {
	options := of.options
	options.Box, options.Domain, options.MaxSteps, options.Observe = s.Box, s.domain, a.MaxSteps, a.Observe
	return options
}

func (s *Solver) solvePlain(ctx context.Context, a Attempt) (*trustregion.Search, diagnose.Verdict) {
	options := s.options(s.plain, a)
	options.Rough = isRough(s.exact.Function().Body())
	options.Piecewise = options.Rough
	if s.lagrangian != nil {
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
	if outcome == diagnose.Stuck && s.hasKinks && s.landOnKinks(ctx, search) {
		search.Reset(s.plain, search.X)
		outcome = diagnose.Minimize(ctx, search, s.facts)
	}
	return search, outcome
}

func (s *Solver) solveByMultipliers(ctx context.Context, a Attempt, steps int) (
	_ *trustregion.Search, _ diagnose.Verdict, infeasible bool,
) {
	l := s.lagrangian
	options := s.options(l.smooth, a)
	options.Piecewise, options.Rough = true, l.rough || l.doubtful
	options.Observe = func(x []float64, _ float64, g []float64) { a.Observe(x, s.exact.Value(x), g) }
	search := trustregion.New(l.smooth, a.From, options)
	search.Steps = steps
	formulas := append(xslices.Map(s.comparisons, func(c Comparison) *graph.Node { return c.Gap }),
		s.exact.Function().Body())
	l.facts = diagnose.Facts{Saturation: saturation(s.exact, formulas), NearestJump: s.facts.NearestJump}
	outcome, feasible := l.solve(ctx, search)
	search.Value = s.exact.Value(search.X)
	return search, outcome, !feasible
}

// HasCurvedConstraints reports whether any constraint is not affine, so that a failure to meet them may be local.
func (s *Solver) HasCurvedConstraints() bool {
	return slices.ContainsFunc(s.comparisons, func(c Comparison) bool { return !analysis.AreAffine(c.Gap)[0] })
}
