package dense

// Derivatives of the determinant, at any matrix. Complete pivoting gives A = L·D·U, up to exchanges, where L and U
// are well conditioned and the diagonal D holds all that is small (Stewart, 1998). That leaves the derivatives at D.
//
// At a regular D they follow from adj(M)·M = det(M)·I, as in the method of Faddeev and LeVerrier. That divides by the
// entries of D, and for order k it cancels badly if the k + 1 smallest differ much in size or are 0. But the result is
// affine in each entry of D. So those take the values ±s in turn, where s is as large as any of them, and the results
// are interpolated.

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/simd"
)

// Cofactors sets dst, whose rows are contiguous, to the matrix of the cofactors of a, which is the gradient of its
// determinant, differentiated along each of directions. The work is n³, and grows fourfold with each direction.
func Cofactors(ctx context.Context, dst, a Matrix, directions []Matrix) {
	n, f := a.Rows, reveal(ctx, a)
	moves := make([]Matrix, len(directions))
	for k, direction := range directions {
		moves[k] = f.exchanged(direction)
		f.lower().Solve(ctx, moves[k])
		f.upper().T().Solve(ctx, moves[k].T())
	}
	adjugate := adjugateAtDiagonal(ctx, f.diagonal, moves)
	f.upper().Solve(ctx, adjugate)
	f.lower().T().Solve(ctx, adjugate.T())
	for i := range n {
		for j := range n {
			dst.Set(f.rows[i], f.cols[j], f.sign*adjugate.At(j, i)+0) // never -0
		}
	}
}

// revealed is a factorisation by complete pivoting: A[rows, cols] = L·D·U.
type revealed struct {
	factors    Matrix
	diagonal   []float64
	rows, cols []int
	sign       float64 // of the exchanges
}

func (f *revealed) lower() Triangle { return Triangle{Matrix: f.factors, Unit: true} }
func (f *revealed) upper() Triangle { return Triangle{Matrix: f.factors, Unit: true, Upper: true} }

func (f *revealed) exchanged(a Matrix) Matrix {
	m := newSquare(a.Rows)
	for i, row := range f.rows {
		for j, col := range f.cols {
			m.Set(i, j, a.At(row, col))
		}
	}
	return m
}

func reveal(ctx context.Context, a Matrix) *revealed {
	n := a.Rows
	f := &revealed{newSquare(n), make([]float64, n), xslices.Indexes(n), xslices.Indexes(n), 1}
	m, sizes := f.factors, make([]float64, n)
	simd.Copy(m, a)
	for k := 0; k < n && ctx.Err() == nil; k++ {
		for i := k; i < n; i++ {
			sizes[i] = simd.MaxAbs(m.Row(i)[k:])
		}
		row := k + largestAt(sizes[k:])
		col := k + largestAt(m.Row(row)[k:])
		f.swap(m, f.rows, k, row)
		f.swap(m.T(), f.cols, k, col)
		f.diagonal[k] = m.At(k, k)
		if f.diagonal[k] == 0 {
			break
		}
		rest := m.Row(k)[k+1:]
		simd.OverScalar(rest, rest, f.diagonal[k])
		for i := k + 1; i < n; i++ {
			other := m.Row(i)
			simd.ScaleAdd(other[k+1:], -other[k], rest, other[k+1:])
			other[k] /= f.diagonal[k]
		}
	}
	return f
}

func (f *revealed) swap(m Matrix, order []int, i, j int) {
	if i != j {
		swapRows(&m, i, j)
		order[i], order[j], f.sign = order[j], order[i], -f.sign
	}
}

// adjugateAtDiagonal takes a diagonal whose entries fall in size, more or less.
func adjugateAtDiagonal(ctx context.Context, diagonal []float64, moves []Matrix) Matrix {
	n, total := len(diagonal), newSquare(len(diagonal))
	first := n - len(moves) - 1 // of the small entries
	if first < 0 {
		return total // the order is above the degree
	}
	size := simd.MaxAbs(diagonal[first:])
	if size == 0 && first > 0 {
		size = math.Abs(diagonal[first-1])
		if size == 0 {
			return total // every term has a factor of 0
		}
	}
	size = 2 * powerOfTwoNear(size)
	node := slices.Clone(diagonal)
	for signs := 0; signs < 1<<(n-first) && ctx.Err() == nil; signs++ {
		weight := Determinant{fraction: 1}
		for i := range n {
			if i >= first {
				node[i] = size * float64(1-2*(signs>>(i-first)&1))
				weight = weight.times((1 + diagonal[i]/node[i]) / 2)
			}
			weight = weight.times(node[i])
		}
		for range len(moves) + 1 {
			weight = weight.times(1 / size)
		}
		simd.ScaleAdd(total.Data, weight.Value(), relativeAdjugate(node, size, moves).Data, total.Data)
	}
	return total
}

// relativeAdjugate returns the derivative of adj(D) along the k moves, over det(D)/size^(k+1).
func relativeAdjugate(diagonal []float64, size float64, moves []Matrix) Matrix {
	n := len(diagonal)
	// For each set of moves, the derivative along them of adj(D)/det(D), with det(D) held fixed.
	along := make([]Matrix, 1<<len(moves))
	for set := range along {
		sum, det := newSquare(n), 1.0
		for rest := set; rest != 0; rest &= rest - 1 {
			k := bits.TrailingZeros(uint(rest))
			simd.MatMulSub(sum, along[set&^(1<<k)], moves[k])
			if rest == set {
				det = 0
				for i := range n {
					det -= sum.At(i, i)
				}
			}
		}
		for i := range n {
			row := sum.Row(i)
			row[i] += det
			simd.Div(row, row, diagonal)
			simd.Affine(row, row, size, 0)
		}
		along[set] = sum
	}
	return along[len(along)-1]
}

// largestAt returns the position of the first entry of the greatest size, or 0 if there is a NaN.
func largestAt(x []float64) int {
	largest := simd.MaxAbs(x)
	return max(0, slices.IndexFunc(x, func(entry float64) bool { return math.Abs(entry) == largest }))
}
