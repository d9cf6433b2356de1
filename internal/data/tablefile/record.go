package tablefile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// record is one line of a file, or several if a quoted cell spans them.
type record struct {
	line     int
	cells    []string
	raw      []byte // the text from its start on; nil in a sheet
	hashed   bool   // it starts with an unquoted #
	repaired bool   // its quotes break the rules of CSV
	fault    error  // says why they cannot be read; its one cell is then the whole line
}

// extent returns the number of cells up to the last that is not empty.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && trim(r.cells[n-1]) == "" {
		n--
	}
	return n
}

// margin returns the number of cells before the first that is not empty.
func (r record) margin() int {
	return slices.IndexFunc(r.cells, func(cell string) bool { return trim(cell) != "" })
}

// checkText refuses a record whose cells are not text.
func (r record) checkText() error {
	switch text := strings.Join(r.cells, " "); {
	case strings.Contains(text, "\x00"):
		return errorAt(r.line, `a NUL byte: this is a binary file, or needs encoding="utf-16le"`)
	case !utf8.ValidString(text):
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

// A recordReader reads one chunk after another. It keeps its buffers, which for a wide table are large.
type recordReader struct {
	buffer *bufio.Reader
	csv    *csv.Reader
}

func newRecordReader(sep separator) *recordReader {
	buffer := bufio.NewReader(nil)
	reader := csv.NewReader(buffer)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = rune(sep), -1, true
	return &recordReader{buffer, reader}
}

func (r *recordReader) separator() separator { return separator(r.csv.Comma) }

func (r *recordReader) reset(data []byte) {
	r.buffer.Reset(bytes.NewReader(data))
	// Trimming costs time and matters only before a quote; between tabs it would swallow empty cells.
	sep := r.separator()
	r.csv.TrimLeadingSpace = sep == blanks || sep != '\t' && bytes.IndexByte(data, '"') >= 0
}

// records yields a chunk's records, whose cells are valid until the next one.
func (r *recordReader) records(c chunk) iter.Seq[record] {
	return func(yield func(record) bool) {
		sep := r.separator()
		if sep == blanks {
			c.data = tabsToSpaces(c.data)
		}
		for r.reset(c.data); ; {
			start := r.csv.InputOffset()
			cells, err := r.csv.Read()
			switch length := int(r.csv.InputOffset() - start); {
			case errors.Is(err, io.EOF):
				return
			case err == nil:
				if !yield(newRecord(c.pastBlankLines().line, cells, c.data, sep)) {
					return
				}
				c = c.from(length)
				continue
			}
			// The strict reader gave up. Read that one line leniently, and start afresh after it.
			c = c.pastBlankLines()
			faulty, rest, _ := bytes.Cut(c.data, []byte{'\n'})
			repaired, err := r.repair(chunk{data: faulty, line: c.line}, err)
			if err != nil {
				repaired = newRecord(c.line, []string{string(faulty)}, faulty, sep)
				repaired.repaired, repaired.fault = true, err
			}
			if !yield(repaired) {
				return
			}
			c.data, c.line = rest, c.line+1
			r.reset(c.data)
		}
	}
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
func (r *recordReader) repair(c chunk, cause error) (record, error) {
	unbalanced := bytes.Count(c.data, []byte{'"'})%2 == 1
	if unbalanced && !errors.Is(cause, csv.ErrBareQuote) && !bytes.HasPrefix(c.data, []byte{'#'}) {
		return record{}, errorAt(c.line, `a quote is opened and not closed at the end of its cell; `+
			`inside a quoted cell, a quote is written ""`)
	}
	r.reset(spacesAfterQuote().ReplaceAll(c.data, []byte(`"$1`)))
	r.csv.LazyQuotes = true
	cells, err := r.csv.Read()
	r.csv.LazyQuotes = false
	if err != nil {
		return record{}, errorAt(c.line, "the quotes on this line cannot be read")
	}
	repaired := newRecord(c.line, cells, c.data, r.separator())
	repaired.repaired = true
	return repaired, nil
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

// sampleOf returns the first records that are not empty.
func sampleOf(head chunk, sep separator) []record {
	var sample []record
	plain := 0
	for r := range newRecordReader(sep).records(head) {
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
