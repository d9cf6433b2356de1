// Package calculus does the exercises of a first course: Taylor polynomials, and the working of a derivative.
package calculus

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
)

// An Evaluator computes a formula that has no unknowns.
type Evaluator func(context.Context, *g.Node) (*array.Array, error)

// Taylor returns the Taylor polynomial of f in vars, about the point that has a formula for each of them.
//
// With d the offset from the point a, its term of degree k is the kth derivative of f(a + t*d) by t at 0, over k!.
// So one scalar variable is differentiated, whatever the number and shapes of vars.
func Taylor(ctx context.Context, f *g.Function, vars, at []*g.Node, order int, evaluate Evaluator) (
	*g.Function, error,
) {
	t := g.Var("`t", g.Shape{})
	point, line, offsets, ones := newBinding(), newBinding(), newBinding(), newBinding()
	for i, v := range vars {
		d := g.Var("`d"+v.Name, v.Shape)
		point.Values[v.Name], line.Values[v.Name] = at[i], g.Add(at[i], g.Mul(t, d))
		offsets.Values[d.Name], ones.Values[d.Name] = g.Sub(v, at[i]), g.Broadcast(g.One, v.Shape)
	}
	e := expansion{ctx, point, evaluate}
	if err := e.checkSmooth(f, vars); err != nil {
		return nil, err
	}
	origin := g.Binding{Values: map[string]*g.Node{t.Name: g.Zero}}
	along := g.NewFunction([]*g.Node{t}, g.Substitute(line, f.Body())[0], nil)
	terms, factorial := []*g.Node{g.Substitute(point, f.Body())[0]}, g.One
	for k := 1; k <= order && !along.Body().IsZero(); k++ {
		next, err := derive.Repeated(ctx, along, along.Params())
		if err != nil {
			return nil, err
		}
		along, factorial = along.Derived(next, along.Params()), g.Mul(factorial, g.Int(k))
		term := g.Div(g.Substitute(origin, next)[0], factorial)
		if e.hasEntry(g.Substitute(ones, term)[0], number.NotFinite) {
			return nil, fmt.Errorf("the derivative of order %d has no finite value at this point", k)
		}
		terms = append(terms, g.Substitute(offsets, tidied(ctx, term))[0])
	}
	polynomial := g.Add(slices.DeleteFunc(terms, (*g.Node).IsZero)...)
	return g.NewFunction(f.Params(), g.Broadcast(polynomial, f.Body().Shape), f.Bind(point).Guards()), ctx.Err()
}

func newBinding() g.Binding { return g.Binding{Values: map[string]*g.Node{}} }

// tidied returns a term as a sum of monomials, or in its shortest form if it has arrays.
func tidied(ctx context.Context, term *g.Node) *g.Node {
	tidy := algebra.Expand
	if term.HasArray() {
		tidy = algebra.Domain{}.Simplify
	}
	if tidier, err := tidy(ctx, term); err == nil {
		return tidier
	}
	return term
}

type expansion struct {
	ctx      context.Context
	point    g.Binding
	evaluate Evaluator
}

// hasEntry reports whether n has a value at the point, and an entry of it passes a test.
func (e expansion) hasEntry(n *g.Node, test func(float64) bool) bool {
	n = g.Substitute(e.point, n)[0]
	if n.Op == op.Broadcast {
		n = n.Args[0]
	}
	if !n.IsClosed() {
		return false
	}
	values, err := e.evaluate(e.ctx, n)
	return err == nil && slices.ContainsFunc(values.Data, test)
}

// checkSmooth refuses a point outside the domain, or on a kink or a jump, where derivatives are only conventions.
func (e expansion) checkSmooth(f *g.Function, vars []*g.Node) error {
	isZero := func(n *g.Node) bool { return e.hasEntry(n, func(x float64) bool { return x == 0 }) }
	for _, guard := range f.Guards() {
		if isZero(guard.Holds()) {
			return errors.New("the function is not defined at this point; choose another with at=")
		}
	}
	varies := g.Dependents(vars, f.Body())
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return varies[n.ID] }, f.Body()) {
		if slices.ContainsFunc(breaks(n), isZero) {
			return fmt.Errorf("%s is not smooth at this point; choose another with at=", format.Brief(n))
		}
	}
	return nil
}

// breaks returns formulas of which one is 0 where the operation of n is not smooth.
func breaks(n *g.Node) []*g.Node {
	switch at := n.Op.Traits().Switch; {
	case derive.Steepness(n) != nil:
		return []*g.Node{derive.Steepness(n)}
	case at == op.AtWhole:
		return []*g.Node{g.Sub(n.Args[0], n)}
	case at == op.AtHalf:
		return []*g.Node{g.Sub(g.Apply(op.Abs, g.Sub(n.Args[0], n)), g.Half)}
	case n.Op == op.Largest || n.Op == op.Smallest:
		ties := g.Reduce(op.Sum, g.Equal(n.Args[0], g.KeepAxis(n, n.Axis)), n.Axis)
		return []*g.Node{g.LessEq(ties, g.One)}
	}
	return analysis.Switches(n, len(n.Args))
}
