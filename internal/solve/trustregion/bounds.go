package trustregion

// Bounds are met by an active-set method. Entries that the gradient presses against a bound are pinned. Entries that a
// step would carry past one are put on it, and the step of the others is solved for again.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
)

const (
	maxPinnings = 8    // rounds of pinning in one step
	domainShare = 0.01 // of its distance to a limit of the domain, an entry keeps this much in one step
)

type activeSet struct {
	box, domain bounds.Box
	near        bounds.Box // what the next step must keep to
	metric      metric
	end, p, g   []float64
}

func newActiveSet(n int, box, domain bounds.Box) *activeSet {
	if !box.Bounded() && !domain.Bounded() {
		return nil
	}
	b := &activeSet{box: box, domain: domain, metric: newMetric(n)}
	simd.Vectors(n, &b.near.Lo, &b.near.Hi, &b.end, &b.p, &b.g)
	return b
}

// update finds the entries that cannot move at a point, and how far the others can.
func (b *activeSet) update(at *Point, pinned []bool) {
	for i, x := range at.X {
		pinned[i] = b.box.Blocks(i, x, at.G[i])
		b.near.Lo[i], b.near.Hi[i] = b.box.Lo[i], b.box.Hi[i]
		if lo := b.domain.Lo[i]; number.IsFinite(lo) {
			b.near.Lo[i] = max(b.near.Lo[i], lo+domainShare*(x-lo))
		}
		if hi := b.domain.Hi[i]; number.IsFinite(hi) {
			b.near.Hi[i] = min(b.near.Hi[i], hi-domainShare*(hi-x))
		}
	}
}

// isNear reports whether the next step may take entry i to x.
func (b *activeSet) isNear(i int, x float64) bool { return b.near.Lo[i] <= x && x <= b.near.Hi[i] }

// lands reports whether a step puts an entry on a bound.
func (b *activeSet) lands(from, to []float64) bool {
	for i, x := range to {
		if x != from[i] && (x == b.box.Lo[i] || x == b.box.Hi[i]) {
			return true
		}
	}
	return false
}

func (s *Search) clamp(x []float64) {
	if s.bounds != nil {
		s.bounds.box.Clamp(x)
	}
}

// proposeWithin replaces the step in s.p, which leaves the bounds, by the best of several that do not.
func (s *Search) proposeWithin(ctx context.Context, unbounded step) step {
	b := s.bounds
	best := step{fall: math.Inf(-1)}
	consider := func(interior bool) {
		b.near.Clamp(b.end)
		simd.Sub(b.p, b.end, s.X)
		s.model.times(b.g, b.p)
		if fall := -simd.Dot(b.p, s.gradient) - simd.Dot(b.p, b.g)/2; fall > best.fall {
			best = step{fall: fall, length: s.metric.length(b.p), interior: interior}
			copy(s.trial.X, b.end)
		}
	}
	b.metric.weight, b.metric.forcing, b.metric.negligible = s.metric.weight, s.metric.forcing, s.metric.negligible
	copy(b.metric.pinned, s.metric.pinned)
	simd.ScaleAdd(b.end, 1, s.p, s.X)
	for round, last := 0, unbounded; ; round++ {
		overshot := b.pinOutside()
		consider(last.interior)
		if !overshot || round == maxPinnings {
			break
		}
		last = s.solveForFree(ctx)
	}
	// The step straight downhill, bent along the bounds, makes sure of progress.
	cauchy(s.model, s.p, s.gradient, b.g, &s.metric, s.radius)
	for t := 1.0; t == 1 || best.fall <= 0 && t > 1e-9; t /= 4 {
		simd.ScaleAdd(b.end, t, s.p, s.X)
		consider(false)
	}
	simd.Sub(s.p, s.trial.X, s.X)
	return best
}

// pinOutside pins the entries of b.end that lie outside the bounds, and reports whether there were any.
func (b *activeSet) pinOutside() (found bool) {
	for i, x := range b.end {
		if !b.isNear(i, x) {
			b.metric.pinned[i], found = true, true
		}
	}
	return found
}

// solveForFree keeps the pinned entries of b.end, and moves the others to where the model is then lowest.
func (s *Search) solveForFree(ctx context.Context) step {
	b := s.bounds
	for i, pinned := range b.metric.pinned {
		if !pinned {
			b.end[i] = s.X[i]
		}
	}
	simd.Sub(b.p, b.end, s.X)
	s.model.times(b.g, b.p)
	simd.ScaleAdd(b.g, 1, s.gradient, b.g)
	b.metric.free(b.g, b.g)
	st := s.model.step(ctx, b.p, b.g, &b.metric, s.radius)
	simd.ScaleAdd(b.end, 1, b.p, b.end)
	return st
}
