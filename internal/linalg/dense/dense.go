// Package dense factors dense matrices and solves with the factors, on the kernels of package simd.
//
// Large work goes to all cores, cut into pieces by its size alone, so no result depends on the number of cores.
// A function that takes a context returns early when it ends, and then leaves nothing of use. The zero value of each
// factorisation is ready for use, and keeps its memory for the next matrix. Small matrices allocate nothing more.
package dense

import (
	"context"
	"math"
	"runtime"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

// Matrix is a view of entries. Here either its rows or its columns must be contiguous.
type Matrix = simd.Matrix

// Square returns the n by n matrix whose rows follow each other in data.
func Square(data []float64, n int) Matrix { return simd.ByRows(data, n, n) }

// Column returns x as a matrix of one column.
func Column(x []float64) Matrix { return simd.ByRows(x, len(x), 1) }

const (
	// leaf is the size at which recursion stops: below it a matrix product is no faster than operations on rows.
	// It is a whole number of tiles for every kernel.
	leaf = 12
	// parallelWork is the number of multiplications that pays for waking a core.
	parallelWork = 1 << 19
)

// piece is how many rows or columns a core takes at a time. With a thousand entries each, they fit its own cache.
var piece = simd.WholeTiles(48)

// half returns where to split n, which is above leaf, so that the first part is a whole number of leaves.
func half(n int) int { return (n + leaf) / (2 * leaf) * leaf }

// inPieces calls work for consecutive ranges that cover n, on all cores if so many multiplications pay for it.
func inPieces(ctx context.Context, n, multiplications int, work func(first, count int)) {
	parallel.Each(cores(multiplications), (n+piece-1)/piece, func(_, i int) {
		if ctx.Err() == nil {
			work(i*piece, min(piece, n-i*piece))
		}
	})
}

func cores(multiplications int) int {
	if multiplications < parallelWork {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

func rowsOf(m Matrix, first, count int) Matrix    { return m.Block(first, 0, count, m.Cols) }
func columnsOf(m Matrix, first, count int) Matrix { return m.Block(0, first, m.Rows, count) }

// trailing returns the part of a square matrix from entry (k, k) on.
func trailing(m Matrix, k int) Matrix { return m.Block(k, k, m.Rows-k, m.Cols-k) }

// setIdentity sets m, whose rows are contiguous, to the leading columns of an identity matrix.
func setIdentity(m Matrix) {
	for i := range m.Rows {
		clear(m.Row(i))
	}
	for i := range m.Cols {
		m.Set(i, i, 1)
	}
}

// powerOfTwoNear returns the greatest power of two that is not above size, if that is positive and finite.
func powerOfTwoNear(size float64) float64 {
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, exponent-1)
}

func newSquare(n int) Matrix { return Square(simd.Make[float64](n*n), n) }
