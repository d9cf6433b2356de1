// Package autodiff parses formulas of the gd language, differentiates them symbolically and compiles them.
//
// [Parse] gives a [Func]. Its derivatives are Funcs too, which print as text that parses back.
// [Func.Compile] gives a [Compiled], whose methods have the signatures that gonum's optimize package asks for.
// Packages optim, optim/convex, optim/global, autodiff/gradcheck and autodiff/codegen all work on a Func.
//
// A point is a flat slice: the entries of the parameters in order, matrices row by row.
// Mistakes in a source are reported as a *lang.Error, which has the position.
package autodiff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
)

// Func is a formula with ordered parameters and the domain it was typed with.
// It is opaque and immutable, and safe to use from many goroutines. Get one from [Parse].
type Func graph.Function

func (f *Func) inner() *graph.Function { return (*graph.Function)(f) }

// String returns the formula as text that parses back. Shared parts of a long one come first, a line each.
func (f *Func) String() string { return format.Text(f.inner().Body()) }

// Params returns the names of the parameters, in the order in which a point holds them.
func (f *Func) Params() []string { return f.inner().ParamNames() }

// Len returns the number of entries in a point, or 0 if a parameter has a symbolic size.
func (f *Func) Len() int {
	if slices.ContainsFunc(f.inner().Params(), (*graph.Node).HasSymbolicSize) {
		return 0
	}
	return f.inner().Len()
}

// Shape returns the size of f's value along each axis: none for a number, one for a vector, two for a matrix.
// A symbolic size is -1.
func (f *Func) Shape() []int { return sizes(f.inner().Body().Shape) }

// ParamShapes returns the shape of each parameter, as Shape gives that of the value.
func (f *Func) ParamShapes() [][]int {
	return xslices.Map(f.inner().Params(), func(p *graph.Node) []int { return sizes(p.Shape) })
}

func sizes(shape graph.Shape) []int {
	return xslices.Map(shape.Dims[:shape.Rank], func(d graph.Dim) int {
		if !d.Known() {
			return -1
		}
		return d.N
	})
}

// Diff returns the derivative of f, taken once for each parameter named. With one parameter, none need be.
func (f *Func) Diff(ctx context.Context, names ...string) (*Func, error) {
	return f.derive(ctx, names, (*Func).diff)
}

func (f *Func) diff(ctx context.Context, names []string) (*Func, error) {
	vars, err := f.variables(names)
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0 && len(vars) > 1:
		return nil, fmt.Errorf("the function has %d parameters, so Diff needs a name", len(vars))
	}
	d, err := derive.Repeated(ctx, f.inner(), vars)
	return f.derived(d, vars, err)
}

// Grad returns the gradient of f by the parameters named, or by all. For one
// parameter it has that parameter's shape; for several it is laid out as a point is.
func (f *Func) Grad(ctx context.Context, names ...string) (*Func, error) {
	return f.derive(ctx, names, (*Func).grad)
}

func (f *Func) grad(ctx context.Context, names []string) (*Func, error) {
	vars, err := f.scalarBy(names)
	if err != nil {
		return nil, err
	}
	gradient, err := derive.Gradient(ctx, f.inner().Body(), vars)
	switch {
	case err != nil:
		return nil, err
	case len(vars) == 1:
		return f.derived(gradient[0], vars, nil)
	case slices.ContainsFunc(vars, (*graph.Node).HasSymbolicSize):
		return nil, errors.New("with symbolic sizes, Grad takes one parameter at a time")
	}
	return f.derived(graph.Flatten(gradient...), vars, nil)
}

// Hessian returns the matrix of second derivatives of f by the parameters named, or by all.
func (f *Func) Hessian(ctx context.Context, names ...string) (*Func, error) {
	return f.derive(ctx, names, (*Func).hessian)
}

func (f *Func) hessian(ctx context.Context, names []string) (*Func, error) {
	vars, err := f.scalarBy(names)
	if err != nil {
		return nil, err
	}
	h, err := derive.Hessian(ctx, f.inner().Body(), vars)
	return f.derived(h, vars, err)
}

// Jacobian returns the matrix with a row for each entry of f and a column
// for each entry of the parameters named, or of all.
func (f *Func) Jacobian(ctx context.Context, names ...string) (*Func, error) {
	return f.derive(ctx, names, (*Func).jacobian)
}

func (f *Func) jacobian(ctx context.Context, names []string) (*Func, error) {
	vars, err := f.variables(names)
	if err != nil {
		return nil, err
	}
	j, err := derive.Jacobian(ctx, f.inner().Body(), vars)
	return f.derived(j, vars, err)
}

func (f *Func) derive(
	ctx context.Context, names []string, how func(*Func, context.Context, []string) (*Func, error),
) (*Func, error) {
	return f.then(ctx, func(ctx context.Context, f *Func) (*Func, error) { return how(f, ctx, names) })
}

func (f *Func) derived(derivative *graph.Node, vars []*graph.Node, err error) (*Func, error) {
	if err != nil {
		return nil, err
	}
	return (*Func)(f.inner().Derived(graph.UseSymmetry(derivative), vars)), nil
}

var errNotScalar = errors.New("the function's value is an array, not a number: " +
	"reduce it with sum or mean, or use Jacobian")

func (f *Func) scalarBy(names []string) ([]*graph.Node, error) {
	if !f.inner().Body().Shape.IsScalar() {
		return nil, errNotScalar
	}
	return f.variables(names)
}

// variables returns the parameters named, or all if none are.
func (f *Func) variables(names []string) ([]*graph.Node, error) {
	params := f.inner().Params()
	if len(params) == 0 {
		return nil, errors.New("the function has no parameters")
	}
	if len(names) == 0 {
		return params, nil
	}
	vars := make([]*graph.Node, len(names))
	for i, name := range names {
		vars[i] = f.inner().Param(name)
		if vars[i] == nil {
			return nil, fmt.Errorf("%q is not among the parameters %q", name, f.Params())
		}
	}
	return vars, nil
}
