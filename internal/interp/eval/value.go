package eval

import (
	"context"

	"gdsh/internal/data/table"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// Value is what an expression gives. A call that gives nothing, such as print, gives a nil Value.
type Value interface {
	// Kind names the sort of value in messages, with its article: "a vector of 3".
	Kind() string
}

// IsFormula reports whether v is a function, or has unknowns.
func IsFormula(v Value) bool {
	switch v := v.(type) {
	case *Func, *Closure:
		return true
	case Math:
		return !v.IsKnown()
	}
	return false
}

// KindOf is v.Kind(), also for a nil v.
func KindOf(v Value) string {
	if v == nil {
		return "nothing"
	}
	return v.Kind()
}

// Math is a number, a vector, a matrix or a formula of any of these shapes.
//
// Work on known values is put off until they are assigned or shown (see [Scope.Force]), so that a whole
// expression runs fused and in its stable form, and so that data keeps its name in formulas.
type Math struct {
	Node   *graph.Node
	Domain *graph.Domain // where the formula is defined, as it was typed
	Bool   bool          // its entries are true and false
	PerRow bool          // a vector with an entry per row of a matrix, from axis=1
}

// Kind implements Value.
func (m Math) Kind() string {
	switch {
	case m.Node.Shape.IsScalar() && !m.Node.IsClosed():
		return "a formula"
	case m.Node.Shape.IsScalar() && m.Bool:
		return "true or false"
	}
	return m.Node.Shape.Kind()
}

// IsKnown reports whether m, with its domain, is free of unknowns.
func (m Math) IsKnown() bool { return m.Node.IsClosed() && m.Domain.IsClosed() }

// Array returns the entries of a value that Force has computed, and nil for a formula.
func (m Math) Array() *array.Array {
	switch {
	case !m.IsKnown():
		return nil
	case m.Node.Op == op.Data:
		return m.Node.Array
	case m.Node.HasArray():
		return nil
	}
	return array.Scalar(scalarValue(context.Background(), m.Node, nil))
}

// Number returns the value x.
func Number(x float64) Math { return Numbers(array.Scalar(x), "") }

// Int returns the value k.
func Int(k int) Math { return Math{Node: graph.Int(k)} }

// Bool returns true or false.
func Bool(b bool) Math { return Math{Node: graph.Bool(b), Bool: true} }

// Numbers returns the value that refers to a, and prints in formulas as name unless that is empty.
func Numbers(a *array.Array, name string) Math {
	m := Math{Node: graph.Data(a, name)}
	if a.HasMissing() {
		data := m.Node
		if a.Rank == 0 {
			data = graph.Data(array.Vector(a.Data), name)
		}
		m.Domain = graph.Guarded(graph.Guard{Need: graph.NeedPresent, Arg: data, Text: name})
	}
	return m
}

// Text is a text.
type Text string

// Kind implements Value.
func (Text) Kind() string { return "a text" }

// Range is the numbers from Low to High, both included.
type Range struct {
	Low, High float64
	Formulas  [2]*graph.Node // the ends before rounding, for proofs, or nil
}

// Kind implements Value.
func (Range) Kind() string { return "a range" }

// List is values that make neither an array nor a table.
type List []Value

// Kind implements Value.
func (List) Kind() string { return "a list" }

// Texts returns a list of texts.
func Texts(texts []string) List {
	list := make(List, len(texts))
	for i, text := range texts {
		list[i] = Text(text)
	}
	return list
}

// Table is named columns.
type Table struct {
	*table.Table
	name string // of the variable that holds it, for its columns to print by
}

// Kind implements Value.
func (Table) Kind() string { return "a table" }

// Column is a column of a table that cannot serve as numbers: it is text, or has words among its numbers.
type Column struct{ *table.Column }

// Kind implements Value.
func (Column) Kind() string { return "a column of text" }

// ColumnValue returns c as numbers that print as name if it is numbers, and otherwise as a Column.
func ColumnValue(c *table.Column, name string) Value {
	if numbers, err := c.Numbers(); err == nil {
		return Numbers(numbers, name)
	}
	return Column{c}
}

// Cell returns one entry of a column.
func Cell(c *table.Column, row int) Value {
	if c.IsText() {
		return Text(c.Text(row))
	}
	if x, err := c.Number(row); err == nil {
		return Number(x)
	}
	return Text(c.Text(row))
}

// Row returns a row of the table as a record.
func (t Table) Row(row int) *Record {
	record := &Record{}
	for _, c := range t.Columns() {
		record.Add(c.Name(), Cell(c, row))
	}
	return record
}
