package native

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"gdsh/internal/ir/op"
)

// The opcodes and other bytes of the binary format: https://webassembly.github.io/spec/core/binary/.
const (
	block, loop, end, branch, branchIf = 0x02, 0x03, 0x0b, 0x0c, 0x0d
	call, drop, choose                 = 0x10, 0x1a, 0x1b
	localGet, localSet, localTee       = 0x20, 0x21, 0x22
	f64Load, f64Store                  = 0x2b, 0x39
	i32Const, f64Const                 = 0x41, 0x44
	i32Eq, i32Add, i32And, i32Or       = 0x46, 0x6a, 0x71, 0x72
	i32IsZero                          = 0x45
	f64Eq, f64Ne, f64Lt, f64Le         = 0x61, 0x62, 0x63, 0x65
	f64Abs, f64Floor, f64Sqrt          = 0x99, 0x9c, 0x9f
	f64Add, f64Sub, f64Mul, f64Div     = 0xa0, 0xa1, 0xa2, 0xa3
	f64Min, f64Max, f64Copysign        = 0xa4, 0xa5, 0xa6
	f64FromI32, bitsOfF64, f64OfBits   = 0xb7, 0xbd, 0xbf

	i32, f64, funcType, noResult = 0x7f, 0x7c, 0x60, 0x40

	typeSection, importSection, functionSection = 1, 2, 3
	memorySection, exportSection, codeSection   = 5, 7, 10

	floatBytes, floatAlignment, pageBytes = 8, 3, 1 << 16
)

// The functions of a module, each with the type of the same index.
const (
	unaryFunc = iota
	binaryFunc
	runFunc
)

// The locals of the function that runs a loop. Its registers follow, and then an integer for each.
const (
	stepsWanted = iota
	stepsTaken
	rowAddress
	traceAddress
	origin // always 0
	firstRegister
)

var (
	arithmetic  = map[Code]byte{Add: f64Add, Sub: f64Sub, Mul: f64Mul, Div: f64Div}
	direct      = map[op.Op]byte{op.Abs: f64Abs, op.Floor: f64Floor, op.Min: f64Min, op.Max: f64Max}
	comparisons = map[op.Op]byte{op.Less: f64Lt, op.LessEq: f64Le, op.Equal: f64Eq, op.NotEqual: f64Ne}
	connectives = map[op.Op]byte{op.And: i32And, op.Or: i32Or}

	extremesOfTruths = map[op.Op]byte{op.Min: i32And, op.Max: i32Or}
)

func callsGo(in Instruction) bool {
	inline := direct[in.Op] != 0 || comparisons[in.Op] != 0 || connectives[in.Op] != 0 ||
		in.Op == op.Not || in.Op == op.Sign
	return (in.Code == Unary || in.Code == Binary) && !inline
}

// Memory holds the point, the constants, a row for each step, and the states after each. These are offsets in numbers.

func (l *Loop) rowsOffset() int  { return l.pointLen() + len(l.Constants) }
func (l *Loop) traceOffset() int { return l.rowsOffset() + l.MaxSteps*l.RowLen }
func (l *Loop) memoryLen() int   { return l.traceOffset() + l.MaxSteps*len(l.Next) }

// module returns the module that exports its memory and run(steps), which returns how many it took.
func (l *Loop) module() []byte {
	pages := unsigned(l.memoryLen()*floatBytes/pageBytes + 1)
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(typeSection,
			[]byte{funcType, 2, i32, f64, 1, f64},
			[]byte{funcType, 3, i32, f64, f64, 1, f64},
			[]byte{funcType, 1, i32, 1, i32}),
		section(importSection,
			slices.Concat(name(hostName), name(unaryName), []byte{0, unaryFunc}),
			slices.Concat(name(hostName), name(binaryName), []byte{0, binaryFunc})),
		section(functionSection, []byte{runFunc}),
		section(memorySection, slices.Concat([]byte{1}, pages, pages)),
		section(exportSection, append(name(runName), 0, runFunc), append(name("memory"), 2, 0)),
		section(codeSection, sized(l.scheduled().function())))
}

func unsigned(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }

func sized(content []byte) []byte { return append(unsigned(len(content)), content...) }

func name(text string) []byte { return sized([]byte(text)) }

func section(id byte, items ...[]byte) []byte {
	return append([]byte{id}, sized(append(unsigned(len(items)), slices.Concat(items...)...))...)
}

// A writer writes the code of a loop.
type writer struct {
	*Loop
	code []byte
	// truths has the registers that hold a condition, which their integers then hold too. Conditions that only feed
	// others thus stay integers, and the compiler drops their slow conversions.
	truths map[int32]bool
}

func (l *Loop) function() []byte {
	w := &writer{Loop: l, truths: map[int32]bool{}}
	w.code = slices.Concat([]byte{3, firstRegister - 1, i32},
		unsigned(l.Registers), []byte{f64}, unsigned(l.Registers), []byte{i32})
	for r := range l.pointLen() {
		w.integer(0)
		w.access(f64Load, r)
		w.set(int32(r))
	}
	w.emit(localGet, origin) // one load past the constants checks the bounds of them all
	w.access(f64Load, l.rowsOffset())
	w.emit(drop)
	w.advance(rowAddress, l.rowsOffset()*floatBytes)
	w.advance(traceAddress, l.traceOffset()*floatBytes)

	w.emit(block, noResult, loop, noResult)
	w.emit(localGet, stepsTaken, localGet, stepsWanted, i32Eq, branchIf, 1)
	w.step()
	w.emit(branch, 0, end, end)

	for state := range l.Next {
		w.integer(0)
		w.get(int32(state))
		w.access(f64Store, state)
	}
	w.emit(localGet, stepsTaken, end)
	return w.code
}

func (w *writer) step() {
	// The highest address goes first, as the check of its bounds then serves for the rest.
	rowStride, traceStride, entryStride := w.RowLen, len(w.Next), 1
	if w.ByColumns {
		rowStride, traceStride, entryStride = 1, 1, w.MaxSteps
	}
	for j := w.RowLen - 1; j >= 0; j-- {
		w.emit(localGet, rowAddress)
		w.access(f64Load, j*entryStride)
		w.set(int32(len(w.Next) + j))
	}
	for _, in := range w.Tape {
		isTruth := w.condition(in)
		if isTruth {
			w.indexed(localTee, firstRegister+w.Registers+int(in.To))
			w.emit(f64FromI32)
		} else {
			w.compute(in)
		}
		w.set(in.To)
		w.truths[in.To] = isTruth
	}
	if w.Stop != NoStop {
		w.truth(w.Stop)
		w.emit(branchIf, 1)
	}
	for state, next := range slices.Backward(w.Next) {
		if w.Traced == nil || w.Traced[state] {
			w.emit(localGet, traceAddress)
			w.get(next)
			w.access(f64Store, state*entryStride)
		}
		w.get(next) // stays on the stack, so that all states move together
	}
	for state := range w.Next {
		w.set(int32(state))
	}
	w.advance(rowAddress, rowStride*floatBytes)
	w.advance(traceAddress, traceStride*floatBytes)
	w.advance(stepsTaken, 1)
}

// condition leaves the result of in on the stack as an integer, if it is 0 or 1, and reports whether it is.
func (w *writer) condition(in Instruction) bool {
	connective := connectives[in.Op]
	if w.truths[in.A] && w.truths[in.B] {
		connective = cmp.Or(connective, extremesOfTruths[in.Op])
	}
	switch {
	case in.Code == Unary && in.Op == op.Not:
		w.truth(in.A)
		w.emit(i32IsZero)
	case in.Op == op.NotEqual && w.truths[in.A] && w.isConstant(in.B) && w.Constants[int(in.B)-w.pointLen()] == 0:
		w.truth(in.A)
	case in.Code == Binary && comparisons[in.Op] != 0:
		w.get(in.A, in.B)
		w.emit(comparisons[in.Op])
	case in.Code == Binary && connective != 0:
		w.truth(in.A)
		w.truth(in.B)
		w.emit(connective)
	default:
		return false
	}
	return true
}

// compute leaves the result of in on the stack.
func (w *writer) compute(in Instruction) {
	switch in.Code {
	case Move:
		w.get(in.A)
	case Sqrt:
		w.get(in.A)
		w.emit(f64Sqrt)
	case Select:
		// wazero 1.12 on amd64 can lose the second operand of a select of floats when registers run short.
		w.get(in.B)
		w.emit(bitsOfF64)
		w.get(in.C)
		w.emit(bitsOfF64)
		w.truth(in.A)
		w.emit(choose, f64OfBits)
	case Unary:
		w.apply(in.Op, unaryFunc, in.A)
	case Binary:
		w.apply(in.Op, binaryFunc, in.A, in.B)
	default:
		if (in.Code == Add || in.Code == Mul) && w.isConstant(in.B) { // the first operand is overwritten, or copied
			in.A, in.B = in.B, in.A
		}
		w.get(in.A, in.B)
		w.emit(arithmetic[in.Code])
	}
}

func (w *writer) apply(o op.Op, inGo byte, args ...int32) {
	switch {
	case direct[o] != 0:
		w.get(args...)
		w.emit(direct[o])
	case o == op.Sign: // 0 < |x| ? copysign(1, x) : x
		w.float(1)
		w.get(args[0])
		w.emit(f64Copysign, bitsOfF64)
		w.get(args[0])
		w.emit(bitsOfF64)
		w.float(0)
		w.get(args[0])
		w.emit(f64Abs, f64Lt, choose, f64OfBits)
	default:
		w.integer(int(o))
		w.get(args...)
		w.emit(call, inGo)
	}
}

func (w *writer) emit(bytes ...byte) { w.code = append(w.code, bytes...) }

func (w *writer) indexed(opcode byte, index int) {
	w.code = binary.AppendUvarint(append(w.code, opcode), uint64(index))
}

func (l *Loop) isConstant(register int32) bool {
	return l.pointLen() <= int(register) && int(register) < l.rowsOffset()
}

// get pushes registers. Constants come from memory, which is quicker than by way of an integer register.
func (w *writer) get(registers ...int32) {
	for _, r := range registers {
		if w.isConstant(r) {
			w.emit(localGet, origin)
			w.access(f64Load, int(r))
		} else {
			w.indexed(localGet, firstRegister+int(r))
		}
	}
}

func (w *writer) set(register int32) { w.indexed(localSet, firstRegister+int(register)) }

// access loads or stores the number at an offset from the address on the stack.
func (w *writer) access(opcode byte, offset int) {
	w.emit(opcode)
	w.indexed(floatAlignment, offset*floatBytes)
}

func (w *writer) float(x float64) {
	w.code = binary.LittleEndian.AppendUint64(append(w.code, f64Const), math.Float64bits(x))
}

// integer pushes n, which is not negative. In signed LEB128 a last byte with its bit 6 set would make it so.
func (w *writer) integer(n int) {
	w.indexed(i32Const, n)
	if last := &w.code[len(w.code)-1]; *last&0x40 != 0 {
		*last |= 0x80
		w.emit(0)
	}
}

func (w *writer) advance(local byte, by int) {
	w.emit(localGet, local)
	w.integer(by)
	w.emit(i32Add, localSet, local)
}

// truth pushes whether a register is other than 0.
func (w *writer) truth(register int32) {
	if w.truths[register] {
		w.indexed(localGet, firstRegister+w.Registers+int(register))
		return
	}
	w.get(register)
	w.float(0)
	w.emit(f64Ne)
}
