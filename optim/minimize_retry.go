package optim

// Restarts follow the policy of package diagnose, if the problem is small. Under constraints, which may not be met
// near a start, scattered starts are tried too.

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/local"
)

const (
	defaultSteps   = 5000
	stepsPerEntry  = 20 // beyond defaultSteps
	retrySteps     = 1000
	maxRetryWork   = 2e7 // operations in a gradient, times entries of the point
	scatteredTries = 8
)

func (m *minimizer) searchWithRetries(ctx context.Context, start []float64, value float64) (*search, error) {
	limit := cmp.Or(m.MaxSteps, defaultSteps+stepsPerEntry*len(start))
	first, err := m.search(ctx, local.Attempt{From: start, Value: value, MaxSteps: limit})
	if err != nil || !m.isWorthRetrying(ctx, first) {
		return first, err
	}
	wasted := first.Steps
	for k, from := range m.otherStarts(start, first.Infeasible || len(m.comparisons) > 0) {
		for _, newton := range []bool{false, true} {
			if k == 0 && !newton || newton && (first.Method != local.LevenbergMarquardt || m.Method != "") {
				continue
			}
			next, err := m.search(ctx, local.Attempt{
				From: from, Value: m.objective.Value(from), MaxSteps: min(limit, retrySteps), Newton: newton,
			})
			switch {
			case ctx.Err() != nil:
				first.Outcome, first.Infeasible = diagnose.Interrupted, false
				return first, nil
			case err != nil:
				return nil, err
			case next.Infeasible:
			case next.end().Replaces(first.end()), first.Violates && next.Outcome == diagnose.Minimum:
				next.wasted, next.moved = wasted, k > 0
				return next, nil
			}
			wasted += next.Steps
		}
	}
	return first, nil
}

func (m *minimizer) isWorthRetrying(ctx context.Context, s *search) bool {
	lost := s.end().IsLost() && (s.Outcome != diagnose.OutOfSteps || m.MaxSteps == 0)
	if s.Infeasible {
		lost = !m.hasConvexConstraints(ctx)
	} else if s.Ray != nil {
		lost = lost && !m.isConvex(ctx)
	}
	return lost && m.objective.Cost()*float64(m.objective.Len()) <= maxRetryWork
}

func (s *search) end() diagnose.End { return diagnose.End{Verdict: s.Outcome, Value: s.Value} }

// otherStarts returns the start itself, then points on its way to 0 and, if asked, points scattered around it.
// All are within the bounds, and on the same side of every pole.
func (m *minimizer) otherStarts(start []float64, scattered bool) [][]float64 {
	starts := [][]float64{start}
	add := func(x []float64) {
		m.solver.Box.Clamp(x)
		if value := m.objective.Value(x); number.IsFinite(value) && !m.objective.CrossesPole(start, x) &&
			!slices.Equal(x, starts[len(starts)-1]) {
			starts = append(starts, x)
		}
	}
	for x := range diagnose.NearerStarts(start) {
		add(x)
	}
	random := rand.New(rand.NewPCG(m.Seed, 1))
	for k := 0; scattered && k < scatteredTries; k++ {
		add(xslices.Map(start, func(x float64) float64 {
			return x + float64(1+k/2)*max(1, math.Abs(x))*random.NormFloat64()
		}))
	}
	return starts
}
