package repl

import (
	"maps"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
	"gdsh/optim"
)

// fitData is a response and its model, evaluated on some rows.
type fitData struct {
	*fitFormula
	optim.Response
	function *eval.Func
	height   int                 // of its columns
	table    *table.Table        // that has them, or nil
	origins  []int               // the position of each row among all, or nil if they are all
	groups   map[string]grouping // of the parameters that have a value for each level
	scatter  *graph.Function     // sigma or the weights in terms of the columns, if that can be had

	picked, unpicked int // rows that where= picks, and does not
}

// readAll reads each response on those of the given rows, or of all, that where= picks and that lack no value.
func (r *fitReader) readAll(only []int) ([]*fitData, error) {
	all := make([]*fitData, len(r.formulas))
	for i, f := range r.formulas {
		var err error
		if all[i], err = r.read(f, only); err != nil {
			return nil, err
		}
	}
	setLevels(all)
	return all, nil
}

func (r *fitReader) read(f *fitFormula, only []int) (*fitData, error) {
	if r.table != nil {
		return r.readTable(f, r.table, only)
	}
	d, err := r.evaluate(f, nil)
	if err != nil {
		return nil, err
	}
	vectors := r.namedVectors(f, d.height)
	if only == nil && r.Option("where") == nil && !slices.ContainsFunc(vectors, mayLack) {
		return d, nil
	}
	if len(vectors) == 0 { // a table needs a column to have a length; no name can refer to this one
		vectors = append(vectors, table.Numbers("`row", make([]float64, d.height)))
	}
	t, err := table.New(vectors...)
	if err != nil {
		return nil, err
	}
	return r.readTable(f, t, only)
}

// namedVectors returns as columns the vectors that f names, of the given length or, if that is 0, of any.
func (r *fitReader) namedVectors(f *fitFormula, rows int) (columns []*table.Column) {
	for _, name := range r.dataNames(f) {
		m, ok := r.Lookup(name).(eval.Math)
		if ok && !m.Bool && m.Node.Op == op.Data && m.Node.Shape.Rank == 1 &&
			(rows == 0 || m.Node.Shape.Len() == rows) {
			columns = append(columns, table.Numbers(name, m.Node.Array.Data))
		}
	}
	return columns
}

// readTable leaves rows out before it evaluates anything, so that mean(x) is that of the rows that are used.
func (r *fitReader) readTable(f *fitFormula, all *table.Table, only []int) (*fitData, error) {
	names := r.dataNames(f)
	used := slices.DeleteFunc(slices.Clone(all.Columns()), func(c *table.Column) bool {
		return !slices.Contains(names, c.Name()) || !mayLack(c)
	})
	if all.Len() == 0 {
		return nil, r.noRows(0)
	}
	if only == nil && r.Option("where") == nil && len(used) == 0 {
		return r.evaluate(f, all)
	}
	rows, err := slices.Clone(only), error(nil)
	if only == nil {
		rows, err = r.picked(all.Len())
	}
	if err != nil {
		return nil, err
	}
	picked := len(rows)
	rows = slices.DeleteFunc(rows, func(row int) bool {
		return slices.ContainsFunc(used, func(c *table.Column) bool { return c.IsMissing(row) })
	})
	if len(rows) == 0 {
		return nil, r.noRows(picked)
	}
	some, err := all.PickRows(rows)
	if err != nil {
		return nil, err
	}
	d, err := r.evaluate(f, some)
	if err == nil {
		d.origins = rows
	} else { // vectors from outside the table have all its rows
		whole, again := r.evaluate(f, all)
		if again != nil {
			return nil, err
		}
		d, whole.Rows = whole, rows
	}
	d.picked, d.unpicked = picked, all.Len()-picked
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

// dataNames returns the names in f, but for those declared to be parameters.
func (r *fitReader) dataNames(f *fitFormula) []string {
	expressions := []lang.Expr{f.response, f.model}
	for _, option := range slices.Sorted(maps.Keys(f.perRow)) {
		expressions = append(expressions, f.perRow[option])
	}
	return slices.DeleteFunc(namesIn(expressions...), r.isParameter)
}

// withColumns returns the scope in which the columns of t, if there is one, are names.
func withColumns(scope *eval.Scope, t *table.Table) *eval.Scope {
	scope = scope.Open()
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
		return xslices.Indexes(all), nil
	}
	condition, err := r.known(withColumns(r.Scope, r.table), arg.Expr)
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
