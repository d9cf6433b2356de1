package vec

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Vec is one or more registers of 64-bit lanes. A Vec of one strand combines with every strand of another.
// Operations return new registers, apart from Set and those whose names begin with Accumulate.
type Vec struct {
	f       *File
	strands []reg.VecVirtual
}

// instruction takes its operands in Go's order, with the destination last.
type instruction = func(...operand.Op)

// Len returns the number of strands.
func (v Vec) Len() int { return len(v.strands) }

// Strand returns one strand of v, in the same register.
func (v Vec) Strand(i int) Vec { return Vec{v.f, v.strands[i : i+1]} }

func (v Vec) at(i int) reg.VecVirtual { return v.strands[i%v.Len()] }

func (v Vec) binary(emit instruction, w Vec) Vec {
	return v.f.each(max(v.Len(), w.Len()), func(i int, dst reg.VecVirtual) { emit(w.at(i), v.at(i), dst) })
}

func (v Vec) immediate(emit instruction, n uint8) Vec {
	return v.f.each(v.Len(), func(i int, dst reg.VecVirtual) { emit(operand.U8(n), v.at(i), dst) })
}

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return v.binary(v.f.VADDPD, w) }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return v.binary(v.f.VSUBPD, w) }

// Mul returns v * w.
func (v Vec) Mul(w Vec) Vec { return v.binary(v.f.VMULPD, w) }

// Div returns v / w.
func (v Vec) Div(w Vec) Vec { return v.binary(v.f.VDIVPD, w) }

// AtMost returns w where w < v, and otherwise v, so also where either is NaN.
func (v Vec) AtMost(w Vec) Vec { return w.binary(v.f.VMINPD, v) }

// AtLeast returns w where w > v, and otherwise v, so also where either is NaN.
func (v Vec) AtLeast(w Vec) Vec { return w.binary(v.f.VMAXPD, v) }

// Clamp limits v to [lo, hi], and keeps NaN.
func (v Vec) Clamp(lo, hi float64) Vec { return v.AtLeast(v.f.Const(lo)).AtMost(v.f.Const(hi)) }

// And returns the bits v & w.
func (v Vec) And(w Vec) Vec { return v.binary(v.f.VANDPD, w) }

// Or returns the bits v | w.
func (v Vec) Or(w Vec) Vec { return v.binary(v.f.VORPD, w) }

// Xor returns the bits v ^ w.
func (v Vec) Xor(w Vec) Vec { return v.binary(v.f.VXORPD, w) }

// AddInt returns v + w as integers.
func (v Vec) AddInt(w Vec) Vec { return v.binary(v.f.VPADDQ, w) }

// SubInt returns v - w as integers.
func (v Vec) SubInt(w Vec) Vec { return v.binary(v.f.VPSUBQ, w) }

// MulInt returns the low 64 bits of v * c as integers.
func (v Vec) MulInt(c uint64) Vec { return v.f.mulInt(v, c) }

// ShiftLeft returns the bits v << n.
func (v Vec) ShiftLeft(n uint8) Vec { return v.immediate(v.f.VPSLLQ, n) }

// ShiftRight returns the bits v >> n, filled with zeros.
func (v Vec) ShiftRight(n uint8) Vec { return v.immediate(v.f.VPSRLQ, n) }

const signBit = 1 << 63

// Abs returns |v|.
func (v Vec) Abs() Vec { return v.And(v.f.Bits(signBit - 1)) }

// Neg returns -v.
func (v Vec) Neg() Vec { return v.Xor(v.f.Bits(signBit)) }

// SignBit returns zero with the sign of v.
func (v Vec) SignBit() Vec { return v.And(v.f.Bits(signBit)) }

// Floor returns the greatest whole number that is not above v.
func (v Vec) Floor() Vec { return v.f.floor(v) }

// Sqrt returns the square root of v.
func (v Vec) Sqrt() Vec {
	return v.f.each(v.Len(), func(i int, dst reg.VecVirtual) { v.f.VSQRTPD(v.at(i), dst) })
}

// Rounder rounds a number below 2^51 that is added to it to a whole number, and leaves that in its low bits.
const Rounder = 0x1.8p52

// The layout of a float64.
const (
	FractionBits = 52
	ExponentBias = 1023
)

// Pow2 returns 2^v for a whole v in [-1022, 1023].
func (v Vec) Pow2() Vec { return v.Add(v.f.Const(Rounder + ExponentBias)).ShiftLeft(FractionBits) }

// Scale returns v * 2^n, rounded once, for v near 1 and a whole n with |n| <= 2000.
func (v Vec) Scale(n Vec) Vec { return v.f.scale(v, n) }

// fused emits an instruction that overwrites its last operand, on a copy of that operand. Copies cost no cycles.
func (v Vec) fused(emit instruction, w, z Vec) Vec {
	return v.f.each(max(v.Len(), w.Len(), z.Len()), func(i int, dst reg.VecVirtual) {
		v.f.VMOVAPD(z.at(i), dst)
		emit(w.at(i), v.at(i), dst)
	})
}

// MulAdd returns v*w + z, rounded once.
func (v Vec) MulAdd(w, z Vec) Vec { return v.fused(v.f.VFMADD231PD, w, z) }

// MulSub returns v*w - z, rounded once.
func (v Vec) MulSub(w, z Vec) Vec { return v.fused(v.f.VFMSUB231PD, w, z) }

// SubMul returns v - w*z, rounded once.
func (v Vec) SubMul(w, z Vec) Vec { return w.fused(v.f.VFNMADD231PD, z, v) }

// Poly returns c[0] + c[1]*v + c[2]*v^2 + ... by Horner's rule.
func (v Vec) Poly(c []float64) Vec {
	last := len(c) - 1
	p := v.f.each(v.Len(), func(_ int, dst reg.VecVirtual) {
		v.f.VBROADCASTSD(v.f.constant(math.Float64bits(c[last])), dst)
	})
	for k := last - 1; k >= 0; k-- {
		p.update(v.f.VFMADD213PD, v, v.f.Const(c[k]))
	}
	return p
}

func (v Vec) update(emit instruction, w, z Vec) {
	for i, dst := range v.strands {
		emit(z.at(i), w.at(i), dst)
	}
}

// Accumulate adds w to v in place.
func (v Vec) Accumulate(w Vec) { v.update(v.f.VADDPD, v, w) }

// AccumulateProduct adds w*z to v in place.
func (v Vec) AccumulateProduct(w, z Vec) { v.update(v.f.VFMADD231PD, w, z) }

// Set copies w into the registers of v.
func (v Vec) Set(w Vec) {
	for i, dst := range v.strands {
		v.f.VMOVAPD(w.at(i), dst)
	}
}

// Store writes each strand to its address.
func (v Vec) Store(at ...operand.Mem) {
	for i := range at {
		v.f.VMOVUPD(v.at(i), at[i])
	}
}

// StoreFirst writes the first lane of a single strand.
func (v Vec) StoreFirst(at operand.Mem) { v.f.VMOVSD(v.at(0).AsX(), at) }
