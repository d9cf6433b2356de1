package leastsq

// A linear model is solved by one pass of QR, and then refined with the seminormal equations (Björck, 1987):
// RᵀR@step = Aᵀr. Refinement ends where Aᵀr is 0 as computed, so the columns, the residual and their products are
// twofold; in float64 a polynomial of degree 10 would keep only half its digits.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/doubledouble"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/solve/trustregion"
)

const maxRefinements = 12

// solveLinear returns the best fit. Parameters that the others can stand in for stay as they are in x.
func (s *solver) solveLinear(ctx context.Context, x []float64) (*end, error) {
	t := s.whole.tangentAt(ctx, x)
	if t == nil {
		return nil, s.explain(ctx, x)
	}
	e := &end{tangent: t, outcome: trustregion.Minimum}
	e.add(t.x, t.misfit*t.misfit)
	// A wild start drowns the data in its rounding. Columns far from dependent need no more than this second pass.
	wellConditioned := s.whole.full.grams != nil
	if wellConditioned || t.misfit > 1e3*s.whole.size {
		if nearer := s.whole.tangentAt(ctx, t.next); nearer != nil {
			e.tangent = nearer
		}
	}
	var err error
	if e.x = e.next; !wellConditioned {
		err = s.whole.refine(ctx, e.tangent)
	}
	e.add(e.x, e.misfit*e.misfit)
	return e, err
}

// refine moves t.x to the solution, and brings the misfit and gradient up to date.
func (s *system) refine(ctx context.Context, t *tangent) error {
	stream, err := doubledouble.Compile(ctx, s.params, s.rows, s.columns(len(s.params)))
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	triangle, free := s.full.parts[0], slices.DeleteFunc(slices.Clone(s.all), func(j int) bool {
		return t.x[j] == s.box.Lo[j] || t.x[j] == s.box.Hi[j]
	})
	factor := qr.NewPivoted(len(s.all)+1, s.rankTolerance())
	factor.Factor(triangle, free)
	for round, last := 0, math.Inf(1); ; round++ {
		products, misfit, err := s.productsWithResidual(ctx, stream, t.x)
		if err != nil {
			return err
		}
		if math.IsNaN(misfit) { // beyond the range of twofold numbers; QR alone must do
			t.misfit = qr.Norm(factor.Outside(len(s.all)))
			return nil
		}
		for j, product := range products {
			t.gradient[j] = -2 * product
		}
		step := xslices.Pick(products, factor.Kept)
		t.misfit, t.offset = misfit, factor.SolveNormal(step)
		if !(t.offset < last) || round == maxRefinements || !s.move(t.x, factor.Kept, step) {
			return nil
		}
		// With a small condition number one step is enough, and matters too little to the misfit to look again.
		if last = t.offset; factor.Condition() < 1e4 && t.offset < 1e-8*t.misfit {
			return nil
		}
	}
}

// move adds a step to some entries of x, within the bounds, and reports whether any changed.
func (s *system) move(x []float64, entries []int, step []float64) (changed bool) {
	for i, j := range entries {
		moved := max(s.box.Lo[j], min(s.box.Hi[j], x[j]+step[i]))
		if math.Abs(moved) < 1e-9*math.Abs(x[j]) && s.box.Lo[j] <= 0 && 0 <= s.box.Hi[j] {
			moved = 0 // it may be exactly 0, which steps would only approach; if not, the next one puts it right
		}
		x[j], changed = moved, changed || moved != x[j]
	}
	return changed
}

// productsWithResidual returns the product of each slope with the residual at x, and the length of that residual.
// The length is NaN if the products leave the range of twofold numbers.
func (s *system) productsWithResidual(
	ctx context.Context, stream *doubledouble.Stream, x []float64,
) (products []float64, misfit float64, err error) {
	n := len(x)
	sums := make([]doubledouble.Number, stream.Parts()*(n+1))
	err = stream.Run(ctx, x, func(part int, columns [][]doubledouble.Number) {
		for j, column := range columns {
			sums[part*(n+1)+j] = sums[part*(n+1)+j].Add(doubledouble.Dot(column, columns[n]))
		}
	})
	for i, sum := range sums[n+1:] {
		sums[i%(n+1)] = sums[i%(n+1)].Add(sum)
	}
	misfit = math.Sqrt(sums[n].Hi)
	for j, sum := range sums[:n+1] {
		if scale := qr.Norm(s.full.parts[0].Columns()[j]) * s.size; scale != 0 && !(1e-250 < scale && scale < 1e250) {
			misfit = math.NaN()
		}
		products = append(products, sum.Hi)
	}
	return products[:n], misfit, err
}
