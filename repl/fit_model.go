package repl

import (
	"fmt"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// known evaluates an expression that must have no unknowns.
func (r *fitReader) known(scope *eval.Scope, e lang.Expr) (eval.Math, error) {
	m, err := scope.EvalMath(e)
	if err != nil || m.IsKnown() {
		return m, err
	}
	if unknowns := graph.Vars(m.Node); len(unknowns) > 0 && r.table.Table != nil {
		return m, eval.NoSuch(e.Span(), "column", unknowns[0].Name, r.table.Names())
	}
	return m, eval.NeedsValue(m, e.Span(), "data")
}

func (r *fitReader) numbers(scope *eval.Scope, e lang.Expr) (*array.Array, error) {
	m, err := r.known(scope, e)
	if err != nil {
		return nil, err
	}
	return scope.Array(m, e.Span())
}

// evaluate reads the response, sigma and the model with the columns of t, which may be nil.
func (r *fitReader) evaluate(t *table.Table) (*fitData, error) {
	scope, at := r.withColumns(t), r.model.Response.Span()
	response, err := r.numbers(scope, r.model.Response)
	if err != nil {
		return nil, err
	}
	d := &fitData{response: response.Data, locate: func(row int) string { return fmt.Sprintf("row %d", row) }}
	rows := len(d.response)
	switch {
	case response.Rank != 1:
		return nil, lang.Errorf(at, "the response must be a vector, and it is %s",
			graph.ShapeOf(response).Kind())
	case rows == 0:
		return nil, r.noRows(0)
	case t != nil && rows != t.Len():
		return nil, lang.Errorf(at, "the response has %s, and the table %d", prose.Count(rows, "row"), t.Len())
	case t != nil:
		d.locate = t.Locate
	}
	if arg := r.Option("sigma"); arg != nil {
		sigma, err := r.numbers(scope, arg.Expr)
		if err != nil {
			return nil, err
		}
		if d.sigma = sigma.Data; sigma.Rank > 0 && (sigma.Rank != 1 || sigma.Rows != rows) {
			return nil, arg.Errorf("sigma must be a number or a vector of %d, and it is %s",
				rows, graph.ShapeOf(sigma).Kind())
		}
	}
	d.model, err = r.function(scope, rows)
	return d, err
}

// function returns the model as a function of its parameters.
func (r *fitReader) function(scope *eval.Scope, rows int) (*eval.Func, error) {
	at := r.model.Formula.Span()
	f, err := scope.EvalFunction(r.model.Formula, r.parameters...)
	if err != nil {
		return nil, err
	}
	// The bare name of a function or formula leaves its data among its parameters.
	data := map[string]*graph.Node{}
	for _, name := range f.ParamNames() {
		m, hasValue := scope.Lookup(name).(eval.Math)
		if hasValue && m.IsKnown() && m.Node != graph.E && !slices.Contains(r.parameters, name) {
			data[name] = m.Node
			r.hold(name, m)
		}
	}
	bound, err := analysis.WithData(f.Function, rows, data)
	if err != nil {
		return nil, eval.Locate(err, at)
	}
	switch shape := bound.Body().Shape; {
	case !shape.IsScalar() && shape != graph.Vector(graph.Fixed(rows)):
		return nil, lang.Errorf(at, "the model gives %s, and the response has %s",
			shape.Kind(), prose.Count(rows, "row"))
	case shape.IsScalar() && len(bound.Params()) > 1:
		return nil, r.usesNoData(f)
	}
	return f.With(bound), nil
}

// usesNoData returns the error for a model in which a misspelt column has become one more parameter.
func (r *fitReader) usesNoData(f *eval.Func) error {
	err := lang.Errorf(r.model.Formula.Span(), "the model uses no data: none of its names is a column or a vector")
	if r.table.Table == nil {
		return err.WithHint("give the table after the model, as in fit(y ~ a + b*x, table)")
	}
	for _, name := range f.ParamNames() {
		if near := eval.Nearest(name, r.table.Names()); near != "" && len(name) > 1 {
			return err.WithHint("did you mean %s for %s?", lang.QuoteName(near), lang.QuoteName(name))
		}
	}
	return err.WithHint("the columns are %s", listOf(r.table.Names()))
}
