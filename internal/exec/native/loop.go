// Package native runs loops of small scalar programs as machine code.
//
// A loop is written as one WebAssembly function, whose locals are the program's registers, and wazero compiles
// that for amd64 or arm64. WebAssembly rounds every operation as IEEE 754 says and fuses none, and whatever it lacks
// is a call back to the function that package op names, so results are those of an interpreter, bit for bit.
//
// Machine code cannot be preempted. A call therefore takes a bounded number of steps, and the caller polls between.
package native

import "gdsh/internal/ir/op"

// Code says what an instruction computes from its registers A, B and C.
type Code uint8

// The codes.
const (
	Move   Code = iota // A
	Add                // A + B
	Sub                // A - B
	Mul                // A*B
	Div                // A/B
	Sqrt               // of A
	Unary              // Op of A
	Binary             // Op of A and B
	Select             // B if A is not 0, else C
)

// An Instruction computes the register To.
type Instruction struct {
	Code        Code
	Op          op.Op
	To, A, B, C int32
}

// NoStop is the Stop of a loop that takes all the steps asked for.
const NoStop = -1

// A Loop is a tape that is run again and again. Its registers are the states, the entries of the step's row,
// the inputs that stay fixed, the constants, and then results. The tape writes only results.
type Loop struct {
	Tape      []Instruction
	Next      []int32 // for each state, the register that holds its next value
	Stop      int32   // the register that, if it is not 0, ends the loop before the states move
	RowLen    int
	FixedLen  int
	Constants []float64
	Registers int
	MaxSteps  int // of one call

	// ByColumns lays out the rows and the trace with MaxSteps numbers for each entry, rather than step after step.
	ByColumns bool
	Traced    []bool // for each state, whether the trace has it; nil for all
}

func (l *Loop) pointLen() int { return len(l.Next) + l.RowLen + l.FixedLen }

// What an interpreted instruction and a call from machine code to Go cost, in nanoseconds, as BenchmarkLoop in
// package vm measures them. Only their ratio matters.
const (
	interpretedCost = 1
	callCost        = 25
)

// Gains reports whether l would run faster as machine code, which it does not if it mostly calls back to Go.
func (l *Loop) Gains() bool {
	gain := callCost // the interpreter's own work on a step
	for _, in := range l.Tape {
		if callsGo(in) {
			gain -= callCost
		} else {
			gain += interpretedCost
		}
	}
	return gain > 0
}
