package vec

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// AVX2 is AVX2 with FMA. Its masks are vectors whose lanes are all ones or all zeros.
type AVX2 struct{}

// Name implements ISA.
func (AVX2) Name() string { return "AVX2" }

// Lanes implements ISA.
func (AVX2) Lanes() int { return 4 }

func (AVX2) registers() int                    { return 16 }
func (AVX2) register(f *File) reg.VecVirtual   { return f.YMM() }
func (AVX2) maskRegister(f *File) reg.Register { return f.YMM() }

func (AVX2) blend(f *File, mask, yes, no, dst reg.Register) { f.VBLENDVPD(mask, yes, no, dst) }
func (AVX2) keep(f *File, mask, v, dst reg.Register)        { f.VANDPD(mask, v, dst) }

func (AVX2) signs(v Vec) Mask {
	m := Mask{f: v.f}
	for _, strand := range v.strands {
		m.strands = append(m.strands, strand)
	}
	return m
}

func (AVX2) testMasks(f *File, masks []reg.Register) {
	union, bits := masks[0], f.GP32()
	for _, mask := range masks[1:] {
		wider := f.YMM()
		f.VORPD(mask, union, wider)
		union = wider
	}
	f.VMOVMSKPD(union, bits)
	f.TESTL(bits, bits)
}

func (AVX2) loadPart(p Part, at operand.Mem, dst reg.VecVirtual) {
	p.mask.f.VMASKMOVPD(at, p.mask.at(0), dst)
}

// storePart writes lane by lane, because a masked store takes dozens of cycles on AMD processors.
func (AVX2) storePart(p Part, v reg.VecVirtual, at operand.Mem) {
	f := p.mask.f
	whole, done, upper := f.NewLabel("whole"), f.NewLabel("stored"), f.XMM()
	jumpAt := func(count uint8, to operand.LabelRef) {
		f.CMPQ(p.count, operand.U8(count))
		f.JEQ(to)
	}
	jumpAt(4, whole)
	f.VMOVSD(v.AsX(), at)
	jumpAt(1, done)
	f.VMOVUPD(v.AsX(), at)
	jumpAt(2, done)
	f.VEXTRACTF128(operand.U8(1), v, upper)
	f.VMOVSD(upper, at.Offset(2*EntrySize))
	f.JMP(done)
	f.Place(whole)
	f.VMOVUPD(v, at)
	f.Place(done)
}

func (AVX2) floor(v Vec) Vec {
	return v.f.each(v.Len(), func(i int, dst reg.VecVirtual) { v.f.VROUNDPD(operand.U8(roundDown), v.at(i), dst) })
}

// scale multiplies by two halves of 2^n, each of which is a normal number.
func (AVX2) scale(v, n Vec) Vec {
	biased := n.Add(v.f.Const(Rounder + 2*ExponentBias))
	half := biased.ShiftRight(1)
	rest := biased.SubInt(half)
	return v.Mul(half.ShiftLeft(FractionBits)).Mul(rest.ShiftLeft(FractionBits))
}

// mulInt builds the product from 32-bit halves.
func (AVX2) mulInt(v Vec, c uint64) Vec {
	times := func(v Vec, c uint64) Vec { return v.binary(v.f.VPMULUDQ, v.f.Bits(c)) }
	cross := times(v.ShiftRight(32), c).AddInt(times(v, c>>32))
	return times(v, c).AddInt(cross.ShiftLeft(32))
}

func (AVX2) swap(v Vec, _ int) Vec { return v.immediate(v.f.VPERMPD, swapHalves) }

func (AVX2) permute(v Vec, from []int) Vec {
	var order uint8
	for i, lane := range from {
		order |= uint8(lane) << (2 * i)
	}
	return v.immediate(v.f.VPERMPD, order)
}

func (AVX2) merge(v, w Vec, lanes uint8) Vec {
	return v.binary(func(ops ...operand.Op) { v.f.VBLENDPD(operand.U8(lanes), ops[0], ops[1], ops[2]) }, w)
}
