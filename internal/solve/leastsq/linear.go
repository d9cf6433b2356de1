package leastsq

// A linear model is solved by one pass of QR, and then refined with the seminormal equations (Björck, 1987):
// RᵀR@step = Aᵀr. Refinement ends where Aᵀr is 0 as computed, so the columns, the residual and their products need
// twice the precision; in float64 a polynomial of degree 10 would keep only half its digits.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
)

const maxRefinements = 12

// Products returns the product of each column of the Jacobian with the residual at x, and then the sum of squares.
// It computes them in double-double arithmetic, and rounds once.
type Products func(ctx context.Context, x []float64) ([]float64, error)

// SolveLinear goes from the linearization of a linear problem to its solution.
// Parameters that the others can stand in for stay as they are.
func (s *System) SolveLinear(ctx context.Context, l *Linearization, products Products) (*Linearization, error) {
	// A wild start drowns the data in its rounding. Columns far from dependent need no more than this second pass.
	wellConditioned := s.full.grams != nil
	if wellConditioned || l.Norm > 1e3*s.Size {
		if nearer := s.Linearize(ctx, l.Next); nearer != nil {
			l = nearer
		}
	}
	l.X = l.Next
	if wellConditioned {
		return l, nil
	}
	return l, s.refine(ctx, l, products)
}

// refine moves l.X to the solution, and brings the norm and the gradient up to date.
func (s *System) refine(ctx context.Context, l *Linearization, productsAt Products) error {
	n, free := len(s.all), slices.DeleteFunc(slices.Clone(s.all), func(j int) bool {
		return l.X[j] == s.Box.Lo[j] || l.X[j] == s.Box.Hi[j]
	})
	factor := qr.NewPivoted(n+1, s.rankTolerance())
	factor.Factor(s.full.parts[0], free)
	if slices.ContainsFunc(s.full.parts[0].Columns(), s.overflowsProducts) { // QR alone must do
		l.Norm = simd.Norm(factor.Outside(n))
		return nil
	}
	for round, last := 0, math.Inf(1); ; round++ {
		products, err := productsAt(ctx, l.X)
		if err != nil {
			return err
		}
		if math.IsNaN(products[n]) {
			l.Norm = simd.Norm(factor.Outside(n))
			return nil
		}
		for j, product := range products[:n] {
			l.Gradient[j] = -2 * product
		}
		step := xslices.Pick(products, factor.Kept)
		l.Norm, l.Offset = math.Sqrt(products[n]), factor.SolveNormal(step)
		if !(l.Offset < last) || round == maxRefinements {
			return nil
		}
		changed := s.move(l.X, factor.Kept, step)
		// With a small condition number one step is enough, and matters too little to the norm to look again.
		if !changed || factor.Condition() < 1e4 && l.Offset < 1e-8*l.Norm {
			return nil
		}
		last = l.Offset
	}
}

// overflowsProducts reports whether the products of a column leave the range of double-double numbers.
func (s *System) overflowsProducts(column []float64) bool {
	scale := simd.Norm(column) * s.Size
	return scale != 0 && !(1e-250 < scale && scale < 1e250)
}

// move adds a step to some entries of x, within the bounds, and reports whether any changed.
func (s *System) move(x []float64, entries []int, step []float64) (changed bool) {
	for i, j := range entries {
		moved := max(s.Box.Lo[j], min(s.Box.Hi[j], x[j]+step[i]))
		if math.Abs(moved) < 1e-9*math.Abs(x[j]) && s.Box.Lo[j] <= 0 && 0 <= s.Box.Hi[j] {
			moved = 0 // it may be exactly 0, which steps would only approach; if not, the next one puts it right
		}
		x[j], changed = moved, changed || moved != x[j]
	}
	return changed
}
