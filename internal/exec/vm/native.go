package vm

import (
	"math"
	"slices"

	"gdsh/internal/exec/native"
)

// compileNative returns the loop as machine code, or nil if that would be no faster or is not to be had.
func (l *Loop) compileNative() *native.Kernel {
	for _, s := range l.program.steps { // a function of three numbers would take all the time anyway
		if slices.ContainsFunc(s.tape, func(in instruction) bool { return in.code == ternary }) {
			return nil
		}
	}
	loop := l.nativeLoop()
	if !loop.Gains() {
		return nil
	}
	kernel, _ := native.Compile(loop) // the interpreter serves
	return kernel
}

func (l *Loop) nativeLoop() *native.Loop {
	p := l.program
	loop := &native.Loop{
		Next: make([]int32, l.stateLen), Stop: native.NoStop,
		RowLen: l.rowLen, FixedLen: p.inputLen - l.stateLen - l.rowLen,
		Constants: p.constants, Registers: p.memoryLen + 1, MaxSteps: l.batch,
		ByColumns: l.byColumns, Traced: l.traced,
	}
	for _, out := range p.numbersOut {
		if out.to < l.stateLen {
			loop.Next[out.to] = out.from
		} else {
			loop.Stop = out.from
		}
	}
	for _, s := range p.steps {
		for _, in := range s.tape {
			loop.Tape = p.appendUnfused(loop.Tape, in)
		}
	}
	return loop
}

var nativeCodes = [...]native.Code{
	move: native.Move, add: native.Add, sub: native.Sub, mul: native.Mul, div: native.Div, sqrt: native.Sqrt,
	unary: native.Unary, binary: native.Binary, where: native.Select, mulAdd: native.Add, mulSub: native.Sub,
}

// appendUnfused appends in without the 1 and the 0 that fusion pads it with. The register after the last is spare.
func (p *Program) appendUnfused(tape []native.Instruction, in instruction) []native.Instruction {
	plain := native.Instruction{Code: nativeCodes[in.code], Op: in.op, To: in.dst, A: in.a, B: in.b, C: in.c}
	switch spare := int32(p.memoryLen); {
	case in.code < mulAdd:
	case p.holds(in.b, 1):
		plain.B = in.c
	case in.code == mulSub && p.holds(in.c, 0):
		plain.Code = native.Mul
	default:
		tape = append(tape, native.Instruction{Code: native.Mul, To: spare, A: in.a, B: in.b})
		plain.A, plain.B = spare, in.c
	}
	return append(tape, plain)
}

// holds reports whether a register is the constant x, with its sign.
func (p *Program) holds(register int32, x float64) bool {
	k := int(register) - p.inputLen
	return 0 <= k && k < len(p.constants) && math.Float64bits(p.constants[k]) == math.Float64bits(x)
}
