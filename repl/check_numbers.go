package repl

import (
	"slices"

	"gdsh/autodiff/gradcheck"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// checkNumbers judges a claim that is the numbers which other code computed at the points in at.
func checkNumbers(c *eval.Call, f *eval.Func, opts gradcheck.Options) (*gradcheck.Report, error) {
	roots := slices.Concat(f.Params(), f.Roots())
	if opts.Upstream != nil {
		roots = append(roots, (*graph.Function)(opts.Upstream).Roots()...)
	}
	at, err := readNumbers(c, c.Option("at"), f, func(name string) bool {
		return slices.ContainsFunc(graph.Vars(roots...), func(v *graph.Node) bool { return v.Name == name })
	})
	if err != nil {
		return nil, err
	}
	claims, err := readNumbers(c, c.Args[1], f, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	return gradcheck.CheckAt(c.Context(), public(f), at, claims, opts)
}

// readNumbers returns the wanted fields of a record or columns of a table. Anything else is for the parameters of f.
func readNumbers(c *eval.Call, arg *eval.Arg, f *eval.Func, isWanted func(string) bool) ([]gradcheck.Value, error) {
	value, err := arg.Value()
	if err != nil {
		return nil, err
	}
	record, byName := value.(*eval.Record)
	if t, ok := value.(eval.Table); ok {
		record, byName = &eval.Record{}, true
		for _, column := range t.Columns() {
			record.Add(column.Name(), eval.ColumnValue(column, ""))
		}
	}
	if !byName {
		return numbersInOrder(c, arg, f, value)
	}
	var values []gradcheck.Value
	for _, field := range record.Fields {
		if !isWanted(field.Name) {
			continue
		}
		v, err := field.Value()
		if err != nil {
			return nil, err
		}
		entries, err := knownNumbers(c, v, arg.Span())
		if err != nil {
			return nil, err
		}
		values = append(values, valueOf(field.Name, entries))
	}
	return values, nil
}

// numbersInOrder reads the value of one parameter, or a vector with an entry for each of several numbers.
func numbersInOrder(c *eval.Call, arg *eval.Arg, f *eval.Func, v eval.Value) ([]gradcheck.Value, error) {
	entries, err := knownNumbers(c, v, arg.Span())
	if err != nil {
		return nil, err
	}
	names := f.ParamNames()
	if len(names) == 1 {
		return []gradcheck.Value{valueOf(names[0], entries)}, nil
	}
	if entries.Rank != 1 || len(entries.Data) != len(names) {
		return nil, arg.Errorf("the function has %d variables, so these numbers need their names", len(names)).
			WithHint("write {%s: ..., %s: ...}", lang.QuoteName(names[0]), lang.QuoteName(names[1]))
	}
	values := make([]gradcheck.Value, len(names))
	for i, name := range names {
		values[i] = gradcheck.Value{Name: name, Entries: entries.Data[i : i+1]}
	}
	return values, f.CheckOrder(arg.Span(), "{}", ": ")
}

func knownNumbers(c *eval.Call, v eval.Value, at lang.Span) (*array.Array, error) {
	if eval.IsFormula(v) {
		return nil, lang.Errorf(at, "with at, the points and the claim must be numbers, and this has a formula").
			WithHint("a formula is checked everywhere without at, or in ranges with over")
	}
	return c.Array(v, at)
}

func valueOf(name string, a *array.Array) gradcheck.Value {
	return gradcheck.Value{Name: name, Shape: []int{a.Rows, a.Cols}[:a.Rank], Entries: a.Data}
}
