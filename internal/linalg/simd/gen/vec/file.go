// Package vec writes vector assembly from formulas that name no instruction set.
//
// A kernel is Go code over Vec values, and running it emits instructions. A Vec stands for several independent
// registers, its strands, and each operation is emitted once per strand, so one formula yields interleaved copies
// that hide each other's latency. What differs between instruction sets is behind the ISA interface.
package vec

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// EntrySize is the number of bytes in a lane.
const EntrySize = 8

// maxStrands is enough to keep two FMA units busy, given that successive iterations overlap too.
const maxStrands = 4

// File is an assembly file being written for one instruction set.
type File struct {
	*build.Context
	ISA

	strands   int // for the function being written
	labels    int
	constants map[string]operand.Mem
	table     operand.Mem // where the next constant goes
}

// NewFile returns a file with no functions.
func NewFile(isa ISA) *File {
	f := &File{Context: build.NewContext(), ISA: isa, constants: map[string]operand.Mem{}}
	f.table = f.StaticGlobal("constants")
	f.DataAttributes(attr.RODATA | attr.NOPTR)
	return f
}

// Define adds a function, with as many strands as the registers can hold.
func (f *File) Define(name, signature string, body func(*File)) (err error) {
	for strands := maxStrands; strands > 0; strands-- {
		trial := NewFile(f.ISA)
		trial.emit(name, signature, strands, body)
		_, err = trial.Compile()
		if err == nil {
			f.emit(name, signature, strands, body)
			return nil
		}
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (f *File) emit(name, signature string, strands int, body func(*File)) {
	f.strands, f.labels = strands, 0
	f.Function(name)
	f.Attributes(attr.NOSPLIT)
	f.Pragma("noescape")
	f.SignatureExpr(signature)
	body(f)
	f.VZEROUPPER()
	f.RET()
}

// Compile allocates registers. avo hands out 32 vector registers whatever the instruction set, so it checks them.
func (f *File) Compile() (*ir.File, error) {
	file, err := f.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	for _, function := range file.Functions() {
		for _, id := range function.Allocation {
			if id.Kind() == reg.KindVector && int(id.Index()) >= f.registers() {
				return nil, fmt.Errorf("%s needs more than %d vector registers", function.Name, f.registers())
			}
		}
	}
	return file, nil
}

// constant returns the address of the words in the file's table, adding them when first seen.
func (f *File) constant(words ...uint64) operand.Mem {
	key := fmt.Sprint(words)
	if _, known := f.constants[key]; !known {
		f.constants[key] = f.table
		for _, word := range words {
			f.AppendDatum(operand.U64(word))
		}
		f.table = f.table.Offset(EntrySize * len(words))
	}
	return f.constants[key]
}

// Const returns c in every lane. It takes a register from here until its last use.
func (f *File) Const(c float64) Vec { return f.Bits(math.Float64bits(c)) }

// Bits returns the given bits in every lane.
func (f *File) Bits(bits uint64) Vec { return f.Broadcast(f.constant(bits)) }

// Ramp returns the integer i*step in lane i of a single strand.
func (f *File) Ramp(step uint64) Vec {
	words := make([]uint64, f.Lanes())
	for i := range words {
		words[i] = uint64(i) * step
	}
	return f.Load(f.constant(words...))
}

// Zeros returns strands of zeros.
func (f *File) Zeros(strands int) Vec {
	return f.each(strands, func(_ int, dst reg.VecVirtual) { f.VXORPD(dst, dst, dst) })
}

// Broadcast returns a strand for each address, with the entry there in every lane.
func (f *File) Broadcast(at ...operand.Mem) Vec {
	return f.each(len(at), func(i int, dst reg.VecVirtual) { f.VBROADCASTSD(at[i], dst) })
}

// Spread returns the integer in r in every lane.
func (f *File) Spread(r reg.Register) Vec {
	return f.each(1, func(_ int, dst reg.VecVirtual) {
		f.VMOVQ(r, dst.AsX())
		f.VPBROADCASTQ(dst.AsX(), dst)
	})
}

// Load returns a strand for each address, with the entries that start there.
func (f *File) Load(at ...operand.Mem) Vec {
	return f.each(len(at), func(i int, dst reg.VecVirtual) { f.VMOVUPD(at[i], dst) })
}

// each returns new strands, which set fills.
func (f *File) each(strands int, set func(i int, dst reg.VecVirtual)) Vec {
	v := Vec{f, make([]reg.VecVirtual, strands)}
	for i := range v.strands {
		v.strands[i] = f.register(f)
		set(i, v.strands[i])
	}
	return v
}
