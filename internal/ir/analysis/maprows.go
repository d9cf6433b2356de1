package analysis

import (
	"fmt"
	"slices"

	"gdsh/internal/base/xslices"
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
	rebuilt := OnOtherRows(isVectorByRows, func(source *graph.Node) *graph.Node {
		if source.Op == op.Broadcast && source.Shape.Rank == 1 && source.Args[0].Shape.IsScalar() {
			return source.Args[0]
		}
		return replace(source)
	})
	return xslices.Map(nodes, func(n *graph.Node) *graph.Node {
		if n.Shape.Rank == 0 || n.Shape.Dims[0] != graph.Fixed(rows) {
			return n
		}
		return rebuilt(n)
	})
}

// isVectorByRows reports whether n is a vector made row by row from other vectors, or from a matrix of data.
func isVectorByRows(n *graph.Node) bool {
	isOther := func(arg *graph.Node) bool {
		return arg.Shape.Rank == 2 && (!arg.IsClosed() || n.Op != op.MatMul && n.Op != op.Index)
	}
	return n.Shape.Rank == 1 && n.Op != op.Broadcast && KeepsRows(n) && !slices.ContainsFunc(RowArguments(n), isOther)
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
		if binding.Shape(p.Shape) != value.Shape && (!p.Shape.IsScalar() || !Spreads(p, value.Shape, f.Roots()...)) {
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
