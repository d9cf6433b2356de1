package vec

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// ISA is an instruction set: the few operations that are not spelt alike in all of them.
type ISA interface {
	// Name is fit to end a Go identifier.
	Name() string
	// Lanes is the number of entries in a register.
	Lanes() int

	registers() int
	register(f *File) reg.VecVirtual
	maskRegister(f *File) reg.Register

	blend(f *File, mask, yes, no, dst reg.Register)
	keep(f *File, mask, v, dst reg.Register)
	signs(v Vec) Mask                        // good for blend only
	testMasks(f *File, masks []reg.Register) // clears the zero flag if any lane is set
	loadPart(p Part, at operand.Mem, dst reg.VecVirtual)
	storePart(p Part, v reg.VecVirtual, at operand.Mem)

	floor(v Vec) Vec
	scale(v, n Vec) Vec
	mulInt(v Vec, c uint64) Vec
	permute(v Vec, from []int) Vec   // moves lane from[i] to lane i
	merge(v, w Vec, lanes uint8) Vec // takes the lanes whose bits are set from w, and the others from v
	swap(v Vec, distance int) Vec    // exchanges lanes i and i^distance, for distance >= 2
}

// Immediate operands that both sets use.
const (
	roundDown    = 0b1001
	swapHalves   = 0b01_00_11_10
	swapQuarters = 0b10_11_00_01
)
