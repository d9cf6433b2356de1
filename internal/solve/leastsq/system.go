package leastsq

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
)

// isLarge reports whether the slopes have so many entries that it pays to save passes, and work within them.
func (m *model) isLarge() bool { return m.rows*(len(m.params)+1) >= 150_000 }

// system is a model that is compiled for its rows. It serves one goroutine.
type system struct {
	*model
	all  []int   // the index of each parameter
	size float64 // the length of the weighted response

	full        *pass // all slopes, then the residual
	basis       *pass // only the slopes by the linear parameters, then the residual; nil if those are all
	basisFactor *qr.Pivoted
}

func newSystem(ctx context.Context, m *model, size float64) (s *system, err error) {
	s = &system{model: m, all: indexes(len(m.params)), size: size}
	if s.full, err = newPass(ctx, m, m.columns(len(m.params))); err != nil {
		return nil, err
	}
	if m.isLarge() {
		s.full.tryGrams()
	}
	if m.linear == len(m.params) {
		return s, nil
	}
	s.basisFactor = qr.NewPivoted(m.linear+1, projectionTolerance)
	s.basis, err = newPass(ctx, m, m.columns(m.linear))
	return s, err
}

func (s *system) work() int { return s.full.work + s.basis.work }

// residuals returns the weighted residuals at x.
func (s *system) residuals(ctx context.Context, x []float64) ([]float64, error) {
	residuals := make([]float64, s.rows)
	err := s.basis.stream.Run(ctx, x, func(b vm.Block) { copy(residuals[b.First:], b.Columns[s.linear]) })
	return residuals, err
}

// misfitAt returns the length of the residual at x, or NaN if there is none.
func (s *system) misfitAt(ctx context.Context, x []float64) float64 {
	if p, err := newPass(ctx, s.model, s.columns(0)); err == nil {
		if triangle := p.run(ctx, x); triangle != nil {
			return qr.Norm(triangle.Columns()[0])
		}
	}
	return math.NaN()
}

// tangent is the linear problem that stands for the true one near a point.
type tangent struct {
	x        []float64
	next     []float64 // the solution of the linear problem
	misfit   float64   // the length of the residual at x
	offset   float64   // how far the step to next moves the curve
	noise    float64   // how far rounding alone may move it
	terms    float64   // the length of the largest term that a linear parameter multiplies
	gradient []float64 // of the sum of squares

	factor *qr.Pivoted // of the slopes by all parameters
}

// tangentAt returns the tangent at x, or nil if there is none.
func (s *system) tangentAt(ctx context.Context, x []float64) *tangent {
	triangle := s.full.run(ctx, x)
	if triangle == nil {
		return nil
	}
	n, columns := len(x), triangle.Columns()
	t := &tangent{
		x: slices.Clone(x), next: slices.Clone(x), misfit: qr.Norm(columns[n]), noise: number.Epsilon * s.size,
	}
	t.factor, t.gradient = qr.NewPivoted(n+1, s.rankTolerance()), make([]float64, n)
	t.factor.Minimize(ctx, triangle, s.all, t.next, s.box.Lo, s.box.Hi)
	move := make([]float64, n+1)
	for j, column := range columns[:n] {
		simd.ScaleAdd(move, t.next[j]-x[j], column, move)
		effect := math.Abs(x[j]) * qr.Norm(column)
		if t.noise += number.Epsilon * effect; j < s.linear {
			t.terms = max(t.terms, effect)
		}
		t.gradient[j] = -2 * simd.Dot(column, columns[n])
	}
	if t.offset = qr.Norm(move); len(t.factor.Kept) < n && ctx.Err() == nil {
		t.factor.Factor(triangle, s.all)
	}
	return t
}

// rankTolerance is the share of a column that rounding could have put outside the span of the others.
func (s *system) rankTolerance() float64 { return number.Epsilon * (200 + math.Sqrt(float64(s.rows))) }

func (t *tangent) rank() int { return len(t.factor.Kept) }

// isExact reports whether the curve goes through the data to rounding, so that no fit can be better.
func (t *tangent) isExact(size float64) bool { return t.misfit <= min(8*t.noise, 1e-9*size) }

// isStationary reports whether the residual is at right angles to the slopes, as far as rounding lets it be
// (the relative offset of Bates and Watts, 1981). Terms that cancel so badly as to hide the answer do not count.
func (t *tangent) isStationary(size float64) bool {
	angle := max(1e-7, min(1e-4, 10*number.Epsilon*t.factor.Condition()))
	return t.offset <= angle*t.misfit+min(8*t.noise, 1e-3*t.misfit) || t.isExact(size)
}
