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
	column, sorted []float64
	rows           []int32
}

// sortColumns sets out to the columns of x in order, or to the positions that put them so.
// Unless wanted is nil, only its rows, which rise, need be right. Positions are always a permutation.
func (m *Machine) sortColumns(out []float64, x window, positions bool, wanted []int) {
	cores := 1
	if x.cols > 1 && x.rows < sorting.Many && len(out) >= parallel.Many {
		cores = runtime.GOMAXPROCS(0)
	}
	m.sorters = slices.Grow(m.sorters[:0], cores)[:cores]
	if cores == 1 {
		m.sorters[0].sort(m.ctx, out, x, 0, x.cols, positions, wanted)
		return
	}
	width := max(ceilDiv(parallel.Many, x.rows), 16) // whole cache lines of out, mostly
	parallel.Each(cores, ceilDiv(x.cols, width), func(worker, i int) {
		m.sorters[worker].sort(m.ctx, out, x, i*width, min((i+1)*width, x.cols), positions, wanted)
	})
}

func (s *columnSorter) sort(ctx context.Context, out []float64, x window, from, to int, positions bool, wanted []int) {
	sorted := out
	if x.cols > 1 {
		s.sorted = simd.Resized(s.sorted, x.rows)
		sorted = s.sorted
	}
	s.rows = s.rows[:0]
	if positions {
		s.rows = simd.Resized(s.rows, x.rows)
	}
	for j := from; j < to && ctx.Err() == nil; j++ {
		column := x.data[x.index(0, j):]
		if x.rowStride != 1 {
			s.column = simd.Resized(s.column, x.rows)
			for i := range s.column {
				s.column[i] = x.at(i, j)
			}
			column = s.column
		}
		s.Sort(ctx, sorted, s.rows, column[:x.rows], wanted)
		for i, row := range s.rows {
			out[i*x.cols+j] = float64(row)
		}
		for i := 0; i < x.rows && x.cols > 1 && !positions; i++ {
			out[i*x.cols+j] = sorted[i]
		}
	}
}
