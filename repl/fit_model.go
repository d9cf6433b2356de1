package repl

import (
	"maps"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/distribution"
	"gdsh/lang"
)

// known evaluates an expression that must have no unknowns.
func (r *fitReader) known(scope *eval.Scope, e lang.Expr) (eval.Math, error) {
	m, err := scope.EvalMath(e)
	if err != nil || m.IsKnown() {
		return m, err
	}
	if unknowns := graph.Vars(m.Node); len(unknowns) > 0 && r.table != nil {
		return m, eval.NoSuch(e.Span(), "column", unknowns[0].Name, r.table.Names())
	}
	return m, eval.NeedsValue(m, e.Span(), "data")
}

func (r *fitReader) numbers(scope *eval.Scope, e lang.Expr) (eval.Math, *array.Array, error) {
	m, err := r.known(scope, e)
	if err != nil {
		return m, nil, err
	}
	values, err := scope.Array(m, e.Span())
	return m, values, err
}

// evaluate reads f with the columns of t, which may be nil.
func (r *fitReader) evaluate(f *fitFormula, t *table.Table) (*fitData, error) {
	d, scope := &fitData{fitFormula: f, table: t}, withColumns(r.Scope, t)
	if t != nil {
		d.height, d.Locate = t.Len(), t.Locate
	}
	for _, read := range [...]func(*fitData, *eval.Scope) error{r.readResponse, r.readModel, r.readPerRow} {
		if err := read(d, scope); err != nil {
			return nil, err
		}
	}
	d.picked = d.height
	return d, nil
}

func (r *fitReader) readResponse(d *fitData, scope *eval.Scope) error {
	if d.response == nil {
		for _, vector := range r.namedVectors(d.fitFormula, d.height) {
			d.height = max(d.height, vector.Len())
		}
		return nil
	}
	m, values, err := r.numbers(scope, d.response)
	switch at := d.response.Span(); {
	case err != nil:
		return err
	case values.Rank != 1:
		return lang.Errorf(at, "the response must be a vector, and it is %s", graph.ShapeOf(values).Kind())
	case values.Rows == 0:
		return r.noRows(0)
	case d.table != nil && values.Rows != d.height:
		return lang.Errorf(at, "the response has %s, and the table %d", prose.Count(values.Rows, "row"), d.height)
	}
	d.Values, d.height = values.Data, values.Rows
	if !m.Node.Op.IsLeaf() && !m.Bool {
		d.Formula = (*autodiff.Func)(graph.NewFunction(nil, m.Node, nil))
	}
	return nil
}

func (r *fitReader) readPerRow(d *fitData, scope *eval.Scope) error {
	for _, option := range slices.Sorted(maps.Keys(d.perRow)) {
		e := d.perRow[option]
		m, values, err := r.numbers(scope, e)
		switch {
		case err != nil:
			return err
		case values.Rank > 0 && (values.Rank != 1 || values.Rows != d.height):
			return lang.Errorf(e.Span(), "%s must be a number or a vector of %d, and it is %s",
				option, d.height, graph.ShapeOf(values).Kind())
		case option == "sigma":
			d.Sigma, d.scatter = values.Data, inColumns(m.Node, d.height)
		case option == "weights":
			d.Weights, d.scatter = values.Data, inColumns(m.Node, d.height)
		case slices.ContainsFunc(values.Data, func(x float64) bool { return x != 0 && x != 1 && !array.IsMissing(x) }):
			return lang.Errorf(e.Span(), "censored must be true or false in each row").
				WithHint("write a condition, such as censored=status == 1")
		default:
			d.Censored = make([]bool, d.height)
			for row := range d.Censored {
				d.Censored[row] = values.Data[min(row, len(values.Data)-1)] == 1
			}
			if values.HasMissing() && values.Rank == 1 { // a value that may be only a limit is as good as missing
				d.Values = slices.Clone(d.Values)
				for row, x := range values.Data {
					if array.IsMissing(x) {
						d.Values[row] = x
					}
				}
			}
		}
	}
	return nil
}

// inColumns returns a formula in data as a function of the columns that it names.
func inColumns(n *graph.Node, rows int) *graph.Function {
	body := analysis.MapRows(rows, []*graph.Node{n}, func(source *graph.Node) *graph.Node {
		return graph.Var(analysis.ColumnName(source), graph.Shape{})
	})[0]
	return graph.NewFunction(graph.Vars(body), body, nil)
}

// readModel reads the model as a function of its parameters.
func (r *fitReader) readModel(d *fitData, scope *eval.Scope) (err error) {
	at := d.model.Span()
	if d.groups, err = r.groupings(scope, d); err != nil {
		return err
	}
	f, law, err := r.evalModel(scope, d)
	if err != nil {
		return err
	}
	// The bare name of a function or formula leaves its data among its parameters.
	data := map[string]*graph.Node{}
	for _, name := range f.ParamNames() {
		m, hasValue := scope.Lookup(name).(eval.Math)
		_, isGrouped := d.groups[name]
		if hasValue && m.IsKnown() && m.Node != graph.E && !r.isParameter(name) && !isGrouped {
			data[name] = m.Node
			r.hold(name, m)
		}
	}
	bound, err := analysis.WithData(f.Function, d.height, data)
	if err != nil {
		return eval.Locate(err, at)
	}
	d.function, law.Args = f.With(bound), graph.Substitute(graph.Binding{Values: data}, law.Args...)
	shape := bound.Body().Shape
	if d.response == nil && d.table == nil && shape.Rank == 1 {
		d.height = shape.Dims[0].N
	}
	switch {
	case d.response == nil && law.Family != nil:
		return lang.Errorf(at, "this is a distribution, and mle takes a log-likelihood").
			WithHint("write fit(x ~ %s), or mle(logpdf(%[1]s, x))", at.Brief())
	case d.response == nil:
		d.LogLikelihood = public(d.function)
		if shape.IsScalar() && d.table == nil && !bound.Body().HasArray() {
			d.height = 1
		}
		if shape.Rank == 2 || shape.Rank == 1 && shape.Dims[0].N != d.height {
			d.LogLikelihood = (*autodiff.Func)(bound.WithBody(graph.Sum(bound.Body())))
		}
	case !shape.IsScalar() && shape != graph.Vector(graph.Fixed(d.height)):
		return lang.Errorf(at, "the model gives %s, and the response has %s",
			shape.Kind(), prose.Count(d.height, "row"))
	case shape.IsScalar() && len(bound.Params()) > max(1, len(law.Args)) && len(d.groups) == 0 && len(r.formulas) == 1:
		return r.usesNoData(f, at)
	case law.Family != nil:
		d.Distribution = &autodiff.Distribution{Function: bound, Distribution: law}
	default:
		d.Model = public(d.function)
	}
	return nil
}

func (r *fitReader) evalModel(scope *eval.Scope, d *fitData) (*eval.Func, distribution.Distribution, error) {
	variables := slices.Clone(r.parameters)
	for name := range d.groups {
		scope = scope.Bind(name, eval.Grouped{Unknown: graph.Var(name, graph.Shape{})})
		variables = slices.DeleteFunc(variables, func(variable string) bool { return variable == name })
	}
	return scope.EvalModel(d.model, variables...)
}

// usesNoData returns the error for a model in which a misspelt column has become one more parameter.
func (r *fitReader) usesNoData(f *eval.Func, at lang.Span) error {
	err := lang.Errorf(at, "the model uses no data: none of its names is a column or a vector")
	if r.table == nil {
		return err.WithHint("give the table after the model, as in fit(y ~ a + b*x, table)")
	}
	for _, name := range f.ParamNames() {
		if near := eval.Nearest(name, r.table.Names()); near != "" && len(name) > 1 {
			return err.WithHint("did you mean %s for %s?", lang.QuoteName(near), lang.QuoteName(name))
		}
	}
	return err.WithHint("the columns are %s", listOf(r.table.Names()))
}

// listOf joins names for a sentence, and counts those past the first dozen.
func listOf(names []string) string { return prose.List(names, 12) }
