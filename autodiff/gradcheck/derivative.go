package gradcheck

import (
	"errors"
	"fmt"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
)

// isGradient reports whether the claim is for the plain gradient of a number.
func (p *exercise) isGradient() bool { return p.upstream == nil && p.output.Shape.IsScalar() }

func (p *exercise) isJacobian() bool { return p.upstream == nil && !p.output.Shape.IsScalar() }

// setOutput takes the value of f and any upstream gradient, and returns a number that is as smooth as both.
// Its kinks and its domain are where the claim need not hold.
func (p *exercise) setOutput(f, upstream *g.Function) (*g.Function, error) {
	p.output = f.Body()
	// A cube keeps every kink and jump, and the constructors do not open it, so none cancels with another.
	gauge := func(n *g.Node) *g.Node { return g.Sum(g.Pow(g.Add(n, g.Half), g.Int(3))) }
	switch {
	case upstream == nil && p.isGradient():
		return f, nil
	case upstream == nil:
		return f.WithBody(gauge(p.output)), nil
	case upstream.Body() == nil:
		return nil, errors.New("upstream is empty")
	}
	p.upstream = upstream.Body()
	if shape := p.upstream.Shape; shape != p.output.Shape && !shape.IsScalar() {
		return nil, fmt.Errorf("upstream is %s, but must have the shape of the function's value, %s",
			shape.Kind(), p.output.Shape.Kind())
	}
	own := g.Vars(slices.Concat(f.Params(), f.Roots())...)
	for _, v := range g.Vars(upstream.Roots()...) {
		if slices.ContainsFunc(own, func(w *g.Node) bool { return w.Name == v.Name && w.Shape != v.Shape }) {
			return nil, fmt.Errorf("%s has another shape in upstream than in the function", brief(v))
		}
	}
	body := g.Add(gauge(p.output), g.Div(gauge(p.upstream), g.Pi))
	return g.NewFunction(f.Params(), body, slices.Concat(f.Guards(), upstream.Guards())), nil
}

// derivativeShape returns the shape of the derivative by v. A matrix in a Jacobian is taken row by row.
func (p *exercise) derivativeShape(v *g.Node) (g.Shape, error) {
	out := p.output.Shape
	switch {
	case !p.isJacobian():
		return v.Shape, nil
	case v.Shape.IsScalar():
		return out, nil
	case out.Rank == 1 && v.Shape.Rank == 1:
		return g.Matrix(out.Dims[0], v.Shape.Dims[0]), nil
	case out.Known() && v.Shape.Known():
		return g.Matrix(g.Fixed(out.Len()), g.Fixed(v.Shape.Len())), nil
	}
	return g.Shape{}, fmt.Errorf("the function gives %s and %s is %s, so the derivative is no matrix; "+
		"check a backward pass with upstream=, or reduce the function with sum", out.Kind(), brief(v), v.Shape.Kind())
}

// differentiate sets the true derivative of each part.
func (p *exercise) differentiate(parts []*part) error {
	vars := make([]*g.Node, len(parts))
	for i, pt := range parts {
		vars[i] = pt.variable
	}
	truths, err := make([]*g.Node, len(vars)), error(nil)
	switch {
	case p.isGradient():
		truths, err = derive.Gradient(p.ctx, p.output, vars)
	case p.upstream != nil:
		truths, err = derive.Pullback(p.ctx, p.output, p.upstream, vars)
	}
	for i := 0; i < len(vars) && err == nil && p.isJacobian(); i++ {
		if vars[i].Shape.IsScalar() {
			truths[i], err = derive.Partial(p.ctx, p.output, vars[i])
		} else {
			truths[i], err = derive.Jacobian(p.ctx, p.output, vars[i:i+1])
		}
	}
	for i := 0; i < len(vars) && err == nil; i++ {
		parts[i].truth = g.UseSymmetry(truths[i])
	}
	return err
}
