package repl

import (
	"gdsh/internal/data/table"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/sym/format"
)

// spareName returns name, with underscores added while a variable of f has it.
func spareName(f *eval.Func, name string) string {
	for f.Param(name) != nil {
		name += "_"
	}
	return name
}

func newTable(columns ...*table.Column) (eval.Value, error) {
	t, err := table.New(columns...)
	return eval.Table{Table: t}, err
}

// pointColumns returns a column for each entry of the variables of f, with a row for each point.
func pointColumns(f *eval.Func, points [][]float64) []*table.Column {
	columns := make([]*table.Column, f.Len())
	for j := range columns {
		entries := make([]float64, len(points))
		for i, x := range points {
			entries[i] = x[j]
		}
		columns[j] = table.Numbers(format.EntryName(f.Function, j), entries)
	}
	return columns
}

// pointRecord returns the point x as a record of the variables of f.
func pointRecord(f *eval.Func, x []float64) *eval.Record {
	record := &eval.Record{}
	for i, value := range display.SplitPoint(f.Function, x) {
		record.Add(f.Params()[i].Name, eval.Numbers(value, ""))
	}
	return record
}
