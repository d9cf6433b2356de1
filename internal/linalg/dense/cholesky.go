package dense

// Cholesky's factorisation A = Uᵀ·U, by halves (Gustavson, 1997), in n³/6 multiplications. It works on U rather than
// its transpose L because the kernels run along rows.

import (
	"context"
	"math"

	"gdsh/internal/linalg/simd"
)

// Cholesky is the factorisation A = L@L.T of a symmetric positive definite matrix.
type Cholesky struct{ u Matrix }

// Factor factors the symmetric matrix that has the lower triangle of a, and reports whether it is positive definite.
func (c *Cholesky) Factor(ctx context.Context, a Matrix) bool {
	n := a.Rows
	c.u = Square(simd.Resized(c.u.Data, n*n), n)
	if n <= piece {
		c.load(a, 0, n)
	} else {
		inPieces(ctx, n, n*n*n/6, func(first, count int) { c.load(a, first, count) })
	}
	return factorUpper(ctx, c.u)
}

// load copies some rows of the upper triangle, and as much to their left as the products there will touch.
func (c *Cholesky) load(a Matrix, first, count int) {
	from := max(first-piece, 0)
	simd.Copy(c.u.Block(first, from, count, a.Rows-from), a.T().Block(first, from, count, a.Rows-from))
}

func factorUpper(ctx context.Context, a Matrix) bool {
	if a.Rows <= 2*leaf {
		return factorUpperByRows(&a)
	}
	h := half(a.Rows)
	corner, side, rest := a.Block(0, 0, h, h), a.Block(0, h, h, a.Rows-h), trailing(a, h)
	if !factorUpper(ctx, corner) {
		return false
	}
	Triangle{Matrix: corner.T()}.Solve(ctx, side)
	subtractGram(ctx, rest, side)
	return ctx.Err() == nil && factorUpper(ctx, rest)
}

func factorUpperByRows(a *Matrix) bool {
	for k := range a.Rows {
		row := a.Row(k)
		if !(row[k] > 0) {
			return false
		}
		row[k] = math.Sqrt(row[k])
		simd.OverScalar(row[k+1:], row[k+1:], row[k])
		for i := k + 1; i < a.Rows; i++ {
			simd.ScaleAdd(a.Row(i)[i:], -row[i], row[i:], a.Row(i)[i:])
		}
	}
	return true
}

// subtractGram subtracts b.T@b from the upper triangle of a, and from some entries below it.
func subtractGram(ctx context.Context, a, b Matrix) {
	if a.Rows <= piece {
		simd.MatMulSub(a, b.T(), b)
		return
	}
	inPieces(ctx, a.Cols, a.Rows*a.Cols*b.Rows/2, func(fromEnd, count int) { // the tallest first
		end := a.Cols - fromEnd
		simd.MatMulSub(a.Block(0, end-count, end, count), columnsOf(b, 0, end).T(), columnsOf(b, end-count, count))
	})
}

// L returns the factor. It is valid until the next call of Factor.
func (c *Cholesky) L() Triangle { return Triangle{Matrix: c.u.T()} }

// Solve replaces the columns of b by the solutions of A@x = b.
func (c *Cholesky) Solve(ctx context.Context, b Matrix) {
	c.L().Solve(ctx, b)
	c.L().T().Solve(ctx, b)
}

// Inverse sets dst, whose rows are contiguous, to the inverse of A, which is exactly symmetric. From its diagonal
// entry down, a column of the inverse depends only on the factor from there on, so it takes n³/3 multiplications.
func (c *Cholesky) Inverse(ctx context.Context, dst Matrix) {
	n := c.u.Rows
	if n <= piece {
		c.invertColumns(ctx, dst, 0, n)
		return
	}
	inPieces(ctx, n, n*n*n/3, func(first, count int) { c.invertColumns(ctx, dst, first, count) })
}

func (c *Cholesky) invertColumns(ctx context.Context, dst Matrix, first, count int) {
	rest := Cholesky{trailing(c.u, first)}
	columns := dst.Block(first, first, rest.u.Rows, count)
	setIdentity(columns)
	rest.Solve(ctx, columns)
	for i := range count {
		for j := range i {
			columns.Set(j, i, columns.At(i, j))
		}
	}
	below := rowsOf(columns, count, columns.Rows-count)
	simd.Copy(dst.Block(first, first+count, count, below.Rows), below.T())
}

// Det returns the determinant of A.
func (c *Cholesky) Det() Determinant {
	d := Determinant{fraction: 1}
	for i := range c.u.Rows {
		d = d.times(c.u.At(i, i)).times(c.u.At(i, i))
	}
	return d
}
