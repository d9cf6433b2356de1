package repl

import (
	"fmt"
	"slices"

	"gdsh/internal/array"
	"gdsh/internal/eval"
	"gdsh/internal/graph"
	"gdsh/internal/leastsq"
	"gdsh/internal/op"
	"gdsh/internal/show"
	"gdsh/internal/table"
	"gdsh/lang"
)

// fitData is a model on the rows that a fit uses.
type fitData struct {
	model    *eval.Func // of the parameters
	response []float64
	sigma    []float64 // none, one for all rows, or one for each
	locate   func(row int) string

	lacking, unpicked int // rows left out for a missing value, and by where=
}

// read evaluates the model, the response and sigma on the rows that where= picks and that lack no value.
func (r *fitReader) read() (*fitData, error) {
	d, err := r.readRows()
	if err != nil {
		return nil, err
	}
	if d.dropLacking(); len(d.response) == 0 {
		return nil, r.noRows(d.lacking)
	}
	return d, nil
}

func (r *fitReader) readRows() (*fitData, error) {
	if r.table.Table != nil {
		return r.readTable()
	}
	d, err := r.evaluate(nil)
	if err != nil || r.Option("where") == nil {
		return d, err
	}
	rows, err := r.picked(len(d.response))
	if err != nil {
		return nil, err
	}
	d.unpicked = len(d.response) - len(rows)
	d.keep(rows)
	return d, nil
}

// readTable leaves rows out before it evaluates anything, so that mean(x) is that of the rows that are used.
func (r *fitReader) readTable() (*fitData, error) {
	all, used := r.table.Table, r.usedColumns()
	if all.Len() == 0 {
		return nil, r.noRows(0)
	}
	if r.Option("where") == nil && !slices.ContainsFunc(used, mayLack) {
		return r.evaluate(all)
	}
	rows, err := r.picked(all.Len())
	if err != nil {
		return nil, err
	}
	picked := len(rows)
	if rows = slices.DeleteFunc(rows, func(row int) bool {
		return slices.ContainsFunc(used, func(c *table.Column) bool { return c.IsMissing(row) })
	}); len(rows) == 0 {
		return nil, r.noRows(picked)
	}
	some, err := all.PickRows(rows)
	if err != nil {
		return nil, err
	}
	d, err := r.evaluate(some)
	if err != nil { // vectors from outside the table have all its rows
		var again error
		if d, again = r.evaluate(all); again != nil {
			return nil, err
		}
		d.keep(rows)
	}
	d.unpicked, d.lacking = all.Len()-picked, picked-len(rows)
	return d, nil
}

func mayLack(c *table.Column) bool {
	numbers, err := c.Numbers()
	return err != nil || numbers.HasMissing()
}

func (r *fitReader) noRows(lacking int) error {
	if lacking > 0 {
		return lang.Errorf(r.Span, "there is nothing to fit: a value is missing in each of %s", show.Count(lacking, "row"))
	}
	return lang.Errorf(r.Span, "there is nothing to fit: the data has no rows")
}

// usedColumns returns the columns that the response, the model or sigma names.
func (r *fitReader) usedColumns() (used []*table.Column) {
	visit := func(n lang.Node) bool {
		if name, ok := n.(*lang.Name); ok && r.isColumn(name.Name) && !slices.Contains(r.parameters, name.Name) {
			column, _ := r.table.Column(name.Name)
			used = append(used, column)
		}
		return true
	}
	lang.Inspect(r.model, visit)
	if sigma := r.Option("sigma"); sigma != nil {
		lang.Inspect(sigma.Expr, visit)
	}
	return used
}

// withColumns returns the scope in which the columns of t, if there is one, are names.
func (r *fitReader) withColumns(t *table.Table) *eval.Scope {
	scope := r.Open()
	if t != nil {
		for _, c := range t.Columns() {
			scope = scope.Bind(c.Name(), eval.ColumnValue(c, lang.QuoteName(c.Name())))
		}
	}
	return scope
}

// picked returns the rows at which where= holds, or all if there is no such option.
func (r *fitReader) picked(all int) ([]int, error) {
	arg := r.Option("where")
	if arg == nil {
		rows := make([]int, all)
		for i := range rows {
			rows[i] = i
		}
		return rows, nil
	}
	condition, err := r.known(r.withColumns(r.table.Table), arg.Expr)
	if err != nil {
		return nil, err
	}
	if !condition.Bool || condition.Node.Shape.Rank != 1 {
		return nil, arg.Errorf("where must be a condition on each row, and it is %s", condition.Kind()).
			WithHint(`for example: where=x > 0, or where=species == "Adelie"`)
	}
	rows, err := r.Positions(condition, graph.Fixed(all), arg.Span())
	if err == nil && len(rows) == 0 {
		err = arg.Errorf("this holds in none of the %s, so there is nothing to fit", show.Count(all, "row"))
	}
	return rows, err
}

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
		return nil, lang.Errorf(at, "the response must be a vector, and it is %s", eval.ShapeKind(graph.ShapeOf(response)))
	case rows == 0:
		return nil, r.noRows(0)
	case t != nil && rows != t.Len():
		return nil, lang.Errorf(at, "the response has %s, and the table %d", show.Count(rows, "row"), t.Len())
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
				rows, eval.ShapeKind(graph.ShapeOf(sigma)))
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
		if m, ok := scope.Lookup(name).(eval.Math); ok && m.IsKnown() && !slices.Contains(r.parameters, name) && name != "e" {
			data[name] = m.Node
			r.hold(name, m)
		}
	}
	bound, err := leastsq.WithData(f.Function, rows, data)
	if err != nil {
		return nil, eval.Locate(err, at)
	}
	if shape := bound.Body().Shape; !shape.IsScalar() && shape != graph.Vector(graph.Fixed(rows)) {
		return nil, lang.Errorf(at, "the model gives %s, and the response has %s", eval.ShapeKind(shape), show.Count(rows, "row"))
	} else if shape.IsScalar() && len(bound.Params()) > 1 {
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

// dropLacking leaves out the rows that have a missing value in the response, sigma or the model's data.
func (d *fitData) dropLacking() {
	all := len(d.response)
	columns := []*array.Array{array.Vector(d.response)}
	if len(d.sigma) == all {
		columns = append(columns, array.Vector(d.sigma))
	}
	for _, source := range leastsq.Sources(d.model.Function, all) {
		if source.Op == op.Data {
			columns = append(columns, source.Array)
		}
	}
	if columns = slices.DeleteFunc(columns, func(a *array.Array) bool { return !a.HasMissing() }); len(columns) == 0 {
		return
	}
	var rows []int
	for row := range all {
		lacks := func(a *array.Array) bool { return slices.ContainsFunc(a.Row(row), array.IsMissing) }
		if !slices.ContainsFunc(columns, lacks) {
			rows = append(rows, row)
		}
	}
	d.lacking += all - len(rows)
	d.keep(rows)
}

// keep leaves out all but the given rows.
func (d *fitData) keep(rows []int) {
	all, locate := len(d.response), d.locate
	pick := func(from []float64) (picked []float64) {
		for _, row := range rows {
			picked = append(picked, from[row])
		}
		return picked
	}
	if d.response = pick(d.response); len(d.sigma) == all {
		d.sigma = pick(d.sigma)
	}
	if d.locate = func(row int) string { return locate(rows[row]) }; len(rows) > 0 {
		d.model = d.model.With(leastsq.WithRows(d.model.Function, all, leastsq.Picker(rows)))
	}
}
