package fitting

import (
	"context"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/distribution"
	"gdsh/internal/sym/limit"
)

// maxLimits is the most places in the data at which a model takes its limit.
const maxLimits = 8

// Breach is a row at which a model is undefined whatever its parameters are.
type Breach struct {
	Guard graph.Guard
	Row   int
	Value float64 // of the guard's argument
}

// AtLimits returns s with a model that takes its limit where the data lies on the edge of its domain, as a dose of 0
// does in (c/dose)^h. If that leaves it undefined on a row, it returns the first such breach.
func (s Series) AtLimits(ctx context.Context) (Series, *Breach, error) {
	for count := 0; ; count++ {
		breach, err := s.firstBreach(ctx)
		if breach == nil || breach.Value != 0 || count == maxLimits {
			return s, breach, err
		}
		sources := analysis.RowSources(s.Rows, breach.Guard.Arg)
		if len(sources) != 1 {
			return s, breach, nil
		}
		extended, err := s.withLimit(ctx, sources[0], breach.Row)
		if extended == nil {
			return s, breach, err
		}
		s.Model = *extended
	}
}

func (s Series) firstBreach(ctx context.Context) (*Breach, error) {
	guards := slices.Clone(s.Model.Guards())
	for _, g := range s.Model.Guards() {
		if (g.Need == graph.NeedPositive || g.Need == graph.NeedNonZero) && g.Arg.HasVar() {
			for _, data := range s.zeroingData(g.Arg) {
				guards = append(guards, graph.Guard{Need: graph.NeedNonZero, Arg: data, When: g.When, Text: g.Text})
			}
		}
	}
	for _, g := range guards {
		holds := g.Holds()
		if !holds.IsClosed() || holds.Shape != graph.Vector(graph.Fixed(s.Rows)) {
			continue
		}
		met, err := vm.Evaluate(ctx, holds)
		if err != nil {
			return nil, err
		}
		if row := slices.Index(met.Data, 0); row >= 0 {
			value, err := vm.Evaluate(ctx, graph.Item(graph.Broadcast(g.Arg, holds.Shape), row))
			if err != nil {
				return nil, err
			}
			return &Breach{g, row, value.Data[0]}, nil
		}
	}
	return nil, nil
}

// zeroingData returns formulas of the data at whose zeros n is 0 whatever the parameters are, as x/c and exp(c*x) - 1
// are at those of x.
func (s Series) zeroingData(n *graph.Node) []*graph.Node {
	data := slices.DeleteFunc(slices.Clone(graph.Factors(n)), (*graph.Node).HasVar)
	if sources := analysis.RowSources(s.Rows, n); len(sources) == 1 {
		zero := func(*graph.Node) *graph.Node { return graph.Zero }
		if analysis.MapRows(s.Rows, []*graph.Node{n}, zero)[0].IsZero() {
			return append(data, sources[0])
		}
	}
	return data
}

// withLimit returns the model that takes its limit where a column has the value of the given row, or nil if it has
// none. The limit is from above, unless that value is the column's greatest.
func (s Series) withLimit(ctx context.Context, column *graph.Node, row int) (*distribution.Model, error) {
	values, err := vm.Evaluate(ctx, column)
	if err != nil {
		return nil, err
	}
	edge, t := graph.Float(values.Data[row]), graph.Fresh("t", graph.Shape{})
	near, onEdge := graph.Add(edge, t), graph.Equal(column, edge)
	if values.Data[row] == slices.Max(values.Data) && values.Data[row] > slices.Min(values.Data) {
		near = graph.Sub(edge, t)
	}
	approaching := func(n *graph.Node) (*graph.Node, bool) {
		uses := slices.ContainsFunc(analysis.RowSources(s.Rows, n), column.Same)
		return analysis.MapRows(s.Rows, []*graph.Node{n}, func(source *graph.Node) *graph.Node {
			if source.Same(column) {
				return near
			}
			return source
		})[0], uses
	}
	formulas := append([]*graph.Node{s.Model.Body()}, s.Model.Distribution.Args...)
	for i, n := range formulas {
		if approach, uses := approaching(n); uses {
			atEdge := limit.AtZero(ctx, approach, t)
			if atEdge == nil {
				return nil, ctx.Err()
			}
			formulas[i] = graph.Where(graph.NotEqual(column, edge), n, atEdge)
		}
	}
	domains := make([]*graph.Domain, len(s.Model.Guards()))
	for i, g := range s.Model.Guards() {
		domains[i] = graph.DomainFrom([]graph.Guard{g})
		if _, uses := approaching(g.Arg); uses {
			domains[i] = domains[i].When(graph.Not(onEdge))
		}
	}
	m := s.Model
	m.Function = graph.NewFunction(m.Params(), formulas[0], graph.Intersect(domains...).Guards())
	m.Distribution.Args = formulas[1:]
	return &m, nil
}
