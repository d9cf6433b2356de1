package vm

import (
	"context"
	"math"
	"slices"
	"sync"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A routine is the compiled body of a node. It is safe for concurrent use.
type routine interface {
	// cost returns the rough number of floating-point operations in a call with so many results.
	cost(results int) int
	newCall() call
}

// A call computes a node from its arguments. Where it fails it gives NaN, and says why.
// It serves one goroutine at a time.
type call func(ctx context.Context, out []float64, args []window) error

// routines keeps the latest bodies compiled. A function, its gradient and its Hessian share bodies, as do the
// statements of a loop, and only a body that is kept can become hot.
var routines struct {
	sync.Mutex
	byID map[graph.ID]routine
}

const keptRoutines = 128

func routineOf(ctx context.Context, body *graph.Inner) (r routine, err error) {
	routines.Lock()
	r = routines.byID[body.ID]
	routines.Unlock()
	if r != nil {
		return r, nil
	}
	switch body.Op {
	case op.Iterate:
		r, err = compileIterate(ctx, body, nil)
	case op.ODE:
		r, err = compileODE(ctx, body)
	case op.Root:
		r, err = compileRoot(ctx, body)
	default:
		r, err = compileIntegral(ctx, body)
	}
	if err != nil {
		return nil, err
	}
	routines.Lock()
	defer routines.Unlock()
	if routines.byID == nil || len(routines.byID) == keptRoutines {
		routines.byID = map[graph.ID]routine{}
	}
	routines.byID[body.ID] = r
	return r, ctx.Err()
}

// withBody lowers a node that has a body.
func (l *lowering) withBody(ctx context.Context, n *graph.Node) (*value, error) {
	rows, cols := n.Shape.Extent()
	if rows*cols == 0 {
		return l.data(rows, cols, nil), nil
	}
	r, err := routineOf(ctx, n.Inner)
	if err != nil {
		return nil, err
	}
	args := l.all(l.args)
	if n.IsEntrywise() {
		for i, arg := range l.args {
			args[i] = l.broadcast(l.operand(arg, &n.Shape), rows, cols)
		}
	}
	return l.fresh(value{kind: nested, rows: rows, cols: cols, contents: &contents{routine: r}}, args...), nil
}

// A caller is what a machine needs for one step that calls a routine.
type caller struct {
	call call
	args []window
}

func (m *Machine) runNested(w *whole, out []float64) {
	c := m.callers[w]
	if c == nil {
		c = &caller{call: w.routine.newCall(), args: m.inMemory(w.args)}
		if m.callers == nil {
			m.callers = map[*whole]*caller{}
		}
		m.callers[w] = c
	}
	if err := c.call(m.ctx, out, c.args); err != nil && m.failure == nil {
		m.failure = err
	}
}

func (m *Machine) inMemory(windows []window) []window {
	return xslices.Map(windows, func(w window) window { return w.in(m.memory) })
}

// HasBodies reports whether m runs a loop, a differential equation, a root or an integral, which may take any time.
func (m *Machine) HasBodies() bool {
	return slices.ContainsFunc(m.program.steps, func(s step) bool {
		return s.whole != nil && s.whole.kind == nested || s.stage != nil && s.stage.feeds != nil
	})
}

// Failure returns why a differential equation or an integral had no value in the last [Machine.RunContext],
// if any had none and its NaN has reached out, the result of that run.
func (m *Machine) Failure(out []float64) error {
	if m.failure != nil && slices.ContainsFunc(out, math.IsNaN) {
		return m.failure
	}
	return nil
}

// pack copies the entries of windows into dst, one window after another.
func pack(dst []float64, windows []window) {
	for _, w := range windows {
		if size := w.rows * w.cols; size > 0 {
			w.copyRows(dst[:size], 0)
			dst = dst[size:]
		}
	}
}

// compileFunction returns outputs as a loop to be run one step at a time, by [Runner.evaluate], so that they too
// become machine code once they are hot.
func compileFunction(ctx context.Context, vars, outputs []*graph.Node) (*Loop, error) {
	return CompileLoop(ctx,
		Recurrence{States: graph.FreshLike(outputs...), Next: outputs, Fixed: vars, traced: make([]bool, len(outputs))})
}

// evaluate returns the outputs of a function at the values in r.fixed(), in memory that the next call reuses.
func (r *Runner) evaluate() []float64 {
	r.advance(1)
	return r.states()
}

// evaluateAt is evaluate with x as the first of the values.
func (r *Runner) evaluateAt(x float64) []float64 {
	r.fixed()[0] = x
	return r.evaluate()
}
