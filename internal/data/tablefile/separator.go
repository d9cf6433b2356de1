package tablefile

import (
	"cmp"
	"slices"
	"strings"
)

// separator is what stands between the cells of a row.
type separator byte

const (
	blanks      separator = ' '  // any run of spaces and tabs
	noSeparator separator = 0x1f // one column: the ASCII unit separator stands in, as encoding/csv needs one
	sheetCells  separator = 0    // a workbook
)

func separatorNamed(name string) (separator, bool) {
	switch name {
	case ",", ";", "\t", "|", " ":
		return separator(name[0]), true
	case "none":
		return noSeparator, true
	}
	return 0, false
}

// split is what a separator makes of the first lines.
type split struct {
	separator separator
	rows      []record // from the first of the usual width
	share     float64  // of the rows from the run on that have its width; 0 if that is a single cell
	run       int      // its length
	typical   record   // the first of the run
	quotes    int      // cells in which one is left
}

func trySeparator(head chunk, sep separator) split {
	s := split{separator: sep}
	if sep != blanks && strings.IndexByte(head.text, byte(sep)) < 0 {
		return s
	}
	sample := withoutHashed(sampleOf(head, sep))
	if len(sample) == 0 {
		return s
	}
	from, to := longestRun(sample)
	s.run, s.typical = to-from, sample[from]
	width := len(s.typical.cells)
	if width < 2 {
		return s
	}
	s.rows = sample[slices.IndexFunc(sample, func(r record) bool { return len(r.cells) == width }):]
	regular := 0
	for _, r := range s.rows {
		if len(r.cells) == width && r.line >= s.typical.line {
			regular++
		}
		s.quotes += r.count(func(cell string) bool { return strings.Contains(cell, `"`) })
	}
	s.share = float64(regular) / float64(len(sample)-from)
	return s
}

// beats prefers the more regular split, then the one that respects quotes, then the one that takes in the header.
func (s split) beats(other split) bool {
	if s.share == 0 || other.share == 0 {
		return s.share > 0
	}
	return cmp.Or(
		cmp.Compare(s.share, other.share),
		cmp.Compare(other.quotes, s.quotes),
		cmp.Compare(other.rows[0].line, s.rows[0].line),
	) > 0
}

// findSeparator returns the separator that cuts the first lines into the most regular rows.
func findSeparator(head chunk) separator {
	best := split{separator: noSeparator}
	for _, sep := range []separator{'\t', ';', ',', '|'} {
		if s := trySeparator(head, sep); s.beats(best) {
			best = s
		}
	}
	// Blanks occur in text and after other separators, so they need more in their favour.
	s := trySeparator(head, blanks)
	switch {
	case !s.hasCell(isNumber):
		return best.separator
	case best.share == 0,
		best.separator == '\t' && s.run > best.run,
		best.separator == '\t' && s.run == best.run && s.isAllNumbers() && !best.isAllNumbers(),
		best.separator == ',' && !best.beats(s) && s.commasAreInNumbers():
		return blanks
	}
	return best.separator
}

func (s split) hasCell(such func(string) bool) bool {
	return slices.ContainsFunc(s.rows, func(r record) bool { return slices.ContainsFunc(r.cells, such) })
}

// isAllNumbers reports whether a typical row is.
func (s split) isAllNumbers() bool { return s.typical.count(isNumber) == len(s.typical.cells) }

func (s split) commasAreInNumbers() bool {
	return !s.hasCell(func(cell string) bool { return strings.Contains(cell, ",") && !isNumber(cell) })
}

// withoutHashed leaves out what may be comments, unless hardly anything else is there.
func withoutHashed(sample []record) []record {
	plain := slices.DeleteFunc(slices.Clone(sample), func(r record) bool { return r.hashed })
	if len(plain) == 0 {
		return sample
	}
	return plain
}
