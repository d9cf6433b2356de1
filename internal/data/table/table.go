// Package table holds named columns of numbers or text, and lays them out for a terminal.
package table

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/prose"
)

// Table is an immutable list of equally long columns with distinct names.
type Table struct {
	columns []*Column
	byName  map[string]*Column
	source  string  // the file it came from, if any
	lines   []int32 // each row's line in source, or else its position before rows were picked; may be nil
}

// New returns a table of the given columns.
func New(columns ...*Column) (*Table, error) {
	if len(columns) == 0 {
		return nil, errors.New("a table needs at least one column")
	}
	t := &Table{columns: slices.Clone(columns), byName: make(map[string]*Column, len(columns))}
	for _, c := range columns {
		if t.byName[c.name] != nil {
			return nil, fmt.Errorf("two columns are named %s", prose.Quote(c.name))
		}
		if c.Len() != t.Len() {
			return nil, fmt.Errorf("column %s has %s, but column %s has %d",
				prose.Quote(c.name), prose.Count(c.Len(), "row"), prose.Quote(columns[0].name), t.Len())
		}
		t.byName[c.name] = c
	}
	return t, nil
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.columns[0].Len() }

// Columns returns the columns in order. The caller must not change the slice.
func (t *Table) Columns() []*Column { return t.columns }

// Names returns the names of the columns in order.
func (t *Table) Names() []string {
	names := make([]string, len(t.columns))
	for j, c := range t.columns {
		names[j] = c.name
	}
	return names
}

// Column returns the column of that name, if there is one.
func (t *Table) Column(name string) (*Column, bool) {
	c, ok := t.byName[norm.NFC.String(name)]
	return c, ok
}

// PickColumns returns a table of the named columns, in the order given.
func (t *Table) PickColumns(names ...string) (*Table, error) {
	columns := make([]*Column, len(names))
	for j, name := range names {
		c, ok := t.Column(name)
		if !ok {
			return nil, fmt.Errorf("the table has no column %s; it has %s",
				prose.Quote(name), prose.QuoteSome(t.Names()))
		}
		columns[j] = c
	}
	picked, err := New(columns...)
	if err != nil {
		return nil, err
	}
	return picked.From(t.source, t.lines), nil
}

// PickRows returns a table of the rows at the given positions, which count from 0 and may repeat.
func (t *Table) PickRows(rows []int) (*Table, error) {
	lines := make([]int32, len(rows))
	for k, i := range rows {
		if i < 0 || i >= t.Len() {
			return nil, fmt.Errorf("there is no row %d in a table of %s", i, prose.Count(t.Len(), "row"))
		}
		lines[k] = int32(t.line(i))
	}
	columns := make([]*Column, len(t.columns))
	for j, c := range t.columns {
		columns[j] = c.pick(rows)
	}
	picked, err := New(columns...)
	if err != nil {
		return nil, err
	}
	return picked.From(t.source, lines), nil
}

// From returns the table with the file that it came from and each row's line there, for [Table.Locate].
func (t *Table) From(source string, lines []int32) *Table {
	return &Table{columns: t.columns, byName: t.byName, source: source, lines: lines}
}

// Locate says where a row came from, for messages: "line 12 of heights.csv", or "row 10" for a table made in memory.
// Picking rows does not change the answer.
func (t *Table) Locate(row int) string {
	if t.source == "" {
		return fmt.Sprintf("row %d", t.line(row))
	}
	return fmt.Sprintf("line %d of %s", t.line(row), t.source)
}

func (t *Table) line(row int) int {
	if t.lines == nil {
		return row
	}
	return int(t.lines[row])
}
