package optim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/local"
	"gdsh/internal/sym/format"
)

// sense is the way a function is to go, with the words for it.
type sense struct {
	sign                  float64
	goal, falling, better string
}

var (
	downhill = sense{1, "minimum", "falling", "lower"}
	uphill   = sense{-1, "maximum", "rising", "higher"}
)

// value turns a value of the function that is minimised into one of the user's.
func (s sense) value(minimised float64) float64 { return s.sign*minimised + 0 }

func (m *minimizer) report(ctx context.Context, s *search) *Run {
	run := &Run{
		At: slices.Clone(s.X), Value: m.sense.value(s.Value), GradientNorm: m.solver.Box.GradientNorm(s.X, s.Gradient),
		Steps: s.Steps, Method: string(s.Method), History: s.history, Constraints: m.constraints(s),
	}
	m.objective.Function().Symmetrise(run.At)
	run.Violation, run.Ray = local.Violation(s.Standings), s.Ray
	if len(m.comparisons) > 0 {
		run.feasibleSet = m.solver.FeasibleSet()
	}
	run.History.finish(run.Steps, run.At, run.Value)
	run.Status, run.Message = m.verdict(s)
	switch {
	case s.Infeasible:
		run.Status, run.Message = Infeasible, infeasibleMessage(run, m.hasConvexConstraints(ctx))
	case s.Ray != nil && m.isConvex(ctx):
		run.Message = fmt.Sprintf("the function keeps %s at feasible points as %s grows in size, so it has no %s; "+
			"a bound or a constraint may be missing", m.sense.falling, m.runaway(s), m.sense.goal)
	case s.Violates && run.Violation > 0:
		run.Message += "; " + missed(run)
	}
	return run
}

func (m *minimizer) verdict(s *search) (Status, string) {
	words := m.sense
	switch s.Outcome {
	case diagnose.Minimum:
		message := "reached a local " + words.goal
		if s.moved {
			message += " from another start, as the first led to none"
		}
		if s.wasted > 0 {
			message += "; the searches before it took " + prose.Count(s.wasted, "step")
		}
		return Converged, message
	case diagnose.Runaway, diagnose.Limit:
		return Unbounded, fmt.Sprintf("the function keeps %s as %s grows in size, so no %s lies that way; "+
			"bound it with over=, add a penalty, or try another start", words.falling, m.runaway(s), words.goal)
	case diagnose.Pole:
		return Unbounded, fmt.Sprintf("the function keeps %s without limit towards a pole near %s; "+
			"use over= to keep away from it", words.falling, m.point(s))
	case diagnose.Edge:
		return Stalled, fmt.Sprintf("stopped at the edge of the function's domain, near %s; "+
			"use over= or subject_to= to keep inside it", m.point(s))
	case diagnose.Jump:
		return Stalled, fmt.Sprintf("the function keeps %s up to a jump near %s, but not on it, so there is no %s "+
			"to reach; if a comparison makes the jump, let it hold or fail there too, as <= for <",
			words.falling, m.point(s), words.goal)
	case diagnose.Plateau:
		return Stalled, "stopped on a plateau, where the function is constant to rounding; give from= another start"
	case diagnose.OutOfSteps:
		return StepLimit, fmt.Sprintf("no %s within %s; raise nmax, or go on from this point",
			words.goal, prose.Count(s.Steps, "step"))
	case diagnose.Interrupted:
		return Interrupted, "interrupted; this is the point reached so far"
	}
	if s.Method == local.InteriorPoint && len(m.comparisons) > 0 {
		return Stalled, fmt.Sprintf("no step makes progress, yet the conditions for a %s do not hold here; "+
			"check that the constraints can be met at a finite point, or try another start", words.goal)
	}
	return Stalled, fmt.Sprintf("no step leads %s, yet the conditions for a %s do not hold here; "+
		"look for a jump or a cusp in the function, or try another start", words.better, words.goal)
}

func (m *minimizer) point(s *search) string { return format.PointText(m.objective.Function(), s.X) }

// runaway names the entry that has grown most.
func (m *minimizer) runaway(s *search) string {
	start, worst := s.history.At(0), 0
	growth := func(i int) float64 { return math.Abs(s.X[i]) / max(1, math.Abs(start[i])) }
	if s.Ray != nil {
		growth = func(i int) float64 { return math.Abs(s.Ray[i]) }
	}
	for i := range s.X {
		if growth(i) > growth(worst) {
			worst = i
		}
	}
	return format.EntryName(m.objective.Function(), worst)
}

// conflictingBounds returns the run of a problem whose bounds leave no room for an entry.
func (m *minimizer) conflictingBounds(start []float64, entry int) *Run {
	g := make([]float64, len(start))
	value := m.sense.value(m.objective.Gradient(start, g))
	run := &Run{At: start, Value: value, Method: "none", Status: Infeasible}
	run.GradientNorm = m.over.GradientNorm(start, g)
	run.Message = fmt.Sprintf("no point meets the constraints: %s must be at least %s and at most %s",
		format.EntryName(m.objective.Function(), entry),
		number.Brief(m.solver.Box.Lo[entry]), number.Brief(m.solver.Box.Hi[entry]))
	run.Violation = max(m.solver.Box.Lo[entry]-start[entry], start[entry]-m.solver.Box.Hi[entry])
	run.History.finish(0, start, value)
	return run
}
