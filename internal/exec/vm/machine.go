package vm

import (
	"context"
	"runtime"
	"unsafe"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/dense"
)

// A Machine is the registers and scratch to run a program in. It serves one goroutine at a time.
type Machine struct {
	program *Program
	memory  []float64
	worker  *worker

	// Room for the operations that read arrays whole.
	factorizations map[int]*factorization
	cholesky       dense.Cholesky
	sorters        []columnSorter

	// The stage that several cores are at.
	stage    *stage
	partials []float64
	helpers  []*worker
	helping  parallel.Group
	shares   parallel.Shares
	turns    parallel.Turns // in place of shares, if it has feeds

	// What the current call was given.
	ctx           context.Context
	done          <-chan struct{}
	point, result []float64
	following     []float64 // the rest of the point
	visit         func(Block)
	points        points

	keeper      *keeper
	many        *manyRunner
	callers     map[*whole]*caller
	metSingular bool
	failure     error // the first of a routine in the current call
}

// NewMachine returns a machine for p.
func (p *Program) NewMachine() *Machine {
	m := &Machine{
		program:  p,
		ctx:      context.Background(),
		memory:   alignedNumbers(p.memoryLen),
		partials: alignedNumbers(p.partialsLen),
	}
	copy(m.memory[p.inputLen:], p.constants)
	m.worker = m.newWorker(0)
	if p.steady != nil {
		m.keeper = &keeper{Machine: p.steady.NewMachine()}
	}
	if p.parts > 1 {
		m.shares = make(parallel.Shares, min(p.parts, runtime.GOMAXPROCS(0)))
		for i := 1; i < len(m.shares); i++ {
			m.helpers = append(m.helpers, m.newWorker(i))
		}
	}
	for _, s := range p.steps {
		if s.stage != nil && s.stage.isOneBlock() {
			m.worker.bind(s.stage, 0, 0, s.stage.rows)
		}
	}
	return m
}

// Follow supplies the entries of the last variables for all later calls of Run, whose x then has only the others.
// They are read where they lie, which must not be in the result.
func (m *Machine) Follow(entries []float64) { m.following = entries }

// Run computes the outputs at x, which holds the entries of the variables in order, matrices by rows.
// It writes them to out in the same way, and after the first run allocates nothing, unless it
// shares out the work on a large array.
func (m *Machine) Run(x, out []float64) {
	p, memory := m.program, m.memory
	x = x[:p.inputLen-len(m.following)]
	if p.writesStraight && overlap(x, out[:p.outputLen]) {
		x = memory[:copy(memory, x)]
	}
	if p.steady != nil {
		m.refreshKept(x)
	}
	m.result = out
	m.compute(x)
	for _, o := range p.numbersOut {
		out[o.to] = memory[o.from]
	}
	for i := range p.arraysOut {
		o := &p.arraysOut[i]
		if from := o.from.in(memory); from.isDense() {
			parallel.Copy(out[o.to:], from.entries())
		} else {
			from.copyRows(out[o.to:][:from.rows*from.cols], 0)
		}
	}
}

func overlap(x, y []float64) bool {
	address := func(entry *float64) uintptr { return uintptr(unsafe.Pointer(entry)) }
	return len(x) > 0 && address(&x[0]) <= address(&y[len(y)-1]) && address(&y[0]) <= address(&x[len(x)-1])
}

// stackLen is the most registers of a program that runs without a machine.
const stackLen = 32

// RunTiny is [Machine.Run] for a program that is one tape with so few registers that they fit on the stack.
// For any other program it does nothing, and returns false.
func (p *Program) RunTiny(x, out []float64) bool {
	if p.memoryLen > stackLen || len(p.steps) != 1 || !p.isTapeAlone() {
		return false
	}
	var registers [stackLen]float64
	copy(registers[copy(registers[:], x[:p.inputLen]):], p.constants)
	runTape(p.steps[0].tape, registers[:])
	for _, o := range p.numbersOut {
		out[o.to] = registers[o.from]
	}
	return true
}

// RunContext is like [Machine.Run], but stops early when ctx is cancelled, leaving nothing of use in out.
func (m *Machine) RunContext(ctx context.Context, x, out []float64) error {
	m.watch(ctx)
	m.Run(x, out)
	m.ctx, m.done = context.Background(), nil
	return ctx.Err()
}

// watch has the runs that follow stop early when ctx is cancelled.
func (m *Machine) watch(ctx context.Context) {
	m.ctx, m.done, m.failure, m.metSingular = ctx, ctx.Done(), nil, false
}

func (m *Machine) compute(x []float64) {
	p, memory := m.program, m.memory
	m.point = x
	for _, r := range p.copied {
		if r.from < len(x) {
			parallel.Copy(memory[r.from:], x[r.from:min(r.to, len(x))])
		}
		if from := max(r.from, len(x)); from < r.to {
			parallel.Copy(memory[from:], m.following[from-len(x):r.to-len(x)])
		}
	}
	for i := range p.steps {
		s := &p.steps[i]
		if len(s.tape) > 0 {
			runTape(s.tape, memory)
		}
		switch {
		case m.stopped():
			return
		case s.whole != nil:
			m.runWhole(s.whole)
		case s.stage == nil:
		case s.stage.isOneBlock():
			m.worker.runKernels(s.stage, 0, 0)
		default:
			m.runStage(s.stage)
		}
	}
}

// inPoint returns the piece of the point that has the entry at an offset, and the offset within it.
func (m *Machine) inPoint(offset int) ([]float64, int) {
	if offset < len(m.point) {
		return m.point, offset
	}
	return m.following, offset - len(m.point)
}

func (m *Machine) stopped() bool { return m.done != nil && isClosed(m.done) }

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
