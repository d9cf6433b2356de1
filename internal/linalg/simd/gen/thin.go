package main

// Products with a matrix whose rows are too short to fill a vector. These kernels put a row in each lane instead,
// and leave to their caller the last rows, which do not fill the lanes.

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gdsh/internal/linalg/simd/gen/vec"
)

// thinCols is the most columns that these kernels take. Package simd has the same number.
const thinCols = 3

// nextColumns returns the columns of the next rows at a, and moves a past them.
func nextColumns(f *vec.File, a reg.Register, cols int) vec.Vec {
	prefetch(f, a, cols*vectorSize(f))
	columns := f.Load(successive(a, cols, vectorSize(f))...).Columns()
	advance(f, a, cols*vectorSize(f))
	return columns
}

func thinMatVec(f *vec.File) {
	dst, a := f.Base("dst"), f.Base("a")
	byWidth(f, f.Length("x"), 1, thinCols, func(cols int) {
		weights := f.Broadcast(successive(f.Base("x"), cols, vec.EntrySize)...)
		f.Countdown(f.Length("dst"), f.Lanes(), func() {
			columns, total := nextColumns(f, a, cols), f.Zeros(1)
			for c := range cols {
				total.AccumulateProduct(columns.Strand(c), weights.Strand(c))
			}
			total.Store(operand.Mem{Base: dst})
			advance(f, dst, vectorSize(f))
		})
	})
}

func addThinRows(f *vec.File) {
	dst, a, x := f.Base("dst"), f.Base("a"), f.Base("x")
	byWidth(f, f.Length("dst"), 1, thinCols, func(cols int) {
		totals := f.Zeros(cols)
		f.Countdown(f.Length("x"), f.Lanes(), func() {
			totals.AccumulateProduct(nextColumns(f, a, cols), f.Load(operand.Mem{Base: x}))
			advance(f, x, vectorSize(f))
		})
		for c, at := range successive(dst, cols, vec.EntrySize) {
			totals.Strand(c).FoldLanes(vec.Vec.Add).Add(f.Broadcast(at)).StoreFirst(at)
		}
	})
}
