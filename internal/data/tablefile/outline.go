// Finding the table. It is the longest run of like rows, named by the line of words above it.
//
// The run shows how wide the table is, and which of its columns hold numbers or times. The table reaches up from there
// to the first row that is like those, so that a damaged row cuts nothing off: it is reported in its turn. Where the
// table ends is settled while it is read (see footer.go).

package tablefile

import (
	"math"
	"slices"
	"strings"
)

// outline is the shape of a file's first records.
type outline struct {
	records  []record // without comments
	comments []record
	sep      separator
	pad      bool
	run      run
	width    int    // the number of cells in the run
	used     int    // that, less the cells after a trailing separator
	kinds    []kind // of most cells in each column
	measured int    // how many columns hold numbers or times
}

// run is the records from one position up to another.
type run struct{ from, to int }

func (r run) len() int { return r.to - r.from }

// longestRun returns the longest stretch of records of the commonest shape: one number of cells, with figures or
// without. A line counts by its figures times their share of its cells, and at least as a setting such as
// "Gain,5" does. So a few rows outweigh many settings. A tie goes to the later.
func longestRun(records []record) run {
	type shape struct {
		cells      int
		hasFigures bool
	}
	shapes, weights := make([]shape, len(records)), map[shape]int{}
	var usual shape
	for i, r := range records {
		figures := countFigures(r)
		shapes[i] = shape{len(r.cells), figures > 0}
		weights[shapes[i]] += max(1, 2*figures*figures/len(r.cells))
		if weights[shapes[i]] >= weights[usual] {
			usual = shapes[i]
		}
	}
	var best run
	from := 0
	for i, s := range shapes {
		if s != usual {
			from = i + 1
		} else if i+1-from >= best.len() {
			best = run{from, i + 1}
		}
	}
	return best
}

// countFigures counts the cells that begin as a number or a time does.
func countFigures(r record) (count int) {
	for j := range r.cells {
		if cell := strings.TrimLeft(r.cell(j), "+-−."); cell != "" && '0' <= cell[0] && cell[0] <= '9' {
			count++
		}
	}
	return count
}

func newOutline(sample []record, sep separator, pad bool) *outline {
	o := &outline{sep: sep, pad: pad}
	plain := withoutHashed(sample)
	if len(plain) == 0 {
		return o
	}
	o.width = len(plain[longestRun(plain).from].cells)
	for _, r := range plain {
		if pad || len(r.cells) == o.width {
			o.used = max(o.used, r.extent())
		}
	}
	o.width = max(o.width, o.used)
	for _, r := range sample {
		if r.isComment(sep, o.used) {
			o.comments = append(o.comments, r)
		} else {
			o.records = append(o.records, r)
			if o.fits(r) {
				o.used = max(o.used, r.extent())
			}
		}
	}
	o.run = longestRun(o.records)
	o.findKinds()
	return o
}

// findKinds judges the columns from the run on. Times set rows apart only in a table that has numbers too.
func (o *outline) findKinds() {
	rows := o.fitting(o.records[o.run.from:])
	first := slices.IndexFunc(rows, hasNumber)
	if first < 0 {
		return
	}
	kinds := make([]kind, o.used)
	for j := range kinds {
		kinds[j] = kindOfColumn(rows[first:], j)
	}
	if slices.Contains(kinds, numberCell) {
		o.kinds = kinds
		o.measured = len(slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return k == wordCell }))
	}
}

func (o *outline) fits(r record) bool {
	return o.pad || len(r.cells) >= o.used && r.extent() <= o.width
}

func (o *outline) fitting(records []record) []record {
	return slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !o.fits(r) })
}

// likeness counts the cells of a record that are of their column's kind as numbers, and the others as words.
// Columns of text do not count.
func (o *outline) likeness(r record) (t tally) {
	for j, wanted := range o.kinds {
		switch k := kindOf(r.cell(j)); {
		case wanted == wordCell || k == missingCell:
		case k == wanted:
			t.numbers++
		default:
			t.words++
		}
	}
	return t
}

// firstRow returns the position of the first record from start on that is as like the rows as any is.
func (o *outline) firstRow(start int) int {
	first, fewest := start, math.MaxInt
	for i := start; i < len(o.records) && fewest > 0; i++ {
		if t := o.likeness(o.records[i]); o.fits(o.records[i]) && t.numbers > 0 && t.words < fewest {
			first, fewest = i, t.words
		}
	}
	return first
}

// gapAbove reports whether an empty line sets record i apart from the one before.
func (o *outline) gapAbove(i int) bool {
	if i == 0 || i == len(o.records) {
		return false
	}
	above := o.records[i-1]
	return o.records[i].line > above.line+1+strings.Count(strings.Join(above.cells, ""), "\n")
}
