package optim

// A search can lose its way where a minimum exists: on a plateau where exp has underflowed, in a valley that leads to
// infinity, or where curved constraints cannot be met nearby. If the problem is small, a few other starts are tried.
// One of them replaces the first search only if it converges, and to a point that is better.

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/trustregion"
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
	if err != nil || !m.isWorthRetrying(first) {
		return first, err
	}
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
				first.Outcome, first.Infeasible = trustregion.Interrupted, false
				return first, nil
			case err != nil:
				return nil, err
			case next.Outcome == trustregion.Minimum && !next.Infeasible && next.improvesOn(first):
				next.retried = k > 0
				return next, nil
			}
		}
	}
	return first, nil
}

func (m *minimizer) isWorthRetrying(s *search) bool {
	lost := slices.Contains([]trustregion.Outcome{trustregion.Stuck, trustregion.Plateau, trustregion.Limit}, s.Outcome) ||
		s.Outcome == trustregion.OutOfSteps && m.MaxSteps == 0 || s.Outcome == trustregion.Runaway && s.Value > -1e30
	if s.Infeasible {
		lost = m.solver.HasCurvedConstraints()
	}
	return lost && m.objective.Cost()*float64(m.objective.Len()) <= maxRetryWork
}

// improvesOn reports whether a search that converged is a better answer than one that did not.
func (s *search) improvesOn(failed *search) bool {
	margin := 1e-9 * math.Abs(failed.Value)
	if failed.Outcome == trustregion.Stuck || failed.Outcome == trustregion.OutOfSteps {
		margin = -margin
	}
	return failed.Infeasible || s.Value < failed.Value-margin
}

// otherStarts returns the start itself, then points on its way to 0 and, if asked, points scattered around it.
// All are within the bounds, and on the same side of every pole.
func (m *minimizer) otherStarts(start []float64, scattered bool) [][]float64 {
	starts := [][]float64{start}
	add := func(move func(x float64) float64) {
		x := make([]float64, len(start))
		for i := range x {
			x[i] = move(start[i])
		}
		m.solver.Box.Clamp(x)
		if value := m.objective.Value(x); number.IsFinite(value) && !m.objective.CrossesPole(start, x) &&
			!slices.Equal(x, starts[len(starts)-1]) {
			starts = append(starts, x)
		}
	}
	for _, share := range []float64{0.1, 0.01, 0.001} {
		add(func(x float64) float64 { return share * x })
	}
	random := rand.New(rand.NewPCG(m.Seed, 1))
	for k := 0; scattered && k < scatteredTries; k++ {
		add(func(x float64) float64 { return x + float64(1+k/2)*max(1, math.Abs(x))*random.NormFloat64() })
	}
	return starts
}
