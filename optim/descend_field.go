package optim

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/derive"
)

const (
	// pollWork is the work between two looks at the context.
	pollWork = 1 << 21
	// cheapField is the most work for which a step without the value is worth a program of its own.
	cheapField = 1 << 17
)

// A field is a function compiled for descent. Its programs give the gradient, then the value, and for Newton's method
// then its direction. The value is NaN where a guard fails.
type field struct {
	full  *vm.Program
	value *vm.Program // alone; nil unless steps are searched for, or these are the rows of batches

	// lean has 0 in place of a finite value, or is full. It is compiled on first use, since a run that records every
	// step has none for it.
	lean func() *vm.Program
}

// newField compiles o, whose held unknowns are given too; they follow the parameters in a point.
func (d *descent) newField(ctx context.Context, o *problem.Objective, held ...*graph.Node) (*field, error) {
	f := o.Function()
	compile := func(value *graph.Node) (*vm.Program, error) {
		gradient, direction, err := d.derivatives(ctx, o)
		if err != nil {
			return nil, err
		}
		outputs := append(slices.Clip(gradient), problem.Guarded(value, f.Guards()))
		if direction != nil {
			outputs = append(outputs, direction)
		}
		return vm.Compile(ctx, slices.Concat(f.Params(), held), outputs)
	}
	full, err := o.GradientProgram()
	if err == nil && d.Method == PlainNewton {
		full, err = compile(f.Body())
	}
	if err != nil {
		return nil, err
	}
	fl := &field{full: full}
	fl.lean = sync.OnceValue(func() *vm.Program {
		if d.Method == Backtracking || !fl.isCheap() {
			return full
		}
		lean, _ := compile(graph.Zero)
		return cmp.Or(lean, full) // if cancelled
	})
	if d.Method == Backtracking || d.Batch > 0 && len(held) == 0 {
		fl.value, err = o.ValueProgram()
	}
	return fl, err
}

func (f *field) isCheap() bool { return f.full.Cost() <= cheapField }

// derivatives returns the gradient by each parameter and, for Newton's method, its direction as one vector.
func (d *descent) derivatives(ctx context.Context, o *problem.Objective) (
	gradient []*graph.Node, direction *graph.Node, err error,
) {
	gradient, err = o.Partials()
	if err != nil || d.Method != PlainNewton {
		return gradient, nil, err
	}
	hessian, err := derive.Hessian(ctx, o.Function().Body(), o.Function().Params())
	if err != nil {
		return nil, nil, err
	}
	flat := graph.Flatten(gradient...) // where that is 0 so is the step, whatever the Hessian
	return gradient, graph.Where(every(graph.Equal(flat, graph.Zero)), flat, graph.Solve(hessian, flat)), nil
}

// machines are one goroutine's for a field.
type machines struct {
	of                *field
	full, lean, value *vm.Machine
}

func (f *field) newMachines() *machines {
	m := &machines{of: f, full: f.full.NewMachine()}
	if f.value != nil {
		m.value = f.value.NewMachine()
	}
	return m
}

func (m *machines) leanMachine() *vm.Machine {
	switch {
	case m.lean != nil:
	case m.of.lean() == m.of.full:
		m.lean = m.full
	default:
		m.lean = m.of.lean().NewMachine()
	}
	return m.lean
}

// An update is a step compiled by itself. It reads the states and then what a field gives.
// It gives the next states, then the headroom of the step or 0 if the rule is met, and with a schedule the rate.
type update struct {
	*vm.Program
	stateLen int
}

func (d *descent) newUpdate(ctx context.Context, name DescentMethod) (update, error) {
	shape := graph.Vector(graph.Fixed(d.n))
	gradient := graph.Fresh("gradient", shape)
	given, direction := []*graph.Node{gradient, graph.Fresh("value", graph.Shape{})}, gradient
	if name == PlainNewton {
		direction = graph.Fresh("direction", shape)
		given = append(given, direction)
	}
	s := d.newStep(name, graph.Fresh("point", shape), gradient, direction)
	outputs := append(s.next, graph.Where(s.met, graph.Apply(op.Min, graph.Zero, s.headroom), s.headroom))
	if d.Schedule != nil {
		outputs = append(outputs, s.rate)
	}
	p, err := vm.Compile(ctx, slices.Concat(s.states, given), outputs)
	return update{p, graph.TotalLen(s.states)}, err
}
