package dense

// Cholesky's factorisation A = Uᵀ·U, in n³/6 multiplications. It works on U rather than its transpose L because the
// kernels run along rows. Each core takes a piece of the columns from top to bottom, in room of its own that stays in
// its cache, and waits only for the rows of earlier pieces that it is about to read (Kurzak, Buttari and Dongarra,
// 2008). The blocks on the diagonal are factored by halves (Gustavson, 1997).

import (
	"context"
	"math"
	"sync/atomic"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

// Cholesky is the factorisation A = L@L.T of a symmetric positive definite matrix.
type Cholesky struct {
	u      Matrix
	room   []float64 // for a piece of columns on each core
	failed atomic.Bool
}

// Factor factors the symmetric matrix that has the lower triangle of a, and reports whether it is positive definite.
func (c *Cholesky) Factor(ctx context.Context, a Matrix) bool {
	n := a.Rows
	c.u = Square(simd.Resized(c.u.Data, n*n), n)
	if n <= piece {
		simd.Copy(c.u, a.T())
		return factorUpper(c.u)
	}
	c.failed.Store(false)
	finished := make([]parallel.Counter, (n+piece-1)/piece) // rows of each piece
	c.inPieces(n*n*n/6, func(room []float64, first, count int) {
		defer finished[first/piece].Raise(n) // whatever happens, so that none waits for ever
		columns := simd.ByRows(room, first+count, count)
		simd.Copy(columns, a.T().Block(0, first, first+count, count))
		if !c.factorColumns(ctx, columns, finished) {
			c.failed.Store(true)
		}
	})
	return !c.failed.Load() && ctx.Err() == nil
}

// inPieces calls work for the pieces of the columns in order, with room for all rows of one.
func (c *Cholesky) inPieces(multiplications int, work func(room []float64, first, count int)) {
	n, workers := c.u.Rows, cores(multiplications)
	c.room = simd.Resized(c.room, workers*n*piece)
	parallel.Each(workers, (n+piece-1)/piece, func(worker, i int) {
		work(c.room[worker*n*piece:], i*piece, min(piece, n-i*piece))
	})
}

// factorColumns turns a piece of the columns of A, down to the diagonal, into those of U.
func (c *Cholesky) factorColumns(ctx context.Context, columns Matrix, finished []parallel.Counter) bool {
	first := columns.Rows - columns.Cols
	corner := rowsOf(columns, first, columns.Cols)
	for i := 0; i < first; i += piece {
		block, earlier := rowsOf(columns, i, piece), &finished[i/piece]
		earlier.Await(i)
		simd.MatMulSub(block, c.u.Block(0, i, i, piece).T(), rowsOf(columns, 0, i))
		earlier.Await(i + piece)
		if c.failed.Load() || ctx.Err() != nil {
			return false
		}
		Triangle{Matrix: c.u.Block(i, i, piece, piece).T()}.solve(block)
		simd.Copy(c.u.Block(i, first, piece, columns.Cols), block)
		finished[first/piece].Raise(i + piece)
		simd.MatMul(corner, simd.Effect{Scale: -1, Upper: true}, block.T(), block)
	}
	definite := factorUpper(corner)
	simd.Copy(c.u.Block(first, first, corner.Rows, corner.Cols), corner)
	return definite
}

func factorUpper(a Matrix) bool {
	if a.Rows <= 2*leaf {
		return factorUpperByRows(&a)
	}
	h := half(a.Rows)
	corner, side, rest := a.Block(0, 0, h, h), a.Block(0, h, h, a.Rows-h), trailing(a, h)
	if !factorUpper(corner) {
		return false
	}
	Triangle{Matrix: corner.T()}.solve(side)
	simd.MatMulSub(rest, side.T(), side)
	return factorUpper(rest)
}

func factorUpperByRows(a *Matrix) bool {
	for k := range a.Rows {
		row, above := a.Row(k)[k:], a.Data[k:]
		simd.Substitute(row, above, above, k, a.RowStride, a.RowStride, 1)
		if !(row[0] > 0) {
			return false
		}
		row[0] = math.Sqrt(row[0])
		simd.OverScalar(row[1:], row[1:], row[0])
	}
	return true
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
		c.room = simd.Resized(c.room, n*n)
		c.invertColumns(dst, c.room, 0, n)
		return
	}
	c.inPieces(n*n*n/3, func(room []float64, first, count int) {
		if ctx.Err() == nil {
			c.invertColumns(dst, room, first, count)
		}
	})
}

func (c *Cholesky) invertColumns(dst Matrix, room []float64, first, count int) {
	lower := Triangle{Matrix: trailing(c.u, first).T()}
	columns := simd.ByRows(room, lower.Rows, count)
	setIdentity(columns)
	lower.solve(columns)
	lower.T().solve(columns)
	for i := range count {
		for j := range i {
			columns.Set(j, i, columns.At(i, j))
		}
	}
	simd.Copy(dst.Block(first, first, columns.Rows, count), columns)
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
