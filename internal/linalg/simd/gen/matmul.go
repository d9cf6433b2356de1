package main

// The inner kernel of a matrix product. A tile of C, some rows by a few vectors, stays in registers while each step
// multiplies a row of B by a broadcast entry of A for each row. A is only ever read entry by entry, so it may have
// any strides.

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gdsh/internal/linalg/simd/gen/vec"
)

// tiles holds the shapes that, with a row of B and an entry of A, fill the registers of each instruction set.
// The usual one comes first, and any other is wider.
var tiles = map[vec.ISA][]tileShape{vec.AVX2{}: {{6, 2}, {4, 3}}, vec.AVX512{}: {{6, 4}}}

type tileShape struct{ rows, vectors int }

// panel adds scale*A@B to a C that is at most a tile wide, or sets C to it. It reads the rows of B as whole vectors.
// The last rows take the lowest tile of even height that covers them.
func panel(f *vec.File) {
	c, a, left, ragged := f.Base("c"), f.Base("a"), f.Int("rows"), f.Int("cols")
	shapes := tiles[f.ISA]
	byWidth(f, ragged, f.Lanes(), shapes[len(shapes)-1].vectors, func(vectors int) {
		done := f.NewLabel("done")
		shape := shapes[slices.IndexFunc(shapes, func(s tileShape) bool { return s.vectors >= vectors })]
		for height := shape.rows; height > 0; height -= 2 {
			next, lower, overwrite := f.NewLabel("tile"), f.NewLabel("lower"), f.NewLabel("overwrite")
			f.Place(next)
			f.CMPQ(left, operand.U8(height-2))
			f.JLE(lower)
			prefetchTile(f, c, height, vectors)
			totals := tile(f, a, left, height, vectors)
			part, cRow, scale := f.Leading(ragged), inBytes(f, f.Int("cRow")), scalar(f, "scale")
			finishTile := func(write func(*vec.File, reg.Register, vec.Vec, vec.Part)) {
				for _, total := range totals {
					write(f, c, total.Mul(scale), part)
					f.ADDQ(cRow, c)
					f.DECQ(left)
					f.JZ(done)
				}
				f.JMP(next)
			}
			f.CMPB(f.Address(f.Param("overwrite")), operand.U8(0))
			f.JNE(overwrite)
			finishTile(addToRow)
			f.Place(overwrite)
			finishTile(setRow)
			f.Place(lower)
		}
		f.Place(done)
	})
}

// prefetchTile asks for a tile of C whose rows lie on different pages, too many for the processor to follow by itself.
func prefetchTile(f *vec.File, c reg.Register, height, vectors int) {
	const page = 4096
	near, cRow, size := f.NewLabel("near"), inBytes(f, f.Int("cRow")), vectors*vectorSize(f)
	f.CMPQ(cRow, operand.U32(page))
	f.JLT(near)
	row := f.Copy(c)
	for range height {
		for at := 0; at < size+cacheLine; at += cacheLine {
			f.PREFETCHT0(operand.Mem{Base: row, Disp: min(at, size-1)})
		}
		f.ADDQ(cRow, row)
	}
	f.Place(near)
}

// setRow is like addToRow, but overwrites.
func setRow(f *vec.File, base reg.Register, v vec.Vec, part vec.Part) {
	at, last := operand.Mem{Base: base}, v.Len()-1
	for i := range last {
		v.Strand(i).Store(at)
		at = at.Offset(vectorSize(f))
	}
	part.Store(v.Strand(last), at)
}

// tile returns the rows of A@B for the rows of A at a, and moves a past them.
func tile(f *vec.File, a, left reg.Register, height, vectors int) []vec.Vec {
	entry := f.Copy(a)
	rows := tileRowsOfA(f, a, entry, left, height)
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
func tileRowsOfA(f *vec.File, a, entry, left reg.Register, height int) []operand.Mem {
	aRow := inBytes(f, f.Int("aRow"))
	rows, wanted := []operand.Mem{{Base: entry}}, f.Copy(aRow)
	for i := 1; i < height; i++ {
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

// substitute subtracts multiples of some rows from dst, which stays in registers meanwhile, and divides by a pivot.
func substitute(f *vec.File) {
	dst, pivot := f.Base("dst"), scalar(f, "pivot")
	rowStride, weightStride := inBytes(f, f.Int("rowStride")), inBytes(f, f.Int("weightStride"))
	f.Sweep(f.Length("dst"), func(s vec.Step) {
		rest, row, weight := s.Load(dst), f.Base("rows"), f.Base("weights")
		f.Countdown(f.Int("count"), 1, func() {
			rest.AccumulateProduct(f.Broadcast(operand.Mem{Base: weight}).Neg(), s.Load(row))
			f.ADDQ(rowStride, row)
			f.ADDQ(weightStride, weight)
		})
		s.Store(rest.Div(pivot), dst)
	})
}

// transposeStrip transposes a run of squares of four by four entries, which lie the given steps apart.
func transposeStrip(f *vec.File) {
	dst, a := f.Base("dst"), f.Base("a")
	dstStep, aStep := inBytes(f, f.Int("dstStep")), inBytes(f, f.Int("aStep"))
	to, from := newFourRows(f, f.Int("dstRow")), newFourRows(f, f.Int("aRow"))
	f.Countdown(f.Int("squares"), 1, func() {
		f.TransposeSquare(to.at(dst), from.at(a))
		f.ADDQ(dstStep, dst)
		f.ADDQ(aStep, a)
	})
}
