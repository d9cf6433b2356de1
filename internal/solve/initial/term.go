package initial

import (
	"cmp"
	"context"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// term is a node of the model, in a form that can be computed at any one row.
// Its op is Data for known numbers, and Count for work on whole arrays, which is not computed.
// Under that, the op ODE marks a part of a loop, whose size should lie between the two numbers in its data.
type term struct {
	op     op.Op
	args   []*term
	params []int     // the parameters in it
	varies bool      // from row to row
	data   []float64 // one number, or one per row
	axis   *axis     // made on first use

	stamp int // of the computation that gave value
	value float64
}

// converter makes the terms of formulas.
type converter struct {
	terms   map[graph.ID]*term
	typical float64 // size of the response
}

// newTerm converts the model, whose unknowns are params.
func newTerm(ctx context.Context, model *graph.Node, params []*graph.Node, response []float64) (*term, error) {
	c := &converter{terms: map[graph.ID]*term{}, typical: cmp.Or(simd.MaxAbs(response)/2, 1)}
	for i, p := range params {
		c.terms[p.ID] = &term{op: op.Var, params: []int{i}}
	}
	return c.convert(ctx, withoutImplicit(model, graph.Float(c.typical)))
}

func (c *converter) convert(ctx context.Context, root *graph.Node) (*term, error) {
	isOpen := func(n *graph.Node) bool {
		return c.terms[n.ID] == nil && n.HasVar() && (n.Op.IsElementwise() || n.Op == op.Broadcast)
	}
	for _, n := range graph.OrderWithin(isOpen, root) {
		t := &term{op: n.Op}
		for _, arg := range n.Args {
			a, err := c.termOf(ctx, arg)
			if err != nil {
				return nil, err
			}
			t.args, t.params, t.varies = append(t.args, a), append(t.params, a.params...), t.varies || a.varies
		}
		slices.Sort(t.params)
		t.params = slices.Compact(t.params)
		if t.isSwitch() { // a parameter with a value for each group is still a constant to the rows of one
			t.varies = t.args[1].varies || t.args[2].varies
		}
		if n.Op == op.Broadcast {
			t = t.args[0]
		}
		c.terms[n.ID] = t
	}
	return c.termOf(ctx, root)
}

// isSwitch reports whether t takes one of two formulas by a condition on the data.
func (t *term) isSwitch() bool { return t.op == op.Where && t.args[0].op == op.Data }

func (c *converter) termOf(ctx context.Context, n *graph.Node) (t *term, err error) {
	switch {
	case c.terms[n.ID] != nil:
		return c.terms[n.ID], nil
	case n.HasVar():
		t, err = c.opaque(ctx, n)
	case !n.HasArray():
		t = &term{op: op.Data, data: []float64{graph.Value(n)}}
	default:
		a, err := vm.Evaluate(ctx, n)
		if err != nil {
			return nil, err
		}
		t = &term{op: op.Data, data: a.Data, varies: len(a.Data) > 1}
	}
	c.terms[n.ID] = t
	return t, err
}

// opaque returns the term of work on whole arrays. Its arguments are the parts of any loops, then its parameters.
func (c *converter) opaque(ctx context.Context, n *graph.Node) (*term, error) {
	t := &term{op: op.Count, data: []float64{1}}
	for _, inner := range graph.OrderWithin((*graph.Node).HasVar, n) {
		if inner.Op != op.ODE && inner.Op != op.Iterate {
			continue
		}
		parts, err := partsOf(ctx, inner, c.typical)
		if err != nil {
			return nil, err
		}
		for _, p := range parts {
			formula, err := c.convert(ctx, p.formula)
			if err != nil {
				return nil, err
			}
			within := &term{op: op.ODE, args: []*term{formula}, params: formula.params}
			within.data = []float64{p.least, p.most}
			t.args, t.data[0] = append(t.args, within), c.typical
		}
	}
	for _, v := range graph.Vars(n) {
		t.args, t.params = append(t.args, c.terms[v.ID]), append(t.params, c.terms[v.ID].params...)
	}
	return t, nil
}

// at returns the value of t at a row, with the parameters as drawn so far.
func (g *Guesser) at(t *term, row int) float64 {
	g.stamp++
	return g.compute(t, row)
}

func (g *Guesser) compute(t *term, row int) float64 {
	switch {
	case t.op == op.Data:
		return t.data[min(row, len(t.data)-1)]
	case t.op == op.Var:
		return g.x[t.params[0]]
	case t.op == op.Count:
		return t.data[0]
	case t.stamp == g.stamp:
		return t.value
	}
	value := g.compute(t.args[0], row)
	switch {
	case t.op.IsUnary():
		value = t.op.Unary()(value)
	case t.op == op.Where && value != 0:
		value = g.compute(t.args[1], row)
	case t.op == op.Where:
		value = g.compute(t.args[2], row)
	case t.op.IsTernary():
		value = t.op.Ternary()(value, g.compute(t.args[1], row), g.compute(t.args[2], row))
	default:
		for _, arg := range t.args[1:] {
			value = t.op.Binary()(value, g.compute(arg, row))
		}
	}
	t.stamp, t.value = g.stamp, value
	return value
}

// axis describes how the values of a column are spread.
type axis struct {
	lowest, highest int     // rows
	steps           float64 // typical gaps between neighbouring values that fit between those two
}

// axisOf returns the axis of the first column in t, which must vary.
func (g *Guesser) axisOf(t *term) *axis {
	for t.op != op.Data {
		t = t.args[slices.IndexFunc(t.args, func(arg *term) bool { return arg.varies })]
	}
	if t.axis != nil {
		return t.axis
	}
	values := slices.Compact(slices.Sorted(slices.Values(t.data)))
	lo, hi := values[0], values[len(values)-1]
	t.axis = &axis{max(0, slices.Index(t.data, lo)), max(0, slices.Index(t.data, hi)), 1}
	if gaps := values[:len(values)-1]; len(gaps) > 0 {
		for i := range gaps {
			gaps[i] = values[i+1] - values[i]
		}
		slices.Sort(gaps)
		t.axis.steps = min((hi-lo)/gaps[len(gaps)/2], 8*float64(len(gaps)))
	}
	if 2*len(values) > len(t.data) { // the rows left out of the sample hold further values
		t.axis.steps *= g.thinning
	}
	return t.axis
}
