package problem

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
)

// Routine computes formulas in the unknowns of an objective. It is compiled when first used.
type Routine struct {
	owner   *Objective
	compile func() (*vm.Program, error)
	machine *vm.Machine
	in, out []float64
}

// Routine returns the routine of the formulas that build gives, which may use further unknowns.
func (o *Objective) Routine(build func() ([]*graph.Node, error), further ...*graph.Node) Routine {
	return o.steadyRoutine(build, nil, slices.Concat(o.f.Params(), o.held, further))
}

// steadyRoutine is Routine for unknowns of which the first keep their values over many runs.
func (o *Objective) steadyRoutine(build func() ([]*graph.Node, error), steady, moving []*graph.Node) Routine {
	return Routine{owner: o, compile: sync.OnceValues(func() (*vm.Program, error) {
		outputs, err := build()
		if err != nil {
			return nil, err
		}
		return vm.CompileSteady(o.ctx, steady, moving, outputs)
	})}
}

// Formulas returns the builder of a routine whose formulas are at hand.
func Formulas(outputs ...*graph.Node) func() ([]*graph.Node, error) {
	return func() ([]*graph.Node, error) { return outputs, nil }
}

// Run returns the entries of all formulas at x, one after another, until the next call overwrites them.
// It returns nil if the routine cannot be compiled, and the objective's Err then says why.
func (r *Routine) Run(x []float64, further ...float64) []float64 {
	if !r.isReady() {
		return nil
	}
	// One differential equation can take seconds. After an interrupt, the best point must still be evaluated.
	ctx := r.owner.ctx
	r.follow(further)
	if !r.machine.HasBodies() || ctx.Err() != nil {
		r.machine.Run(x, r.out)
	} else if r.machine.RunContext(ctx, x, r.out) != nil {
		simd.Fill(r.out, math.NaN())
	}
	return r.out
}

// runUnlessCancelled is Run for work that may take long. It returns nil once the objective's context is cancelled.
func (r *Routine) runUnlessCancelled(x []float64, further ...float64) []float64 {
	ctx := r.owner.ctx
	if !r.isReady() || ctx.Err() != nil {
		return nil
	}
	r.follow(further)
	if r.machine.RunContext(ctx, x, r.out) != nil {
		return nil
	}
	return r.out
}

func (r *Routine) isReady() bool {
	if r.machine == nil {
		if p := r.program(); p != nil {
			r.machine, r.out = p.NewMachine(), make([]float64, p.OutputLen())
		}
	}
	return r.machine != nil
}

func (r *Routine) follow(further []float64) {
	r.in = append(append(r.in[:0], r.owner.Held...), further...)
	r.machine.Follow(r.in)
}

// Cost returns the rough number of floating-point operations in one Run.
func (r *Routine) Cost() float64 {
	if p := r.program(); p != nil {
		return max(1, float64(p.Cost()))
	}
	return 1
}

func (r *Routine) program() *vm.Program {
	p, err := r.compile()
	if err != nil {
		r.owner.err = cmp.Or(r.owner.err, err)
		return nil
	}
	return p
}
