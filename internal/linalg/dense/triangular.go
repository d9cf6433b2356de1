package dense

// A triangular system is halved again and again (Gustavson, 1997): solve for one half of the unknowns, subtract their
// share from the other right sides in one matrix product, and solve for the rest. It takes n²/2 multiplications for
// each right side.

import (
	"context"

	"gdsh/internal/linalg/simd"
)

// A Triangle is the part of a square matrix on and below its diagonal, or on and above it. The rest is never read.
type Triangle struct {
	Matrix
	Upper bool
	Unit  bool // the diagonal is taken to be 1
}

// T returns the transpose of t.
func (t Triangle) T() Triangle { return Triangle{t.Matrix.T(), !t.Upper, t.Unit} }

// Solve replaces the columns of b by the solutions of t@x = b. Many columns go fastest where b lies by rows.
func (t Triangle) Solve(ctx context.Context, b Matrix) {
	if b.Cols <= piece {
		t.solve(b)
		return
	}
	inPieces(ctx, b.Cols, t.Rows*t.Rows*b.Cols/2, func(first, count int) { t.solve(columnsOf(b, first, count)) })
}

func (t Triangle) solve(b Matrix) {
	switch byColumns := b.RowStride == 1; {
	case t.Rows == 0 || b.Cols == 0:
	case byColumns && (b.Cols == 1 || t.Rows <= leaf):
		for j := range b.Cols {
			t.substitute(b.Data[j*b.ColStride:][:b.Rows])
		}
	case t.Rows <= leaf:
		t.substituteRows(&b)
	default:
		t.solveByHalves(b)
	}
}

func (t Triangle) solveByHalves(b Matrix) {
	type span struct{ first, count int }
	h := half(t.Rows)
	early, late := span{0, h}, span{h, t.Rows - h}
	if t.Upper {
		early, late = late, early
	}
	block := func(rows, cols span) Matrix { return t.Block(rows.first, cols.first, rows.count, cols.count) }
	solved, rest := rowsOf(b, early.first, early.count), rowsOf(b, late.first, late.count)
	Triangle{block(early, early), t.Upper, t.Unit}.solve(solved)
	simd.MatMulSub(rest, block(late, early), solved)
	Triangle{block(late, late), t.Upper, t.Unit}.solve(rest)
}

// step returns the unknown that substitution finds kth, and the range of those that it finds before.
func (t *Triangle) step(k int) (i, from, to int) {
	if t.Upper {
		return t.Rows - 1 - k, t.Rows - k, t.Rows
	}
	return k, 0, k
}

// substitute solves for one right side. It reads t by rows or by columns, whichever are contiguous.
func (t *Triangle) substitute(x []float64) {
	for k := range x {
		i, from, to := t.step(k)
		if t.ColStride == 1 && k > 0 {
			x[i] -= dotWithFresh(t.Row(i)[from:to], x[from:to])
		}
		if !t.Unit {
			x[i] /= t.At(i, i)
		}
		if t.ColStride != 1 {
			from, to = i+1, len(x)
			if t.Upper {
				from, to = 0, i
			}
			simd.ScaleAdd(x[from:to], -x[i], t.Data[i*t.ColStride:][from:to], x[from:to])
		}
	}
}

func (t *Triangle) substituteRows(b *Matrix) {
	for k := range t.Rows {
		i, from, _ := t.step(k)
		pivot := 1.0
		if !t.Unit {
			pivot = t.At(i, i)
		}
		from = min(from, t.Rows-1) // the first step reads none
		simd.Substitute(b.Row(i), b.Data[from*b.RowStride:], t.Data[i*t.RowStride+from*t.ColStride:],
			k, b.RowStride, t.ColStride, pivot)
	}
}

// dotWithFresh is the dot product with entries that have just been stored one by one, for which a vector load waits.
func dotWithFresh(row, x []float64) (sum float64) {
	const worthWaiting = 24
	if len(x) >= worthWaiting {
		return simd.Dot(row, x)
	}
	for j, entry := range row[:len(x)] {
		sum += entry * x[j]
	}
	return sum
}
