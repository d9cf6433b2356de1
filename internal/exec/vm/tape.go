package vm

import (
	"math"

	"gdsh/internal/ir/op"
)

// An instruction computes one number. Its operands are addresses in memory.
type instruction struct {
	code         code
	op           op.Op
	dst, a, b, c int32
	sign         float64 // of c, for mulAdd and mulSub
}

// tapeOperands is the most arguments of an instruction. Every value has room for them, so fusion allocates none.
const tapeOperands = 3

var signOf = [combine]float64{mulAdd: 1, mulSub: -1}

// runTape runs instructions over the registers r.
//
// All sums and products take one path, as on a long tape a wrong guess at a branch costs more than several of them.
// The conversions keep compilers from fusing roundings.
func runTape(tape []instruction, r []float64) {
	for i := 0; i < len(tape); i++ {
		for ; i < len(tape) && tape[i].code >= mulAdd; i++ { // free of calls, so its variables stay in registers
			in := &tape[i]
			r[in.dst] = float64(r[in.a]*r[in.b]) + float64(in.sign*r[in.c])
		}
		if i < len(tape) {
			in := &tape[i]
			r[in.dst] = in.code.of(in.op, r[in.a], r[in.b], r[in.c])
		}
	}
}

// of computes a code that does not come of fusion.
func (c code) of(o op.Op, x, y, z float64) float64 {
	switch c {
	case add:
		return x + y
	case sub:
		return x - y
	case mul:
		return x * y
	case div:
		return x / y
	case sqrt:
		return math.Sqrt(x)
	case unary:
		return o.Unary()(x)
	case binary:
		return o.Binary()(x, y)
	case ternary:
		return o.Ternary()(x, y, z)
	case where:
		if x != 0 {
			return y
		}
		return z
	}
	return x
}
