package leastsq

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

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
		if fits := binding.Shape(p.Shape) == value.Shape || p.Shape.IsScalar() && spreads(f, p, value.Shape); !fits {
			return nil, fmt.Errorf("the model cannot take an array of %v for %s", value.Shape, lang.QuoteName(p.Name))
		}
	}
	if len(data) == 0 {
		return f, nil
	}
	return f.Bind(binding), nil
}

// spreads reports whether f uses a scalar parameter only in ways that also work on an array of the given shape.
func spreads(f *graph.Function, param *graph.Node, shape graph.Shape) bool {
	depends := graph.Dependents([]*graph.Node{param}, f.Roots()...)
	return !slices.ContainsFunc(graph.Order(f.Roots()...), func(n *graph.Node) bool {
		byEntry := n.Op == op.Var || n.Op.IsElementwise() && (n.Shape.IsScalar() || n.Shape == shape)
		return depends[n.ID] && !byEntry
	})
}

// WithRows returns f with its rows replaced as mapRows does.
func WithRows(f *graph.Function, rows int, replace func(source *graph.Node) *graph.Node) *graph.Function {
	return f.Map(f.Params(), func(roots []*graph.Node) []*graph.Node { return mapRows(rows, roots, replace) })
}

// Sources returns the arrays that f takes its rows from, as mapRows finds them.
func Sources(f *graph.Function, rows int) (sources []*graph.Node) {
	mapRows(rows, f.Roots(), func(source *graph.Node) *graph.Node {
		sources = append(sources, source)
		return source
	})
	return sources
}

// Predictor returns the model at the point x as a function of its data, along with that data in the same order.
// Each column becomes a number; but beside a matrix, all data become arrays with any number of rows.
// The function is nil if the model mixes rows in a way that depends on its parameters.
func Predictor(ctx context.Context, f *graph.Function, rows int, x []float64) (*graph.Function, []*array.Array, error) {
	f = graph.NewFunction(f.Params(), f.Body(), slices.DeleteFunc(slices.Clone(f.Guards()), func(g graph.Guard) bool {
		return g.Need == graph.NeedPresent
	}))
	sources := Sources(f, rows)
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
	fitted := WithRows(f.Bind(bindingAt(f, x)), rows, func(source *graph.Node) *graph.Node {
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

// columnName returns the x of data that prints as x, t.x or t["x"], and "column" for any other.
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
