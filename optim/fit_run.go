package optim

import (
	"fmt"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/fitting"
)

// setRun fills in how the fit went.
func (r *FitResult) setRun() {
	f, s := r.fit, r.solution
	r.At, r.Value, r.GradientNorm = s.X, s.Cost, f.Box.GradientNorm(s.X, s.Gradient)
	r.Steps = len(s.Path) - 1
	switch {
	case f.Loss != nil || f.Series[0].IsLikelihood():
		r.Method = "newton"
	case s.Linear == s.Free:
		r.Method = "qr"
	case s.Linear == 0:
		r.Method = "lm"
	default:
		r.Method = "lm with projection"
	}
	for step, at := range s.Path {
		r.History.record(step, at.X, at.Cost)
	}
	r.History.finish(r.Steps, r.At, r.Value)
	for i := range r.At {
		r.StartMoved = r.StartMoved || f.From.Hi[i] < f.Box.Lo[i] || f.From.Lo[i] > f.Box.Hi[i]
	}
	if s.Origin != fitting.Given {
		r.Starts, r.StartReplaced = s.Tries, s.Origin != fitting.Found
	}
	r.Constraints = boundsReached(f.signature(), f.Box, s.X, s.Gradient)
	r.Status, r.Message = f.verdict(s)
}

func (f *fit) verdict(s *fitting.Solution) (Status, string) {
	const advice = "use a simpler model, bound the parameters with over=, or give from= another start"
	switch s.Outcome {
	case diagnose.Minimum:
		return Converged, f.reached(s)
	case diagnose.Limit, diagnose.Runaway:
		return Unbounded, "the fit keeps improving as " + f.runaways(s) + " to extremes; " + advice
	case diagnose.Plateau:
		return Stalled, "stopped where the fit no longer responds to some parameters; " + advice
	case diagnose.Pole:
		return Unbounded, "the fit keeps improving towards a point where the model is undefined; " + advice
	case diagnose.Edge:
		return Stalled, "stopped at the edge of the model's domain; use over= to keep inside it"
	case diagnose.OutOfSteps:
		return StepLimit, fmt.Sprintf("no minimum within %s; raise nmax, or go on from this point",
			prose.Count(len(s.Path)-1, "step"))
	case diagnose.Interrupted:
		return Interrupted, "interrupted; this is the point reached so far"
	}
	return Stalled, "no step improves the fit, yet this is no clear minimum; " + advice
}

func (f *fit) reached(s *fitting.Solution) string {
	const keep = "; use over= to keep the parameters near the given one"
	reached := "reached a local minimum"
	if f.Series[0].IsLikelihood() {
		reached = "reached a local maximum of the likelihood"
	}
	switch {
	case s.Linear == s.Free && s.Rank < s.Free:
		return "the model is linear in its parameters, and no fit is better as far as float64 tells"
	case s.Linear == s.Free:
		return "the model is linear in its parameters, so this is the best fit there is"
	case s.Origin == fitting.Found:
		return reached + ", the best from many starts"
	case s.Origin == fitting.Rescued:
		return reached + " from another start, as the given one led to none" + keep
	case s.Origin == fitting.Replaced:
		return reached + " from another start, as the given one did worse" + keep
	}
	return reached
}

// runaways names the entries that go to extremes, with the verb.
func (f *fit) runaways(s *fitting.Solution) string {
	const shown = 6
	switch names := xslices.Pick(f.names(), s.Runaways); len(names) {
	case 0:
		return "parameters go"
	case 1:
		return names[0] + " goes"
	default:
		return prose.List(names, shown) + " go"
	}
}
