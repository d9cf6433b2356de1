// Cutting text into records and cells, by RFC 4180 and what people add to it: blanks around cells or as the separator,
// inch marks, and any quotes in a comment. encoding/csv refuses those, or with LazyQuotes lets them swallow rows.

package tablefile

import (
	"iter"
	"strings"
)

// records yields a chunk's records, whose cells are valid until the next one.
func (c chunk) records(sep separator) iter.Seq[record] {
	return func(yield func(record) bool) {
		var r record
		for text, line := c.text, c.line; text != ""; line += countLines(r.raw) {
			r = record{line: line, cells: r.cells[:0]}
			text = r.read(text, sep)
			if !yield(r) {
				return
			}
		}
	}
}

// read fills the record from the start of text, and returns what follows it.
func (r *record) read(text string, sep separator) string {
	whole := text
	if strings.HasPrefix(text, "# ") { // its quotes end with the line
		text = text[:strings.IndexByte(text, '\n')+1]
	}
	rest := sep.skipPadding(text)
	r.hashed = rest[0] == '#'
	for {
		cell, after, ok := sep.cutQuoted(rest)
		if !ok {
			n := 0
			for !sep.endsCell(rest[n]) {
				n++
			}
			cell, after = rest[:n], rest[n:]
			if rest[0] == '"' && strings.Count(cell, `"`)%2 == 1 {
				r.fault = errorAt(r.line, `a quote is opened and not closed at the end of its cell; `+
					`inside a quoted cell, a quote is written ""`)
			}
		}
		r.cells, rest = append(r.cells, cell), sep.skipPadding(after)
		if rest[0] == '\n' || rest[0] == '\r' {
			break
		}
		if sep != blanks {
			rest = sep.skipPadding(rest[1:])
		}
	}
	r.raw = text[:len(text)-len(rest)+strings.IndexByte(rest, '\n')+1]
	return whole[len(r.raw):]
}

// cutQuoted returns the quoted cell that text starts with, if it does, and what follows it.
func (s separator) cutQuoted(text string) (cell, rest string, ok bool) {
	if text[0] != '"' {
		return "", "", false
	}
	n := quotedLength(text)
	if n < 0 || !s.endsCell(text[n]) && !s.endsCell(s.skipPadding(text[n:])[0]) {
		return "", "", false
	}
	return strings.ReplaceAll(strings.ReplaceAll(text[1:n-1], `""`, `"`), "\r\n", "\n"), text[n:], true
}

// quotedLength returns the length of the quoted text at the start, or -1 if it is not closed.
func quotedLength(text string) int {
	for n := 1; ; n++ {
		k := strings.IndexByte(text[n:], '"')
		if k < 0 {
			return -1
		}
		n += k + 1
		if n == len(text) || text[n] != '"' {
			return n
		}
	}
}

// endOfRecords returns the position after the last line end that is not inside a quoted cell.
func (s separator) endOfRecords(text string) (end int) {
	for i := 0; ; {
		plain, _, found := strings.Cut(text[i:], `"`)
		if k := strings.LastIndexByte(plain, '\n'); k >= 0 {
			end = i + k + 1
		}
		if !found {
			return end
		}
		i += len(plain)
		length := 1
		if before := text[end:i]; s.startsCell(before) && !strings.HasPrefix(before, "# ") {
			length = quotedLength(text[i:])
		}
		if length < 0 {
			return end
		}
		i += length
	}
}

func (s separator) isPadding(c byte) bool { return c == ' ' || c == '\t' && s != '\t' }

func (s separator) endsCell(c byte) bool {
	return c == byte(s) || c <= '\r' && (c == '\n' || c == '\r' || c == '\t' && s == blanks)
}

func (s separator) skipPadding(text string) string {
	for s.isPadding(text[0]) {
		text = text[1:]
	}
	return text
}

// startsCell reports whether a new cell starts after the given beginning of a line.
func (s separator) startsCell(before string) bool {
	n := len(before)
	for n > 0 && s != blanks && s.isPadding(before[n-1]) {
		n--
	}
	return n == 0 || s.endsCell(before[n-1])
}
