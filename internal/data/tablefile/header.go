package tablefile

import (
	"bytes"
	"slices"
	"strconv"

	"gdsh/internal/base/prose"
)

// top is how a table begins.
type top struct {
	titles   int    // records above the table
	header   record // without cells if there is none
	units    record // likewise
	firstRow int
}

func (o *outline) findTop(opts Options) (top, error) {
	switch {
	case opts.Header != nil && *opts.Header:
		return o.headerAt(0)
	case opts.Header != nil, o.measured == 0 && len(opts.Names) > 0:
		return top{}, nil
	case o.measured == 0:
		isHeader := func(r record) bool { return o.fits(r) && (r.extent() > 1 || o.used == 1) }
		return o.headerAt(max(0, slices.IndexFunc(o.records, isHeader)))
	}
	first := o.firstRow(0)
	header := o.headerAbove(first)
	if own := o.headerAbove(o.firstRow(o.run.from)); own > first && o.startsAnotherTable(own, header) {
		header = own
	}
	if header < 0 {
		return o.withoutHeader(first, len(opts.Names) > 0)
	}
	return o.headerAt(header)
}

// startsAnotherTable reports whether the line of words at i names a table of its own, so that the like rows above it
// are settings or a smaller table. Under an earlier header, one word could be a stray and the same words a repeat.
func (o *outline) startsAnotherTable(i, earlier int) bool {
	setApart := o.gapAbove(i) && !o.gapAbove(i+1) || !o.fits(o.records[i-1])
	namesAll := o.measured > 1 && countNames(o.records[i]) >= o.used
	if earlier < 0 {
		return setApart || namesAll
	}
	return setApart && namesAll && !slices.Equal(o.records[i].cells, o.records[earlier].cells)
}

// headerAbove returns the position of the line of words with the most names, among the lines of the table's width
// right above a row, or -1. In a tie the upper one wins if the lower could be a row with stray words.
func (o *outline) headerAbove(row int) int {
	start := row
	for start > 0 && o.fits(o.records[start-1]) {
		start--
	}
	best, most := -1, 0
	for i := start; i < row; i++ {
		r := o.records[i]
		t := o.likeness(r)
		if t.words == 0 || t.numbers > 0 && hasNumber(r) {
			continue
		}
		if i > start && o.holdsUnits(i) {
			if best < 0 || countNames(o.records[i-1]) >= most {
				best, most = i-1, countNames(o.records[i-1])
			}
			continue
		}
		couldBeRow := (t.words < o.used || o.used == 1) && (!o.gapAbove(i) || o.gapAbove(i+1))
		if names := countNames(r); names > most || names == most && !couldBeRow {
			best, most = i, names
		}
	}
	return best
}

// countNames counts the different cells of a record.
func countNames(r record) int {
	seen := map[string]bool{}
	for j := range r.cells {
		if cell := r.cell(j); !isMissingWord(cell) || j == 0 && cell == "" { // pandas and R leave the index unnamed
			seen[cell] = true
		}
	}
	if r.hashed && len(seen) > 1 {
		return len(seen) - 1 // it may be a comment that happens to have the table's width
	}
	return len(seen)
}

func (o *outline) headerAt(i int) (top, error) {
	header := o.records[i]
	if o.hasRowNames(i) {
		header.cells = slices.Insert(slices.Clone(header.cells), 0, "")
	}
	if !o.pad && len(header.cells) < o.used {
		return top{}, o.misfit(header)
	}
	return o.under(top{titles: i, header: header, firstRow: i + 1}), nil
}

// under moves the top of a table past a row of units.
func (o *outline) under(t top) top {
	if t.firstRow < len(o.records) && o.holdsUnits(t.firstRow) {
		t.units = o.records[t.firstRow]
		t.firstRow++
	}
	return t
}

// withoutHeader settles a table above whose first row no line of its width is plainly a header.
func (o *outline) withoutHeader(i int, named bool) (top, error) {
	for i > 0 && o.fits(o.records[i-1]) && !o.gapAbove(i) {
		i--
	}
	first := o.records[i]
	hasCorner := o.kinds[0] == wordCell && first.cell(0) == "" // as over the wells of a plate: ,1,2,3
	if !named && (o.likeness(first).words > 0 || o.holdsYears(first) || hasCorner && o.measured > 1) {
		option := "header=true or header=false"
		if i > 0 {
			option = "skip=" + strconv.Itoa(first.line-1) + ", and " + option
		}
		return top{}, errorAt(first.line, "this line is not quite like the rest, so it may be a header or a row; "+
			"load with %s", option)
	}
	if header := o.commentedHeader(first, named); i == 0 || header.cells != nil {
		return top{titles: i, header: header, firstRow: i}, nil
	}
	above := o.records[i-1]
	if names := o.namesWithSpaces(above); names != nil {
		above.cells = names
		return top{titles: i - 1, header: above, firstRow: i}, nil
	}
	switch {
	case o.hasRowNames(i - 1):
		return o.headerAt(i - 1)
	case o.belongsToTable(i - 1):
		return top{}, o.misfit(above)
	}
	return top{titles: i, firstRow: i}, nil
}

// belongsToTable reports whether record i, which is just above the rows and does not fit, may be a damaged row or
// header rather than a title.
func (o *outline) belongsToTable(i int) bool {
	r := o.records[i]
	t := o.likeness(r)
	switch {
	case o.gapAbove(i+1) && !o.gapAbove(i+2) && countFigures(r) < r.extent():
		return false
	case t.numbers > t.words:
		return true
	case r.extent() > 1 && o.sep != blanks:
		return !hasNumber(r) || t.words == 0
	}
	hasFraction := func(r record) bool { return bytes.ContainsRune(firstLine(r.raw), '.') }
	mayBeOneColumn := o.sep == ',' && o.used == 2 && o.measured == 2 && // with decimal commas
		!slices.ContainsFunc(o.records[i+1:], hasFraction)
	return mayBeOneColumn || i > 0 && o.fits(o.records[i-1]) && (t.words == 0 || r.repaired)
}

// misfit explains that a line above the rows cannot name their columns.
func (o *outline) misfit(r record) error {
	advice := ""
	switch {
	case len(r.cells) == 1:
		advice = `; if it names the only column, load with separator="none"`
	case len(r.cells) > o.width && o.sep != blanks:
		advice = "; if the rows leave out empty cells at their end, load with pad=true"
	case len(r.cells) < o.used && o.sep == ',':
		advice = "; if the numbers have decimal commas, save the file with semicolons between cells"
	}
	return errorAt(r.line, "this line has %s, but the rows below have %d; "+
		"load with skip=%d to pass over it, and names=[...] to name the columns%s",
		prose.Count(len(r.cells), "cell"), o.used, r.line, advice)
}
