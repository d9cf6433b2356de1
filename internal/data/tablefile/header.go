// Finding the header. Most records have the table's width, and those show which columns are numeric. The rows start
// no later than the first record with numbers in most of them. Above it, the header is the record that has words over
// the numeric columns and the most distinct names; whatever precedes the header is a title. Nothing below the header
// is ever passed over, so a row of units stays in the table and is reported as stray words.

package tablefile

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gdsh/internal/base/prose"
)

// outline is the shape of a file's first records.
type outline struct {
	records  []record // without comments
	comments []record
	sep      separator
	pad      bool
	width    int   // the usual number of cells
	used     int   // that, less the cells after a trailing separator
	numeric  []int // the columns of numbers
}

// top is how a table begins.
type top struct {
	titles   int    // records above the table
	header   record // without cells if there is none
	firstRow int
}

func newOutline(sample []record, sep separator, pad bool) *outline {
	o := &outline{sep: sep, pad: pad}
	plain := withoutHashed(sample)
	o.width = usualWidth(plain)
	for _, r := range plain {
		if pad {
			o.width = max(o.width, r.extent())
		}
		if pad || len(r.cells) == o.width {
			o.used = max(o.used, r.extent())
		}
	}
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
	if first := slices.IndexFunc(o.records, func(r record) bool { return o.fits(r) && hasNumber(r) }); first >= 0 {
		for j := range o.used {
			if t := tallyColumn(o.records[first:], j); t.numbers > 0 && !t.isText() {
				o.numeric = append(o.numeric, j)
			}
		}
	}
	return o
}

func (o *outline) fits(r record) bool {
	return o.pad || len(r.cells) >= o.used && r.extent() <= o.width
}

// overNumbers counts what a record has in the numeric columns.
func (o *outline) overNumbers(r record) tally {
	var t tally
	for _, j := range o.numeric {
		t.add(r.cell(j))
	}
	return t
}

func (o *outline) findTop(opts Options) (top, error) {
	switch {
	case opts.Header != nil && *opts.Header:
		return o.headerAt(0)
	case opts.Header != nil, len(o.numeric) == 0 && len(opts.Names) > 0:
		return top{}, nil
	case len(o.numeric) == 0:
		isHeader := func(r record) bool { return o.fits(r) && (r.extent() > 1 || o.used == 1) }
		return o.headerAt(max(0, slices.IndexFunc(o.records, isHeader)))
	}
	if i := o.bestHeader(); i >= 0 {
		return o.headerAt(i)
	}
	return o.withoutHeader(len(opts.Names) > 0)
}

func (o *outline) headerAt(i int) (top, error) {
	header := o.records[i]
	if !o.pad && len(header.cells) < o.used {
		return top{}, o.misfit(header)
	}
	return top{titles: i, header: header, firstRow: i + 1}, nil
}

// bestHeader returns the position of the header among the records above the numbers, or -1.
func (o *outline) bestHeader() int {
	best, bestScore := -1, 0
	for i, r := range o.records {
		t := o.overNumbers(r)
		if o.fits(r) && (2*t.numbers > len(o.numeric) || t.numbers > 0 && distinctCells(r) > 2) {
			break
		}
		if !o.fits(r) || t.numbers > 0 || t.words == 0 {
			continue
		}
		score := distinctCells(r)
		if score > 0 && r.cell(0) == "" {
			score++ // the unnamed index that pandas and R write
		}
		if r.hashed && score > 1 {
			score-- // it may be a comment that happens to have the table's width
		}
		if score > bestScore || score == bestScore && o.gapAbove(i) && !o.gapAbove(i+1) {
			best, bestScore = i, score
		}
	}
	return best
}

func distinctCells(r record) int {
	seen := map[string]bool{}
	for j := range r.cells {
		if cell := r.cell(j); !isMissingWord(cell) {
			seen[cell] = true
		}
	}
	return len(seen)
}

// gapAbove reports whether an empty line sets record i apart from the one before.
func (o *outline) gapAbove(i int) bool {
	if i == 0 || i == len(o.records) {
		return false
	}
	above := o.records[i-1]
	return o.records[i].line > above.line+1+strings.Count(strings.Join(above.cells, ""), "\n")
}

// withoutHeader settles a table above whose numbers no line is plainly a header.
func (o *outline) withoutHeader(named bool) (top, error) {
	i := slices.IndexFunc(o.records, o.fits)
	first := o.records[i]
	if t := o.overNumbers(first); !named && (t.words > 0 || o.holdsYears(first)) {
		option := "header=true or header=false"
		if i > 0 {
			option = "skip=" + strconv.Itoa(first.line-1) + ", and " + option
		}
		return top{}, errorAt(first.line, "this line mixes words and numbers, so it may be a header or a row; "+
			"load with %s", option)
	}
	if i == 0 {
		return top{header: o.commentedHeader(first, named)}, nil
	}
	above := o.records[i-1]
	if names := o.namesWithSpaces(above); names != nil {
		above.cells = names
		return top{titles: i - 1, header: above, firstRow: i}, nil
	}
	if o.gapAbove(i) && above.extent() == 1 && !hasNumber(above) {
		return top{titles: i, firstRow: i}, nil
	}
	return top{}, o.misfit(above)
}

var namePatterns = [...]func() *regexp.Regexp{
	pattern(`\S+( \S+)*`),               // Body height   Body weight
	pattern(`\S+( [(\[][^)\]]*[)\]])?`), // Height (cm) Weight (kg)
}

// namesWithSpaces returns one name a column from a line that blanks cut into too many, or nil if it cannot.
func (o *outline) namesWithSpaces(r record) []string {
	if o.sep != blanks || o.used == 1 {
		return nil
	}
	line, _, _ := bytes.Cut(bytes.TrimSpace(r.raw), []byte{'\n'})
	if strings.HasSuffix(r.cell(0), ":") { // Data: y x
		_, line, _ = bytes.Cut(line, []byte{':'})
	}
	for _, name := range namePatterns {
		names := name().FindAllString(string(line), -1)
		if len(names) == o.used && !slices.ContainsFunc(names, isNumber) {
			return names
		}
	}
	return nil
}

// holdsYears reports whether a record looks like "country, 2019, 2020" and the next does not.
func (o *outline) holdsYears(r record) bool {
	isYears := func(r record) bool {
		return !slices.ContainsFunc(o.numeric, func(j int) bool {
			year, err := strconv.Atoi(r.cell(j))
			return err != nil || year < 1800 || year > 2200
		})
	}
	return len(o.numeric) > 1 && len(o.numeric) < o.used && isYears(r) && !isYears(o.records[len(o.records)-1])
}

// commentedHeader returns the names in a comment like NumPy's "# x y" right above the first row, if there is one.
func (o *outline) commentedHeader(first record, named bool) record {
	k := slices.IndexFunc(o.comments, func(r record) bool { return r.line == first.line-1 })
	if k < 0 || named {
		return record{}
	}
	header := record{line: first.line - 1, cells: slices.Clone(o.comments[k].cells)}
	if header.cells[0] = strings.TrimLeft(header.cell(0), "# "); header.cells[0] == "" && o.sep == blanks {
		header.cells = header.cells[1:]
	}
	if header.extent() != o.used || hasNumber(header) || o.used == 1 && strings.Contains(header.cell(0), " ") {
		return record{}
	}
	return header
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
