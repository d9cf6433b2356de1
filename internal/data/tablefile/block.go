package tablefile

import (
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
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
	label    string // the first cell of the last row that has one
	comments int
	progress float64 // roughly the share of the file that ends with this block
	ending

	// Kept for the next chunk.
	buffer []byte
	reader *recordReader
}

type word struct {
	row, column int32
	isNumber    bool // it counts as a number when the column's type is decided
	text        string
}

func (b *block) reset(l *layout, progress float64) {
	if b.layout == nil {
		b.layout, b.interned = l, map[string]string{}
		for _, n := range l.notations {
			b.marks = append(b.marks, n.shortMark())
		}
	}
	clear(b.interned)
	b.lines, b.numbers, b.words = b.lines[:0], b.numbers[:0], b.words[:0]
	b.comments, b.progress, b.ending = 0, progress, ending{}
}

// add parses a record, unless it is above the table, empty or a comment, or cannot be a row.
func (b *block) add(r record) {
	l, width, extent := b.layout, len(b.marks), r.extent()
	switch {
	case r.line < l.firstLine || extent == 0:
		return
	case r.isComment(l.separator, width):
		b.comments++
		return
	case r.fault != nil:
		b.reject(r, r.fault)
		return
	case extent > width:
		b.reject(r, errorAt(r.line, "this row has %s, but the table has %s; "+
			"put quotes around a cell that holds the separator, or load with skip= if the table starts further down",
			prose.Count(extent, "cell"), prose.Count(width, "column")))
		return
	case len(r.cells) < width && !l.pad:
		b.reject(r, errorAt(r.line, "this row has %s, but the table has %s; "+
			"write NA where a value is missing, or load with pad=true if it is the last cells that are left out",
			prose.Count(len(r.cells), "cell"), prose.Count(width, "column")))
		return
	}
	earlierWords := len(b.words)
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
	b.label = r.cells[r.margin()]
	b.judgeRow(row, b.words[earlierWords:], extent)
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
		cell = strings.Clone(cell) // or it would keep its whole line in memory
		text = textOf(cell)
		b.interned[cell] = text
	}
	b.words = append(b.words, word{int32(len(b.lines)), int32(column), reading != notNumber, text})
	return math.NaN()
}
