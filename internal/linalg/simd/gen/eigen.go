package main

// The inner loops of the symmetric eigenproblem. Package simd says what they do, and has the same two sizes.

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gdsh/internal/linalg/simd/gen/vec"
)

const (
	bandHeight  = 8
	rotateWidth = 32
)

// reflectBand takes as many rows at a time as leave four registers for each.
func reflectBand(f *vec.File) {
	height, rows := f.Lanes()/2, newFourRows(f, f.Int("stride"))
	band, v, w, next, sums := f.Base("band"), f.Base("v"), f.Base("w"), f.Base("next"), f.Base("sums")
	for first := 0; first < bandHeight; first += height {
		left, column, entry := f.Length("v"), f.GP64(), f.Copy(band)
		own := func(base reg.Register) vec.Vec {
			at := successive(base, bandHeight, vec.EntrySize)[first:][:height]
			for i := range at {
				at[i].Index, at[i].Scale = left, vec.EntrySize
			}
			return f.Broadcast(at...)
		}
		f.SUBQ(operand.U8(bandHeight), left)
		ownV, ownW, ownNext, dots := own(v), own(w), own(next), f.Zeros(height)
		at := func(base reg.Register) operand.Mem { return operand.Mem{Base: base, Index: column, Scale: 1} }
		update := func() vec.Vec {
			x := f.Load(rows.at(entry)[:height]...)
			x.AccumulateProduct(ownV, f.Load(at(w)))
			x.AccumulateProduct(ownW, f.Load(at(v)))
			x.Store(rows.at(entry)[:height]...)
			dots.AccumulateProduct(x, f.Load(at(next)))
			advance(f, entry, vectorSize(f))
			return x
		}
		f.XORL(column.As32(), column.As32())
		f.Countdown(left, f.Lanes(), func() {
			x, sum := update(), f.Load(at(sums))
			for i := range height {
				sum.AccumulateProduct(x.Strand(i), ownNext.Strand(i))
			}
			sum.Store(at(sums))
			advance(f, column, vectorSize(f))
		})
		for range bandHeight / f.Lanes() {
			update()
			advance(f, column, vectorSize(f))
		}
		dots.StoreSums(operand.Mem{Base: f.Base("dots"), Disp: first * vec.EntrySize})
		f.LEAQ(operand.Mem{Base: band, Index: rows.stride, Scale: uint8(height)}, band)
	}
}

// rotate keeps in registers the row that one rotation hands to the next.
func rotate(f *vec.File) {
	const rowSize = rotateWidth * vec.EntrySize
	row, turn := f.Base("rows"), f.Base("turns")
	f.ADDQ(inBytes(f, f.Length("rows")), row)
	f.SUBQ(operand.U32(rowSize), row)
	entries := successive(row, rotateWidth/f.Lanes(), vectorSize(f))
	carried := f.Load(entries...)
	f.Countdown(f.Length("turns"), 2, func() {
		cos, sin := f.Broadcast(operand.Mem{Base: turn}), f.Broadcast(operand.Mem{Base: turn, Disp: vec.EntrySize})
		for i, at := range entries {
			x, y := f.Load(at.Offset(-rowSize)), carried.Strand(i)
			cos.MulAdd(y, sin.Mul(x)).Store(at)
			y.Set(cos.Mul(x).SubMul(sin, y))
		}
		f.SUBQ(operand.U32(rowSize), row)
		advance(f, turn, 2*vec.EntrySize)
	})
	carried.Store(entries...)
}
