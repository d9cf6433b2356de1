package leastsq

// Variable projection (Golub and Pereyra, 1973). For any values of the other parameters, the linear ones have a best
// value that one QR gives. Levenberg-Marquardt therefore searches only the others, in fewer dimensions and with far
// wider basins. Its slopes are those of Kaufman (1975): the parts that the linear parameters cannot make up for.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

// projectionTolerance is loose, so that a search is not drawn to huge terms that cancel and fit their own rounding.
const projectionTolerance = 1e-11

// project gives the linear parameters in x their best values, and returns the sum of squares there, or NaN.
func (s *system) project(ctx context.Context, x []float64) float64 {
	clear(x[:s.linear])
	s.box.Clamp(x)
	triangle := s.basis.run(ctx, x)
	if triangle == nil {
		return math.NaN()
	}
	s.basisFactor.Minimize(ctx, triangle, s.all[:s.linear], x, s.box.Lo, s.box.Hi)
	rest := s.basisFactor.Outside(s.linear)
	return simd.Dot(rest, rest)
}

// projection is the sum of squares as a function of all but the first few parameters, which are projected out.
type projection struct {
	*system
	ctx       context.Context // of the descent, since trust passes none
	projected int
	factor    *qr.Pivoted
	x, before []float64 // the last two points, whole
}

// Linearize implements [trust.Squares].
func (p *projection) Linearize(rest, gram, slope []float64) float64 {
	p.x, p.before = p.before, p.x
	x := p.x
	if copy(x[p.projected:], rest); p.projected > 0 && math.IsNaN(p.project(p.ctx, x)) {
		return math.NaN()
	}
	triangle := p.full.run(p.ctx, x)
	if triangle == nil {
		return math.NaN()
	}
	p.factor.Minimize(p.ctx, triangle, p.all[:p.projected], x, p.box.Lo, p.box.Hi)
	residual, n := p.factor.Outside(len(x)), len(rest)
	for i := range n {
		column := p.factor.Outside(p.projected + i)
		if qr.Norm(column) < projectionTolerance*qr.Norm(triangle.Columns()[p.projected+i]) {
			clear(column) // only rounding is left of it
		}
		slope[i] = -simd.Dot(column, residual)
		for j := range i + 1 {
			gram[i*n+j] = simd.Dot(column, p.factor.Outside(p.projected+j))
		}
	}
	return simd.Dot(residual, residual)
}

// CrossesPole implements [trust.Squares]. A step may pass poles: a quotient has one for every row, and the best fit
// often lies beyond them all.
func (*projection) CrossesPole(_, _ []float64) bool { return false }

// whole returns the point that goes with the parameters that are not projected out, until the next call.
func (p *projection) whole(rest []float64) []float64 {
	if !slices.Equal(p.x[p.projected:], rest) {
		p.x, p.before = p.before, p.x
	}
	if !slices.Equal(p.x[p.projected:], rest) {
		if copy(p.x[p.projected:], rest); p.projected > 0 {
			p.project(p.ctx, p.x)
		}
	}
	return p.x
}

// descent says how to go downhill.
type descent struct {
	plain    bool    // project nothing out
	sluggish float64 // as in [trust.Options]
	maxSteps int
	observe  func(x []float64, rss float64, gradient []float64)
}

// descend moves x downhill by Levenberg-Marquardt, and returns the sum of squares there.
// If x is unusable or ctx is cancelled, it leaves x as it is and returns NaN.
func (s *system) descend(ctx context.Context, x []float64, how descent) (float64, trustregion.Outcome) {
	p := &projection{system: s, ctx: ctx, projected: s.linear, x: slices.Clone(x), before: slices.Clone(x)}
	if p.factor = qr.NewPivoted(len(x)+1, projectionTolerance); how.plain {
		p.projected = 0
	}
	rest := x[p.projected:]
	options := trustregion.Options{
		Box:      problem.Box{Lo: s.box.Lo[p.projected:], Hi: s.box.Hi[p.projected:]},
		MaxSteps: how.maxSteps, Sluggish: how.sluggish,
	}
	if how.observe != nil {
		options.Observe = func(rest []float64, rss float64, g []float64) { how.observe(p.whole(rest), rss, g) }
	}
	search := trustregion.New(trustregion.LevenbergMarquardt(p, len(rest)), rest, options)
	outcome := search.Settle(ctx)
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
