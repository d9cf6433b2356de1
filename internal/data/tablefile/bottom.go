package tablefile

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/prose"
)

// oddLine is a line below the header that is not plainly a row. Whether it is one depends on what follows it.
type oddLine struct {
	above, line int   // the number of rows above it, and its own line
	err         error // why it cannot be a row; nil if it was read as one
	endsTable   bool  // it is a remark, wherever it stands
	isLabelled  bool  // it starts with a word in place of a figure, or with the name of a statistic
	namesTable  bool
	statistic   string // that name
}

// isPlainRow reports whether the first figure that a line should have, and has anything for, is there.
func (s *shape) isPlainRow(r record) bool {
	if s.key < 0 {
		return true
	}
	if s.key > 0 && isStatistic(r.cell(r.margin())) {
		return false
	}
	for j := s.key; j < s.most; j++ {
		if cell := r.cell(j); s.kinds[j].isFigure() && isPresent(cell) {
			return startsWithDigit(cell) || isNumber(cell)
		}
	}
	return false
}

func (l *layout) judge(r record, above int) oddLine {
	odd := oddLine{above: above, line: r.line, err: l.checkFit(r)}
	if odd.err != nil {
		odd.endsTable = l.key >= 0 && l.most > 1 && !l.isDamagedRow(r)
		return odd
	}
	if label := r.cell(r.margin()); isStatistic(label) {
		odd.statistic = strings.Clone(label)
	}
	odd.isLabelled = l.key == 0 && kindOf(r.cell(0)) == wordCell || odd.statistic != ""
	odd.namesTable = l.couldNameTable(r)
	if like := l.compare(r); odd.isLabelled && l.kinds[0] == numberCell && like.isWords() {
		odd.endsTable = like.words > 1 || r.extent() == 1 && l.most > 1
	}
	return odd
}

func (l *layout) checkFit(r record) error {
	if r.fault != nil || l.fits(r) {
		return r.fault
	}
	cells, advice := len(r.cells),
		"write NA where a value is missing, or load with pad=true if it is the last cells that are left out"
	if r.extent() > l.most {
		cells, advice = r.extent(),
			"put quotes around a cell that holds the separator, or load with skip= if the table starts further down"
	}
	return errorAt(r.line, "this row has %s, but the table has %s; %s",
		prose.Count(cells, "cell"), prose.Count(l.most, "column"), advice)
}

// findBottom returns the number of rows in the table, and the first line below it or 0. The table ends at the header
// of a smaller one, and before that at a remark which no plain row follows. A line above that does not fit is an error.
func (b *builder) findBottom() (rows, line int, err error) {
	rows, odd := len(b.lines), b.odd
	if k := slices.IndexFunc(odd, b.opensSmallerTable); k >= 0 && !b.isFull() {
		rows, line, odd = odd[k].above, odd[k].line, odd[:k]
	}
	next := rows // the rows from here on are odd ones
	for _, o := range slices.Backward(odd) {
		if o.err == nil {
			next--
		}
		if o.above != next || o.above == 0 || b.isFull() {
			break
		}
		if o.endsTable || o.isLabelled && b.isSetApart(o) {
			rows, line = o.above, o.line
		}
	}
	for _, o := range odd {
		switch {
		case o.err == nil || line > 0 && o.line >= line:
		case o.above > 0 && b.layout.separator != sheetCells:
			return 0, 0, fmt.Errorf("%w (rows=%d reads only what is above it)", o.err, o.above)
		default:
			return 0, 0, o.err
		}
	}
	return rows, line, nil
}

// isSetApart reports whether a line is further from the last row than that is from the one before.
func (b *builder) isSetApart(o oddLine) bool {
	return o.above > 1 && int32(o.line)-b.lines[o.above-1] > b.lines[o.above-1]-b.lines[o.above-2]
}

// opensSmallerTable reports whether a line is a header, with fewer rows right below it than there are above.
// A gap comes before it, or before its title.
func (b *builder) opensSmallerTable(o oddLine) bool {
	below := len(b.lines) - o.above - 1
	if !o.namesTable || below == 0 || below >= o.above || int(b.lines[o.above+1]) > o.line+1 {
		return false
	}
	k, _ := slices.BinarySearchFunc(b.odd, o.line, func(o oddLine, line int) int { return o.line - line })
	return b.isSetApart(o) || k > 0 && b.odd[k-1].line == o.line-1 && b.odd[k-1].endsTable
}

// checkSummary looks at the last rows if they are labelled as statistics, and refuses a total of the rows above them.
// A mean only gets a note, as a table that was saved with one must open again.
func (b *builder) checkSummary() error {
	rows, summary := len(b.lines), []oddLine(nil)
	for _, o := range slices.Backward(b.odd) {
		if o.above != rows-1 || o.statistic == "" {
			break
		}
		rows, summary = o.above, append(summary, o)
	}
	for _, o := range summary {
		isMean, label := isAmong(means, o.statistic), prose.Quote(o.statistic)
		if rows < 2 { // then the data themselves are labelled like statistics
			rows = o.above
		}
		agrees := func(c draft) bool { return sumsUp(c.numbers, rows, o.above, isMean) }
		switch {
		case rows < 2 || !slices.ContainsFunc(b.columns, agrees):
		case isMean:
			b.layout.note("the row %s on line %d holds the means of the rows above, and is read as one of them; "+
				"load with rows=%d to leave it out", label, o.line, rows)
		case isAmong(totals, o.statistic):
			return errorAt(o.line, "the row %s holds the totals of the rows above; "+
				"load with rows=%d to leave it out, or rows=%d to keep it", label, rows, len(b.lines))
		}
	}
	return nil
}

// sumsUp reports whether the number at a position is the sum or the mean of the first few, to within rounding.
func sumsUp(numbers []float64, few, position int, asMean bool) bool {
	if position >= len(numbers) {
		return false
	}
	present := slices.DeleteFunc(slices.Clone(numbers[:few]), math.IsNaN)
	want := floats.Sum(present)
	if asMean {
		want /= float64(len(present))
	}
	return math.Abs(want-numbers[position]) < 0.01*math.Abs(want)
}
