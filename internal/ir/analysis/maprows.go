package analysis

import (
	"fmt"
	"slices"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// PickRows returns the replacement for MapRows that keeps only the given rows.
// What mixes the rows, such as the mean of a column, still sees all of them.
func PickRows(rows []int) func(source *graph.Node) *graph.Node {
	return func(source *graph.Node) *graph.Node {
		if source.Op != op.Data {
			place := graph.Place{graph.Listed(rows), graph.Whole(source.Shape.Dims[1])}
			return graph.Index(source, place[:source.Shape.Rank])
		}
		from := source.Array
		picked := &array.Array{Rank: from.Rank, Rows: len(rows), Cols: from.Cols}
		picked.Data = make([]float64, 0, len(rows)*from.Cols)
		for _, row := range rows {
			picked.Data = append(picked.Data, from.Row(row)...)
		}
		return graph.Data(picked, source.Name)
	}
}

// MapRows rebuilds nodes from other rows. It follows the operations that work row by row down to the arrays that
// they take their rows from, and replaces each of those once. A number that is repeated for all rows becomes that
// number, and nodes without the given number of rows stay as they are.
func MapRows(rows int, nodes []*graph.Node, replace func(source *graph.Node) *graph.Node) []*graph.Node {
	hasRows := func(n *graph.Node) bool { return n.Shape.Rank > 0 && n.Shape.Dims[0] == graph.Fixed(rows) }
	replaced := map[graph.ID]*graph.Node{}
	current := func(n *graph.Node) *graph.Node {
		if !hasRows(n) {
			return n
		}
		if replaced[n.ID] == nil {
			replaced[n.ID] = replace(n)
		}
		return replaced[n.ID]
	}
	for _, n := range graph.OrderWithin(func(n *graph.Node) bool { return hasRows(n) && keepsRows(n) }, nodes...) {
		if ode, state := historyOf(n); ode != nil {
			b := ode.Open()
			b.Given[len(b.Own)] = current(b.Times())
			replaced[n.ID] = solvedAt(b, state)
			continue
		}
		switch n.Op {
		case op.Broadcast:
			replaced[n.ID] = n.Args[0]
		case op.MatMul:
			replaced[n.ID] = graph.MatMul(current(n.Args[0]), n.Args[1])
		case op.Index:
			matrix := current(n.Args[0])
			replaced[n.ID] = graph.Index(matrix, graph.Place{graph.Whole(matrix.Shape.Dims[0]), n.Places[0][1]})
		default:
			args := make([]*graph.Node, len(n.Args))
			for i, arg := range n.Args {
				args[i] = current(arg)
			}
			replaced[n.ID] = graph.Rebuild(n, args)
		}
	}
	mapped := make([]*graph.Node, len(nodes))
	for i, n := range nodes {
		mapped[i] = current(n)
	}
	return mapped
}

// keepsRows reports whether n is a vector each of whose entries comes from the same row of its arguments.
func keepsRows(n *graph.Node) bool {
	if n.Shape.Rank != 1 || len(n.Args) == 0 {
		return false
	}
	if ode, _ := historyOf(n); ode != nil {
		return true
	}
	switch first := n.Args[0]; n.Op {
	case op.Broadcast:
		return first.Shape.IsScalar()
	case op.MatMul:
		return first.IsClosed()
	case op.Index:
		return first.IsClosed() && first.Shape.Rank == 2 && n.Places[0][0].IsWhole(first.Shape.Dims[0])
	}
	return n.IsEntrywise()
}

// historyOf returns the differential equation and the state of it that n is at each time, or nil.
func historyOf(n *graph.Node) (ode *graph.Node, state int) {
	ode = n
	if n.Op == op.Index {
		ode = n.Args[0]
	}
	if ode.Op != op.ODE {
		return nil, 0
	}
	b := ode.Inner.Body
	b.Given = ode.Args
	for state, v := range b.States() {
		if v.Shape.IsScalar() && b.History(ode, state).Same(n) {
			return ode, state
		}
	}
	return nil, 0
}

// solvedAt returns a state of a differential equation at its times, which may be one number.
func solvedAt(b graph.Body, state int) *graph.Node {
	times := b.Times()
	b.Given[len(b.Own)] = graph.Flatten(times)
	if times.Shape.IsScalar() {
		return b.Last(b.Node(), state)
	}
	return b.History(b.Node(), state)
}

// WithData returns f with arrays of equally many rows put in for some of its parameters.
// A parameter that is a number takes a whole column, provided that f works on it entry by entry.
func WithData(f *graph.Function, rows int, data map[string]*graph.Node) (*graph.Function, error) {
	binding := graph.Binding{Values: data, Sizes: map[string]graph.Dim{}}
	for _, p := range f.Params() {
		value := data[p.Name]
		if value == nil {
			continue
		}
		if size := p.Shape.Dims[0]; !size.Known() && size.N == 0 {
			binding.Sizes[size.Name] = graph.Fixed(rows)
		}
		if binding.Shape(p.Shape) != value.Shape && !(p.Shape.IsScalar() && Spreads(p, value.Shape, f.Roots()...)) {
			return nil, fmt.Errorf("the model cannot take an array of %v for %s", value.Shape, lang.QuoteName(p.Name))
		}
	}
	if len(data) == 0 {
		return f, nil
	}
	return f.Bind(binding), nil
}

// Spreads reports whether roots use a scalar unknown only in ways that also work on an array of the given shape.
func Spreads(param *graph.Node, shape graph.Shape, roots ...*graph.Node) bool {
	depends := graph.Dependents([]*graph.Node{param}, roots...)
	return !slices.ContainsFunc(graph.Order(roots...), func(n *graph.Node) bool {
		byEntry := n.Op == op.Var || n.IsEntrywise() && (n.Shape.IsScalar() || n.Shape == shape)
		return depends[n.ID] && !byEntry
	})
}

// WithRows returns f with its rows replaced as MapRows does.
func WithRows(f *graph.Function, rows int, replace func(source *graph.Node) *graph.Node) *graph.Function {
	return f.Map(f.Params(), func(roots []*graph.Node) []*graph.Node { return MapRows(rows, roots, replace) })
}

// RowSources returns the arrays that nodes take their rows from, as MapRows finds them.
func RowSources(rows int, nodes ...*graph.Node) (sources []*graph.Node) {
	MapRows(rows, nodes, func(source *graph.Node) *graph.Node {
		sources = append(sources, source)
		return source
	})
	return sources
}

// ColumnName returns the x of data that prints as x, t.X or t["x"], and "column" for any other.
func ColumnName(source *graph.Node) string {
	const nameless = "column"
	if source.Op != op.Data {
		return nameless
	}
	script, err := lang.Parse("", source.Name)
	if err != nil || len(script.Statements) != 1 {
		return nameless
	}
	name := nameless
	lang.Inspect(script.Statements[0], func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.Name:
			name = n.Name
		case *lang.Text:
			name = n.Value
		case *lang.Field:
			name = n.Name.Name
			return false
		}
		return true
	})
	return name
}
