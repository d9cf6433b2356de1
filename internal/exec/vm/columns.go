package vm

import (
	"cmp"
	"math"
	"math/bits"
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
	if n.Op == op.SortBy {
		return down(op.SortBy, x, down(op.ArgSort, l.of(l.args[1])))
	}
	return down(n.Op, x)
}

func (m *Machine) runColumnwise(w *whole, out []float64) {
	x := w.args[0].in(m.memory)
	switch w.op {
	case op.CumSum:
		x.copyRows(out, 0)
		accumulateDown(out, x.cols)
	case op.ArgSort:
		for j := 0; j < x.cols && !m.stopped(); j++ {
			for i, entry := range m.sortColumn(x, j) {
				out[i*x.cols+j] = float64(entry.row)
			}
		}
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

// A sorter is room to sort a column in.
type sorter struct{ entries, spare []sortEntry }

type sortEntry struct {
	key uint64
	row int
}

// sortKey returns bits that are in the order of the numbers, with both zeros equal and NaN last.
func sortKey(x float64) uint64 {
	if math.IsNaN(x) {
		return math.MaxUint64
	}
	word := math.Float64bits(x + 0)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func (m *Machine) sortColumn(x window, col int) []sortEntry {
	s := &m.sorter
	s.entries, s.spare = slices.Grow(s.entries[:0], x.rows)[:x.rows], slices.Grow(s.spare[:0], x.rows)[:x.rows]
	for i := range s.entries {
		s.entries[i] = sortEntry{sortKey(x.at(i, col)), i}
	}
	m.radixSort(s.entries, s.spare)
	return s.entries
}

// radixSort deals the entries into buckets by the leading bits in which their keys differ, and sorts each of those.
// It is stable. spare has the length of entries.
func (m *Machine) radixSort(entries, spare []sortEntry) {
	const few, digitBits = 32, 8
	if len(entries) <= few {
		slices.SortStableFunc(entries, func(a, b sortEntry) int { return cmp.Compare(a.key, b.key) })
		return
	}
	least, greatest := entries[0].key, entries[0].key
	for _, e := range entries {
		least, greatest = min(least, e.key), max(greatest, e.key)
	}
	if least == greatest || m.stopped() {
		return
	}
	shift := max(bits.Len64(greatest-least)-digitBits, 0)
	var ends [1<<digitBits + 1]int
	for _, e := range entries {
		ends[(e.key-least)>>shift+1]++
	}
	for digit := range 1 << digitBits {
		ends[digit+1] += ends[digit]
	}
	for _, e := range entries {
		digit := (e.key - least) >> shift
		spare[ends[digit]] = e
		ends[digit]++
	}
	copy(entries, spare)
	start := 0
	for _, end := range ends[:1<<digitBits] {
		if end-start > 1 {
			m.radixSort(entries[start:end], spare[start:end])
		}
		start = end
	}
}
