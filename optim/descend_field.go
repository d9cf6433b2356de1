package optim

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/derive"
	"gdsh/internal/graph"
	"gdsh/internal/objective"
	"gdsh/internal/vm"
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
	slope *vm.Program // the gradient, then a number that is finite if the guards hold; it may be full
	value *vm.Program // nil unless steps are searched for

	gradient []*graph.Node
}

// newField compiles f, whose body may use further unknowns; they follow the parameters in a point.
func newField(ctx context.Context, f *graph.Function, searches bool, further ...*graph.Node) (*field, error) {
	gradient, err := derive.Gradient(ctx, f.Body(), f.Params())
	if err != nil {
		return nil, err
	}
	vars, defined := slices.Concat(f.Params(), further), objective.Defined(f.Guards())
	compile := func(first []*graph.Node, last *graph.Node) (*vm.Program, error) {
		guarded := graph.Where(defined, last, graph.Float(math.NaN()))
		return vm.CompileContext(ctx, vars, append(slices.Clip(first), guarded))
	}
	fl := &field{gradient: gradient}
	if fl.full, err = compile(gradient, f.Body()); err != nil {
		return nil, err
	}
	switch fl.slope = fl.full; {
	case searches:
		fl.value, err = compile(nil, f.Body())
	case fl.full.Cost() <= cheapField:
		fl.slope, err = compile(gradient, graph.Zero)
	}
	return fl, err
}

// gauges are one goroutine's machines for a field.
type gauges struct {
	full, slope, value *vm.Machine
	cost               int
}

func (f *field) newGauges() gauges {
	g := gauges{full: f.full.NewMachine(), cost: f.full.Cost()}
	if g.slope = g.full; f.slope != f.full {
		g.slope = f.slope.NewMachine()
	}
	if f.value != nil {
		g.value = f.value.NewMachine()
	}
	return g
}
