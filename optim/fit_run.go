package optim

import (
	"fmt"
	"math"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/fitting"
)

// setRun fills in how the fit went.
func (r *FitResult) setRun(p *fitting.Problem, s *fitting.Solution) {
	r.At, r.Value, r.GradientNorm = s.X, r.RSS, p.Box.GradientNorm(s.X, s.Gradient)
	r.Steps = len(s.Path) - 1
	switch s.Linear {
	case s.Free:
		r.Method = "qr"
	case 0:
		r.Method = "lm"
	default:
		r.Method = "lm with projection"
	}
	for step, at := range s.Path {
		r.History.record(step, at.X, at.RSS)
	}
	r.History.finish(r.Steps, r.At, r.Value)
	for i := range r.At {
		r.StartMoved = r.StartMoved || p.From.Hi[i] < p.Box.Lo[i] || p.From.Lo[i] > p.Box.Hi[i]
	}
	if s.Origin != fitting.Given {
		r.Starts, r.StartReplaced = s.Tries, s.Origin == fitting.Replaced
	}
	r.Constraints = boundsReached(p.Model, p.Box, s.X, s.Gradient)
	r.Status, r.Message = r.verdict(s)
}

func (r *FitResult) verdict(s *fitting.Solution) (Status, string) {
	const advice = "use a simpler model, bound the parameters with over=, or give from= another start"
	switch s.Outcome {
	case diagnose.Minimum:
		switch {
		case s.Linear == s.Free && s.Rank < s.Free:
			return Converged, "the model is linear in its parameters, and no fit is better as far as float64 tells"
		case s.Linear == s.Free:
			return Converged, "the model is linear in its parameters, so this is the best fit there is"
		case s.Origin == fitting.Found:
			return Converged, "reached a local minimum, the best from many starts"
		case s.Origin == fitting.Replaced:
			return Converged, "reached a local minimum from another start, as the given one did worse; " +
				"use over= to keep the parameters near the given one"
		}
		return Converged, "reached a local minimum"
	case diagnose.Limit, diagnose.Runaway:
		return Unbounded, "the fit keeps improving as parameters go to extremes" + r.loosest() + "; " + advice
	case diagnose.Plateau:
		return Stalled, "stopped where the fit no longer responds to some parameters" + r.loosest() + "; " + advice
	case diagnose.Edge, diagnose.Pole:
		return Stalled, "stopped at the edge of the model's domain; use over= to keep inside it"
	case diagnose.OutOfSteps:
		return StepLimit, fmt.Sprintf("no minimum within %s; raise nmax, or go on from this point",
			prose.Count(r.Steps, "step"))
	case diagnose.Interrupted:
		return Interrupted, "interrupted; this is the point reached so far"
	}
	return Stalled, "no step improves the fit, yet this is no clear minimum" + r.loosest() + "; " + advice
}

// loosest names, for a message, the entries whose standard errors exceed their size.
func (r *FitResult) loosest() string {
	const shown = 6
	var names []string
	for i, x := range r.At {
		if r.StdErr[i] > math.Abs(x) && len(names) < shown {
			names = append(names, r.Names[i])
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (the data does not pin down " + strings.Join(names, ", ") + ")"
}
