package vm

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// downColumns lowers CumSum, ArgSort and SortBy.
func (l *lowering) downColumns(n *graph.Node) *value {
	x := l.of(l.args[0])
	down := func(o op.Op, args ...*value) *value {
		return l.shared(value{kind: columnwise, op: o, rows: x.rows, cols: x.cols}, args...)
	}
	switch wanted := l.wantedRows[n.ID]; {
	case n.Op == op.SortBy && l.args[0] == l.args[1]:
		slices.Sort(wanted)
		at := &contents{wanted: wanted}
		if slices.Contains(wanted, allRows) {
			at.wanted = nil
		}
		return l.fresh(value{kind: columnwise, op: op.SortBy, rows: x.rows, cols: x.cols, contents: at}, x)
	case n.Op == op.SortBy:
		return down(op.SortBy, x, down(op.ArgSort, l.of(l.args[1])))
	}
	return down(n.Op, x)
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
	switch {
	case w.op == op.CumSum:
		x.copyRows(out, 0)
		accumulateDown(out, x.cols)
	case len(w.args) == 1:
		m.sortColumns(out, x, w.op == op.ArgSort, w.wanted)
	default: // the second argument has the positions
		positions := w.args[1].in(m.memory)
		for i := range x.rows {
			for j := range x.cols {
				out[i*x.cols+j] = x.at(int(positions.at(i, j)), j)
			}
		}
	}
}

func accumulateDown(x []float64, cols int) {
	if cols > 1 {
		for i := cols; i < len(x); i++ {
			x[i] += x[i-cols]
		}
		return
	}
	total := x[0]
	for i := 1; i < len(x); i++ {
		total += x[i]
		x[i] = total
	}
}
