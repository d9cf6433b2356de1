package graph

// Where the entries of a node come from, for the passes that write arrays out entry by entry.
// An offset counts entries by rows, and all sizes must be known.

import "gdsh/internal/ir/op"

// A Stretch finds the entry of an argument that broadcasts to each entry of a result.
type Stretch struct{ cols, rowStep, colStep int }

// Stretching returns the stretch from one shape to another.
func Stretching(from, to Shape) Stretch {
	if from.Len() == to.Len() {
		return Stretch{colStep: 1}
	}
	rows, cols := from.Extent()
	if from.Rank < 2 {
		rows, cols = 1, rows
	}
	return Stretch{to.Dims[to.Rank-1].N, min(1, rows-1) * cols, min(1, cols-1)}
}

// Source returns the offset in the argument for one in the result.
func (s Stretch) Source(i int) int {
	if s.rowStep+s.colStep == 0 || s.cols == 0 {
		return i * s.colStep
	}
	return i/s.cols*s.rowStep + i%s.cols*s.colStep
}

// Source returns the offset in its argument of each entry of n, or nil unless n only picks entries of one argument.
func Source(n *Node) func(i int) int {
	rows, cols := n.Shape.Extent()
	switch n.Op {
	case op.Broadcast, op.Reshape:
		return Stretching(n.Args[0].Shape, n.Shape).Source
	case op.Transpose:
		return func(i int) int { return i%cols*rows + i/cols }
	case op.Diagonal:
		return func(i int) int { return i*rows + i }
	case op.Index:
		offsets := n.Places[0].Offsets(n.Args[0].Shape)
		return func(i int) int { return offsets[i] }
	}
	return nil
}

// Fibres are the runs of entries that a reduction combines: Count of them, each of the given Length.
type Fibres struct {
	Count, Length int
	apart, step   int
}

// Fibres returns those along an axis.
func (s Shape) Fibres(axis Axis) Fibres {
	switch rows, cols := s.Extent(); axis {
	case Down:
		return Fibres{cols, rows, 1, cols}
	case Across:
		return Fibres{rows, cols, cols, 1}
	default:
		return Fibres{1, rows * cols, 0, 1}
	}
}

// Offset returns that of entry k of fibre i.
func (f Fibres) Offset(i, k int) int { return i*f.apart + k*f.step }
