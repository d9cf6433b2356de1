package fitting

import (
	"context"
	"math"
	"slices"
	"strconv"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/inference"
	"gdsh/internal/sym/distribution"
)

// Predictor is a model that can be given other data.
type Predictor struct {
	Inputs []Input
	model  distribution.Model
	rows   int
}

// Input is an array that a model takes its rows from.
type Input struct {
	// Unknown stands for it. A column is a number; but beside a matrix, all are arrays with any number of rows.
	Unknown *graph.Node
	Data    *array.Array // that was fitted
	Factor  *Factor      // whose codes that is, or nil
	source  *graph.Node
}

// Predictor returns that of the expected response, or of its whole distribution.
// It returns nil if the model mixes rows in a way that depends on its parameters.
func (s Series) Predictor(ctx context.Context, whole bool) (*Predictor, error) {
	m := s.Model
	if !whole {
		m.Distribution = distribution.Distribution{}
	}
	if s.measured != nil {
		m = m.Map(m.Params(), func(roots []*graph.Node) []*graph.Node {
			return graph.Put([]*graph.Node{s.measured}, []*graph.Node{graph.Mean(s.measured, graph.All)}, roots...)
		})
	}
	sources := analysis.RowSources(s.Rows, append([]*graph.Node{m.Body()}, m.Distribution.Args...)...)
	if slices.ContainsFunc(sources, (*graph.Node).HasVar) {
		return nil, nil
	}
	isForeign := func(source *graph.Node) bool { return !slices.ContainsFunc(sources, source.Same) }
	m.Function = graph.NewFunction(m.Params(), m.Body(), slices.DeleteFunc(slices.Clone(m.Guards()),
		func(g graph.Guard) bool {
			return g.Need == graph.NeedPresent || slices.ContainsFunc(analysis.RowSources(s.Rows, g.Holds()), isForeign)
		}))
	p, unknowns := &Predictor{model: m, rows: s.Rows}, inputsFor(sources)
	for i, source := range sources {
		data, err := vm.Evaluate(ctx, source)
		if err != nil {
			return nil, err
		}
		p.Inputs = append(p.Inputs, Input{Unknown: unknowns[i], Data: data, source: source})
		if k := slices.IndexFunc(s.Factors, func(f Factor) bool { return f.Codes.Same(source) }); k >= 0 {
			p.Inputs[i].Factor = &s.Factors[k]
		}
	}
	return p, nil
}

// With returns the model of the given parameters with a value in place of each input.
func (p *Predictor) With(params, values []*graph.Node) distribution.Model {
	return p.model.Map(params, func(roots []*graph.Node) []*graph.Node {
		return analysis.MapRows(p.rows, roots, func(source *graph.Node) *graph.Node {
			if i := slices.IndexFunc(p.Inputs, func(in Input) bool { return in.source.Same(source) }); i >= 0 {
				return values[i]
			}
			return source
		})
	})
}

// At is [Predictor.With] with the parameters put at the point x. It is a function of the unknowns among values.
func (p *Predictor) At(
	ctx context.Context, params []*graph.Node, x []float64, values []*graph.Node,
) distribution.Model {
	at := map[string]*graph.Node{}
	for _, param := range params {
		entries := xslices.Map(x[:param.Shape.Len()], graph.Float)
		at[param.Name], x = entries[0], x[len(entries):]
		if !param.Shape.IsScalar() {
			at[param.Name] = graph.Assemble(param.Shape, entries)
		}
	}
	fitted := &Predictor{Inputs: p.Inputs, model: p.model.Bind(graph.Binding{Values: at}), rows: p.rows}
	m := fitted.With(graph.Vars(values...), values)
	return m.Map(m.Params(), func(roots []*graph.Node) []*graph.Node { return frozen(ctx, roots) })
}

// frozen returns roots with each number that is made from whole columns, such as their mean, as its value.
func frozen(ctx context.Context, roots []*graph.Node) []*graph.Node {
	return graph.Rewrite(roots, func(n *graph.Node) *graph.Node {
		if n.Shape.IsScalar() && n.IsClosed() && n.HasArray() {
			if value, err := vm.Evaluate(ctx, n); err == nil {
				return graph.Float(value.Data[0])
			}
		}
		return n
	})
}

// Residuals returns the response less its expected value at x, for one series after another.
func Residuals(ctx context.Context, params []*graph.Node, all []Series, x []float64) ([]float64, error) {
	var residuals []float64
	for _, s := range all {
		stream, err := vm.CompileStream(ctx, params, s.Rows, []*graph.Node{s.Response, s.Model.Body()})
		if err != nil {
			return nil, err
		}
		own := make([]float64, s.Rows)
		err = stream.Run(ctx, x, func(b vm.Block) {
			simd.Sub(own[b.First:][:len(b.Columns[0])], b.Columns[0], b.Columns[1])
		})
		if err != nil || len(all) == 1 {
			return own, err
		}
		residuals = append(residuals, own...)
	}
	return residuals, nil
}

// Predict returns the value of f, a function of the fit's parameters with the given rows, and its standard error.
// Both are NaN where f is undefined.
func (s *Solution) Predict(ctx context.Context, f *graph.Function, rows int) (values, stdErrs []float64, err error) {
	m := &model{scalars: newScalars(f.Params(), bounds.Everywhere(len(s.X)))}
	f = f.Map(m.params, m.spellOut)
	m.curve = f.Body()
	if err := m.differentiate(ctx); err != nil {
		return nil, nil, err
	}
	value := graph.Enforce(graph.Broadcast(m.curve, graph.Vector(graph.Fixed(rows))), f.Guards())
	stream, err := vm.CompileStream(ctx, m.params, rows, append(m.jacobian, value))
	if err != nil {
		return nil, nil, err
	}
	values, stdErrs = make([]float64, rows), make([]float64, rows)
	return values, stdErrs, stream.Run(ctx, s.X, func(b vm.Block) {
		gradient := make([]float64, len(s.X))
		for i, value := range b.Columns[len(s.X)] {
			for j := range gradient {
				gradient[j] = b.Columns[j][i]
			}
			values[b.First+i], stdErrs[b.First+i] = value, math.NaN()
			if !math.IsNaN(value) {
				stdErrs[b.First+i] = inference.StdErr(inference.Propagate(s.rootFor(gradient), s.Rank, gradient))
			}
		}
	})
}

// inputsFor returns an unknown for each source, with a name of its own.
func inputsFor(sources []*graph.Node) []*graph.Node {
	hasMatrix := slices.ContainsFunc(sources, func(source *graph.Node) bool { return source.Shape.Rank == 2 })
	inputs, taken := make([]*graph.Node, len(sources)), map[string]bool{}
	for i, source := range sources {
		name := analysis.ColumnName(source)
		for k := 2; taken[name]; k++ {
			name = analysis.ColumnName(source) + strconv.Itoa(k)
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
