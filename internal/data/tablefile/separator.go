package tablefile

import (
	"bytes"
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

// startsCell reports whether a new cell starts after the given beginning of a line.
func (s separator) startsCell(before []byte) bool {
	for _, c := range slices.Backward(before) {
		switch {
		case c == byte(s), s == blanks && c == '\t':
			return true
		case c != ' ' && c != '\t', s == '\t':
			return false
		}
	}
	return true
}

// split is what a separator makes of the first lines.
type split struct {
	separator separator
	rows      []record // from the first of the usual width
	share     float64  // of those rows that have the usual width; 0 if that is a single cell
	repairs   int
}

func trySeparator(head chunk, sep separator) split {
	s := split{separator: sep}
	if sep != blanks && bytes.IndexByte(head.data, byte(sep)) < 0 {
		return s
	}
	sample, _ := sampleOf(head, sep) // a wrong separator may well trip over quotes
	sample = withoutHashed(sample)
	width := usualWidth(sample)
	if width < 2 {
		return s
	}
	s.rows = sample[slices.IndexFunc(sample, func(r record) bool { return len(r.cells) == width }):]
	regular := 0
	for _, r := range s.rows {
		if len(r.cells) == width {
			regular++
		}
		if r.repaired {
			s.repairs++
		}
	}
	s.share = float64(regular) / float64(len(s.rows))
	return s
}

// beats prefers the more regular split, then the one that respects quotes, then the one that takes in the header.
func (s split) beats(other split) bool {
	if s.share == 0 || other.share == 0 {
		return s.share > 0
	}
	return cmp.Or(
		cmp.Compare(s.share, other.share),
		cmp.Compare(other.repairs, s.repairs),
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
		best.separator == '\t' && s.share == 1 && (best.share < 1 || len(s.rows) > len(best.rows)+1), // +1 for a title
		best.separator == ',' && !best.beats(s) && s.commasAreInNumbers():
		return blanks
	}
	return best.separator
}

func (s split) hasCell(such func(string) bool) bool {
	return slices.ContainsFunc(s.rows, func(r record) bool { return slices.ContainsFunc(r.cells, such) })
}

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

// usualWidth returns the commonest number of cells; in a tie, that of the later records, which are not titles.
func usualWidth(sample []record) int {
	counts := map[int]int{}
	usual := 0
	for _, r := range sample {
		n := len(r.cells)
		counts[n]++
		if counts[n] >= counts[usual] {
			usual = n
		}
	}
	return usual
}
