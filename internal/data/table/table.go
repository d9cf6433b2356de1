// Package table holds named columns of numbers or text, reads them from the files people really have,
// writes them as CSV and lays them out for a terminal.
package table

import (
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/base/prose"
)

// Table is an immutable list of equally long columns with distinct names.
type Table struct {
	columns []*Column
	byName  map[string]*Column
	source  string  // the file it came from, if any
	lines   []int32 // each row's line in source, or else its position before rows were picked; may be nil
	notes   []string
}

// New returns a table of the given columns.
func New(columns ...*Column) (*Table, error) {
	if len(columns) == 0 {
		return nil, errors.New("a table needs at least one column")
	}
	t := &Table{columns: slices.Clone(columns), byName: make(map[string]*Column, len(columns))}
	for _, c := range columns {
		if t.byName[c.name] != nil {
			return nil, fmt.Errorf("two columns are named %s", quote(c.name))
		}
		if c.Len() != t.Len() {
			return nil, fmt.Errorf("column %s has %s, but column %s has %d",
				quote(c.name), prose.Count(c.Len(), "row"), quote(columns[0].name), t.Len())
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
	c, ok := t.byName[normalName(name)]
	return c, ok
}

// PickColumns returns a table of the named columns, in the order given.
func (t *Table) PickColumns(names ...string) (*Table, error) {
	columns := make([]*Column, len(names))
	for j, name := range names {
		c, ok := t.Column(name)
		if !ok {
			return nil, fmt.Errorf("the table has no column %s; it has %s", quote(name), quoteSome(t.Names()))
		}
		columns[j] = c
	}
	picked, err := New(columns...)
	if err != nil {
		return nil, err
	}
	picked.source, picked.lines = t.source, t.lines
	return picked, nil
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
	picked.source, picked.lines = t.source, lines
	return picked, nil
}

// Notes returns a sentence for each thing Load passed over or renamed, for the user to see.
func (t *Table) Notes() []string { return t.notes }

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
