package vm

// A lookup by positions that change from run to run, as those of a mini-batch do, is written as the product with a
// matrix of zeros and ones: k == [0, 1, ...] for a column k. That matrix is never formed.

import (
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// positionsIn returns the column k if x is such a matrix, and otherwise nil.
func (b *builder) positionsIn(x *value) *value {
	if !x.computes(binary) || x.op != op.Equal || x.rows == 1 {
		return nil
	}
	for i, side := range x.args {
		if _, l := side.source(); l.colStride == 0 && countsAcross(x.args[1-i]) {
			return b.column(side, 0)
		}
	}
	return nil
}

// countsAcross reports whether every row of x is known to be 0, 1, and so on.
func countsAcross(x *value) bool {
	base, l := x.source()
	if base.kind != data || l.rowStride != 0 {
		return false
	}
	for j := range x.cols {
		if base.data[l.index(0, j)] != float64(j) {
			return false
		}
	}
	return true
}

// lookUp returns x@y if x or its transpose is such a matrix, and otherwise nil.
func (b *builder) lookUp(x, y *value) *value {
	if positions := b.positionsIn(x); positions != nil {
		return b.shared(value{kind: product, code: ofPositions, rows: x.rows, cols: y.cols}, positions, b.dense(y))
	}
	if positions := b.positionsIn(b.transpose(x)); positions != nil {
		return b.fresh(value{kind: cross, code: ofPositions, op: op.Add, rows: x.rows, cols: y.cols}, positions, y)
	}
	return nil
}

// rowAt returns the row of a table at a position, or nil if there is none.
func rowAt(table []float64, cols int, position float64) []float64 {
	if i := int(position); float64(i) == position && 0 <= i && i < len(table) && i*cols < len(table) {
		return table[i*cols:][:cols]
	}
	return nil
}

// copyRowsAt sets the rows of dst to those of a table at the given positions.
func copyRowsAt(dst, table, positions []float64) {
	clear(dst)
	cols := len(dst) / len(positions)
	for i, position := range positions {
		copy(dst[i*cols:], rowAt(table, cols, position))
	}
}

// addToRowsAt adds the rows of x to those of a table at the given positions.
func addToRowsAt(table, x, positions []float64) {
	cols := len(x) / len(positions)
	for i, position := range positions {
		row := rowAt(table, cols, position)
		simd.ScaleAdd(row, 1, x[i*cols:][:len(row)], row)
	}
}
