package initial

import (
	"context"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// term is a node of the model, in a form that can be computed at any one row.
// Its op is Data for known numbers, and Count for work on whole arrays, which is not looked into.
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

// newTerm converts the model, whose unknowns are params.
func newTerm(ctx context.Context, model *graph.Node, params []*graph.Node) (*term, error) {
	terms := map[graph.ID]*term{}
	for i, p := range params {
		terms[p.ID] = &term{op: op.Var, params: []int{i}}
	}
	isOpen := func(n *graph.Node) bool { return n.HasVar() && (n.Op.IsElementwise() || n.Op == op.Broadcast) }
	var err error
	termOf := func(n *graph.Node) *term {
		if terms[n.ID] == nil && err == nil {
			terms[n.ID], err = newLeaf(ctx, n, terms)
		}
		return terms[n.ID]
	}
	for _, n := range graph.OrderWithin(isOpen, model) {
		t := &term{op: n.Op}
		for _, arg := range n.Args {
			a := termOf(arg)
			if err != nil {
				return nil, err
			}
			t.args, t.params, t.varies = append(t.args, a), append(t.params, a.params...), t.varies || a.varies
		}
		slices.Sort(t.params)
		if t.params = slices.Compact(t.params); n.Op == op.Broadcast {
			t = t.args[0]
		}
		terms[n.ID] = t
	}
	root := termOf(model)
	return root, err
}

func newLeaf(ctx context.Context, n *graph.Node, terms map[graph.ID]*term) (*term, error) {
	switch {
	case n.HasVar():
		t := &term{op: op.Count}
		for _, v := range graph.Vars(n) {
			t.args, t.params = append(t.args, terms[v.ID]), append(t.params, terms[v.ID].params...)
		}
		return t, nil
	case !n.HasArray():
		return &term{op: op.Data, data: []float64{graph.Value(n)}}, nil
	}
	a, err := vm.Evaluate(ctx, n)
	if err != nil {
		return nil, err
	}
	return &term{op: op.Data, data: a.Data, varies: len(a.Data) > 1}, nil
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
		return 1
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
