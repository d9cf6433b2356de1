package autodiff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/calculus"
	"gdsh/internal/verify/ranges"
)

// Taylor returns the Taylor polynomial of f of the given order, as a function of the same parameters.
// The point is the origin if at is empty. It is an error if f is not smooth there.
func (f *Func) Taylor(ctx context.Context, at []float64, order int) (*Func, error) {
	vars, err := f.variables(nil)
	switch {
	case err != nil:
		return nil, err
	case order < 0:
		return nil, fmt.Errorf("the order is %d, and must not be negative", order)
	case len(at) > 0 && len(at) != f.Len():
		return nil, fmt.Errorf("the point has %d entries, and the function takes %d", len(at), f.Len())
	case slices.ContainsFunc(at, number.NotFinite):
		return nil, errors.New("the point must be finite")
	}
	entries := xslices.Map(at, func(x float64) *graph.Node { return graph.Num(number.Decimal(x)) })
	point := make([]*graph.Node, len(vars))
	for i, v := range vars {
		point[i] = graph.Broadcast(graph.Zero, v.Shape)
		if len(at) > 0 {
			point[i], entries = graph.Assemble(v.Shape, entries[:v.Shape.Len()]), entries[v.Shape.Len():]
		}
	}
	polynomial, err := calculus.Taylor(ctx, f.inner(), vars, point, order, vm.Evaluate)
	return (*Func)(polynomial), err
}

// Step is one line of the working of a derivative.
type Step struct {
	Rule     string // such as "product rule"
	Equation string // such as "d/dx(x*sin(x)) = 1*sin(x) + x*d/dx(sin(x))"
	Depth    int    // how many steps are waiting for this one
}

// Steps returns the working of [Func.Diff], one rule a line. The formula must have no arrays.
func (f *Func) Steps(ctx context.Context, names ...string) ([]Step, error) {
	vars, err := f.variables(names)
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0 && len(vars) > 1:
		return nil, fmt.Errorf("the function has %d parameters, so Steps needs a name", len(vars))
	}
	steps, err := calculus.Working(ctx, f.inner(), vars)
	return xslices.Map(steps, func(s calculus.Step) Step { return Step(s) }), err
}

// Simplify returns f in the shortest form found. Assumptions are comparisons, such as Parse("x > 0") gives,
// and the result is defined only where they hold.
func (f *Func) Simplify(ctx context.Context, assume ...*Func) (*Func, error) {
	confined, err := f.inner().Assuming(xslices.Map(assume, (*Func).inner)...)
	if err != nil {
		return nil, err
	}
	body, err := ranges.Simplify(ctx, confined)
	if err != nil {
		return nil, err
	}
	return (*Func)(confined.WithBody(body)), nil
}
