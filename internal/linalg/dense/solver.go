package dense

// A matrix is singular to rounding when changing its entries by their rounding errors could make it singular. The
// measure is ρ(|A⁻¹|·|A|), the least condition number that any scaling of rows and columns gives (Bauer, 1963).
// That takes the inverse, so it is computed only where an estimate from two solves comes near the limit.

import (
	"context"
	"math"
	"sync/atomic"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

const (
	epsilon = 0x1p-52
	// smallSide is the size up to which square roots would only spoil answers that elimination gets exactly.
	smallSide = 32
	// singularCondition allows each entry a few roundings, since a matrix is seldom typed but computed.
	singularCondition = 1 / (4 * epsilon)
)

// A Solver factors any square matrix in the fastest way that suits it, and knows whether it is singular.
type Solver struct {
	Symmetric bool // the caller knows the matrix to be so, which spares a pass over it

	lu         LU
	cholesky   Cholesky
	definite   bool
	verdict    verdict
	asymmetric atomic.Bool

	sizes         []float64 // of the rows
	x, y, inverse []float64
}

type verdict uint8

const (
	unjudged verdict = iota
	regular
	singular
)

// Factor factors a: by Cholesky's method if it is symmetric, positive definite and large enough to gain by that.
func (s *Solver) Factor(ctx context.Context, a Matrix) {
	s.verdict = unjudged
	s.definite = a.Rows > smallSide && s.mayBeDefinite(ctx, a) && s.cholesky.Factor(ctx, a.T())
	if s.definite {
		return
	}
	if !s.lu.Factor(ctx, a) {
		s.verdict = singular
	}
	s.sizes = append(s.sizes[:0], s.lu.sizes...)
}

// HasNaN reports whether an entry of A is NaN.
func (s *Solver) HasNaN() bool { return !s.definite && math.IsNaN(simd.Max(s.lu.sizes)) }

// mayBeDefinite reports whether a has a positive diagonal, and is symmetric to within the error that Cholesky's method
// makes anyway, as a product such as X.T@diag(w)@X is. That is n·ε·√(aᵢᵢ·aⱼⱼ) (Demmel, 1989).
func (s *Solver) mayBeDefinite(ctx context.Context, a Matrix) bool {
	n := a.Rows
	s.y, s.sizes = simd.Resized(s.y, n), simd.Resized(s.sizes, n)
	roots := s.sizes
	for i := range roots {
		roots[i] = math.Sqrt(a.Data[i*(a.RowStride+a.ColStride)])
	}
	simd.ScalarOver(s.y, 1, roots)
	simd.Affine(s.sizes, roots, simd.Max(roots), 0) // no entry of a definite matrix is larger
	if s.Symmetric {
		return number.IsFinite(simd.Sum(roots))
	}
	s.x = simd.Resized(s.x, leaf*n*(1+n/piece))
	s.asymmetric.Store(false)
	if n <= piece {
		s.compareWithColumns(a, 0, n)
	} else {
		inPieces(ctx, n, n*n*n/6, func(first, count int) { s.compareWithColumns(a, first, count) })
	}
	return !s.asymmetric.Load()
}

// compareWithColumns looks for asymmetry in a piece of the rows of a. It takes the weights from s.y, and room from s.x.
func (s *Solver) compareWithColumns(a Matrix, first, count int) {
	if a.ColStride != 1 {
		a = a.T()
	}
	room := s.x[first/piece*leaf*a.Rows:]
	for k := first; k < first+count && !s.asymmetric.Load(); k += leaf {
		mirrored := simd.ByRows(room, min(leaf, a.Rows-k), a.Rows-k)
		simd.Copy(mirrored, a.Block(k, k, mirrored.Cols, mirrored.Rows).T())
		for i := range mirrored.Rows {
			gaps := mirrored.Row(i)
			simd.Sub(gaps, gaps, a.Row(k + i)[k:])
			simd.ScaleMul(gaps, s.y[k+i], gaps, s.y[k:], 0)
		}
		if !(simd.MaxAbs(mirrored.Data) <= smallSide*epsilon) {
			s.asymmetric.Store(true)
		}
	}
}

// Solve replaces the columns of b by the solutions of A@x = b, or of A.T@x = b.
func (s *Solver) Solve(ctx context.Context, b Matrix, transposed bool) {
	switch {
	case s.definite:
		s.cholesky.Solve(ctx, b)
	case transposed:
		s.lu.SolveTransposed(ctx, b)
	default:
		s.lu.Solve(ctx, b)
	}
}

// Inverse sets dst, whose rows are contiguous, to the inverse of A.
func (s *Solver) Inverse(ctx context.Context, dst Matrix) {
	if s.definite {
		s.cholesky.Inverse(ctx, dst)
	} else {
		s.lu.Inverse(ctx, dst)
	}
}

// Det returns the determinant of A.
func (s *Solver) Det() Determinant {
	if s.definite {
		return s.cholesky.Det()
	}
	return s.lu.Det()
}

// IsSingular reports whether a, which must be the matrix last factored, is singular exactly or to rounding.
// One with entries that are not finite is singular only if a pivot is zero.
func (s *Solver) IsSingular(ctx context.Context, a Matrix) bool {
	if s.verdict == unjudged {
		s.verdict = regular
		if s.mayBeSingular(ctx) && !s.isRegular(ctx, &a) {
			s.verdict = singular
		}
	}
	return s.verdict == singular
}

// mayBeSingular takes one step of Hager's estimate (1984) from a random vector. It estimates |A⁻¹| times the sizes of
// the rows, n times which bounds the condition. The nearer A is to singular, the better the estimate.
func (s *Solver) mayBeSingular(ctx context.Context) bool {
	const margin = 1 << 10 // Hager's estimate is seldom short by a factor of 10 (Higham, 1988)
	n := len(s.sizes)
	s.x = simd.Resized(s.x, n)
	if !(simd.Max(s.sizes) <= math.MaxFloat64) {
		return false
	}
	simd.Uniform(s.x, 1, 0)
	simd.Affine(s.x, s.x, 2, -1)
	s.Solve(ctx, Column(s.x), true)
	for i, size := range s.sizes {
		s.x[i] = math.Copysign(size, s.x[i])
	}
	s.Solve(ctx, Column(s.x), false)
	return !(simd.MaxAbs(s.x)*float64(n)*margin < singularCondition)
}

// columnSizes sets dst to the greatest size of an entry in each column of a.
func columnSizes(dst []float64, a *Matrix) {
	clear(dst)
	for i := range a.Rows {
		for j := range dst {
			dst[j] = max(dst[j], math.Abs(a.At(i, j)))
		}
	}
}

// isRegular decides by the condition. Elimination is only sure to err by no more than rounding the entries would if
// the rows are scaled by |A|·x, for the eigenvector x of that condition (Skeel, 1979), so it is done again that way.
func (s *Solver) isRegular(ctx context.Context, a *Matrix) bool {
	s.y = simd.Resized(s.y, a.Rows)
	columnSizes(s.x, a)
	simd.ScalarOver(s.x, 1, s.x)
	below := s.hasConditionBelow(ctx, a, singularCondition)
	if s.definite {
		return below
	}
	timesSizes(s.sizes, a, s.x)
	return s.lu.factor(ctx, *a, s.sizes) && s.hasConditionBelow(ctx, a, singularCondition)
}

// hasConditionBelow runs the power method on M = |A⁻¹|·|A| from s.x. For any positive x, the least and greatest ratios
// of Mx to x enclose ρ(M) (Collatz, 1942).
func (s *Solver) hasConditionBelow(ctx context.Context, a *Matrix, limit float64) bool {
	const steps = 16 // near a singular matrix M is close to rank one, and two steps settle it
	s.inverse = simd.Resized(s.inverse, a.Rows*a.Rows)
	inverse := Square(s.inverse, a.Rows)
	s.Inverse(ctx, inverse)
	for range steps {
		timesSizes(s.y, a, s.x)
		timesSizes(s.sizes, &inverse, s.y)
		simd.Div(s.y, s.sizes, s.x)
		least, greatest := simd.Min(s.y), simd.Max(s.y)
		simd.OverScalar(s.x, s.sizes, math.Sqrt(least)*math.Sqrt(greatest))
		if greatest < limit || !(least < limit) || ctx.Err() != nil {
			return greatest < limit
		}
	}
	return false
}

// timesSizes sets dst = |a|@x.
func timesSizes(dst []float64, a *Matrix, x []float64) {
	for i := range dst {
		total := 0.0
		for j, weight := range x {
			total += math.Abs(a.At(i, j)) * weight
		}
		dst[i] = total
	}
}
