package builtin

import (
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/lang"
)

func tables() []eval.Builtin {
	const group = "Tables"
	const times = ` from since to each date or time. since is the earliest date, or 0:00:00, unless given. ` +
		`format reads spellings other than ISO's, as in "%d/%m/%Y".`
	return []eval.Builtin{{
		Signature: "with(table, ...=)", Group: group, Run: with,
		Doc: "The table with columns added or replaced, each given as name=values, in which its columns are names. " +
			"One number or text fills a column.",
		Example: `with([{x: 1}, {x: 2}], y=x^2, batch="A")`,
	}, {
		Signature: "summary(table)", Group: group, Run: summary,
		Doc:     "A row for each column: its kind, its counts of cells, and the mean, sd, min, median and max.",
		Example: "summary([{x: 1}, {x: 2}])",
	}, {
		Signature: "days(times, since=, format=)", Group: group, Run: elapsed(86400),
		Doc: "The days" + times, Example: `days(["2024-02-28", "2024-03-01"])`,
	}, {
		Signature: "seconds(times, since=, format=)", Group: group, Run: elapsed(1),
		Doc: "The seconds" + times, Example: `seconds(["0:14:16", "0:29:16"])`,
	}}
}

func tableArg(arg *eval.Arg) (*table.Table, error) {
	v, err := arg.Value()
	t, ok := v.(eval.Table)
	if err != nil || ok {
		return t.Table, err
	}
	refusal := arg.Errorf("this must be a table, and it is %s", eval.KindOf(v))
	if record, isRecord := v.(*eval.Record); isRecord && record.Result != nil {
		return nil, refusal.WithHint("a result shows its own report: type its name alone")
	}
	return nil, refusal
}

func summary(c *eval.Call) (eval.Value, error) {
	t, err := tableArg(c.Args[0])
	if err != nil {
		return nil, err
	}
	ctx := c.Context()
	rows, err := parallel.Abandonable(ctx, func() (*table.Table, error) { return t.Summary(ctx) })
	return eval.Table{Table: rows}, err
}

func with(c *eval.Call) (eval.Value, error) {
	t, err := tableArg(c.Args[0])
	if err != nil {
		return nil, err
	}
	for name, arg := range c.Options() {
		v, err := amongColumns(c.Scope, t, arg.Expr).Eval(arg.Expr)
		if err != nil {
			return nil, err
		}
		column, err := columnOf(c, name, v, t.Len(), arg.Span())
		if err == nil {
			t, err = t.With(column)
		}
		if err != nil {
			return nil, eval.Locate(err, arg.Span())
		}
	}
	return eval.Table{Table: t}, nil
}

// amongColumns returns the scope in which the names in e stand for the columns of t, except for the t in t.x.
func amongColumns(scope *eval.Scope, t *table.Table, e lang.Expr) *eval.Scope {
	outer, owners := scope, map[string]bool{}
	var names []string
	lang.Inspect(e, func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.Name:
			names = append(names, n.Name)
		case *lang.Field:
			if owner, ok := n.X.(*lang.Name); ok {
				owners[owner.Name] = outer.Lookup(owner.Name) != nil
			}
		}
		return true
	})
	for _, name := range names {
		if column, ok := t.Column(name); ok && !owners[name] {
			scope = scope.Bind(name, eval.ColumnValue(column, lang.QuoteName(name)))
		}
	}
	return scope
}

// columnOf returns texts or numbers as a column, which a single one fills.
func columnOf(c *eval.Call, name string, v eval.Value, rows int, at lang.Span) (*table.Column, error) {
	switch v := v.(type) {
	case eval.Column:
		return v.Renamed(name), nil
	case eval.Text:
		return table.Texts(name, slices.Repeat([]string{string(v)}, rows)), nil
	}
	if texts, ok := eval.TextsOf(v); ok {
		return table.Texts(name, texts), nil
	}
	a, err := c.Array(v, at)
	switch {
	case err != nil:
		return nil, err
	case a.Rank == 0:
		return table.Numbers(name, slices.Repeat(a.Data, rows)), nil
	case a.Cols != 1:
		return nil, lang.Errorf(at, "a column is a vector, and this is %s", v.Kind())
	}
	return table.Numbers(name, a.Data), nil
}

// concatTables stacks the arguments if the first is a table or a list of them. Otherwise it returns nil.
func concatTables(c *eval.Call) (eval.Value, error) {
	var parts []*table.Table
	for _, arg := range c.Args {
		v, err := arg.Value()
		if err != nil {
			return nil, err
		}
		items, isList := v.(eval.List)
		if !isList || len(items) == 0 {
			items = eval.List{v}
		}
		for _, item := range items {
			switch t, isTable := item.(eval.Table); {
			case isTable:
				parts = append(parts, t.Table)
			case parts == nil:
				return nil, nil
			default:
				return nil, arg.Errorf("only tables go under a table, and this is %s", eval.KindOf(item))
			}
		}
	}
	if c.CountOption("axis", 0, 0, 1) != 0 {
		return nil, c.Option("axis").Errorf("tables are stacked only downwards").
			WithHint("with(t, y=u.y) adds a column")
	}
	t, err := table.Concat(parts...)
	return eval.Table{Table: t}, err
}

// elapsed returns the built-in that measures times in a unit of so many seconds.
func elapsed(unit float64) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		format := c.TextOption("format", "")
		texts, single, err := timeTexts(c.Args[0], format != "")
		if err != nil {
			return nil, err
		}
		times, err := parallel.Abandonable(c.Context(), func() (table.Times, error) {
			return table.ReadTimes(texts, format)
		})
		if err != nil {
			return nil, eval.Locate(err, c.Args[0].Span())
		}
		origin, err := readOrigin(c, times, format, single)
		if err != nil {
			return nil, err
		}
		values := times.Since(origin)
		for i, seconds := range values {
			if !array.IsMissing(seconds) {
				values[i] = seconds / unit
			}
		}
		if single {
			return eval.Number(values[0]), nil
		}
		return eval.Numbers(array.Vector(values), ""), nil
	}
}

// timeTexts evaluates one text or several. Given a format, numbers such as 20240131 are texts too.
func timeTexts(arg *eval.Arg, hasFormat bool) (texts []string, single bool, err error) {
	v, err := arg.Value()
	if err != nil {
		return nil, false, err
	}
	if text, ok := v.(eval.Text); ok {
		return []string{string(text)}, true, nil
	}
	if texts, ok := eval.TextsOf(v); ok {
		return texts, false, nil
	}
	if !hasFormat {
		return nil, false, arg.Errorf("this must be dates or times, and it is %s", eval.KindOf(v)).
			WithHint(`for numbers such as 20240131, give format="%%Y%%m%%d"`)
	}
	a, err := arg.Array()
	if err != nil {
		return nil, false, err
	}
	return table.Numbers("", a.Data).Texts(), a.Rank == 0, nil
}

// readOrigin reads the option since, in the format or as ISO writes it.
func readOrigin(c *eval.Call, times table.Times, format string, single bool) (table.Time, error) {
	arg := c.Option("since")
	switch {
	case arg == nil && single && !times.Clock:
		return table.Time{}, c.Args[0].Errorf("one date needs another to count from").WithHint(`add since="2024-01-01"`)
	case arg == nil:
		return times.Origin(), nil
	}
	text, err := arg.Text()
	if err != nil {
		return table.Time{}, err
	}
	since, err := table.ReadTimes([]string{text}, format)
	if iso, ok := table.ISOTimes([]string{text}); err != nil && ok {
		since, err = iso, nil
	}
	switch {
	case err != nil:
		return table.Time{}, eval.Locate(err, arg.Span())
	case since.Clock != times.Clock || text == "":
		return table.Time{}, arg.Errorf("since must be a date for dates, and a clock time for clock times")
	}
	return since.Cells[0], nil
}
