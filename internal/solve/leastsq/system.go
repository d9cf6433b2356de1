// Package leastsq has the local methods of least squares.
//
// All their work on the data is one kind of pass: the Jacobian and the residual stream through QR in blocks, and leave
// a small triangle. A linear model needs one such pass and refinement. Otherwise the linear parameters are projected
// out and the rest found by Levenberg-Marquardt; the last digits come from Gauss-Newton steps.
package leastsq

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
)

// Problem is a curve to be brought near a response. Its Jacobian and residual carry the weights of the rows.
type Problem struct {
	Rows   int
	Linear int // the curve is jointly affine in this many parameters, which come first
	Box    bounds.Box
	Size   float64 // the norm of the response
	// Accuracy is the relative error of a curve that is itself computed to a tolerance, and otherwise 0.
	Accuracy float64

	// Columns returns the stream of the first n columns of the Jacobian, and then the response less the curve.
	Columns func(n int) (Stream, error)
}

// isLarge reports whether the Jacobian has so many entries that it pays to save passes, and work within them.
func (p *Problem) isLarge() bool { return p.Rows*(len(p.Box.Lo)+1) >= 150_000 }

// System is a problem with the room to solve it in. It serves one goroutine.
type System struct {
	Problem
	// Restraint, if set, gives a further row at x for descents to fit: its entries of the Jacobian, then its residual.
	// It must be affine in the parameters that are projected out.
	Restraint func(x, row []float64)

	all []int // the index of each parameter

	full          *pass // the whole Jacobian, then the residual
	basis         *pass // only the columns of the linear parameters, then the residual
	bare          *pass // only the residual; made on first use
	basisFactor   *qr.Pivoted
	descentFactor *qr.Pivoted
	shift         []float64 // scratch
}

// New prepares to solve p.
func New(p Problem) (s *System, err error) {
	s = &System{Problem: p, basisFactor: qr.NewPivoted(p.Linear+1, projectionTolerance)}
	n := len(p.Box.Lo)
	s.all, s.descentFactor, s.shift = xslices.Indexes(n), qr.NewPivoted(n+1, projectionTolerance), make([]float64, n+1)
	if s.full, err = p.newPass(len(s.all)); err != nil {
		return nil, err
	}
	if p.isLarge() {
		s.full.tryGrams()
	}
	s.basis = s.full
	if p.Linear < len(s.all) {
		s.basis, err = p.newPass(p.Linear)
	}
	return s, err
}

// restrained runs a pass, and adds the row of any restraint to its factor.
func (s *System) restrained(ctx context.Context, p *pass, x []float64) *qr.Triangle {
	triangle := p.run(ctx, x)
	if triangle == nil || s.Restraint == nil {
		return triangle
	}
	row, n := make([]float64, len(x)+1), len(triangle.Columns())
	s.Restraint(x, row)
	row[n-1] = row[len(x)]
	triangle.Add(slices.Collect(slices.Chunk(row[:n], 1)))
	if !triangle.IsFinite() {
		return nil
	}
	return triangle
}

// Work returns the rough number of floating-point operations in all passes so far.
func (s *System) Work() int { return s.full.work + s.basis.work }

// Residuals returns the residual of each row at x.
func (s *System) Residuals(ctx context.Context, x []float64) ([]float64, error) {
	residuals := make([]float64, s.Rows)
	err := s.basis.stream.Run(ctx, x, func(b Block) { copy(residuals[b.First:], b.Columns[s.Linear]) })
	return residuals, err
}

// ResidualNorm returns the norm of the residual at x, or NaN if there is none.
func (s *System) ResidualNorm(ctx context.Context, x []float64) float64 {
	if s.bare == nil {
		bare, err := s.newPass(0)
		if err != nil {
			return math.NaN()
		}
		s.bare = bare
	}
	if triangle := s.bare.run(ctx, x); triangle != nil {
		return simd.Norm(triangle.Columns()[0])
	}
	return math.NaN()
}
