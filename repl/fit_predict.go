package repl

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/exec/vm"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/optim"
)

// The kinds of interval, and of band.
const confidence, prediction = "confidence", "prediction"

func runPredict(c *eval.Call) (eval.Value, error) {
	options := optim.PredictOptions{
		Level: levelOption(c), Scatter: c.TextOption("interval", confidence, confidence, prediction) == prediction,
	}
	r, err := questionedFit(c, c.Args[0])
	if err = cmp.Or(c.Err(), err); err != nil {
		return nil, err
	}
	rows, err := readNewRows(c, c.Args[1])
	if err != nil {
		return nil, err
	}
	var estimates []optim.Estimate
	var origins []int
	var responses []string
	for options.Response = range r.data {
		own, err := r.predictRows(rows, options)
		if err != nil {
			return nil, eval.Locate(err, c.Args[1].Span())
		}
		if len(own) == 1 { // the model has no data in it
			own = slices.Repeat(own, rows.Len())
		}
		estimates, origins = append(estimates, own...), append(origins, xslices.Indexes(rows.Len())...)
		responses = append(responses, slices.Repeat([]string{r.responseName(options.Response)}, rows.Len())...)
	}
	given, err := rows.PickRows(origins)
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(given.Columns())
	if len(r.data) > 1 {
		columns = append(columns, table.Texts("response", responses))
	}
	return newTable(withDistinctNames(append(columns, estimateColumns("value", estimates)...))...)
}

// newRows is the data to predict at.
type newRows struct {
	*table.Table
	call     *eval.Call
	matrices optim.Columns
}

// readNewRows reads a table, or a record in which one number or text stands for all rows.
func readNewRows(c *eval.Call, arg *eval.Arg) (rows newRows, err error) {
	rows = newRows{call: c, matrices: optim.Columns{}}
	v, err := arg.Computed()
	record, isRecord := v.(*eval.Record)
	if t, isTable := v.(eval.Table); isTable && t.Len() > 0 || err != nil {
		rows.Table = t.Table
		return rows, err
	}
	if !isRecord || record.Result != nil || len(record.Fields) == 0 {
		return rows, arg.Errorf("the new rows must be a table with rows or a record of columns, and this is %s",
			eval.KindOf(v)).WithHint("for example: predict(f, {x: [1, 2]})")
	}
	var columns []*table.Column
	height := 1
	for _, field := range record.Fields {
		value, _ := field.Value()
		more, err := columnsFrom(c, field.Name, value)
		if err != nil {
			return rows, err
		}
		if isKnown(value, 2) {
			rows.matrices[field.Name] = value.(eval.Math).Array().Data
		}
		columns, height = append(columns, more...), max(height, more[0].Len())
	}
	for i, column := range columns {
		if numbers, err := column.Numbers(); column.Len() == 1 && err == nil {
			columns[i] = table.Numbers(column.Name(), slices.Repeat(numbers.Data, height))
		} else if column.Len() == 1 {
			columns[i] = table.Texts(column.Name(), slices.Repeat(column.Texts(), height))
		}
	}
	rows.Table, err = table.New(columns...)
	return rows, eval.Locate(err, arg.Span())
}

func (r *fitResult) predictRows(rows newRows, options optim.PredictOptions) ([]optim.Estimate, error) {
	ctx, d := rows.call.Context(), r.data[options.Response]
	inputs, err := r.fit.Inputs(ctx, options)
	if err != nil {
		return nil, err
	}
	columns := maps.Clone(rows.matrices)
	for _, c := range rows.Columns() {
		if numbers, err := c.Numbers(); err == nil {
			columns[c.Name()] = numbers.Data
		}
	}
	options.Labels = map[string][]string{}
	for _, input := range inputs {
		column, given := rows.Column(input.Name)
		if e := d.originOf(rows.call, input); e != nil && !given {
			column, err = rows.evaluate(e, d.table, input)
		} else if !given && columns[input.Name] == nil {
			err = fmt.Errorf("the model needs values for %s", lang.QuoteName(input.Name))
		}
		switch {
		case err != nil:
			return nil, err
		case input.Levels != nil:
			options.Labels[input.Name] = column.Texts()
		case column != nil:
			numbers, err := column.Numbers()
			if err != nil {
				return nil, err
			}
			columns[input.Name] = numbers.Data
		}
	}
	return r.predict(ctx, columns, options)
}

// originOf returns the part of the model that gave an input that is no column: the index of a parameter, a
// comparison of texts, or a call such as days(date). It returns nil if there is none.
func (d *fitData) originOf(c *eval.Call, input optim.Input) (origin lang.Expr) {
	for _, g := range d.groups {
		if input.Levels != nil && g.labels.Name() == input.Name {
			return g.index
		}
	}
	scope := withColumns(c.Scope, d.table)
	lang.Inspect(d.model, func(n lang.Node) bool {
		switch n.(type) {
		case *lang.Comparison, *lang.Call:
			m, err := scope.EvalMath(n.(lang.Expr))
			if err == nil && m.Array() != nil && slices.Equal(m.Array().Data, input.Values) {
				origin = n.(lang.Expr)
			}
		}
		return origin == nil
	})
	return origin
}

// evaluate returns an expression in the new columns. It is taken on the fitted rows and the new ones together, where it
// must leave the former as they were: days(date) counts from the earliest date.
func (rows newRows) evaluate(e lang.Expr, fitted *table.Table, input optim.Input) (*table.Column, error) {
	var names []string
	owner, fields := tableFieldsIn(rows.call.Scope, e)
	if owner != "" && fitted == nil {
		fitted = rows.call.Lookup(owner).(eval.Table).Table
	}
	for _, name := range append(namesIn(e), fields...) {
		_, given := rows.Column(name)
		switch v := rows.call.Lookup(name); {
		case name == owner || slices.Contains(names, name):
		case given:
			names = append(names, name)
		case fitted != nil && slices.Contains(fitted.Names(), name), v != nil && !isKnown(v, 0) && !eval.IsFormula(v):
			return nil, fmt.Errorf("the model needs values for %s", lang.QuoteName(name))
		}
	}
	both, err := rows.PickColumns(names...)
	if err == nil && fitted != nil {
		if fitted, err = fitted.PickColumns(names...); err == nil {
			both, err = table.Concat(fitted, both)
		}
	}
	if err != nil {
		return nil, err
	}
	scope := withColumns(rows.call.Scope, both)
	if owner != "" {
		scope = scope.Bind(owner, eval.Table{Table: both})
	}
	v, err := scope.Compute(e)
	if err != nil {
		return nil, err
	}
	before := both.Len() - rows.Len()
	if input.Levels != nil {
		labels, err := scope.Labels(v, input.Name, e.Span())
		if err != nil {
			return nil, err
		}
		return table.Texts(input.Name, labels.Texts()[before:]), nil
	}
	values, err := scope.Array(v, e.Span())
	if err != nil {
		return nil, err
	}
	if _, isCall := e.(*lang.Call); isCall && !slices.Equal(values.Data[:min(before, len(values.Data))], input.Values) {
		return nil, fmt.Errorf("%s means something else on the new rows; make it a column of its own, and fit that",
			e.Span().Brief())
	}
	return table.Numbers(input.Name, values.Data[before:]), nil
}

// tableFieldsIn returns the name of the first table whose columns e reads as in t.kind, or "", and those columns.
func tableFieldsIn(scope *eval.Scope, e lang.Expr) (owner string, fields []string) {
	lang.Inspect(e, func(n lang.Node) bool {
		field, isField := n.(*lang.Field)
		if !isField {
			return true
		}
		if name, isName := field.X.(*lang.Name); isName && (owner == "" || owner == name.Name) {
			if _, isTable := scope.Lookup(name.Name).(eval.Table); isTable {
				owner, fields = name.Name, append(fields, field.Name.Name)
			}
		}
		return true
	})
	return owner, fields
}

// predict gives new rows the sigma or weights that the fit's formula for those does.
// In that formula, the response is its predicted value.
func (r *fitResult) predict(
	ctx context.Context, columns optim.Columns, options optim.PredictOptions,
) ([]optim.Estimate, error) {
	d := r.data[options.Response]
	if !options.Scatter || d.scatter == nil || len(d.scatter.Params()) == 0 || r.isLikelihood() {
		return r.fit.Predictions(ctx, columns, options)
	}
	plain := options
	plain.Scatter = false
	means, err := r.fit.Predictions(ctx, columns, plain)
	if err != nil {
		return nil, err
	}
	values := map[string]*graph.Node{}
	for _, name := range d.scatter.ParamNames() {
		column := columns[name]
		if name == dataName(d.response) {
			column = xslices.Map(means, func(e optim.Estimate) float64 { return e.Value })
		}
		if len(column) != len(means) {
			return nil, fmt.Errorf("the scatter differs from row to row, so a prediction needs values for %s",
				lang.QuoteName(name))
		}
		values[name] = graph.Data(array.Vector(column), "")
	}
	scatter, err := vm.Evaluate(ctx, d.scatter.Bind(graph.Binding{Values: values}).Body())
	if err != nil {
		return nil, err
	}
	options.Weights = scatter.Data
	if d.Sigma != nil {
		options.Sigma = scatter.Data
	}
	return r.fit.Predictions(ctx, columns, options)
}
