package tablefile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/prose"
)

// layout is what the first records of a file say about all of it.
type layout struct {
	separator separator
	firstLine int // rows start here
	pad       bool
	names     []string
	isText    []bool
	notations []notation
	notes     []string
}

// cell returns the trimmed cell j, or "" past the end of the record.
func (r record) cell(j int) string {
	if j >= len(r.cells) {
		return ""
	}
	return trim(r.cells[j])
}

func findLayout(sample []record, sep separator, opts Options) (*layout, error) {
	l := &layout{separator: sep, pad: opts.Pad || sep == sheetCells}
	o := newOutline(sample, sep, l.pad)
	switch {
	case len(o.records) == 0 && opts.Skip > 0:
		return nil, fmt.Errorf("there is no table after the %s that skip= passes over", prose.Count(opts.Skip, "line"))
	case len(o.records) == 0:
		return nil, errors.New("there is no table: the file is empty, or holds only comments")
	case o.width > maxColumns:
		return nil, fmt.Errorf("a table may have %s, and this has %d", prose.Count(maxColumns, "column"), o.width)
	}
	top, err := o.findTop(opts)
	if err != nil {
		return nil, err
	}
	rows := o.records[top.firstRow:]
	l.firstLine = o.records[len(o.records)-1].line + 1
	if len(rows) > 0 {
		l.firstLine = rows[0].line
	}
	if opts.Rows > 0 {
		rows = rows[:min(opts.Rows, len(rows))]
	}
	if top.titles > 0 {
		l.note("passed over %s above the table, from line %d", prose.Count(top.titles, "line"), o.records[0].line)
	}
	if err := l.name(top.header, o, opts.Names); err != nil {
		return nil, err
	}
	l.isText = make([]bool, len(l.names))
	for j := range l.isText {
		l.isText[j] = tallyColumn(rows, j).isText()
	}
	l.notations = findNotations(rows, l.isText, sep, opts.Decimal)
	return l, nil
}

func (l *layout) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// name settles how many columns there are, and their names. header has no cells if the file has none.
func (l *layout) name(header record, o *outline, given []string) error {
	width := max(o.used, header.extent())
	if len(given) > 0 {
		if len(given) < width || len(given) > max(width, o.width) {
			return fmt.Errorf("names= has %s, but the table has %s",
				prose.Count(len(given), "name"), prose.Count(width, "column"))
		}
		if header.cells != nil {
			l.note("names= replaces the header on line %d", header.line)
		}
		l.names = given
		return nil
	}
	l.names = make([]string, width)
	taken := make(map[string]bool, width)
	for j := range l.names {
		l.names[j] = norm.NFC.String(textOf(header.cell(j)))
		taken[l.names[j]] = true
	}
	uses := make(map[string]int, width)
	var renamed []string
	for j, name := range l.names {
		uses[name]++
		switch {
		case name == "":
			l.names[j] = freeName("c"+strconv.Itoa(j+1), 1, taken)
		case uses[name] > 1:
			l.names[j] = freeName(name, uses[name], taken)
			renamed = append(renamed, l.names[j])
		}
	}
	if len(renamed) > 0 {
		l.note("repeated names in the header became %s", prose.QuoteSome(renamed))
	}
	return nil
}

// freeName takes the first free name from the nth on of name, name_2, name_3 and so on.
func freeName(name string, nth int, taken map[string]bool) string {
	for ; ; nth++ {
		candidate := name
		if nth > 1 {
			candidate += "_" + strconv.Itoa(nth)
		}
		if !taken[candidate] {
			taken[candidate] = true
			return candidate
		}
	}
}

// tally counts cells that are not missing.
type tally struct{ numbers, words int }

func (t *tally) add(cell string) {
	if _, short := readShort(cell, '.'); short || isNumber(cell) {
		t.numbers++
	} else if !isMissingWord(cell) {
		t.words++
	}
}

// isText is the one rule for a column's type.
func (t tally) isText() bool { return t.words > t.numbers }

func tallyColumn(rows []record, j int) tally {
	var t tally
	for _, r := range rows {
		t.add(r.cell(j))
	}
	return t
}

func hasNumber(r record) bool { return slices.ContainsFunc(r.cells, isNumber) }
