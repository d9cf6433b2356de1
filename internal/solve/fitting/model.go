package fitting

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/derive"
)

// model is a problem as formulas in scalar parameters. The linear parameters come first, and fixed ones are left out.
// Each formula is a vector with an entry per row, or a number that stands for one.
type model struct {
	params  []*graph.Node
	entries []int // where each parameter lies in the caller's points
	linear  int   // how many parameters the curve is jointly affine in
	box     problem.Box
	rows    int

	curve, response, weight *graph.Node
	jacobian                []*graph.Node // of the curve by each parameter
	defined                 *graph.Node   // 1 where the guards that depend on parameters hold
	guards                  []graph.Guard // on all rows
}

func newModel(ctx context.Context, p *Problem) (*model, error) {
	m := &model{rows: p.Response.Shape.Len(), response: p.Response, weight: graph.One}
	if p.Sigma != nil {
		m.weight = graph.Div(graph.One, p.Sigma)
	}
	f := m.spellOut(p.Model, p.Box)
	m.curve, m.guards, m.defined = f.Body(), f.Guards(), graph.One
	for _, g := range f.Guards() {
		if holds := g.Holds(); holds.Shape == p.Response.Shape && holds.HasVar() {
			m.defined = graph.And(m.defined, holds)
		} else if holds.HasVar() {
			m.defined = graph.And(m.defined, problem.Defined([]graph.Guard{g}))
		}
	}
	if err := m.differentiate(ctx); err != nil {
		return nil, err
	}
	m.putLinearFirst()
	m.box = problem.Box{Lo: xslices.Pick(p.Box.Lo, m.entries), Hi: xslices.Pick(p.Box.Hi, m.entries)}
	return m, nil
}

// spellOut returns f with a scalar parameter for each entry that the bounds leave free, and a number for the others.
func (m *model) spellOut(f *graph.Function, box problem.Box) *graph.Function {
	values, entry := map[string]*graph.Node{}, 0
	for _, param := range f.Params() {
		scalars := make([]*graph.Node, param.Shape.Len())
		for i := range scalars {
			switch {
			case box.Lo[entry] == box.Hi[entry]:
				scalars[i] = graph.Float(box.Lo[entry])
			case param.Shape.IsScalar():
				scalars[i] = param
			default:
				scalars[i] = graph.Var("`"+strconv.Itoa(entry), graph.Shape{})
			}
			if scalars[i].HasVar() {
				m.params, m.entries = append(m.params, scalars[i]), append(m.entries, entry)
			}
			entry++
		}
		if !param.Shape.IsScalar() {
			values[param.Name] = graph.Assemble(param.Shape, scalars)
		} else if scalars[0] != param {
			values[param.Name] = scalars[0]
		}
	}
	if len(values) == 0 {
		return f
	}
	return f.Map(m.params, func(roots []*graph.Node) []*graph.Node {
		return graph.Rewrite(graph.Substitute(graph.Binding{Values: values}, roots...), byColumns)
	})
}

// byColumns writes X@v as a sum over the columns of X, so that the derivative by an entry of v is just a column.
func byColumns(n *graph.Node) *graph.Node {
	if n.Op != op.MatMul || n.Shape.Rank != 1 || n.Args[0].HasVar() || !n.HasVar() {
		return n
	}
	matrix, v := n.Args[0], n.Args[1]
	terms := make([]*graph.Node, v.Shape.Len())
	for j := range terms {
		column := graph.Index(matrix, graph.Place{graph.Whole(n.Shape.Dims[0]), graph.At(graph.Fixed(j))})
		terms[j] = graph.Mul(graph.Item(v, j), column)
	}
	return graph.Add(terms...)
}

// differentiate finds each derivative from only the terms that have its parameter, which keeps long sums cheap.
func (m *model) differentiate(ctx context.Context) error {
	termsWith := map[graph.ID][]*graph.Node{}
	for _, term := range terms(m.curve) {
		for _, v := range graph.Vars(term) {
			termsWith[v.ID] = append(termsWith[v.ID], term)
		}
	}
	for _, param := range m.params {
		column, err := derive.Partial(ctx, graph.Add(termsWith[param.ID]...), param)
		if err != nil {
			return err
		}
		m.jacobian = append(m.jacobian, column)
	}
	return nil
}

// terms returns the terms of a sum, however it is nested.
func terms(n *graph.Node) (all []*graph.Node) {
	if n.Op != op.Add {
		return []*graph.Node{n}
	}
	for _, arg := range n.Args {
		all = append(all, terms(arg)...)
	}
	return all
}

// putLinearFirst picks a large set of parameters none of whose derivatives has any of them in it.
func (m *model) putLinearFirst() {
	excluded := m.within(append(jumps(m.curve), m.defined)...)
	inColumn, order := make([][]int, len(m.params)), indexes(len(m.params))
	for j, column := range m.jacobian {
		inColumn[j] = m.within(column)
	}
	// A common factor clashes with all that it multiplies, so it gets its turn last.
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(len(inColumn[i]), len(inColumn[j])) })
	var linear, curved []int
	for _, j := range order {
		if slices.Contains(excluded, j) || slices.Contains(inColumn[j], j) {
			curved = append(curved, j)
		} else {
			linear, excluded = append(linear, j), append(excluded, inColumn[j]...)
		}
	}
	slices.Sort(linear)
	slices.Sort(curved)
	order, m.linear = append(linear, curved...), len(linear)
	m.params, m.entries = xslices.Pick(m.params, order), xslices.Pick(m.entries, order)
	m.jacobian = xslices.Pick(m.jacobian, order)
}

// jumps returns the parts of n that change by jumps, of which derivatives show nothing.
func jumps(n *graph.Node) []*graph.Node {
	return slices.DeleteFunc(graph.OrderWithin((*graph.Node).HasVar, n), func(part *graph.Node) bool {
		return !part.Op.IsStep()
	})
}

// within returns the parameters that occur in nodes, in the order in which they are written.
func (m *model) within(nodes ...*graph.Node) (params []int) {
	index := make(map[graph.ID]int, len(m.params))
	for j, param := range m.params {
		index[param.ID] = j
	}
	for _, v := range graph.Vars(nodes...) {
		params = append(params, index[v.ID])
	}
	return params
}

// components returns, for each term of the curve, its parameters that are not linear. Terms alike in that count once.
func (m *model) components() (groups [][]int) {
	var visit func(n *graph.Node, depth int)
	visit = func(n *graph.Node, depth int) {
		group := slices.DeleteFunc(m.within(n), func(j int) bool { return j < m.linear })
		switch {
		case len(group) == 0:
		case depth > 0 && n.Op == op.Add:
			for _, term := range terms(n) {
				visit(term, depth-1)
			}
		case !slices.ContainsFunc(groups, func(g []int) bool { return slices.Equal(g, group) }):
			groups = append(groups, group)
			for _, factor := range graph.Factors(n) {
				if factor.Op == op.Add && depth > 0 {
					visit(factor, depth)
				}
			}
		}
	}
	visit(m.curve, 2)
	return groups
}

// residual returns the weighted residual, which is NaN where the curve is undefined.
func (m *model) residual() *graph.Node {
	return graph.Where(m.defined, graph.Mul(m.weight, graph.Sub(m.response, m.curve)), graph.Float(math.NaN()))
}

// columns returns the weighted derivatives by the first n parameters, and then the residual.
func (m *model) columns(n int) []*graph.Node {
	columns := make([]*graph.Node, n, n+1)
	for j := range columns {
		columns[j] = graph.Mul(m.weight, m.jacobian[j])
	}
	return append(columns, m.residual())
}

// pick returns the model of some of the rows.
func (m *model) pick(rows []int) *model {
	picked := *m
	nodes := append([]*graph.Node{m.curve, m.response, m.weight, m.defined}, m.jacobian...)
	nodes = analysis.MapRows(m.rows, nodes, analysis.PickRows(rows))
	picked.rows, picked.jacobian = len(rows), nodes[4:]
	picked.curve, picked.response, picked.weight, picked.defined = nodes[0], nodes[1], nodes[2], nodes[3]
	return &picked
}

// indexes returns 0, 1, ..., n-1.
func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// unknown returns n times NaN.
func unknown(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
