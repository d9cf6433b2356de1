package tablefile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gdsh/internal/base/xslices"
)

// record is one line of a file, or several if a quoted cell spans them.
type record struct {
	line   int
	cells  []string
	raw    string // as it stands in the file; empty in a sheet
	hashed bool   // it starts with an unquoted #
	fault  error  // says why it cannot be read
}

// extent returns the number of cells up to the last that is not empty.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && trim(r.cells[n-1]) == "" {
		n--
	}
	return n
}

// cell returns the trimmed cell j, or "" past the end of the record.
func (r record) cell(j int) string {
	if j >= len(r.cells) {
		return ""
	}
	return trim(r.cells[j])
}

func (r record) count(such func(cell string) bool) (n int) {
	for _, cell := range r.cells {
		if such(trim(cell)) {
			n++
		}
	}
	return n
}

// text returns the cells as one text, by which a line that comes again is known.
func (r record) text() string { return strings.Join(xslices.Map(r.cells[:r.extent()], trim), "\n") }

func (r record) nextLine() int { return r.line + max(1, countLines(r.raw)) }

func (r record) isQuoted() bool { return strings.HasPrefix(strings.TrimSpace(r.raw), `"`) }

// margin returns the number of cells before the first that is not empty.
func (r record) margin() int {
	return slices.IndexFunc(r.cells, func(cell string) bool { return trim(cell) != "" })
}

func (r record) isBinary() bool { return strings.Contains(r.raw, "\x00") }

// checkText refuses a record that is not text.
func (r record) checkText() error {
	switch {
	case r.isBinary():
		return errorAt(r.line, `a NUL byte: this is a binary file, or needs encoding="utf-16le"`)
	case !utf8.ValidString(r.raw):
		return errorAt(r.line, `the text is not in the UTF-8 encoding; name its own, as in encoding="windows-1252" `+
			`for Windows in Western Europe and the Americas`)
	}
	return r.fault
}

// isComment tells a comment from a row that starts with a cell like #ff0000 or #N/A, in a table of that width.
func (r record) isComment(sep separator, width int) bool {
	if !r.hashed {
		return false
	}
	first := trim(r.cells[0])
	switch {
	case spreadsheetError().MatchString(first):
		return false
	case strings.HasPrefix(first, "# "):
		return true
	case sep == blanks || width == 1:
		return !colourCode().MatchString(first) || len(r.cells) != width
	}
	return len(r.cells) < width || r.extent() > width || r.extent() == 1
}

var (
	spreadsheetError = pattern(`^#(N/A|[A-Z/0]+[!?])$`)
	colourCode       = pattern(`^#[[:xdigit:]]{6}$`)
)

// sampleSize is how many records the layout is judged by.
const sampleSize = 1000

// sampleOf returns the first records that are not empty.
func sampleOf(head chunk, sep separator) []record {
	var sample []record
	plain := 0
	for r := range head.records(sep) {
		if plain == sampleSize {
			break
		}
		if r.extent() == 0 {
			continue
		}
		if !r.hashed {
			plain++
		}
		r.cells = slices.Clone(r.cells)
		sample = append(sample, r)
	}
	return sample
}
