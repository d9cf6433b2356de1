package fitting

import (
	"context"
	"slices"
	"strconv"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// Predictor returns the model at the point x as a function of its data, along with that data in the same order.
// Each column becomes a number; but beside a matrix, all data become arrays with any number of rows.
// The function is nil if the model mixes rows in a way that depends on its parameters.
func Predictor(ctx context.Context, f *graph.Function, rows int, x []float64) (*graph.Function, []*array.Array, error) {
	f = graph.NewFunction(f.Params(), f.Body(), slices.DeleteFunc(slices.Clone(f.Guards()), func(g graph.Guard) bool {
		return g.Need == graph.NeedPresent
	}))
	sources := analysis.RowSources(rows, f.Roots()...)
	if slices.ContainsFunc(sources, (*graph.Node).HasVar) {
		return nil, nil, nil
	}
	inputs, data := inputsFor(sources), make([]*array.Array, len(sources))
	for i, source := range sources {
		var err error
		if data[i], err = vm.Evaluate(ctx, source); err != nil {
			return nil, nil, err
		}
	}
	fitted := analysis.WithRows(f.Bind(bindingAt(f, x)), rows, func(source *graph.Node) *graph.Node {
		if i := slices.IndexFunc(sources, source.Same); i >= 0 {
			return inputs[i]
		}
		return source
	})
	fitted = fitted.Map(inputs, func(roots []*graph.Node) []*graph.Node {
		return graph.Rewrite(roots, func(n *graph.Node) *graph.Node { return frozen(ctx, n) })
	})
	return fitted, data, ctx.Err()
}

// bindingAt gives the parameters of f their values at x.
func bindingAt(f *graph.Function, x []float64) graph.Binding {
	values := map[string]*graph.Node{}
	for _, p := range f.Params() {
		entries := make([]*graph.Node, p.Shape.Len())
		for i := range entries {
			entries[i] = graph.Float(x[i])
		}
		if values[p.Name], x = entries[0], x[len(entries):]; !p.Shape.IsScalar() {
			values[p.Name] = graph.Assemble(p.Shape, entries)
		}
	}
	return graph.Binding{Values: values}
}

// frozen returns a number that is made from whole columns, such as their mean, as its value.
func frozen(ctx context.Context, n *graph.Node) *graph.Node {
	if n.Shape.IsScalar() && n.IsClosed() && n.HasArray() {
		if value, err := vm.Evaluate(ctx, n); err == nil {
			return graph.Float(value.Data[0])
		}
	}
	return n
}

// inputsFor returns an unknown for each source, with a name of its own.
func inputsFor(sources []*graph.Node) []*graph.Node {
	hasMatrix := slices.ContainsFunc(sources, func(source *graph.Node) bool { return source.Shape.Rank == 2 })
	inputs, taken := make([]*graph.Node, len(sources)), map[string]bool{}
	for i, source := range sources {
		name := columnName(source)
		for k := 2; taken[name]; k++ {
			name = columnName(source) + strconv.Itoa(k)
		}
		var shape graph.Shape
		if hasMatrix {
			shape = source.Shape
			shape.Dims[0] = graph.Dim{Name: "rows"}
		}
		inputs[i], taken[name] = graph.Var(name, shape), true
	}
	return inputs
}

// columnName returns the x of data that prints as x, t.X or t["x"], and "column" for any other.
func columnName(source *graph.Node) string {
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
