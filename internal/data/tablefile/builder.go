package tablefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"gdsh/internal/base/memory"
	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/ir/array"
)

// builder gathers blocks into columns.
type builder struct {
	layout  *layout
	limit   int // on rows, or 0
	columns []draft
	lines   []int32
	odd     []oddLine
	passed  passed
}

// draft is a column while it is read.
type draft struct {
	numbers []float64
	strays  []table.Stray
	texts   []string
	excess  int // of words over numbers, among the cells that are held as text
}

// gather reads up to limit rows, or all for 0.
func gather(ctx context.Context, src source, l *layout, limit int) (*builder, error) {
	b := &builder{layout: l, limit: limit, columns: make([]draft, len(l.names))}
	if err := src.scan(ctx, l, b.add); !errors.Is(err, io.EOF) {
		return b, err
	}
	return b, nil
}

func (b *builder) add(blk *block) error {
	start, width, n := len(b.lines), len(b.columns), len(blk.lines)
	if b.limit > 0 {
		n = min(n, b.limit-start)
	}
	if (start+n)*width > maxCells {
		return fmt.Errorf("a table may have %s; load a part with rows=%d",
			prose.Count(maxCells, "cell"), maxCells/width)
	}
	if err := b.reserve(start+n, blk.progress); err != nil {
		return err
	}
	b.lines = append(b.lines, blk.lines[:n]...)
	b.passed = passed{b.passed.comments + blk.passed.comments, b.passed.headings + blk.passed.headings}
	if n > 0 {
		b.addNumbers(blk.numbers, start)
		b.addWords(blk.words, start)
	}
	for _, o := range blk.odd {
		o.above += start
		if b.limit == 0 || o.above < b.limit {
			b.odd = append(b.odd, o)
		}
	}
	if b.isFull() {
		return io.EOF
	}
	return nil
}

func (b *builder) isFull() bool { return b.limit > 0 && len(b.lines) == b.limit }

// fewRows is the room that a wide table gets while its rows so far are too few to judge its length by.
const fewRows = 32

// reserve makes room for the rows that the whole file seems to have, so that columns are seldom copied.
func (b *builder) reserve(rows int, progress float64) error {
	if rows <= cap(b.lines) {
		return nil
	}
	room := max(1.02*float64(rows+1)/progress, 1.25*float64(cap(b.lines))) // the header takes its share too
	if rows < fewRows/2 {
		room = min(room, fewRows)
	}
	capacity := max(rows, int(min(room, float64(maxCells/len(b.columns)))))
	if b.limit > 0 {
		capacity = min(capacity, b.limit)
	}
	if memory.Reserve(capacity*len(b.columns)) != nil { // the first rows may be shorter than the rest
		capacity = min(capacity, 2*rows)
		if err := memory.Reserve(capacity * len(b.columns)); err != nil {
			return err
		}
	}
	b.lines = withCapacity(b.lines, capacity)
	for j := range b.columns {
		if c := &b.columns[j]; b.layout.isText[j] {
			c.texts = withCapacity(c.texts, capacity)
		} else {
			c.numbers = withCapacity(c.numbers, capacity)
		}
	}
	return nil
}

// withCapacity differs from slices.Grow in leaving the spare memory untouched, so that it costs nothing until used.
func withCapacity[T any](values []T, capacity int) []T {
	return append(make([]T, 0, capacity), values...)
}

func (b *builder) addNumbers(byRow []float64, start int) {
	width := len(b.columns)
	for j := range b.columns {
		c := &b.columns[j]
		if b.layout.isText[j] {
			c.texts = c.texts[:len(b.lines)]
			continue
		}
		c.numbers = c.numbers[:len(b.lines)]
		added := c.numbers[start:]
		for i := range added {
			added[i] = byRow[i*width+j]
		}
	}
}

func (b *builder) addWords(words []word, start int) {
	for _, w := range words {
		c, row := &b.columns[w.column], start+int(w.row)
		if row >= len(b.lines) {
			return
		}
		if w.isNumber {
			c.excess--
		} else {
			c.excess++
		}
		if b.layout.isText[w.column] {
			c.texts[row] = w.text
		} else {
			c.strays = append(c.strays, table.Stray{Row: row, Line: int(b.lines[row]), Text: w.text})
		}
	}
}

// correctTypes makes text of the columns with more words than numbers, and reports whether that changed any.
func (b *builder) correctTypes() bool {
	changed := false
	for j, c := range b.columns {
		if !b.layout.isText[j] && len(c.strays) == 0 {
			continue
		}
		excess := c.excess + len(c.strays) // a stray is NaN among the numbers
		for _, x := range c.numbers {
			if !array.IsMissing(x) {
				excess--
			}
		}
		changed = changed || excess > 0 != b.layout.isText[j]
		b.layout.isText[j] = excess > 0
	}
	return changed
}

func (b *builder) table(source string) (*File, error) {
	columns := make([]*table.Column, len(b.columns))
	for j, c := range b.columns {
		if name := b.layout.names[j]; b.layout.isText[j] {
			columns[j] = table.Texts(name, slices.Clip(c.texts))
		} else {
			explain := explainer(source, j, name)
			for k := range c.strays {
				c.strays[k].Explain = explain
			}
			columns[j] = table.Numbers(name, slices.Clip(c.numbers)).WithStrays(c.strays)
		}
	}
	t, err := table.New(columns...)
	if err != nil {
		return nil, err
	}
	if b.passed.comments > 0 {
		b.layout.note("passed over %s among the rows", prose.Count(b.passed.comments, "comment line"))
	}
	if b.passed.headings > 0 {
		b.layout.note("passed over %s among the rows", prose.Count(b.passed.headings, "repeated header line"))
	}
	return &File{t.From(source, b.lines), b.layout.notes}, nil
}

// explainer returns what says why a cell of column j is no number.
func explainer(source string, j int, name string) func(table.Stray) error {
	return func(s table.Stray) error {
		problem := "is not a number; correct it, or write NA for a missing value"
		if isNumber(s.Text) {
			problem = `depends on which mark is the decimal one; load with decimal="." or decimal=","`
		}
		return fmt.Errorf("%s, line %d, column %d (%s): %s %s",
			source, s.Line, j+1, prose.Quote(name), prose.Quote(s.Text), problem)
	}
}
