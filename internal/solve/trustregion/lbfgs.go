package trustregion

// Limited-memory BFGS (Nocedal, 1980). The last few steps and the changes of gradient along them stand in for the
// inverse Hessian, so a step costs one gradient and some passes over the point. Steps are projected on the bounds.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

const (
	remembered = 10   // steps
	armijo     = 1e-4 // the share of the first gradient's promise that a step must keep
)

// pair is a step with the change of the gradient along it.
type pair struct {
	step, change     []float64
	curvature, share float64 // step·change, and scratch
}

// LBFGS takes steps that need no second derivatives, until the value falls by no more than rounding.
func (s *Search) LBFGS(ctx context.Context) Outcome {
	var pairs []pair
	for s.isUsable(&s.Point) {
		switch {
		case ctx.Err() != nil:
			return Interrupted
		case s.IsOutOfSteps():
			return OutOfSteps
		}
		if s.bounds != nil {
			s.bounds.update(&s.Point, s.metric.pinned)
		}
		s.metric.free(s.gradient, s.G)
		if !s.searchLine(ctx, s.quasiNewton(pairs)) {
			if len(pairs) == 0 {
				break
			}
			pairs = nil
			continue
		}
		pairs = s.remember(pairs)
		if outcome := s.accept(stale); outcome != moved {
			return outcome
		}
	}
	return Settled
}

// quasiNewton returns the direction of the two-loop recursion.
func (s *Search) quasiNewton(pairs []pair) []float64 {
	d := s.scratch
	simd.Affine(d, s.gradient, -1, 0)
	for i := range slices.Backward(pairs) {
		p := &pairs[i]
		p.share = simd.Dot(p.step, d) / p.curvature
		simd.ScaleAdd(d, -p.share, p.change, d)
	}
	scale := max(1, simd.MaxAbs(s.X)) / simd.MaxAbs(d) / 10
	if len(pairs) > 0 {
		last := pairs[len(pairs)-1]
		scale = last.curvature / simd.Dot(last.change, last.change)
	}
	simd.Affine(d, d, scale, 0)
	for _, p := range pairs {
		simd.ScaleAdd(d, p.share-simd.Dot(p.change, d)/p.curvature, p.step, d)
	}
	s.metric.free(d, d)
	return d
}

// searchLine leaves a point along d that is clearly lower in s.trial, and the step to it in s.p, if it finds one.
func (s *Search) searchLine(ctx context.Context, d []float64) bool {
	for t := 1.0; t > 1e-30 && ctx.Err() == nil; t /= 3 {
		simd.ScaleAdd(s.trial.X, t, d, s.X)
		if s.bounds != nil {
			s.bounds.near.Clamp(s.trial.X)
		}
		simd.Sub(s.p, s.trial.X, s.X)
		promise := -simd.Dot(s.gradient, s.p)
		if !(promise > 32*number.Epsilon*math.Abs(s.Value)) || s.shareOf(s.p) < 1e-12 {
			return false
		}
		if s.visit(&s.trial) && s.Value-s.trial.Value >= armijo*promise {
			s.extend(ctx, step{}, 1)
			return true
		}
	}
	return false
}

// remember adds the step to the trial point, if the curvature along it is positive, in place of the oldest.
func (s *Search) remember(pairs []pair) []pair {
	var p pair
	if len(pairs) == remembered {
		p = pairs[0]
		pairs = slices.Delete(pairs, 0, 1)
	} else {
		simd.Vectors(len(s.X), &p.step, &p.change)
	}
	simd.Sub(p.step, s.trial.X, s.X)
	simd.Sub(p.change, s.trial.G, s.G)
	s.metric.free(p.change, p.change)
	p.curvature = simd.Dot(p.step, p.change)
	if p.curvature > 0 {
		return append(pairs, p)
	}
	return pairs
}
