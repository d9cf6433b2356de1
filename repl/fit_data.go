package repl

import (
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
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
		return r.readTable(r.table.Table)
	}
	d, err := r.evaluate(nil)
	if err != nil {
		return nil, err
	}
	rows := len(d.response)
	vectors := r.namedVectors(rows)
	if r.Option("where") == nil && !slices.ContainsFunc(vectors, mayLack) {
		return d, nil
	}
	if len(vectors) == 0 { // a table needs a column to have a length; no name can refer to this one
		vectors = append(vectors, table.Numbers("`response", d.response))
	}
	t, err := table.New(vectors...)
	if err != nil {
		return nil, err
	}
	return r.readTable(t)
}

// namedVectors returns as columns the vectors of the given length that the response, the model or sigma names.
func (r *fitReader) namedVectors(rows int) (columns []*table.Column) {
	for _, name := range r.dataNames() {
		m, ok := r.Lookup(name).(eval.Math)
		if ok && !m.Bool && m.Node.Op == op.Data && m.Node.Shape == graph.Vector(graph.Fixed(rows)) {
			columns = append(columns, table.Numbers(name, m.Node.Array.Data))
		}
	}
	return columns
}

// readTable leaves rows out before it evaluates anything, so that mean(x) is that of the rows that are used.
func (r *fitReader) readTable(all *table.Table) (*fitData, error) {
	names := r.dataNames()
	used := slices.DeleteFunc(slices.Clone(all.Columns()), func(c *table.Column) bool {
		return !slices.Contains(names, c.Name())
	})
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
		return lang.Errorf(r.Span, "there is nothing to fit: each of %s lacks a value", prose.Count(lacking, "row"))
	}
	return lang.Errorf(r.Span, "there is nothing to fit: the data has no rows")
}

// dataNames returns the names in the response, the model and sigma, but for those declared to be parameters.
func (r *fitReader) dataNames() (names []string) {
	visit := func(n lang.Node) bool {
		name, ok := n.(*lang.Name)
		if ok && !slices.Contains(names, name.Name) && !slices.Contains(r.parameters, name.Name) {
			names = append(names, name.Name)
		}
		return true
	}
	lang.Inspect(r.model, visit)
	if sigma := r.Option("sigma"); sigma != nil {
		lang.Inspect(sigma.Expr, visit)
	}
	return names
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
		err = arg.Errorf("this holds in none of the %s, so there is nothing to fit", prose.Count(all, "row"))
	}
	return rows, err
}

// dropLacking leaves out the rows that have a missing value in the response, sigma or the model's data.
func (d *fitData) dropLacking() {
	all := len(d.response)
	columns := []*array.Array{array.Vector(d.response)}
	if len(d.sigma) == all {
		columns = append(columns, array.Vector(d.sigma))
	}
	for _, source := range analysis.RowSources(all, d.model.Function.Roots()...) {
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
		d.model = d.model.With(analysis.WithRows(d.model.Function, all, analysis.PickRows(rows)))
	}
}
