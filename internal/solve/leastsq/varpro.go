package leastsq

// Variable projection (Golub and Pereyra, 1973). For any values of the other parameters, the linear ones have a best
// value that one QR gives. Levenberg-Marquardt therefore searches only the others, in fewer dimensions and with far
// wider basins. Its Jacobian is that of Kaufman (1975): the parts that the linear parameters cannot make up for.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/trustregion"
)

// projectionTolerance is loose, so that a search is not drawn to huge terms that cancel and fit their own rounding.
const projectionTolerance = 1e-11

// Project gives the linear parameters in x their best values, and returns the sum of squares there, or NaN.
func (s *System) Project(ctx context.Context, x []float64) float64 {
	clear(x[:s.Linear])
	s.Box.Clamp(x)
	triangle := s.restrained(ctx, s.basis, x)
	if triangle == nil {
		return math.NaN()
	}
	s.basisFactor.Minimize(ctx, triangle, s.all[:s.Linear], x, s.Box.Lo, s.Box.Hi)
	rest := s.basisFactor.Outside(s.Linear)
	return simd.Dot(rest, rest)
}

// projection is the sum of squares as a function of all but the first few parameters, which are projected out.
type projection struct {
	*System
	ctx       context.Context // of the descent, since trustregion passes none
	projected int
	x, before []float64 // the last two points, whole
}

// Linearize implements [trustregion.Squares].
func (p *projection) Linearize(rest, gram, gradient []float64) float64 {
	p.x, p.before = p.before, p.x
	x := p.x
	copy(x[p.projected:], rest)
	if p.projected > 0 && math.IsNaN(p.Project(p.ctx, x)) {
		return math.NaN()
	}
	triangle := p.restrained(p.ctx, p.full, x)
	if triangle == nil {
		return math.NaN()
	}
	p.descentFactor.Minimize(p.ctx, triangle, p.all[:p.projected], x, p.Box.Lo, p.Box.Hi)
	residual, n := p.descentFactor.Outside(len(x)), len(rest)
	for i := range n {
		column := p.descentFactor.Outside(p.projected + i)
		if simd.Norm(column) < projectionTolerance*simd.Norm(triangle.Columns()[p.projected+i]) {
			clear(column) // only rounding is left of it
		}
		gradient[i] = -simd.Dot(column, residual)
		for j := range i + 1 {
			gram[i*n+j] = simd.Dot(column, p.descentFactor.Outside(p.projected+j))
		}
	}
	return simd.Dot(residual, residual)
}

// CrossesPole implements [trustregion.Squares]. A step may pass poles: a quotient has one for every row, and the best
// fit often lies beyond them all.
func (*projection) CrossesPole(_, _ []float64) bool { return false }

// whole returns the point that goes with the parameters that are not projected out, until the next call.
func (p *projection) whole(rest []float64) []float64 {
	if !slices.Equal(p.x[p.projected:], rest) {
		p.x, p.before = p.before, p.x
	}
	if !slices.Equal(p.x[p.projected:], rest) {
		copy(p.x[p.projected:], rest)
		if p.projected > 0 {
			p.Project(p.ctx, p.x)
		}
	}
	return p.x
}

// An Observer is told of each step, with slices that it must not keep.
type Observer func(x []float64, rss float64, gradient []float64)

// Descent says how to go downhill.
type Descent struct {
	Plain    bool    // project nothing out
	MinGain  float64 // a few steps in a row that each gain less than this share of the sum end the descent
	Handover float64 // and so does one step that gains less than this share, for Gauss-Newton steps to go on from
	MaxSteps int
	Observe  Observer // optional
}

// Descend moves x downhill by Levenberg-Marquardt, and returns the sum of squares there.
// If x is unusable or ctx is cancelled, it leaves x as it is and returns NaN.
func (s *System) Descend(ctx context.Context, x []float64, how Descent) (float64, trustregion.Outcome) {
	p := &projection{System: s, ctx: ctx, x: slices.Clone(x), before: slices.Clone(x)}
	if !how.Plain {
		p.projected = s.Linear
	}
	rest := x[p.projected:]
	options := trustregion.Options{
		Box:      bounds.Box{Lo: s.Box.Lo[p.projected:], Hi: s.Box.Hi[p.projected:]},
		MaxSteps: how.MaxSteps, LeastGain: how.MinGain,
	}
	search := trustregion.New(trustregion.LevenbergMarquardt(p, len(rest)), rest, options)
	before := search.Value
	search.Observe = func(rest []float64, rss float64, gradient []float64) {
		if how.Observe != nil {
			how.Observe(p.whole(rest), rss, gradient)
		}
		if before-rss < how.Handover*rss && how.Handover > 0 {
			search.MaxSteps = search.Steps
		}
		before = rss
	}
	outcome := search.Settle(ctx)
	if outcome == trustregion.OutOfSteps && search.Steps != how.MaxSteps {
		outcome = trustregion.Settled
	}
	if math.IsNaN(search.Value) {
		return math.NaN(), outcome
	}
	reached := p.whole(search.X)
	if ctx.Err() != nil {
		return math.NaN(), trustregion.Interrupted
	}
	copy(x, reached)
	return search.Value, outcome
}
