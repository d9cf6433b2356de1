package vm

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"gdsh/internal/exec/native"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/stabilize"
)

// A Recurrence moves its states together, step after step. All sizes must be known.
type Recurrence struct {
	States []*graph.Node // variables
	Next   []*graph.Node // the next value of each state, in its shape
	Stop   *graph.Node   // a number that, if it is not 0, ends the loop before the states move; or nil
	Fixed  []*graph.Node // variables that keep their values throughout a run

	rows   []*graph.Node // variables that are given new values at each step
	traced []bool        // unless nil, the states whose every step is wanted, in whatever layout suits them
}

// A Loop is a compiled [Recurrence]. Once it has run long enough to repay the compiler, a small one
// becomes machine code, which gives the same bits. It is safe for concurrent use.
type Loop struct {
	program          *Program // of the states, the rows and the fixed variables; gives the next states, then Stop
	stateLen, rowLen int
	stops            bool
	batch            int // the most steps between two looks at the context

	// With numbers alone, each has a column of a batch to itself, so that it moves to or from its sequence in one copy.
	byColumns bool
	traced    []bool // by entry

	work   atomic.Int64          // interpreted so far
	kernel func() *native.Kernel // compiles on first use; nil if the program is not one tape
}

const (
	// maxLoopCost bounds the work of a step whose arrays are unrolled. Beyond it vector kernels win.
	maxLoopCost = 1 << 10
	// batchCost is the work between two looks at the context, and batchLen bounds the numbers that pass in that
	// time so that they stay in the first cache.
	batchCost, batchLen = 1 << 18, 1 << 12
	// Compiling takes about as long as interpreting compileCost operations and compileRuns steps. Waiting
	// that long before compiling never takes more than twice the time of the better choice.
	compileCost, compileRuns = 1 << 19, 1 << 11
)

// CompileLoop compiles r.
func CompileLoop(ctx context.Context, r Recurrence) (*Loop, error) {
	l := &Loop{stateLen: graph.TotalLen(r.States), rowLen: graph.TotalLen(r.rows), stops: r.Stop != nil}
	l.byColumns = r.traced != nil && l.stateLen+l.rowLen == len(r.States)+len(r.rows)
	for i, traced := range r.traced {
		l.traced = append(l.traced, slices.Repeat([]bool{traced}, r.States[i].Shape.Len())...)
	}
	vars, outputs := slices.Concat(r.States, r.rows, r.Fixed), r.Next
	if l.stops {
		outputs = append(slices.Clip(outputs), r.Stop)
	}
	var err error
	l.program, err = Compile(ctx, vars, outputs)
	if err != nil {
		return nil, err
	}
	if !l.program.isTapeAlone() && l.program.Cost() <= maxLoopCost {
		if unrolled, err := compileUnrolled(ctx, vars, outputs); err == nil && unrolled.isTapeAlone() {
			l.program = unrolled
		}
	}
	l.batch = max(1, min(batchCost/l.Cost(), batchLen/max(1, l.stateLen+l.rowLen)))
	if l.program.isTapeAlone() {
		l.kernel = sync.OnceValue(l.compileNative)
	}
	return l, nil
}

// compileUnrolled is Compile with all but large arrays written out as numbers.
func compileUnrolled(ctx context.Context, vars, outputs []*graph.Node) (*Program, error) {
	b := newBuilder(unrolledOverPoints)
	arrays, err := b.lower(ctx, vars, stabilize.Rewrite(outputs, vars))
	if err != nil {
		return nil, err
	}
	var roots []*value
	for _, array := range arrays {
		roots = append(roots, b.entries(array)...)
	}
	return b.compile(ctx, graph.TotalLen(vars), roots)
}

func (p *Program) isTapeAlone() bool {
	return p.steady == nil && len(p.arraysOut) == 0 &&
		(len(p.steps) == 0 || len(p.steps) == 1 && p.steps[0].isTapeAlone())
}

// Cost returns the rough number of floating-point operations in one step.
func (l *Loop) Cost() int { return l.program.Cost() }

// layout returns that of the rows or the trace of a batch, which have so many entries for each step.
func (l *Loop) layout(entries int) layout {
	if l.byColumns {
		return layout{rowStride: 1, colStride: l.batch}
	}
	return layout{rowStride: entries, colStride: 1}
}

// A Runner runs a loop. It serves one goroutine at a time.
type Runner struct {
	loop *Loop

	// These are the machine's while the loop is interpreted, and then the instance's.
	point []float64 // the states, a row, the fixed variables
	rows  []float64 // for the steps of a batch
	trace []float64 // the states after each step of a batch

	machine  *Machine
	out      []float64
	instance *native.Instance
	untilHot int // the work after which to ask again whether the loop is hot
}

// NewRunner returns a runner for l.
func (l *Loop) NewRunner() *Runner {
	m := l.program.NewMachine()
	return &Runner{
		loop: l, machine: m, point: m.memory[:l.program.inputLen], out: make([]float64, l.program.outputLen),
		rows: make([]float64, l.batch*l.rowLen), trace: make([]float64, l.batch*l.stateLen),
	}
}

// Run moves state, which holds the entries of the states in order, by so many steps, and returns how many it took
// before the loop stopped. Unless it is nil, observe is shown the states after each step, some steps at a time and
// one after another, in memory that it must not keep.
func (r *Runner) Run(
	ctx context.Context, state, fixed []float64, steps int, observe func(states []float64),
) (taken int, err error) {
	copy(r.states(), state)
	copy(r.fixed(), fixed)
	r.machine.watch(ctx)
	for stopped := false; taken < steps && !stopped && ctx.Err() == nil; {
		wanted := min(steps-taken, r.loop.batch)
		n := r.advance(wanted)
		taken, stopped = taken+n, n < wanted
		if observe != nil {
			observe(r.trace[:n*len(state)])
		}
	}
	copy(state, r.states())
	return taken, ctx.Err()
}

func (r *Runner) states() []float64 { return r.point[:r.loop.stateLen] }

func (r *Runner) fixed() []float64 { return r.point[r.loop.stateLen+r.loop.rowLen:] }

// advance takes at most a batch of steps. It may move the point, the rows and the trace.
func (r *Runner) advance(steps int) (taken int) {
	if r.untilHot <= 0 && r.instance == nil {
		r.warm()
	}
	if r.instance != nil {
		return r.instance.Run(steps)
	}
	l := r.loop
	rows, trace := l.layout(l.rowLen), l.layout(l.stateLen)
	r.untilHot -= steps * l.Cost()
	for ; taken < steps; taken++ {
		copyEvery(r.point, l.stateLen, 1, r.rows, rows.index(taken, 0), rows.colStride, l.rowLen)
		r.machine.Run(r.point, r.out)
		if l.stops && r.out[l.stateLen] != 0 {
			break
		}
		copy(r.point, r.out[:l.stateLen])
		copyEvery(r.trace, trace.index(taken, 0), trace.colStride, r.out, 0, 1, l.stateLen)
	}
	return taken
}

// warm adds this runner's work to the loop's, and moves to machine code if the loop is hot and has any.
func (r *Runner) warm() {
	const interval = compileCost / 16
	l := r.loop
	work := l.work.Add(int64(interval - r.untilHot))
	r.untilHot = interval
	if l.kernel == nil || work < int64(compileCost+compileRuns*l.Cost()) || l.kernel() == nil {
		return
	}
	if instance, err := l.kernel().NewInstance(); err == nil {
		copy(instance.Point, r.point)
		copy(instance.Rows, r.rows)
		r.instance, r.point, r.rows, r.trace = instance, instance.Point, instance.Rows, instance.Trace
	}
}
