package graph

import (
	"gdsh/internal/ir/op"
)

// CumSum returns the running totals down a vector, or down each column of a matrix.
func CumSum(x *Node) *Node {
	scalar, rest := SplitScalar(x)
	return Mul(scalar, build(op.CumSum, x.Shape, rest))
}

// ArgSort returns the positions that put a vector, or each column of a matrix, in rising order.
func ArgSort(x *Node) *Node { return build(op.ArgSort, x.Shape, x) }

// SortBy returns x in the order that sorts key, which has its shape.
func SortBy(x, key *Node) *Node { return build(op.SortBy, x.Shape, x, key) }

// Reversed returns a vector, or the rows of a matrix, last to first.
func Reversed(x *Node) *Node {
	rows := x.Shape.Dims[0]
	backwards := Span{Start: Dim{Name: rows.Name, N: rows.N - 1}, Step: -1, Count: rows}
	return Index(x, Place{backwards, Whole(x.Shape.Dims[1])}[:x.Shape.Rank])
}

// Diagonals returns the matrix of a known shape that has j - i as its entry (i, j): the number of its diagonal.
func Diagonals(shape Shape) *Node {
	positions := func(count int) *Node {
		entries := make([]float64, count)
		for i := range entries {
			entries[i] = float64(i)
		}
		return Constants(entries)
	}
	rows, cols := shape.Extent()
	return Sub(Broadcast(AsRow(positions(cols)), shape), AsColumn(positions(rows)))
}
