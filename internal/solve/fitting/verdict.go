package fitting

// An end at which the residual is at right angles to a sound Jacobian is a minimum. But many fits have none: they
// improve for ever as a rate grows, or as two rates merge and their amplitudes cancel. Rounding makes those look
// settled, even exact, so only a comparison with the model's typical parameters shows them. Any other end goes to
// Newton's method and package diagnose, which know kinks, saddles and edges.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/inference"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
)

const (
	newtonSteps = 100
	// illConditioned is the condition of a Jacobian past which its products are singular to rounding.
	illConditioned = 1e6
	// levelShare of the response is a change of the residual that counts as none.
	levelShare = 1e-7
)

// judge says what kind of place e is. It may move e on.
func (s *solver) judge(ctx context.Context, e *end) diagnose.Verdict {
	e.regular = ctx.Err() == nil && s.isRegular(e)
	switch {
	case ctx.Err() != nil:
		return diagnose.Interrupted
	case e.regular:
		return diagnose.Minimum
	}
	typical := s.typicalPoints(ctx)
	e.runaways = s.newProber(e, s.sample).runaways(ctx, xslices.Map(typical, s.whole.scatter))
	degenerate := s.isDegenerate(ctx, e, typical)
	if len(e.runaways) == 0 && degenerate {
		e.runaways = s.cancelling(e, typical)
	}
	switch {
	case ctx.Err() != nil:
		return diagnose.Interrupted
	case len(e.runaways) > 0 || e.outcome == diagnose.Runaway:
		return diagnose.Limit
	case !s.whole.resolves(e.Linearization):
		return diagnose.Stuck
	case e.IsExact(), e.IsStationary() && !e.unmoved && !degenerate && e.Rank() < len(e.X):
		return diagnose.Minimum
	case len(e.path) > s.MaxSteps:
		return diagnose.OutOfSteps
	}
	return s.diagnose(ctx, e)
}

// typicalPoints returns guesses at all parameters, which show what the model is like away from any special place.
func (s *solver) typicalPoints(ctx context.Context) (points [][]float64) {
	const count = 12
	if err := s.prepareGuesser(ctx); err != nil {
		return nil
	}
	for range count {
		x := unknown(len(s.whole.params))
		s.guesser.Aim(x)
		s.guesser.Draw(x)
		points = append(points, x)
	}
	return points
}

// isDegenerate reports whether the Jacobian is much nearer to singular than at a typical point.
// That of a*b*x is singular everywhere, which does no harm.
func (s *solver) isDegenerate(ctx context.Context, e *end, typical [][]float64) bool {
	seen := false
	for _, x := range typical {
		l := s.sample.Linearize(ctx, x)
		if l == nil {
			continue
		}
		seen = true
		if l.Rank() > e.Rank() ||
			l.Rank() == e.Rank() && e.Factor.Condition() > max(illConditioned, 1e4*l.Factor.Condition()) {
			return true
		}
	}
	return !seen
}

// cancelling returns the entries of the linear parameters that are far larger than they typically are, so that their
// terms mostly cancel. A refit is too ill-conditioned there to show that they could grow further.
func (s *solver) cancelling(e *end, typical [][]float64) (entries []int) {
	for j, x := range e.X[:s.whole.linear] {
		sizes := xslices.Map(typical, func(point []float64) float64 { return math.Abs(point[j]) })
		slices.Sort(sizes) // the lower quartile is typical, as a term that a guess has all but lost gets a vast factor
		if len(sizes) > 0 && math.Abs(x) > 1e3*sizes[len(sizes)/4] {
			entries = append(entries, s.whole.entries[j])
		}
	}
	if len(entries) < 2 {
		return nil
	}
	return entries
}

func (s *solver) newProber(e *end, on *system) *prober {
	level := math.Hypot(1e-3*e.Norm, levelShare*s.whole.Size)
	return &prober{
		on: &squaresSurface{on, on}, x: on.scatter(e.X), box: s.Box, stepwise: xslices.Pick(on.entries, on.jumpers),
		level: level * level * float64(on.rows) / float64(s.whole.rows),
	}
}

// isRegular reports whether e is stationary with a Jacobian that is far from singular. On a plateau the columns may be
// independent and yet vanish, so each nonlinear parameter must matter too.
func (s *solver) isRegular(e *end) bool {
	if !e.IsStationary() || e.unmoved && !e.IsExact() || e.Factor.Condition() > illConditioned ||
		!s.whole.resolves(e.Linearization) {
		return false
	}
	for j, root := range determined(e.Factor.Inverse())[:len(e.X)] {
		matters := root != nil && (j < s.whole.linear || math.Abs(e.X[j]) > levelShare*s.whole.Size*simd.Norm(root))
		if !matters && !slices.Contains(s.whole.jumpers, j) {
			return false
		}
	}
	return true
}

func (s *solver) diagnose(ctx context.Context, e *end) diagnose.Verdict {
	solver, err := local.New(ctx, problem.New(ctx, s.whole.withData().squares()), s.whole.box, nil, local.Automatic)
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
	reached := s.whole.Linearize(ctx, result.X)
	if reached != nil && reached.Norm <= e.Norm+4*e.Noise {
		e.Linearization = reached
	} else if !result.Outcome.IsUnbounded() {
		return diagnose.Stuck
	}
	if result.Outcome == diagnose.OutOfSteps && steps == newtonSteps {
		return diagnose.Stuck
	}
	return result.Outcome
}

// inverseRoot returns the root of the inverse of JᵀJ, and its null space. At a minimum where the Jacobian is singular
// and the Hessian is not, the curvature of the model is what holds the parameters, and the Hessian stands in.
func (s *solver) inverseRoot(ctx context.Context, e *end) (root, null [][]float64) {
	n := len(e.X)
	if e.converged() && !e.regular && (e.Rank() < n || e.Factor.Condition() > illConditioned) {
		hessian := problem.New(ctx, s.whole.withData().squares()).Hessian(e.X)
		simd.Affine(hessian, hessian, 0.5, 0)
		root, null = inference.InverseRoot(ctx, hessian, min(n, len(hessian)))
		if len(root) == n && null == nil {
			return root, nil
		}
	}
	return e.Factor.Inverse()
}
