package tablefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
	if err := top.header.checkText(); err != nil {
		return nil, err
	}
	rows := o.records[top.firstRow:]
	last := o.records[len(o.records)-1]
	l.firstLine = last.line + 1 + strings.Count(strings.Join(last.cells, ""), "\n")
	if len(rows) > 0 {
		l.firstLine = rows[0].line
	}
	rows = o.fitting(rows)
	if opts.Rows > 0 {
		rows = rows[:min(opts.Rows, len(rows))]
	}
	if top.titles > 0 {
		l.note("passed over %s above the table, from line %d", prose.Count(top.titles, "line"), o.records[0].line)
	}
	if top.units.cells != nil {
		l.note("passed over the units on line %d: %s", top.units.line, prose.QuoteSome(top.units.cells))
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

// kind is what a cell holds, as far as that tells rows from other lines.
type kind uint8

const (
	missingCell kind = iota
	wordCell
	numberCell
	timeCell
)

// timeLike matches the start of a date or a time in any of the usual spellings.
var timeLike = pattern(`^(\d+:\d\d|\d{1,4}[-/.](\d\d?|\pL{3})[-/.]\d)`)

func kindOf(cell string) kind {
	var t tally
	t.add(cell)
	switch {
	case t.numbers > 0:
		return numberCell
	case t.words == 0:
		return missingCell
	case timeLike().MatchString(cell):
		return timeCell
	}
	return wordCell
}

func kindOfColumn(rows []record, j int) kind {
	var count [timeCell + 1]int
	for _, r := range rows {
		count[kindOf(r.cell(j))]++
	}
	switch {
	case count[numberCell] >= max(1, count[wordCell]+count[timeCell]):
		return numberCell
	case count[timeCell] > count[wordCell]:
		return timeCell
	}
	return wordCell
}
