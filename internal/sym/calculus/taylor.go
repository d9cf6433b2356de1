// Package calculus does the exercises of a first course: Taylor polynomials, and the working of a derivative.
package calculus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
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
	e := expansion{ctx: ctx, evaluate: evaluate, vars: vars, at: at}
	e.t, e.d = g.Fresh("t", g.Shape{}), g.FreshLike(vars...)
	var offsets []*g.Node
	point := g.Binding{Values: map[string]*g.Node{}}
	for i, v := range vars {
		offsets, point.Values[v.Name] = append(offsets, g.Sub(v, at[i])), at[i]
		e.line = append(e.line, g.Add(at[i], g.Mul(e.t, e.d[i])))
	}
	held := slices.DeleteFunc(slices.Clone(f.Guards()), func(guard g.Guard) bool { return e.isZero(guard.Holds()) })
	var terms []*g.Node
	var err error
	if len(held) == len(f.Guards()) {
		terms, err = e.terms(f.Body(), order)
	} else {
		terms, err = e.termsAtHole(f, order)
	}
	if err != nil {
		return nil, err
	}
	for i, term := range terms {
		terms[i] = g.Put(e.d, offsets, tidied(ctx, term))[0]
	}
	polynomial := g.Broadcast(g.Add(slices.DeleteFunc(terms, (*g.Node).IsZero)...), f.Body().Shape)
	if f.Body().IsListOfScalars() { // it reads best as it was written, entry by entry
		if entries, err := g.Entries(mostSymbols*len(terms), polynomial); err == nil {
			polynomial = g.Assemble(polynomial.Shape, entries[0])
		}
	}
	guards := g.NewFunction(f.Params(), g.Zero, held).Bind(point).Guards()
	return g.NewFunction(f.Params(), polynomial, guards), ctx.Err()
}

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
	evaluate Evaluator
	t        *g.Node
	// For each variable: the point a, the offset d, and the line a + t*d.
	vars, at, d, line []*g.Node
}

// terms returns those of n from degree 0 to order, in the offset d.
func (e expansion) terms(n *g.Node, order int) ([]*g.Node, error) {
	if err := e.checkSmooth(n); err != nil {
		return nil, err
	}
	t := []*g.Node{e.t}
	derivative, factorial := g.NewFunction(t, g.Put(e.vars, e.line, n)[0], nil), g.One
	terms := slices.Repeat([]*g.Node{g.Zero}, order+1)
	for k := 0; k <= order && !derivative.Body().IsZero(); k++ {
		if k > 0 {
			next, err := derive.Repeated(e.ctx, derivative, t)
			if err != nil {
				return nil, err
			}
			derivative, factorial = derivative.Derived(next, t), g.Mul(factorial, g.Int(k))
		}
		terms[k] = g.Div(e.computed(g.Put(t, []*g.Node{g.Zero}, derivative.Body())[0]), factorial)
		if e.hasEntry(e.coefficient(terms[k]), number.NotFinite) {
			return nil, fmt.Errorf("the derivative of order %d has no finite value at this point", k)
		}
	}
	return terms, nil
}

// computed puts its value in place of each number in n that comes from a root, an integral or a loop.
func (e expansion) computed(n *g.Node) *g.Node {
	return g.Transform([]*g.Node{n}, g.OrderWithin((*g.Node).HasBody, n), func(n *g.Node, args []*g.Node) *g.Node {
		n = g.Rebuild(n, args)
		if !n.IsClosed() || !n.Shape.IsScalar() {
			return n
		}
		if value, err := e.evaluate(e.ctx, n); err == nil {
			return g.Float(value.Data[0])
		}
		return n
	})[0]
}

// termsAtHole expands a quotient in one variable that is 0/0 at the point, such as sin(x)/x at 0,
// by dividing the series of its numerator by that of its denominator.
func (e expansion) termsAtHole(f *g.Function, order int) ([]*g.Node, error) {
	const deepest = 8 // zero of the denominator
	undefined := errors.New("the function is not defined at this point; choose another with at=")
	isOutside := func(guard g.Guard) bool { return guard.Need != g.NeedNonZero && e.isZero(guard.Holds()) }
	fractions := algebra.Domain{}.Fractions(e.ctx, f.Body())
	if len(e.vars) > 1 || f.Body().HasArray() || len(fractions) == 0 || slices.ContainsFunc(f.Guards(), isOutside) {
		return nil, undefined
	}
	isNonZero := func(term *g.Node) bool { return !algebra.Domain{}.IsZero(e.ctx, term) }
	leading, err := e.terms(fractions[0].Denominator, deepest)
	shift := slices.IndexFunc(leading, isNonZero)
	if err != nil || shift < 0 {
		return nil, undefined
	}
	above, err := e.terms(fractions[0].Numerator, order+shift)
	if err != nil {
		return nil, err
	}
	below, err := e.terms(fractions[0].Denominator, order+shift)
	if err != nil {
		return nil, err
	}
	// A coefficient that algebra cannot show to be 0 may still be, so the divisor must also have a value that is not.
	if slices.ContainsFunc(above[:shift], isNonZero) || e.hasEntry(e.coefficient(below[shift]), isTiny) {
		return nil, undefined
	}
	terms := make([]*g.Node, order+1)
	for k := range terms {
		rest := above[k+shift]
		for i, term := range terms[:k] {
			rest = g.Sub(rest, g.Mul(term, below[k+shift-i]))
		}
		terms[k] = tidied(e.ctx, g.Div(rest, below[shift]))
	}
	return terms, nil
}

// coefficient returns a term at an offset of 1 in every entry.
func (e expansion) coefficient(term *g.Node) *g.Node {
	return g.Put(e.d, xslices.Map(e.d, func(d *g.Node) *g.Node { return g.Broadcast(g.One, d.Shape) }), term)[0]
}

func isTiny(x float64) bool { return math.Abs(x) < 1e-12 }

func (e expansion) isZero(n *g.Node) bool {
	return e.hasEntry(n, func(x float64) bool { return x == 0 })
}

// hasEntry reports whether n has a value at the point, and an entry of it passes a test.
func (e expansion) hasEntry(n *g.Node, test func(float64) bool) bool {
	n = g.Put(e.vars, e.at, n)[0]
	if n.Op == op.Broadcast {
		n = n.Args[0]
	}
	if !n.IsClosed() {
		return false
	}
	values, err := e.evaluate(e.ctx, n)
	return err == nil && slices.ContainsFunc(values.Data, test)
}

// checkSmooth refuses a point on a kink or a jump, where derivatives are only conventions.
func (e expansion) checkSmooth(body *g.Node) error {
	varies := g.Dependents(e.vars, body)
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return varies[n.ID] }, body) {
		if slices.ContainsFunc(breaks(n), e.isZero) {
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
