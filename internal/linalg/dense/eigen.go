package dense

// The symmetric eigenproblem as in Golub and Van Loan, section 8.3: Householder reflections make the matrix
// tridiagonal, and implicit QL steps with Wilkinson's shift make that diagonal. The matrix is scaled first and no
// square is left to underflow, so it works at every scale, also where a block is far smaller than the rest.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/simd"
)

// Eigenvalues returns, in rising order, the eigenvalues of the symmetric matrix that has the lower triangle of a.
// It returns nil if an entry there is not finite.
func Eigenvalues(ctx context.Context, a Matrix) []float64 {
	values, _ := eigen(ctx, a, false)
	return values
}

// Eigen is like [Eigenvalues], and returns an orthonormal eigenvector for each value too.
func Eigen(ctx context.Context, a Matrix) (values []float64, vectors [][]float64) {
	return eigen(ctx, a, true)
}

func eigen(ctx context.Context, a Matrix, withVectors bool) (values []float64, vectors [][]float64) {
	n, size := a.Rows, 0.0
	work := newSquare((n + band - 1) / band * band)
	simd.Copy(work.Block(0, 0, n, n), a)
	for i := range n {
		size = max(size, simd.MaxAbs(work.Row(i)[:i+1]))
		for j := i / band * band; j < i; j++ {
			work.Set(j, i, work.At(i, j))
		}
	}
	if !(size <= math.MaxFloat64) {
		return nil, nil
	}
	scale := powerOfTwoNear(size)
	simd.OverScalar(work.Data, work.Data, scale)
	t := tridiagonalize(ctx, &work, n)
	t.keepsSweeps = withVectors
	t.diagonalize(ctx)
	simd.Affine(t.diagonal, t.diagonal, scale, 0)
	order := xslices.Indexes(n)
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(t.diagonal[i], t.diagonal[j]) })
	if withVectors {
		vectors = xslices.Pick(eigenvectors(ctx, work.Block(0, 0, n, n), t.sweeps), order)
	}
	return xslices.Pick(t.diagonal, order), vectors
}

// eigenvectors takes strips of the identity through the reflections in the rows of v, and then through the sweeps.
// A block of reflections is I - Vᵀ(I + U)⁻¹V, with U the part of VVᵀ above the diagonal (Puglisi, 1992).
func eigenvectors(ctx context.Context, v Matrix, sweeps []sweep) [][]float64 {
	const width, depth = simd.RotateWidth, 24
	n, sets := v.Rows, simd.Effect{Scale: 1, Overwrite: true}
	blockAt := func(first int) Matrix { return v.Block(first, 0, min(depth, n-first), min(first+depth, n)) }
	products, vectors := simd.ByRows(make([]float64, n*depth), n, depth), newSquare(n)
	for first := 0; first < n; first += depth {
		block := blockAt(first)
		simd.MatMul(products.Block(first, 0, block.Rows, block.Rows), sets, block, block.T())
	}
	parallel.Each(cores(n*n*n), (n+width-1)/width, func(_, part int) {
		strip := simd.ByRows(make([]float64, n*width), n, width)
		room := simd.ByRows(make([]float64, min(n, depth)*width), min(n, depth), width)
		columns := min(width, n-part*width)
		setIdentity(strip.Block(part*width, 0, columns, columns))
		for first := (n - 1) / depth * depth; first >= 0 && ctx.Err() == nil; first -= depth {
			block := blockAt(first)
			rows, y := rowsOf(strip, 0, block.Cols), rowsOf(room, 0, block.Rows)
			simd.MatMul(y, sets, block, rows)
			for i := y.Rows - 2; i >= 0; i-- {
				simd.Substitute(y.Row(i), y.Data[(i+1)*width:], products.Row(first + i)[i+1:], y.Rows-i-1, width, 1, 1)
			}
			simd.MatMulSub(rows, block.T(), y)
		}
		for i := 0; i < len(sweeps) && (i%n > 0 || ctx.Err() == nil); i++ {
			simd.Rotate(strip.Data[sweeps[i].first*width:], sweeps[i].turns)
		}
		simd.Copy(columnsOf(vectors, part*width, columns), columnsOf(strip, 0, columns))
	})
	return xslices.Map(xslices.Indexes(n), vectors.Row)
}
