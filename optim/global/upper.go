package global

import (
	"context"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/probe"
)

// The upper bound comes from points. However one was found, it only counts by its value in interval arithmetic.

const (
	scatteredPoints = 200
	maxDescents     = 64
	maxDescentSteps = 200
)

// point is a place in the region at which the function is certainly defined.
type point struct {
	at    []float64 // nil if there is none
	value interval.Interval
}

func noPoint() point { return point{value: interval.Entire()} }

func (s *search) consider(p point) {
	if p.at != nil && p.value.Hi < s.best.value.Hi {
		s.best = p
	}
}

// evaluate returns the point of the region nearest x.
func (s *search) evaluate(x []float64) point {
	x = slices.Clone(x)
	if value := s.examiners[0].valueAt(x); value.Hi < inf {
		return point{x, value}
	}
	return noPoint()
}

// scatter tries the middle of the region and seeded random points.
func (s *search) scatter(ctx context.Context) {
	random := rand.New(rand.NewPCG(1, 1))
	x := xslices.Map(s.region.given, interval.Interval.Mid)
	for try := range min(scatteredPoints, 1+batchWork/s.value.cost) {
		s.consider(s.evaluate(x))
		if ctx.Err() != nil {
			return
		}
		x = xslices.Map(s.region.given, func(side interval.Interval) float64 {
			if side.IsBounded() {
				return probe.Between(random, side.Lo, side.Hi)
			}
			return probe.Scatter(side, random, try)
		})
	}
}

// neighbourhood returns the box that reaches so far from x, relative to the scale of each variable.
func (s *search) neighbourhood(x []float64, reach float64) []interval.Interval {
	sides := make([]interval.Interval, len(x))
	for i, v := range x {
		distance := reach * s.region.scale(i, interval.Point(v))
		sides[i] = interval.Interval{Lo: v - distance, Hi: v + distance}
	}
	return sides
}

// descend returns the local minimum that is reached from x, and takes it up if it is the best so far.
func (s *search) descend(ctx context.Context, x []float64) point {
	s.descents++
	if x == nil || s.descents > maxDescents || ctx.Err() != nil {
		return noPoint()
	}
	if s.isConstrained() {
		x = s.descendWithin(ctx, x, s.region.given)
	} else {
		x = s.descendFreely(ctx, x)
	}
	end := s.evaluate(x)
	// Kinks and flat minima, which descent only nears, are often at round numbers.
	for _, reach := range []float64{1e-12, 1e-7, 1e-3} {
		if p := s.evaluate(xslices.Map(s.neighbourhood(x, reach), branch.Roundest)); p.value.Hi < end.value.Hi {
			end = p
		}
	}
	s.consider(end)
	return end
}

func (s *search) descendFreely(ctx context.Context, x []float64) []float64 {
	bounds := problem.Box{
		Lo: xslices.Map(s.region.given, func(side interval.Interval) float64 { return side.Lo }),
		Hi: xslices.Map(s.region.given, func(side interval.Interval) float64 { return side.Hi }),
	}
	if s.objective == nil {
		s.objective = problem.New(ctx, s.f)
	}
	options := trustregion.Options{Box: bounds, MaxSteps: maxDescentSteps}
	local := trustregion.New(newton{s.objective}, slices.Clone(x), options)
	if s.hessian.Tape != nil {
		local.Settle(ctx)
	} else {
		local.LBFGS(ctx)
	}
	s.budget.Spend(local.Steps * (s.firstOrder.cost + s.hessian.cost) / 4)
	return local.X
}

// newton gives a local search the exact Hessian.
type newton struct{ *problem.Objective }

func (p newton) Curvature(x []float64) trustregion.Curvature {
	band := trustregion.NewBand(len(x), len(x)-1)
	if hessian := p.Hessian(x); hessian != nil {
		band.SetDense(1, hessian)
	}
	return band
}
