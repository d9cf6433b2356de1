package tablefile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/ir/array"
)

// errEnoughRows ends a scan that has the rows it was asked for.
var errEnoughRows = errors.New("enough rows")

// builder gathers blocks into columns.
type builder struct {
	layout   *layout
	limit    int // on rows, or 0
	columns  []draft
	lines    []int32
	label    string // of the last row
	comments int
	ending
}

// draft is a column while it is read.
type draft struct {
	numbers []float64
	strays  []table.Stray
	texts   []string
	words   tally // of the cells that are held as text
}

func newBuilder(l *layout, limit int) *builder {
	return &builder{layout: l, limit: limit, columns: make([]draft, len(l.names))}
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
	b.reserve(start+n, blk.progress)
	b.lines = append(b.lines, blk.lines[:n]...)
	b.comments += blk.comments
	if n == len(blk.lines) && n > 0 {
		b.label = blk.label
	}
	if n > 0 {
		b.addNumbers(blk.numbers, start)
		b.addWords(blk.words, start)
	}
	err := b.follow(blk.ending, start)
	switch {
	case b.limit > 0 && len(b.lines) == b.limit && (b.misfit == nil || b.misfit.above >= b.limit):
		return errEnoughRows
	case err != nil && b.misfit.above > 0 && b.layout.separator != sheetCells:
		return fmt.Errorf("%w (rows=%d reads only what is above it)", err, b.misfit.above)
	}
	return err
}

// fewRows is the room that a wide table gets while its rows so far are too few to judge its length by.
const fewRows = 32

// reserve makes room for the rows that the whole file seems to have, so that columns are seldom copied.
func (b *builder) reserve(rows int, progress float64) {
	if rows <= cap(b.lines) {
		return
	}
	room := max(1.02*float64(rows+1)/progress, 1.25*float64(cap(b.lines))) // the header takes its share too
	if rows < fewRows/2 {
		room = min(room, fewRows)
	}
	capacity := max(rows, int(min(room, float64(maxCells/len(b.columns)))))
	if b.limit > 0 {
		capacity = min(capacity, b.limit)
	}
	b.lines = withCapacity(b.lines, capacity)
	for j := range b.columns {
		if c := &b.columns[j]; b.layout.isText[j] {
			c.texts = withCapacity(c.texts, capacity)
		} else {
			c.numbers = withCapacity(c.numbers, capacity)
		}
	}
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
			c.words.numbers++
		} else {
			c.words.words++
		}
		if b.layout.isText[w.column] {
			c.texts[row] = w.text
		} else {
			c.strays = append(c.strays, table.Stray{Row: row, Line: int(b.lines[row]), Text: w.text})
		}
	}
}

// correctTypes sets the layout's column types by all the rows, and reports whether that changed any.
func (b *builder) correctTypes() bool {
	changed := false
	for j, c := range b.columns {
		if !b.layout.isText[j] && len(c.strays) == 0 {
			continue
		}
		all := c.words
		all.numbers -= len(c.strays)
		all.numbers += countPresent(c.numbers)
		changed = changed || all.isText() != b.layout.isText[j]
		b.layout.isText[j] = all.isText()
	}
	return changed
}

func countPresent(numbers []float64) int {
	n := 0
	for _, x := range numbers {
		if !array.IsMissing(x) {
			n++
		}
	}
	return n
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
	if b.comments > 0 {
		b.layout.note("passed over %s among the rows", prose.Count(b.comments, "comment line"))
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

func (b *builder) checkTotals() error {
	if !b.endsInTotals() {
		return nil
	}
	rows := len(b.lines)
	return errorAt(int(b.lines[rows-1]), "the last row, %s, holds the totals of the rows above; "+
		"load with rows=%d to leave it out, or rows=%d to keep it", prose.Quote(trim(b.label)), rows-1, rows)
}

// endsInTotals reports whether the last row is labelled as a total, and is one in some column, to within rounding.
func (b *builder) endsInTotals() bool {
	last := len(b.lines) - 1
	return last >= 2 && isTotalLabel(trim(b.label)) && slices.ContainsFunc(b.columns, func(c draft) bool {
		if c.numbers == nil {
			return false
		}
		sum := 0.0
		for _, x := range c.numbers[:last] {
			if !math.IsNaN(x) {
				sum += x
			}
		}
		return math.Abs(sum-c.numbers[last]) < 0.01*math.Abs(sum)
	})
}
