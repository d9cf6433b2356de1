// Finding the table. It is the longest run of like rows, named by the line of words above it.
//
// The run gives the table its shape: how wide it is, and which columns hold figures, that is numbers or times. Every
// other line is then judged by what it has in those columns. One with only words there is a heading or a remark, and
// may be passed over. One with figures is a row, and an error if it does not fit. top.go applies this above the run,
// and bottom.go below.

package tablefile

import (
	"slices"
	"strings"
)

// shape is what the rows of a table have in common.
type shape struct {
	separator   separator
	pad         bool
	least, most int    // cells in a row; they differ by those after a trailing separator
	kinds       []kind // of most cells in each column
	key         int    // the first column of figures, or -1 in a table without numbers
}

// kind is what a cell holds, as far as that tells rows from other lines.
type kind uint8

const (
	missingCell kind = iota
	wordCell
	numberCell
	timeCell
)

func (k kind) isFigure() bool { return k == numberCell || k == timeCell }

// timeLike matches the start of a date or a time in any of the usual spellings.
var timeLike = pattern(`^(\d+:\d\d|\d{1,4}[-/.](\d\d?|\pL{3})[-/.]\d)`)

func kindOf(cell string) kind {
	switch _, short := readShort(cell, '.'); {
	case short || isNumber(cell):
		return numberCell
	case isMissingWord(cell):
		return missingCell
	case timeLike().MatchString(cell):
		return timeCell
	}
	return wordCell
}

// startsWithDigit is the quick test for a figure. It looks past a sign and a decimal point.
func startsWithDigit(cell string) bool {
	for _, r := range cell {
		if r != '-' && r != '+' && r != '−' && r != '.' {
			return '0' <= r && r <= '9'
		}
	}
	return false
}

// longestRun returns the ends of the longest stretch of records of the commonest form: one number of cells, with
// figures or without. A line counts by its figures times their share of its cells, and at least as a setting such as
// "Gain,5" does. So a few rows outweigh many settings. A tie goes to the later.
func longestRun(records []record) (from, to int) {
	type form struct {
		cells      int
		hasFigures bool
	}
	type stretch struct{ from, to, weight int }
	totals, longest := map[form]int{}, map[form]stretch{}
	var usual, previous form
	var current stretch
	for i, r := range records {
		figures := r.count(startsWithDigit)
		f, weight := form{len(r.cells), figures > 0}, max(1, 2*figures*figures/len(r.cells))
		if f != previous {
			current, previous = stretch{from: i}, f
		}
		current.to, current.weight = i+1, current.weight+weight
		if current.weight >= longest[f].weight {
			longest[f] = current
		}
		totals[f] += weight
		if totals[f] >= totals[usual] {
			usual = f
		}
	}
	return longest[usual].from, longest[usual].to
}

// measure sets the width from some records that are no comments.
func (s *shape) measure(records []record) {
	from, _ := longestRun(records)
	s.most = len(records[from].cells)
	for _, r := range records {
		if s.pad || len(r.cells) == s.most {
			s.least = max(s.least, r.extent())
		}
	}
	s.most = max(s.most, s.least)
}

// findKinds judges the columns by the run that the records start with, or by them all if it has no number.
// Times are figures only in a table with numbers too.
func (s *shape) findKinds(records []record, run int) {
	rows := s.fitting(records[:run])
	if !slices.ContainsFunc(rows, hasNumber) {
		rows = s.fitting(records)
	}
	rows = rows[max(0, slices.IndexFunc(rows, hasNumber)):]
	s.kinds, s.key = make([]kind, s.most), -1
	for j := range s.kinds {
		var count [timeCell + 1]int
		for _, r := range rows {
			count[kindOf(r.cell(j))]++
		}
		switch {
		case count[missingCell] == len(rows):
		case count[numberCell] >= count[wordCell]+count[timeCell]:
			s.kinds[j] = numberCell
		case count[timeCell] > count[wordCell]:
			s.kinds[j] = timeCell
		default:
			s.kinds[j] = wordCell
		}
	}
	if slices.Contains(s.kinds, numberCell) {
		s.key = slices.IndexFunc(s.kinds, kind.isFigure)
	}
}

func (s *shape) fits(r record) bool {
	return (s.pad || len(r.cells) >= s.least) && r.extent() <= s.most
}

func (s *shape) fitting(records []record) []record {
	return slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !s.fits(r) })
}

// likeness counts what a line has in the columns of figures: those of the right kind, and words in their place.
type likeness struct{ figures, words int }

func (l likeness) isWords() bool { return l.figures == 0 && l.words > 0 }

func (s *shape) compare(r record) (l likeness) {
	for j, wanted := range s.kinds[:min(len(s.kinds), len(r.cells))] {
		if !wanted.isFigure() {
			continue
		}
		switch kindOf(r.cell(j)) {
		case missingCell:
		case wanted:
			l.figures++
		default:
			l.words++
		}
	}
	return l
}

// isDamagedRow reports whether a line that does not fit is too like the rows to be passed over.
func (s *shape) isDamagedRow(r record) bool {
	l := s.compare(r)
	switch {
	case l.figures > 0:
		return l.figures > l.words || len(r.cells) >= s.least || startsWithDigit(r.cell(0))
	case r.fault != nil && strings.Contains(r.raw, `"`): // its cells are unknown
		return true
	}
	return l.words == 0 && len(r.cells) > 1
}

// couldNameTable reports whether a line has a word of its own over every column, and over several of figures.
// A row with stray words hardly ever does.
func (s *shape) couldNameTable(r record) bool {
	l := s.compare(r)
	return l.figures == 0 && l.words > 1 && countNames(r) >= r.extent()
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

func hasNumber(r record) bool { return slices.ContainsFunc(r.cells, isNumber) }
