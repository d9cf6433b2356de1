package fitting

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
)

// scalars has a scalar parameter for each entry of the caller's points that the bounds leave free.
type scalars struct {
	params  []*graph.Node
	entries []int                  // where each lies in the caller's points
	fixed   []float64              // such a point, which has the values of the other entries
	values  map[string]*graph.Node // of the caller's parameters, if they are not among params
}

func newScalars(params []*graph.Node, box bounds.Box) scalars {
	s, entry := scalars{fixed: box.Lo, values: map[string]*graph.Node{}}, 0
	for _, param := range params {
		entries := make([]*graph.Node, param.Shape.Len())
		for i := range entries {
			switch {
			case box.Lo[entry] == box.Hi[entry]:
				entries[i] = graph.Float(box.Lo[entry])
			case param.Shape.IsScalar():
				entries[i] = param
			default:
				entries[i] = graph.Fresh(param.Name+format.Subscript(param.Shape, i), graph.Shape{})
			}
			if entries[i].HasVar() {
				s.params, s.entries = append(s.params, entries[i]), append(s.entries, entry)
			}
			entry++
		}
		if !param.Shape.IsScalar() {
			s.values[param.Name] = graph.Assemble(param.Shape, entries)
		} else if entries[0] != param {
			s.values[param.Name] = entries[0]
		}
	}
	return s
}

// spellOut rewrites formulas in the caller's parameters as formulas in the scalars.
func (s scalars) spellOut(roots []*graph.Node) []*graph.Node {
	if len(s.values) == 0 {
		return roots
	}
	return graph.Rewrite(graph.Substitute(graph.Binding{Values: s.values}, roots...), byColumns)
}

// scatter returns the caller's point for values of the scalars.
func (s scalars) scatter(x []float64) []float64 {
	point := slices.Clone(s.fixed)
	for j, entry := range s.entries {
		point[entry] = x[j]
	}
	return point
}

// model is a series as formulas in scalar parameters, of which the linear ones come first.
type model struct {
	scalars
	structure
	box      bounds.Box
	rows     int
	products []product

	curve, response, weight *graph.Node
	jacobian                []*graph.Node   // of the curve by each parameter
	defined                 *graph.Node     // 1 where the guards that depend on parameters hold
	domain                  *graph.Function // has the guards
}

func newModel(ctx context.Context, s Series, box bounds.Box) (*model, error) {
	m := &model{scalars: newScalars(s.Model.Params(), box), rows: s.Rows, response: s.Response, weight: s.Weight}
	m.domain = s.Model.Function.Map(m.params, m.spellOut)
	m.curve, m.defined = m.domain.Body(), graph.One
	for _, g := range m.domain.Guards() {
		if holds := g.Holds(); holds.Shape == graph.Vector(graph.Fixed(s.Rows)) && holds.HasVar() {
			m.defined = graph.And(m.defined, holds)
		} else if holds.HasVar() {
			m.defined = graph.And(m.defined, problem.Defined([]graph.Guard{g}))
		}
	}
	if err := m.differentiate(ctx); err != nil {
		return nil, err
	}
	m.putLinearFirst()
	m.structure = m.structureOf(m.curve, m.linear)
	m.box = bounds.Box{Lo: xslices.Pick(box.Lo, m.entries), Hi: xslices.Pick(box.Hi, m.entries)}
	m.repeats = countRepeats(s.Model.Params(), s.grouped, m.entries[m.linear:])
	m.products = m.findProducts()
	for _, p := range m.products { // like terms are put in the order of their first parameter, which a fraction is not
		for _, component := range m.components {
			if i := slices.Index(component, p.fraction); i >= 0 {
				copy(component[i:], append(slices.Clone(component[i+1:]), p.fraction))
			}
		}
	}
	return m, nil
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
	inColumn, order := make([][]int, len(m.params)), xslices.Indexes(len(m.params))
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

// squares returns the sum of squares as a function of the parameters.
func (m *model) squares() *graph.Function {
	residual := graph.Mul(m.weight, graph.Sub(m.response, m.curve))
	body := graph.Sum(graph.Square(graph.Broadcast(residual, graph.Vector(graph.Fixed(m.rows)))))
	return graph.NewFunction(m.params, body, m.domain.Guards())
}

func (m *model) roots() []*graph.Node {
	return slices.Concat([]*graph.Node{m.response, m.weight, m.defined}, m.jacobian, m.domain.Roots())
}

// withRows returns the model of other rows, as [analysis.MapRows] gives them.
func (m *model) withRows(rows int, replace func(source *graph.Node) *graph.Node) *model {
	mapped, nodes := *m, analysis.MapRows(m.rows, m.roots(), replace)
	mapped.rows, mapped.response, mapped.weight, mapped.defined = rows, nodes[0], nodes[1], nodes[2]
	mapped.jacobian, nodes = nodes[3:][:len(m.params)], nodes[3+len(m.params):]
	mapped.domain = m.domain.Map(m.params, func([]*graph.Node) []*graph.Node { return nodes })
	mapped.curve = mapped.domain.Body()
	return &mapped
}

// pick returns the model of some of the rows.
func (m *model) pick(rows []int) *model { return m.withRows(len(rows), analysis.PickRows(rows)) }

// unknown returns n times NaN.
func unknown(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
