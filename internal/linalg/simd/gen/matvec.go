package main

// Products of a row-major matrix with a vector. They read the matrix once and in order, and prefetch ahead of
// themselves, since the processor's own prefetcher stops at each page boundary.

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gdsh/internal/linalg/simd/gen/vec"
)

const (
	cacheLine        = 64
	prefetchDistance = 2048 // in bytes

	// narrowVectors is the most vectors that a row of addNarrowRows may span. Package simd has the same number.
	narrowVectors = 8
)

// prefetch asks for the given number of bytes, prefetchDistance past an address. It cannot fault.
func prefetch(f *vec.File, base reg.Register, bytes int) {
	for offset := 0; offset < bytes; offset += cacheLine {
		f.PREFETCHT0(operand.Mem{Base: base, Disp: prefetchDistance + offset})
	}
}

func vectorSize(f *vec.File) int { return f.Lanes() * vec.EntrySize }

func advance(f *vec.File, pointer reg.Register, bytes int) { f.ADDQ(operand.U32(bytes), pointer) }

// successive returns count addresses from base, the given number of bytes apart.
func successive(base reg.Register, count, bytes int) []operand.Mem {
	at := make([]operand.Mem, count)
	for i := range at {
		at[i] = operand.Mem{Base: base, Disp: i * bytes}
	}
	return at
}

// inBytes turns a count of entries into one of bytes, in place.
func inBytes(f *vec.File, entries reg.Register) reg.Register {
	f.SHLQ(operand.U8(3), entries)
	return entries
}

// fourRows is the means to address four successive rows from the first.
type fourRows struct{ stride, triple reg.Register }

func newFourRows(f *vec.File, cols reg.Register) fourRows {
	r := fourRows{inBytes(f, cols), f.GP64()}
	f.LEAQ(operand.Mem{Base: r.stride, Index: r.stride, Scale: 2}, r.triple)
	return r
}

func (r fourRows) at(first reg.Register) []operand.Mem {
	return []operand.Mem{
		{Base: first},
		{Base: first, Index: r.stride, Scale: 1},
		{Base: first, Index: r.stride, Scale: 2},
		{Base: first, Index: r.triple, Scale: 1},
	}
}

// wideMatVec takes four rows at a time and then single ones. Each row is summed in the same order either way.
func wideMatVec(f *vec.File) {
	dst, a, left := f.Base("dst"), f.Base("a"), f.Length("dst")
	rows, ragged := newFourRows(f, f.Length("x")), f.Length("x")
	f.ANDQ(operand.U32(f.Lanes()-1), ragged)
	part := f.Leading(ragged)
	for _, height := range []int{4, 1} {
		f.Countdown(left, height, func() {
			totals, x, entry := f.Zeros(height), f.Base("x"), f.Copy(a)
			f.LEAQ(operand.Mem{Base: a, Index: rows.stride, Scale: uint8(height)}, a)
			ahead := f.Copy(a)
			f.Countdown(f.Length("x"), f.Lanes(), func() {
				prefetch(f, ahead, height*vectorSize(f))
				totals.AccumulateProduct(f.Load(rows.at(entry)[:height]...), f.Load(operand.Mem{Base: x}))
				advance(f, entry, vectorSize(f))
				advance(f, x, vectorSize(f))
				advance(f, ahead, height*vectorSize(f))
			})
			f.IfPositive(ragged, func() {
				prefetch(f, ahead, height*vectorSize(f))
				totals.AccumulateProduct(part.Load(rows.at(entry)[:height]...), part.Load(operand.Mem{Base: x}))
			})
			totals.StoreSums(operand.Mem{Base: dst})
			advance(f, dst, height*vec.EntrySize)
		})
	}
}

// byWidth branches on how many pieces of the given size, from 1 to most, it takes to cover cols entries.
// It leaves in cols the number of entries in the last piece.
func byWidth(f *vec.File, cols reg.Register, size, most int, body func(pieces int)) {
	done := f.NewLabel("done")
	for pieces := 1; pieces < most; pieces++ {
		wider := f.NewLabel("wider")
		f.CMPQ(cols, operand.U8(size))
		f.JGT(wider)
		body(pieces)
		f.JMP(done)
		f.Place(wider)
		f.SUBQ(operand.U8(size), cols)
	}
	body(most)
	f.Place(done)
}

// addToRow adds the strands of v to the row at base, of whose last vector only part counts.
func addToRow(f *vec.File, base reg.Register, v vec.Vec, part vec.Part) {
	at, last := operand.Mem{Base: base}, v.Len()-1
	for i := range last {
		f.Load(at).Add(v.Strand(i)).Store(at)
		at = at.Offset(vectorSize(f))
	}
	part.Store(part.Load(at).Add(v.Strand(last)), at)
}

// addNarrowRows adds A.T@x to dst with the totals in registers. Short rows take turns among several sets of
// totals, so that there are always enough independent additions under way.
func addNarrowRows(f *vec.File) {
	a, x, left := f.Base("a"), f.Base("x"), f.Length("x")
	stride, ragged := inBytes(f, f.Length("dst")), f.Length("dst")
	byWidth(f, ragged, f.Lanes(), narrowVectors, func(vectors int) {
		part := f.Leading(ragged)
		addRow := func(total vec.Vec) {
			prefetch(f, a, vectors*vectorSize(f))
			weight, at := f.Broadcast(operand.Mem{Base: x}), operand.Mem{Base: a}
			for i := range vectors - 1 {
				total.Strand(i).AccumulateProduct(weight, f.Load(at))
				at = at.Offset(vectorSize(f))
			}
			total.Strand(vectors-1).AccumulateProduct(weight, part.Load(at))
			f.ADDQ(stride, a)
			advance(f, x, vec.EntrySize)
		}
		totals := make([]vec.Vec, min(4, narrowVectors/vectors))
		for i := range totals {
			totals[i] = f.Zeros(vectors)
		}
		if len(totals) > 1 {
			f.Countdown(left, len(totals), func() {
				for _, total := range totals {
					addRow(total)
				}
			})
		}
		f.Countdown(left, 1, func() { addRow(totals[0]) })
		for _, total := range totals[1:] {
			totals[0].Accumulate(total)
		}
		addToRow(f, f.Base("dst"), totals[0], part)
	})
}

// addFourRows adds A.T@x to dst for a matrix of four rows.
func addFourRows(f *vec.File) {
	dst, x, stride := f.Base("dst"), operand.Mem{Base: f.Base("x")}, inBytes(f, f.Length("dst"))
	ahead := f.Base("a")
	var rows []reg.Register
	var weights []vec.Vec
	for i := range 4 {
		rows, weights = append(rows, f.Copy(ahead)), append(weights, f.Broadcast(x.Offset(i*vec.EntrySize)))
		f.ADDQ(stride, ahead)
	}
	f.Sweep(f.Length("dst"), func(s vec.Step) {
		prefetch(f, ahead, len(rows)*s.Strands*vectorSize(f))
		advance(f, ahead, len(rows)*s.Strands*vectorSize(f))
		total := s.Load(dst)
		for i, row := range rows {
			total.AccumulateProduct(weights[i], s.Load(row))
		}
		s.Store(total, dst)
	})
}
