package optim

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
)

const (
	// pollWork is the work between two looks at the context.
	pollWork = 1 << 21
	// cheapField is the most work for which a step without the value is worth a program of its own.
	cheapField = 1 << 17
)

// A field is a function compiled for descent. Its value is NaN where a guard fails.
type field struct {
	full  *vm.Program // the gradient, then the value
	value *vm.Program // nil unless steps are searched for

	// slope gives the gradient, then if there are guards a number that is finite where they hold. It may be full.
	// It is compiled on first use, since a run that records every step has none for it.
	slope func() *vm.Program
}

// newField compiles o, whose held unknowns are given too; they follow the parameters in a point.
func newField(ctx context.Context, o *problem.Objective, searches bool, held ...*graph.Node) (*field, error) {
	full, err := o.GradientProgram()
	if err != nil {
		return nil, err
	}
	fl := &field{full: full}
	fl.slope = sync.OnceValue(func() *vm.Program {
		if searches || full.Cost() > cheapField {
			return full
		}
		f := o.Function()
		outputs, _ := o.Slope() // it was there for the full program
		if standIn := problem.Guarded(graph.Zero, f.Guards()); !standIn.IsZero() {
			outputs = append(slices.Clip(outputs), standIn)
		}
		slope, _ := vm.Compile(ctx, slices.Concat(f.Params(), held), outputs)
		return cmp.Or(slope, full) // if cancelled
	})
	if searches {
		fl.value, err = o.ValueProgram()
	}
	return fl, err
}

// gauges are one goroutine's machines for a field.
type gauges struct {
	of                 *field
	full, slope, value *vm.Machine
	cost               int
}

func (f *field) newGauges() *gauges {
	g := &gauges{of: f, full: f.full.NewMachine(), cost: f.full.Cost()}
	if f.value != nil {
		g.value = f.value.NewMachine()
	}
	return g
}

func (g *gauges) slopeMachine() *vm.Machine {
	if g.slope == nil {
		if g.slope = g.full; g.of.slope() != g.of.full {
			g.slope = g.of.slope().NewMachine()
		}
	}
	return g.slope
}
