package vm

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// downColumns lowers CumSum, ArgSort and SortBy.
func (l *lowering) downColumns(n *graph.Node) *value {
	x := l.of(l.args[0])
	down := func(o op.Op, args ...*value) *value { return l.columnwise(o, nil, args...) }
	switch wanted := l.wantedRows[n.ID]; {
	case n.Op == op.SortBy && l.args[0] == l.args[1]:
		slices.Sort(wanted)
		if slices.Contains(wanted, allRows) {
			wanted = nil
		}
		return l.columnwise(op.SortBy, wanted, x)
	case n.Op == op.SortBy && n.Args[1].Op == op.ArgSort: // the gradient of a sort, which sends each row back
		key := l.of(l.nodes.Args(int(l.args[1]))[0])
		return down(op.Scatter, x, l.columnwise(op.ArgSort, filledRows(n.Args[0]), key))
	case n.Op == op.SortBy:
		return down(op.SortBy, x, down(op.ArgSort, l.of(l.args[1])))
	}
	return down(n.Op, x)
}

// columnwise returns a value of which only the wanted rows need be right, or all if that is nil.
// Where its only argument lies by columns, so does it, which spares two transpositions.
func (b *builder) columnwise(o op.Op, wanted []int, args ...*value) *value {
	v, build := value{kind: columnwise, op: o, rows: args[0].rows, cols: args[0].cols}, b.shared
	if wanted != nil {
		v.contents, build = &contents{wanted: wanted}, b.fresh
	}
	if len(args) > 1 || !args[0].isTransposed() {
		return build(v, args...)
	}
	v.code, v.rows, v.cols = ofTranspose, v.cols, v.rows
	return b.transpose(build(v, args...))
}

// filledRows returns the only rows of n that may differ from 0, if it is made of single ones.
func filledRows(n *graph.Node) (rows []int) {
	if n.Op != op.Scatter || slices.ContainsFunc(n.Places, func(p graph.Place) bool { return !p[0].Single }) {
		return nil
	}
	for _, place := range n.Places {
		rows = append(rows, place[0].Start.N)
	}
	slices.Sort(rows)
	return rows
}

// allRows stands among the wanted rows for a use of them all.
const allRows = -1

// noteWantedRows records which rows of a sort are read by a use of it, or by an output if that is nil.
// A median then sorts no more than it takes to find them.
func (l *lowering) noteWantedRows(sort, use *graph.Node) {
	row := allRows
	if use != nil && use.Op == op.Index && use.Places[0][0].Single {
		row = use.Places[0][0].Start.N
	}
	if l.wantedRows == nil {
		l.wantedRows = map[graph.ID][]int{}
	}
	l.wantedRows[sort.ID] = append(l.wantedRows[sort.ID], row)
}

func (m *Machine) runColumnwise(w *whole, out []float64) {
	x := w.args[0].in(m.memory)
	result := simd.ByRows(out, x.rows, x.cols)
	if w.code == ofTranspose {
		result = simd.ByRows(out, x.cols, x.rows).T()
	}
	switch {
	case w.op == op.CumSum:
		accumulateDown(result, x)
	case len(w.args) == 1:
		m.sortColumns(result, x, w.op == op.ArgSort, w.wanted)
	default:
		permute(out, x, w.args[1].in(m.memory), w.op == op.Scatter)
	}
}

// permute fills each column of out with that of x at the positions, or sends the entries of x back to them.
func permute(out []float64, x, positions window, back bool) {
	if back {
		clear(out) // so that zeros, which are most of the gradient of a median, need not be sent
	}
	for j := range x.cols {
		for i := range x.rows {
			if !back {
				out[i*x.cols+j] = x.at(int(positions.at(i, j)), j)
			} else if entry := x.at(i, j); math.Float64bits(entry) != 0 {
				out[int(positions.at(i, j))*x.cols+j] = entry
			}
		}
	}
}

func accumulateDown(out simd.Matrix, x window) {
	if out.RowStride > 1 {
		x.copyRows(out.Data, 0)
		for i := x.cols; i < len(out.Data); i++ {
			out.Data[i] += out.Data[i-x.cols]
		}
		return
	}
	for j := range x.cols {
		column, total := out.Data[j*x.rows:][:x.rows], math.Copysign(0, -1)
		for i, at := 0, x.index(0, j); i < len(column); i, at = i+1, at+x.rowStride {
			total += x.data[at]
			column[i] = total
		}
	}
}
