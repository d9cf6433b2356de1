package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/memory"
	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
)

// Renamed returns the column under another name.
func (c *Column) Renamed(name string) *Column {
	renamed := *c
	renamed.name = norm.NFC.String(name)
	return &renamed
}

// With returns the table with c in place of its column of that name, or else after the last.
func (t *Table) With(c *Column) (*Table, error) {
	if c.Len() != t.Len() {
		return nil, fmt.Errorf("the table has %s, and column %s has %d",
			prose.Count(t.Len(), "row"), prose.Quote(c.name), c.Len())
	}
	columns := slices.Clone(t.columns)
	if j := slices.Index(columns, t.byName[c.name]); j >= 0 {
		columns[j] = c
	} else {
		columns = append(columns, c)
	}
	with, err := New(columns...)
	if err != nil {
		return nil, err
	}
	return with.From(t.source, t.lines), nil
}

// Concat returns the rows of tables one under another. Their columns must have the same names, in any order.
func Concat(tables ...*Table) (*Table, error) {
	if len(tables) == 0 {
		return nil, errors.New("there are no tables to join")
	}
	first, rows := tables[0], 0
	for k, t := range tables {
		isNew := func(c *Column) bool { return first.byName[c.name] == nil }
		if len(t.columns) != len(first.columns) || slices.ContainsFunc(t.columns, isNew) {
			return nil, fmt.Errorf("%s has the columns %s, and %s has %s",
				first.called(0), prose.QuoteSome(first.Names()), t.called(k), prose.QuoteSome(t.Names()))
		}
		rows += t.Len()
	}
	if rows*len(first.columns) > array.MaxLen {
		return nil, fmt.Errorf("a table may have %s", prose.Count(array.MaxLen, "cell"))
	}
	if err := memory.Reserve(2 * rows * len(first.columns)); err != nil { // text takes two words
		return nil, err
	}
	columns := make([]*Column, len(first.columns))
	for j, c := range first.columns {
		parts := xslices.Map(tables, func(t *Table) *Column { return t.byName[c.name] })
		text := slices.IndexFunc(parts, func(c *Column) bool { return c.IsText() && c.present() > 0 })
		numeric := slices.IndexFunc(parts, func(c *Column) bool { return !c.IsText() && c.present() > 0 })
		switch {
		case text >= 0 && numeric >= 0:
			return nil, fmt.Errorf("column %s is text in %s, and numbers in %s",
				prose.Quote(c.name), tables[text].called(text), tables[numeric].called(numeric))
		case text >= 0:
			columns[j] = Texts(c.name, slices.Concat(xslices.Map(parts, (*Column).Texts)...))
		default:
			columns[j] = concatNumbers(parts, rows)
		}
	}
	return New(columns...)
}

// called names the table that has position k among others.
func (t *Table) called(k int) string { return cmp.Or(t.source, fmt.Sprintf("table %d", k+1)) }

// concatNumbers joins columns that are numeric or empty.
func concatNumbers(parts []*Column, rows int) *Column {
	numbers := make([]float64, 0, rows)
	var strays []Stray
	for _, c := range parts {
		for _, s := range c.strays {
			s.Row += len(numbers)
			strays = append(strays, s)
		}
		if c.IsText() {
			numbers = append(numbers, slices.Repeat([]float64{array.Missing()}, c.Len())...)
		} else {
			numbers = append(numbers, c.numbers.Data...)
		}
	}
	return Numbers(parts[0].name, numbers).WithStrays(strays)
}
