package tablefile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gdsh/internal/base/prose"
)

// outline is the first records of a file, with the shape of their table.
type outline struct {
	shape
	records  []record // without comments
	comments []record
}

// top is how a table begins. The records between titles and firstRow are the header and then units.
type top struct {
	titles   int    // records above the table
	header   record // without cells if there is none
	firstRow int
}

// findTop reaches up from the start of the run to the first row that is like it, so that a damaged row cuts nothing
// off. Like rows above the run's own header are settings or a smaller table.
func (o *outline) findTop(run int, opts Options) (top, error) {
	switch {
	case opts.Header != nil && *opts.Header:
		return o.headerAt(0)
	case opts.Header != nil, o.key < 0 && len(opts.Names) > 0:
		return top{}, nil
	case o.key < 0:
		isHeader := func(r record) bool { return o.fits(r) && (r.extent() > 1 || o.least == 1) }
		return o.headerAt(max(0, slices.IndexFunc(o.records, isHeader)))
	}
	first := o.firstRow(0)
	header := o.headerAbove(first)
	if own := o.headerAbove(o.firstRow(run)); own > first {
		r, apart := o.records[own], o.opensParagraph(own) || !o.fits(o.records[own-1])
		if header < 0 && (apart || o.couldNameTable(r)) ||
			apart && o.couldNameTable(r) && r.text() != o.records[header].text() {
			header = own
		}
	}
	if header < 0 {
		return o.withoutHeader(first, len(opts.Names) > 0)
	}
	return o.headerAt(header)
}

// firstRow returns the position of the first record from start on that is as like the rows as any is.
func (o *outline) firstRow(start int) int {
	first, fewest := start, math.MaxInt
	for i := start; i < len(o.records) && fewest > 0; i++ {
		if l := o.compare(o.records[i]); o.fits(o.records[i]) && l.figures > 0 && l.words < fewest {
			first, fewest = i, l.words
		}
	}
	return first
}

// gapAbove reports whether an empty line sets record i apart from the one before.
func (o *outline) gapAbove(i int) bool {
	return 0 < i && i < len(o.records) && o.records[i].line > o.records[i-1].nextLine()
}

// opensParagraph is gapAbove for a gap that means something, as it does not in a file with double spacing.
func (o *outline) opensParagraph(i int) bool { return o.gapAbove(i) && !o.gapAbove(i+1) }

// headerAbove returns the position of the line of words with the most names, among the lines of the table's width
// right above a row, or -1. Over units, numbers are names too. The lower wins a tie, unless it could be a row.
func (o *outline) headerAbove(row int) int {
	start := row
	for start > 0 && o.fits(o.records[start-1]) {
		start--
	}
	best, most := -1, 0
	for i := start; i < row; i++ {
		r, overUnits := o.records[i], o.holdsUnits(i+1)
		l := o.compare(r)
		if i > start && o.holdsUnits(i) || !overUnits && (l.words == 0 || l.figures > 0 && hasNumber(r)) {
			continue
		}
		names := countNames(r)
		if best < 0 || names > most || names == most && (overUnits || !o.couldBeRow(i)) {
			best, most = i, names
		}
	}
	return best
}

var plainName = pattern(`^\pL[\pL\d_ ]*(?: [(\[].*)?$`)

// couldBeRow reports whether the line of words at i may be a row with stray words, under another such line.
func (o *outline) couldBeRow(i int) bool {
	if o.least > 1 || o.opensParagraph(i) {
		return o.compare(o.records[i]).words < o.least && !o.opensParagraph(i)
	}
	// Over a single column, only its wording tells a title from a name. WriteCSV quotes a name with spaces.
	above, name := o.records[i-1], o.records[i].cell(0)
	title, _, _ := strings.Cut(above.cell(0), " (")
	isTitle := !above.isQuoted() && strings.Contains(title, " ")
	comesAgain := slices.ContainsFunc(o.records[i+1:], func(r record) bool { return r.cell(0) == name })
	return !isTitle || !plainName().MatchString(name) || comesAgain
}

// headerAt returns the top of a table that record i names. Units follow it, and after them any line with words over
// figures and none over text, such as a logger's "Avg,Max".
func (o *outline) headerAt(i int) (top, error) {
	t := top{titles: i, header: o.withRowNames(i), firstRow: i + 1}
	if !o.pad && len(t.header.cells) < o.least {
		return top{}, o.misfit(t.header)
	}
	for ; t.firstRow < len(o.records); t.firstRow++ {
		r := o.records[t.firstRow]
		l := o.compare(r)
		describes := t.firstRow > i+1 && o.least > 1 && o.fits(r) && l.words == r.count(isPresent) && l.isWords()
		if !describes && !o.holdsUnits(t.firstRow) {
			break
		}
	}
	return t, nil
}

// withoutHeader settles a table above whose row i no line of its width is plainly a header.
func (o *outline) withoutHeader(i int, named bool) (top, error) {
	for i > 0 && o.fits(o.records[i-1]) && !o.gapAbove(i) {
		i--
	}
	first := o.records[i]
	if !named && (o.compare(first).words > 0 || o.holdsLabels(first)) {
		option := "header=true or header=false"
		if i > 0 {
			option = "skip=" + strconv.Itoa(first.line-1) + ", and " + option
		}
		return top{}, errorAt(first.line, "this line is not quite like the rest, so it may be a header or a row; "+
			"load with %s", option)
	}
	if header := o.commentedHeader(first.line - 1); i == 0 || header.cells != nil && !named {
		return top{titles: i, header: header, firstRow: i}, nil
	}
	for _, header := range []record{o.withSpacesInNames(i - 1), o.withRowNames(i - 1)} {
		if len(header.cells) != len(o.records[i-1].cells) {
			return top{titles: i - 1, header: header, firstRow: i}, nil
		}
	}
	if o.belongsToTable(i - 1) {
		return top{}, o.misfit(o.records[i-1])
	}
	return top{titles: i, firstRow: i}, nil
}

// holdsLabels reports whether the numbers of a row may be names: over the wells of a plate, as in ",1,2,3", or years,
// as in "country,2019,2020" if the last row is not so too.
func (o *outline) holdsLabels(r record) bool {
	isYear := func(cell string) bool {
		year, err := strconv.Atoi(cell)
		return err == nil && 1800 <= year && year <= 2200
	}
	isYears := func(r record) bool { return r.count(isYear) == r.count(isNumber) }
	hasCorner := o.kinds[0] == wordCell && r.cell(0) == ""
	return r.count(isNumber) > 1 && slices.Contains(o.kinds, wordCell) &&
		(hasCorner || isYears(r) && !isYears(o.records[len(o.records)-1]))
}

// belongsToTable reports whether record i, which is just above the rows and does not fit, may be a damaged row or
// header rather than a title.
func (o *outline) belongsToTable(i int) bool {
	r, l := o.records[i], o.compare(o.records[i])
	switch {
	case o.opensParagraph(i+1) && r.count(startsWithDigit) < r.extent():
		return false
	case l.figures > l.words, i > 0 && o.fits(o.records[i-1]) && (l.words == 0 || o.isDamagedRow(r)):
		return true
	case r.extent() > 1 && o.separator != blanks:
		return !hasNumber(r) || l.words == 0
	}
	hasFraction := func(r record) bool { return strings.Contains(r.raw, ".") }
	return o.separator == ',' && slices.Equal(o.kinds, []kind{numberCell, numberCell}) && // or one, with decimal commas
		!slices.ContainsFunc(o.records[i+1:], hasFraction)
}

// misfit explains that a line above the rows cannot name their columns.
func (o *outline) misfit(r record) error {
	advice := ""
	switch {
	case len(r.cells) == 1:
		advice = `; if it names the only column, load with separator="none"`
	case len(r.cells) > o.most && o.separator != blanks:
		advice = "; if the rows leave out empty cells at their end, load with pad=true"
	case len(r.cells) < o.least && o.separator == ',':
		advice = "; if the numbers have decimal commas, save the file with semicolons between cells"
	}
	return errorAt(r.line, "this line has %s, but the rows below have %d; "+
		"load with skip=%d to pass over it, and names=[...] to name the columns%s",
		prose.Count(len(r.cells), "cell"), o.least, r.line, advice)
}
