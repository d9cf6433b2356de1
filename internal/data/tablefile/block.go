package tablefile

import (
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
)

// block is a run of parsed rows on its way into the columns.
type block struct {
	layout   *layout
	marks    []byte    // by column: the decimal mark for readShort
	lines    []int32   // by row
	numbers  []float64 // one row after another
	words    []word    // the cells of text columns, and strays
	interned map[string]string
	odd      []oddLine
	passed   passed
	progress float64 // roughly the share of the file that ends with this block
}

// passed counts the lines that were passed over among the rows.
type passed struct{ comments, headings int }

type word struct {
	row, column int32
	isNumber    bool // it counts as a number when the column's type is decided
	text        string
}

func newBlock(l *layout) *block {
	return &block{layout: l, marks: xslices.Map(l.notations, notation.shortMark), interned: map[string]string{}}
}

func (b *block) reset(progress float64) {
	clear(b.interned)
	b.lines, b.numbers, b.words = b.lines[:0], b.numbers[:0], b.words[:0]
	b.odd, b.passed, b.progress = b.odd[:0], passed{}, progress
}

// add parses a record, unless it is empty or a comment, repeats the heading, or cannot be a row.
func (b *block) add(r record) {
	l, width, extent := b.layout, len(b.marks), r.extent()
	switch fits := r.fault == nil && l.fits(r); {
	case r.line < l.firstLine || extent == 0:
		return
	case r.isComment(l.separator, width):
		b.passed.comments++
		return
	case fits && l.isPlainRow(r):
	case l.key >= 0 && l.compare(r).words > 0 && l.heading[r.text()]:
		b.passed.headings++
		return
	case fits:
		b.odd = append(b.odd, l.judge(r, len(b.lines)))
	default:
		if last := len(b.odd) - 1; last < 0 || b.odd[last].above < len(b.lines) { // the first in a row decides
			b.odd = append(b.odd, l.judge(r, len(b.lines)))
		}
		return
	}
	start := len(b.numbers)
	b.numbers = slices.Grow(b.numbers, width)[:start+width]
	row := b.numbers[start:]
	for j, cell := range r.cells[:extent] {
		x, ok := readShort(cell, b.marks[j])
		if !ok || l.isText[j] {
			x = b.readCell(trim(cell), j)
		}
		row[j] = x
	}
	for j := extent; j < width; j++ {
		row[j] = array.Missing()
	}
	b.lines = append(b.lines, int32(r.line))
}

// readCell returns a cell's value. For a word it returns NaN, and keeps the word.
func (b *block) readCell(cell string, column int) float64 {
	if isMissingWord(cell) {
		return array.Missing()
	}
	x, reading := b.layout.notations[column].read(cell)
	if reading == oneNumber && !b.layout.isText[column] {
		return x
	}
	text, seen := b.interned[cell]
	if !seen {
		cell = strings.Clone(cell) // or it would keep its whole chunk in memory
		text = textOf(cell)
		b.interned[cell] = text
	}
	b.words = append(b.words, word{int32(len(b.lines)), int32(column), reading != notNumber, text})
	return math.NaN()
}
