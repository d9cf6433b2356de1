package vm

import (
	"context"
	"runtime"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sorting"
)

// A columnSorter is what a core keeps for sorting columns.
type columnSorter struct {
	sorting.Sorter
	columns, sorted []float64
	rows            []int32
}

// sortColumns sets out to the columns of x in order, or to the positions that put them so.
// Unless wanted is nil, only its rows, which rise, need be right. Positions are always a permutation.
func (m *Machine) sortColumns(out simd.Matrix, x window, positions bool, wanted []int) {
	const mostCopied = 1 << 21
	width := max(parallel.Many/x.rows, min(cacheLine, mostCopied/x.rows), 1) // of the columns that are moved together
	strips, cores := ceilDiv(x.cols, width), 1
	if x.rows < sorting.Many {
		cores = min(runtime.GOMAXPROCS(0), strips)
	}
	m.sorters = slices.Grow(m.sorters[:0], cores)[:cores]
	if strips == 1 {
		m.sorters[0].sort(m.ctx, out, x, 0, x.cols, positions, wanted)
		return
	}
	parallel.Each(cores, strips, func(worker, i int) {
		m.sorters[worker].sort(m.ctx, out, x, i*width, min(width, x.cols-i*width), positions, wanted)
	})
}

// sort takes so many columns from the first on.
func (s *columnSorter) sort(
	ctx context.Context, out simd.Matrix, x window, first, n int, positions bool, wanted []int,
) {
	if ctx.Err() != nil {
		return
	}
	strip, to := x.transposed(), out.Block(0, first, x.rows, n)
	sorted := to.Data
	strip.offset, strip.rows = strip.index(first, 0), n
	if x.rowStride != 1 {
		s.columns = simd.Resized(s.columns, n*x.rows)
		strip.copyRows(s.columns, 0)
		strip = denseWindow(s.columns, x.rows)
	}
	if out.RowStride > 1 {
		s.sorted = simd.Resized(s.sorted, n*x.rows)
		sorted = s.sorted
	}
	s.rows = s.rows[:0]
	if positions {
		s.rows = simd.Resized(s.rows, x.rows)
	}
	for j := range n {
		column := sorted[j*x.rows:][:x.rows]
		s.Sort(ctx, column, s.rows, strip.data[strip.index(j, 0):][:x.rows], wanted)
		for i, row := range s.rows {
			column[i] = float64(row)
		}
	}
	if out.RowStride > 1 {
		simd.Copy(to, simd.ByRows(sorted, n, x.rows).T())
	}
}
