package fitting

// A descent that ends where the residual is at right angles to a sound Jacobian has found a minimum. But many fits have
// none: they improve for ever as a rate grows, or as two rates merge and their amplitudes cancel. Rounding makes those
// look settled, even exact, so their marks are looked for first. What is still unclear goes to Newton's method.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/leastsq"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
)

const (
	newtonSteps    = 100
	typicalSamples = 12
	illConditioned = 1e6
	cancelling     = 1e3  // terms this much larger than the data mostly cancel each other
	levelShare     = 1e-7 // of the response: a change of the residual that counts as none
)

// judge says what kind of place e is. It may move e on.
func (s *solver) judge(ctx context.Context, e *end) diagnose.Verdict {
	if ctx.Err() != nil {
		return diagnose.Interrupted
	}
	size := s.whole.Size
	degenerate := s.isDegenerate(ctx, e.Linearization)
	switch level := s.isOnPlateau(ctx, e); {
	case ctx.Err() != nil:
		return diagnose.Interrupted
	case level, degenerate && e.Terms > cancelling*size, e.outcome == diagnose.Runaway:
		return diagnose.Limit
	case e.IsExact():
		return diagnose.Minimum
	case e.IsStationary() && !degenerate && !e.unmoved:
		return diagnose.Minimum
	case len(e.path) > s.MaxSteps:
		return diagnose.OutOfSteps
	}
	return s.probe(ctx, e)
}

// typicalPoints returns guesses at all parameters, which show what the model is like away from any special place.
func (s *solver) typicalPoints(ctx context.Context) (points [][]float64) {
	guesser, err := s.newGuesser(ctx)
	if err != nil {
		return nil
	}
	for range typicalSamples {
		x := unknown(len(s.whole.params))
		guesser.Draw(x)
		points = append(points, x)
	}
	return points
}

// isDegenerate reports whether the Jacobian is much nearer to singular than at a typical point.
// That of a*b*x is singular everywhere, which does no harm.
func (s *solver) isDegenerate(ctx context.Context, t *leastsq.Linearization) bool {
	condition := t.Factor.Condition()
	if t.Rank() == len(t.X) && condition < illConditioned {
		return false
	}
	seen := false
	for _, x := range s.typicalPoints(ctx) {
		typical := s.sample.Linearize(ctx, x)
		if typical == nil {
			continue
		}
		seen = true
		if typical.Rank() > t.Rank() ||
			typical.Rank() == t.Rank() && condition > max(illConditioned, 1e4*typical.Factor.Condition()) {
			return true
		}
	}
	return !seen
}

// isOnPlateau reports whether a parameter has gone so far towards infinity, or towards a 0 that it cannot reach, that
// halving and doubling it change nothing. It notes in e those parameters of which no value changes anything.
func (s *solver) isOnPlateau(ctx context.Context, e *end) bool {
	root, size, box := e.Factor.Inverse(), s.whole.Size, s.whole.box
	for j := s.whole.linear; j < len(e.X); j++ {
		change := func(value float64) float64 {
			x := slices.Clone(e.X)
			x[j] = value
			return math.Abs(math.Sqrt(s.whole.Project(ctx, x)) - e.Norm)
		}
		isLevel := func(value float64) bool {
			return box.Lo[j] <= value && value <= box.Hi[j] && change(value) <= levelShare*size
		}
		matters := root[j] != nil && math.Abs(e.X[j]) > 100*levelShare*size*qr.Norm(root[j])
		if matters || !isLevel(2*e.X[j]) || !isLevel(e.X[j]/2) {
			continue
		}
		largest := 0.0
		for _, x := range s.typicalPoints(ctx) {
			if c := change(x[j]); c > largest {
				largest = c
			}
		}
		if largest <= 8*e.Noise {
			e.idle = append(e.idle, j)
		} else if largest > 100*levelShare*size && !isLevel(0) {
			return true
		}
	}
	return false
}

// probe hands the end over to the general minimiser, which also knows kinks, saddles and plateaus.
func (s *solver) probe(ctx context.Context, e *end) diagnose.Verdict {
	m := s.whole.model
	residual := graph.Broadcast(graph.Mul(m.weight, graph.Sub(m.response, m.curve)), m.response.Shape)
	squares := graph.NewFunction(m.params, graph.Sum(graph.Square(residual)), m.guards)
	solver, err := local.New(ctx, problem.New(ctx, squares), m.box, nil, local.Automatic)
	if err != nil {
		return diagnose.Stuck
	}
	from := slices.Clone(e.X)
	solver.Box.Clamp(from)
	steps := min(newtonSteps, s.MaxSteps+1-len(e.path))
	result, err := solver.Solve(ctx, local.Attempt{From: from, MaxSteps: steps, Newton: true, Observe: s.recorder(e)})
	if err != nil {
		return diagnose.Stuck
	}
	t := s.whole.Linearize(ctx, result.X)
	if t == nil || t.Norm > e.Norm+4*e.Noise {
		return diagnose.Stuck
	}
	e.Linearization = t
	if result.Outcome == diagnose.OutOfSteps && steps == newtonSteps {
		return diagnose.Stuck
	}
	return result.Outcome
}
