package autodiff

import (
	"context"
	"fmt"
	"math"
	"sync"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/stabilize"
)

// Compiled computes a function and its derivatives. Its methods do not allocate, and are safe to call from many
// goroutines. They give NaN outside the function's domain, and when a slice has the wrong length.
//
// It plugs into gonum as optimize.Problem{Func: c.Value, Grad: c.Gradient}.
type Compiled struct {
	value, gradient *routine        // gradient is nil unless the function's value is a number
	hessian         func() *routine // compiled at first use; nil where there is none
}

// Compile returns f ready to run. Work on data alone is done once, here.
func (f *Func) Compile(ctx context.Context) (*Compiled, error) {
	fn := f.inner()
	if free := fn.Free(); len(free) > 0 {
		return nil, fmt.Errorf("%s has no value and is not a parameter", free[0].Name)
	}
	value, err := newRoutine(ctx, fn.Params(), stabilize.Strict(fn))
	if err != nil {
		return nil, err
	}
	if !fn.Body().Shape.IsScalar() {
		return &Compiled{value: value, hessian: func() *routine { return nil }}, nil
	}
	partials, err := derive.Gradient(ctx, fn.Body(), fn.Params())
	if err != nil {
		return nil, err
	}
	guards := graph.Wholly(fn.Guards())
	for i := range partials {
		partials[i] = graph.Enforce(partials[i], guards)
	}
	gradient, err := newRoutine(ctx, fn.Params(), partials...)
	if err != nil {
		return nil, err
	}
	hessian := sync.OnceValue(func() *routine { return f.hessianRoutine(context.WithoutCancel(ctx)) })
	return &Compiled{value: value, gradient: gradient, hessian: hessian}, nil
}

func (f *Func) hessianRoutine(ctx context.Context) *routine {
	h, err := f.hessian(ctx, nil)
	if err != nil {
		return nil
	}
	r, err := newRoutine(ctx, h.inner().Params(), stabilize.Strict(h.inner()))
	if err != nil {
		return nil
	}
	return r
}

// Value returns the function at x. Its value must be a number; for an array, use Entries.
func (c *Compiled) Value(x []float64) float64 {
	r := c.value
	if !r.fits(1, len(x)) {
		return math.NaN()
	}
	if y := [1]float64{}; r.program.RunTiny(x, y[:]) {
		return y[0]
	}
	w := r.workers.Get().(*worker)
	defer r.workers.Put(w)
	w.machine.Run(x, w.value[:])
	return w.value[0]
}

// Entries stores the entries of the function at x in dst, a matrix row by row.
func (c *Compiled) Entries(dst, x []float64) { c.value.run(dst, x) }

// Gradient stores the gradient at x in grad, laid out as x is.
func (c *Compiled) Gradient(grad, x []float64) { c.gradient.run(grad, x) }

// Hessian stores the matrix of second derivatives at x in hess, row by row. The first call derives and compiles it,
// and so allocates. Where [Func.Hessian] gives an error, this gives NaN.
func (c *Compiled) Hessian(hess, x []float64) { c.hessian().run(hess, x) }

// routine is a program, with a machine for each goroutine that is running it.
type routine struct {
	program *vm.Program
	workers sync.Pool
}

type worker struct {
	machine *vm.Machine
	value   [1]float64 // a local array would escape to the heap through the kernels
}

func newRoutine(ctx context.Context, params []*graph.Node, outputs ...*graph.Node) (*routine, error) {
	program, err := vm.Compile(ctx, params, outputs)
	r := &routine{program: program}
	r.workers.New = func() any { return &worker{machine: program.NewMachine()} }
	return r, err
}

func (r *routine) fits(outputs, inputs int) bool {
	return inputs == r.program.InputLen() && outputs == r.program.OutputLen()
}

func (r *routine) run(dst, x []float64) {
	if r == nil || !r.fits(len(dst), len(x)) {
		fillNaN(dst)
	} else if !r.program.RunTiny(x, dst) {
		w := r.workers.Get().(*worker)
		w.machine.Run(x, dst)
		r.workers.Put(w)
	}
}

func fillNaN(dst []float64) {
	for i := range dst {
		dst[i] = math.NaN()
	}
}
