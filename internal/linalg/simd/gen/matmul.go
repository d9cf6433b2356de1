package main

// The inner kernel of a matrix product. A tile of C, some rows by a few vectors, stays in registers while each step
// multiplies a row of B by a broadcast entry of A for each row. A is only ever read entry by entry, so it may have
// any strides.

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gdsh/internal/linalg/simd/gen/vec"
)

// tiles holds the shape that, with a row of B and an entry of A, fills the registers of each instruction set.
var tiles = map[vec.ISA]struct{ rows, vectors int }{vec.AVX2{}: {4, 3}, vec.AVX512{}: {6, 4}}

// panel adds scale*A@B to a C that is at most a tile wide. It reads the rows of B as whole vectors.
func panel(f *vec.File) {
	c, a, left, ragged := f.Base("c"), f.Base("a"), f.Int("rows"), f.Int("cols")
	byWidth(f, ragged, f.Lanes(), tiles[f.ISA].vectors, func(vectors int) {
		next, done := f.NewLabel("tile"), f.NewLabel("done")
		f.Place(next)
		totals := tile(f, a, left, vectors)
		part, cRow, scale := f.Leading(ragged), inBytes(f, f.Int("cRow")), scalar(f, "scale")
		for _, total := range totals {
			addToRow(f, c, total.Mul(scale), part)
			f.ADDQ(cRow, c)
			f.DECQ(left)
			f.JZ(done)
		}
		f.JMP(next)
		f.Place(done)
	})
}

// tile returns the rows of A@B for the rows of A at a, and moves a past them.
func tile(f *vec.File, a, left reg.Register, vectors int) []vec.Vec {
	entry := f.Copy(a)
	rows := tileRowsOfA(f, a, entry, left)
	totals := make([]vec.Vec, len(rows))
	for i := range totals {
		totals[i] = f.Zeros(vectors)
	}
	b, aCol, bRow := f.Base("b"), inBytes(f, f.Int("aCol")), inBytes(f, f.Int("bRow"))
	f.Countdown(f.Int("depth"), 1, func() {
		row := f.Load(successive(b, vectors, vectorSize(f))...)
		for i, total := range totals {
			total.AccumulateProduct(f.Broadcast(rows[i]), row)
		}
		f.ADDQ(aCol, entry)
		f.ADDQ(bRow, b)
	})
	return totals
}

// tileRowsOfA returns the addresses, relative to entry, of a tile's rows, and moves a past them.
// The first row stands in for any that the matrix lacks.
func tileRowsOfA(f *vec.File, a, entry, left reg.Register) []operand.Mem {
	aRow := inBytes(f, f.Int("aRow"))
	rows, wanted := []operand.Mem{{Base: entry}}, f.Copy(aRow)
	for i := 1; i < tiles[f.ISA].rows; i++ {
		offset := f.GP64()
		f.XORL(offset.As32(), offset.As32())
		f.CMPQ(left, operand.U8(i))
		f.CMOVQGT(wanted, offset)
		f.ADDQ(aRow, wanted)
		rows = append(rows, operand.Mem{Base: entry, Index: offset, Scale: 1})
	}
	f.ADDQ(wanted, a)
	return rows
}

// transposeStrip sets four rows of dst to four columns of a, four entries at a time. It takes whole squares only.
func transposeStrip(f *vec.File) {
	const side = 4
	dst, a := f.Base("dst"), f.Base("a")
	to, from := newFourRows(f, f.Int("dstRow")), newFourRows(f, f.Int("aRow"))
	f.Countdown(f.Int("rows"), side, func() {
		f.TransposeSquare(to.at(dst), from.at(a))
		advance(f, dst, side*vec.EntrySize)
		f.LEAQ(operand.Mem{Base: a, Index: from.stride, Scale: side}, a)
	})
}
