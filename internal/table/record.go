package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
)

// record is one line of a file, or several if a quoted cell spans them.
type record struct {
	line     int
	cells    []string
	raw      []byte // the text from its start on; nil in a sheet
	hashed   bool   // it starts with an unquoted #
	repaired bool   // its quotes break the rules of CSV
}

// extent returns the number of cells up to the last that is not empty.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && trim(r.cells[n-1]) == "" {
		n--
	}
	return n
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

// records yields the chunk's records, whose cells are valid until the next one. It stops after an error.
func (c chunk) records(sep separator) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		rest, line := c.data, c.line
		if sep == blanks {
			rest = tabsToSpaces(rest)
		}
		buffer := bufio.NewReader(nil)
		for len(rest) > 0 {
			reader := newCSVReader(buffer, rest, sep)
			start := int64(0)
			cells, err := reader.Read()
			for ; err == nil; cells, err = reader.Read() {
				offset, _ := reader.FieldPos(0)
				if !yield(newRecord(line+offset-1, cells, rest[start:], sep), nil) {
					return
				}
				start = reader.InputOffset()
			}
			if errors.Is(err, io.EOF) {
				return
			}
			// The strict reader gave up. Read that one line leniently, and start afresh after it.
			faulty := bytes.TrimLeft(rest[start:], "\r\n")
			line += countLines(rest[:len(rest)-len(faulty)])
			faulty, rest, _ = bytes.Cut(faulty, []byte{'\n'})
			r, err := repair(buffer, chunk{data: faulty, line: line}, sep, err)
			if !yield(r, err) || err != nil {
				return
			}
			line++
		}
	}
}

func newCSVReader(buffer *bufio.Reader, data []byte, sep separator) *csv.Reader {
	buffer.Reset(bytes.NewReader(data))
	reader := csv.NewReader(buffer)
	reader.Comma = rune(sep)
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	// Trimming costs time and matters only before a quote; between tabs it would swallow empty cells.
	reader.TrimLeadingSpace = sep == blanks || sep != '\t' && bytes.IndexByte(data, '"') >= 0
	return reader
}

// newRecord makes a record of the cells that were read from the start of raw.
func newRecord(line int, cells []string, raw []byte, sep separator) record {
	if last := len(cells) - 1; sep == blanks && last > 0 && cells[last] == "" {
		cells = cells[:last] // blanks at the end of the line
	}
	hashed := strings.HasPrefix(trim(cells[0]), "#") && bytes.HasPrefix(bytes.TrimLeft(raw, " \r\n"), []byte{'#'})
	return record{line: line, cells: cells, raw: raw, hashed: hashed}
}

var spacesAfterQuote = pattern(`" +([,;\t|\r]|$)`)

// repair reads a line with inch marks, spaces after a closing quote, or any quotes in a comment.
func repair(buffer *bufio.Reader, c chunk, sep separator, cause error) (record, error) {
	unbalanced := bytes.Count(c.data, []byte{'"'})%2 == 1
	if unbalanced && !errors.Is(cause, csv.ErrBareQuote) && !bytes.HasPrefix(c.data, []byte{'#'}) {
		return record{}, errorAt(c.line, `a quote is opened and not closed at the end of its cell; `+
			`inside a quoted cell, a quote is written ""`)
	}
	reader := newCSVReader(buffer, spacesAfterQuote().ReplaceAll(c.data, []byte(`"$1`)), sep)
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil {
		return record{}, errorAt(c.line, "the quotes on this line cannot be read")
	}
	r := newRecord(c.line, cells, c.data, sep)
	r.repaired = true
	return r, nil
}

// tabsToSpaces returns data with the tabs outside quotes replaced.
func tabsToSpaces(data []byte) []byte {
	if bytes.IndexByte(data, '\t') < 0 {
		return data
	}
	data = slices.Clone(data)
	quoted := false
	for i, c := range data {
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\n':
			quoted = false
		case c == '\t' && !quoted:
			data[i] = ' '
		}
	}
	return data
}

// sampleSize is how many records the layout is judged by.
const sampleSize = 1000

// sampleOf returns the first records that are not empty, up to the first error.
func sampleOf(head chunk, sep separator) ([]record, error) {
	var sample []record
	plain := 0
	for r, err := range head.records(sep) {
		if err != nil || plain == sampleSize {
			return sample, err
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
	return sample, nil
}
