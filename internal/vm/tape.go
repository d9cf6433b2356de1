package vm

import (
	"math"

	"gdsh/internal/op"
)

// An instruction computes one number. Its operands are addresses in memory.
type instruction struct {
	code         code
	op           op.Op
	dst, a, b, c int32
}

// runTape runs instructions over the registers r. The conversions keep compilers from fusing roundings.
func runTape(tape []instruction, r []float64) {
	for i := range tape {
		in := &tape[i]
		x := r[in.a]
		switch in.code {
		case move:
		case add:
			x += r[in.b]
		case sub:
			x -= r[in.b]
		case mul:
			x *= r[in.b]
		case div:
			x /= r[in.b]
		case sqrt:
			x = math.Sqrt(x)
		case unary:
			x = in.op.Unary()(x)
		case binary:
			x = in.op.Binary()(x, r[in.b])
		case where:
			if x != 0 {
				x = r[in.b]
			} else {
				x = r[in.c]
			}
		case mulAdd:
			x = float64(x*r[in.b]) + r[in.c]
		case mulSub:
			x = float64(x*r[in.b]) - r[in.c]
		case subMul:
			x = r[in.c] - float64(x*r[in.b])
		}
		r[in.dst] = x
	}
}
