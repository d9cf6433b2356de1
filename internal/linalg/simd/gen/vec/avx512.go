package vec

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// AVX512 is AVX-512 F, DQ and VL. Its masks are K registers.
type AVX512 struct{}

// Name implements ISA.
func (AVX512) Name() string { return "AVX512" }

// Lanes implements ISA.
func (AVX512) Lanes() int { return 8 }

func (AVX512) registers() int                    { return 32 }
func (AVX512) register(f *File) reg.VecVirtual   { return f.ZMM() }
func (AVX512) maskRegister(f *File) reg.Register { return f.K() }

// blend sets dst first, or avo would take it for an input of the masked move, alive from the start of the function.
func (AVX512) blend(f *File, mask, yes, no, dst reg.Register) {
	f.VMOVAPD(no, dst)
	f.VMOVAPD(yes, mask, dst)
}

func (AVX512) keep(f *File, mask, v, dst reg.Register) { f.VMOVAPD_Z(v, mask, dst) }

func (AVX512) signs(v Vec) Mask {
	return v.f.eachMask(v.Len(), func(i int, dst reg.Register) { v.f.VPMOVQ2M(v.at(i), dst) })
}

func (AVX512) testMasks(f *File, masks []reg.Register) {
	union, last := masks[0], len(masks)-1
	for i := 1; i < last; i++ {
		wider := f.K()
		f.KORB(masks[i], union, wider)
		union = wider
	}
	f.KORTESTB(masks[last], union)
}

func (AVX512) loadPart(p Part, at operand.Mem, dst reg.VecVirtual) {
	p.mask.f.VMOVUPD_Z(at, p.mask.at(0), dst)
}

func (AVX512) storePart(p Part, v reg.VecVirtual, at operand.Mem) {
	p.mask.f.VMOVUPD(v, p.mask.at(0), at)
}

func (AVX512) floor(v Vec) Vec            { return v.immediate(v.f.VRNDSCALEPD, roundDown) }
func (AVX512) scale(v, n Vec) Vec         { return v.binary(v.f.VSCALEFPD, n) }
func (AVX512) mulInt(v Vec, c uint64) Vec { return v.binary(v.f.VPMULLQ, v.f.Bits(c)) }

func (AVX512) swap(v Vec, distance int) Vec {
	order := operand.U8(swapQuarters)
	if distance == 4 {
		order = swapHalves
	}
	return v.f.each(v.Len(), func(i int, dst reg.VecVirtual) { v.f.VSHUFF64X2(order, v.at(i), v.at(i), dst) })
}

func (AVX512) permute(v Vec, from []int) Vec {
	words := make([]uint64, len(from))
	for i, lane := range from {
		words[i] = uint64(lane)
	}
	return v.f.Load(v.f.constant(words...)).binary(v.f.VPERMPD, v)
}

func (AVX512) merge(v, w Vec, lanes uint8) Vec {
	return v.f.eachMask(1, func(_ int, dst reg.Register) { v.f.KMOVB(v.f.constant(uint64(lanes)), dst) }).Select(w, v)
}
