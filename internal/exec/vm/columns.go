package vm

import (
	"math"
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
	case n.Op == op.SortBy && n.Args[1].Op == op.ArgSort: // the gradient of a sort, which sends each row back
		key := l.of(l.nodes.Args(int(l.args[1]))[0])
		if at := (&contents{wanted: filledRows(n.Args[0])}); at.wanted != nil {
			partly := value{kind: columnwise, op: op.ArgSort, rows: x.rows, cols: x.cols, contents: at}
			return down(op.Scatter, x, l.fresh(partly, key))
		}
		return down(op.Scatter, x, l.of(l.args[1]))
	case n.Op == op.SortBy:
		return down(op.SortBy, x, down(op.ArgSort, l.of(l.args[1])))
	}
	return down(n.Op, x)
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
	switch {
	case w.op == op.CumSum:
		x.copyRows(out, 0)
		accumulateDown(out, x.cols)
	case len(w.args) == 1:
		m.sortColumns(out, x, w.op == op.ArgSort, w.wanted)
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
