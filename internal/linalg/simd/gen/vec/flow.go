package vec

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// NewLabel returns a label that no other in the function shares.
func (f *File) NewLabel(purpose string) operand.LabelRef {
	f.labels++
	return operand.LabelRef(fmt.Sprint(purpose, f.labels))
}

// Place puts the label at the next instruction.
func (f *File) Place(label operand.LabelRef) { f.Label(string(label)) }

// Address returns where a parameter or result is in the frame.
func (f *File) Address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		f.Context.Load(c, f.GP64()) // makes avo record the error
		return operand.Mem{}
	}
	return basic.Addr
}

// Int loads an integer parameter.
func (f *File) Int(name string) reg.Register { return f.Context.Load(f.Param(name), f.GP64()) }

// Base loads the address of a slice parameter's first entry.
func (f *File) Base(name string) reg.Register { return f.Context.Load(f.Param(name).Base(), f.GP64()) }

// Length loads the least of the lengths of slice parameters, so that a caller's slip cannot overrun any of them.
func (f *File) Length(names ...string) reg.Register {
	n := f.Context.Load(f.Param(names[0]).Len(), f.GP64())
	for _, name := range names[1:] {
		other := f.Address(f.Param(name).Len())
		f.CMPQ(n, other)
		f.CMOVQGT(other, n)
	}
	return n
}

// Copy returns a new register with the value of r.
func (f *File) Copy(r reg.Register) reg.Register {
	dst := f.GP64()
	f.MOVQ(r, dst)
	return dst
}

// Countdown repeats body, taking step from left each time, for as long as left is at least step.
func (f *File) Countdown(left reg.Register, step int, body func()) {
	loop, done := f.NewLabel("loop"), f.NewLabel("done")
	f.SUBQ(operand.U32(step), left)
	f.JLT(done)
	f.Place(loop)
	body()
	f.SUBQ(operand.U32(step), left)
	f.JGE(loop)
	f.Place(done)
	f.ADDQ(operand.U32(step), left)
}

// IfPositive runs body if r is above 0.
func (f *File) IfPositive(r reg.Register, body func()) {
	skip := f.NewLabel("skip")
	f.TESTQ(r, r)
	f.JLE(skip)
	body()
	f.Place(skip)
}

// Step is the stretch of entries that one pass of a Sweep handles.
type Step struct {
	Index   reg.Register // of the first entry
	Strands int

	f    *File
	part *Part // nil for whole vectors
}

// Sweep runs body over n entries: on all strands while they fit, then on one, then on part of one.
// It uses n up, and returns the register that holds the index reached.
func (f *File) Sweep(n reg.Register, body func(Step)) reg.Register {
	index := f.GP64()
	f.XORL(index.As32(), index.As32())
	whole := func(strands int) {
		f.Countdown(n, strands*f.Lanes(), func() {
			body(Step{Index: index, Strands: strands, f: f})
			f.ADDQ(operand.U32(strands*f.Lanes()), index)
		})
	}
	if f.strands > 1 {
		whole(f.strands)
	}
	whole(1)
	f.IfPositive(n, func() {
		part := f.Leading(n)
		body(Step{Index: index, Strands: 1, f: f, part: &part})
		f.ADDQ(n, index)
	})
	return index
}

// Strands returns the most strands that a Step has in the function being written.
func (f *File) Strands() int { return f.strands }

func (s Step) addresses(base reg.Register) []operand.Mem {
	at := make([]operand.Mem, s.Strands)
	for i := range at {
		at[i] = operand.Mem{Base: base, Index: s.Index, Scale: EntrySize, Disp: i * s.f.Lanes() * EntrySize}
	}
	return at
}

// Load returns the step's entries of the slice at base, with zeros past its end.
func (s Step) Load(base reg.Register) Vec {
	if s.part != nil {
		return s.part.Load(s.addresses(base)...)
	}
	return s.f.Load(s.addresses(base)...)
}

// Pad returns v with c in the lanes past the end.
func (s Step) Pad(v Vec, c float64) Vec {
	if s.part != nil {
		return s.part.mask.Select(v, s.f.Const(c))
	}
	return v
}

// Within returns m, but false in the lanes past the end.
func (s Step) Within(m Mask) Mask {
	if s.part == nil {
		return m
	}
	return s.Pad(m.Keep(s.f.Const(1)), 0).Is(NotEqual, 0)
}

// Store writes the step's entries of the slice at base.
func (s Step) Store(v Vec, base reg.Register) {
	if s.part != nil {
		s.part.Store(v, s.addresses(base)[0])
		return
	}
	v.Store(s.addresses(base)...)
}

// Of returns as many strands of v as the step has, in the same registers.
func (s Step) Of(v Vec) Vec { return Vec{v.f, v.strands[:s.Strands]} }

// Join returns the strands of all the vectors as one, in the same registers.
func Join(vectors ...Vec) Vec {
	joined := Vec{f: vectors[0].f}
	for _, v := range vectors {
		joined.strands = append(joined.strands, v.strands...)
	}
	return joined
}
