// Package vm compiles graphs to register programs and runs them.
//
// A graph is lowered to values of a few primitive kinds, with equal computations shared and small arrays
// unrolled into numbers. What does not depend on the variables is computed once. The rest is scheduled into
// steps: tapes of instructions on numbers, stages that pass over rows in blocks, and the few operations that
// need an array whole. To run many points at once, the unrolled program becomes one stage whose rows are points.
package vm

import (
	"context"
	"slices"
	"sync"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/stabilize"
)

// unrolledLen is the largest array for which separate instructions beat the call of a kernel.
const unrolledLen = 6

// A Program computes outputs from variables. It is safe for concurrent use.
type Program struct {
	steps      []step
	copied     []stretch // of the point into memory: all but what stages read in place
	constants  []float64 // follow the point in memory
	numbersOut []numberOut
	arraysOut  []arrayOut

	inputLen, outputLen, cost int

	// What a machine needs room for.
	memoryLen, scratchLen, partialsLen, slots, parts, columns int

	writesStraight bool // to the result while it may still be reading the point
	metSingular    bool // in what was computed once, when it was compiled

	steady     *steadyPart     // or nil
	overPoints func() *Program // the form for RunMany, or nil if there is none; made on first use
}

// A step is a tape, followed by at most one operation on arrays.
type step struct {
	tape  []instruction
	stage *stage
	whole *whole
}

func (s *step) isTapeAlone() bool { return s.stage == nil && s.whole == nil }

type stretch struct{ from, to int }

type numberOut struct {
	to   int
	from int32
}

type arrayOut struct {
	to   int
	from window
}

// Compile returns the program that computes outputs from vars. All sizes must be known.
func Compile(ctx context.Context, vars, outputs []*graph.Node) (*Program, error) {
	return CompileSteady(ctx, nil, vars, outputs)
}

// CompileSteady is Compile for variables of which the first keep their values over many runs.
func CompileSteady(ctx context.Context, steady, moving, outputs []*graph.Node) (*Program, error) {
	vars := slices.Concat(steady, moving)
	if err := checkInterface(vars, outputs); err != nil {
		return nil, err
	}
	outputs = stabilize.Rewrite(graph.ShareLoops(outputs), vars)
	b := newBuilder(unrolledLen)
	roots, err := b.lower(ctx, vars, outputs)
	if err != nil {
		return nil, err
	}
	b.steadyLen = graph.TotalLen(steady)
	p, err := b.compile(ctx, graph.TotalLen(vars), roots)
	if err != nil {
		return nil, err
	}
	p.overPoints = sync.OnceValue(func() *Program { return p.compileOverPoints(vars, outputs) })
	return p, nil
}

func (b *builder) compile(ctx context.Context, inputLen int, roots []*value) (*Program, error) {
	roots = flatten(roots)
	if err := b.hoist(ctx, roots); err != nil {
		return nil, err
	}
	if err := b.keepSteady(inputLen, roots); err != nil {
		return nil, err
	}
	return b.assemble(inputLen, roots)
}

// checkInterface checks that the caller could hold a point and a result.
func checkInterface(vars, outputs []*graph.Node) error {
	for _, nodes := range [][]*graph.Node{vars, outputs} {
		for _, n := range nodes {
			if !n.Shape.Known() {
				return errSymbolicSize
			}
			if err := checkSize(n.Shape.Extent()); err != nil {
				return err
			}
		}
	}
	return checkSize(graph.TotalLen(vars), 1)
}

// include makes room for a stage in the machines of p.
func (p *Program) include(s *stage) {
	s.firstSlot = p.slots
	p.slots += len(s.slots)
	p.scratchLen = max(p.scratchLen, s.scratchLen)
	p.parts = max(p.parts, s.parts)
	if s.parts > 1 {
		p.partialsLen = max(p.partialsLen, s.parts*s.partialLen)
	}
}

// InputLen returns the number of entries in a point.
func (p *Program) InputLen() int { return p.inputLen }

// OutputLen returns the number of entries in a result.
func (p *Program) OutputLen() int { return p.outputLen }

// Instructions returns how many operations on single numbers the program spells out.
// Each takes about a thousand times as long to derive and compile as to run.
func (p *Program) Instructions() int {
	count := 0
	for i := range p.steps {
		count += len(p.steps[i].tape)
	}
	return count
}

// Cost returns the rough number of floating-point operations in one run, bar what is kept. It is at least 1.
func (p *Program) Cost() int { return 1 + p.cost + p.inputLen + p.outputLen }
