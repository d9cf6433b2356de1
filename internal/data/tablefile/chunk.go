package tablefile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// chunkSize keeps a chunk and the numbers parsed from it in one core's cache.
const chunkSize = 256 << 10

// chunk is a run of whole records, in which every line ends in "\n" or "\r\n".
type chunk struct {
	data     []byte
	line     int     // the number of its first line
	progress float64 // roughly the share of the file that ends with it
}

func (c chunk) isText() bool { return bytes.IndexByte(c.data, 0) < 0 && utf8.Valid(c.data) }

// from returns what follows the first n bytes.
func (c chunk) from(n int) chunk {
	return chunk{c.data[n:], c.line + countLines(c.data[:n]), c.progress}
}

func (c chunk) pastBlankLines() chunk {
	n := 0
	for n < len(c.data) && (c.data[n] == '\n' || c.data[n] == '\r') {
		n++
	}
	return c.from(n)
}

func countLines(data []byte) int { return bytes.Count(data, []byte{'\n'}) }

// chunker cuts a file into chunks that can be parsed apart from each other.
type chunker struct {
	text    io.Reader
	pending []byte // read, but not yet handed out
	line    int    // the number of pending's first line
	skip    int    // lines up to this one are passed over
	atEnd   bool
	stride  int // the least it reads at once

	handedOut, size int64
}

func newChunker(file *io.SectionReader, encoding encoding.Encoding, skip int) *chunker {
	raw := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 64<<10)
	text := transform.NewReader(raw, unicode.BOMOverride(encoding.NewDecoder()))
	return &chunker{text: text, line: 1, skip: skip, stride: chunkSize, size: file.Size()}
}

// head returns enough whole lines to tell the layout by.
func (c *chunker) head() (chunk, error) {
	const enoughLines = 8
	for {
		if err := c.fill(); err != nil {
			return chunk{}, err
		}
		head := chunk{data: c.pending[:bytes.LastIndexByte(c.pending, '\n')+1], line: c.line}
		lines := countLines(head.data) - bytes.Count(head.data, []byte("\n#"))
		if c.atEnd || lines >= enoughLines || lines > 0 && len(c.pending) >= maxRowBytes/4 {
			return head, nil
		}
	}
}

// next returns the next chunk, or io.EOF. It takes over spare as its buffer.
func (c *chunker) next(sep separator, spare []byte) (chunk, error) {
	for !c.atEnd {
		if err := c.fill(); err != nil {
			return chunk{}, err
		}
		end := len(c.pending)
		if !c.atEnd {
			end = endOfRecords(c.pending, sep)
		}
		if end == 0 {
			continue
		}
		c.handedOut += int64(end)
		next := chunk{c.pending[:end], c.line, min(1, float64(c.handedOut)/float64(c.size))}
		c.pending = append(spare[:0], c.pending[end:]...)
		c.line += countLines(next.data)
		if c.line > math.MaxInt32 {
			return chunk{}, errors.New("the file has too many lines")
		}
		return next, nil
	}
	return chunk{}, io.EOF
}

// fill reads on, at least doubling what is pending so that a long row costs linear time.
func (c *chunker) fill() error {
	had := len(c.pending)
	if had >= maxRowBytes {
		return errorAt(c.line, "this row is longer than %d MB; is a closing quote missing?", maxRowBytes>>20)
	}
	want := max(c.stride, 2*had)
	c.pending = slices.Grow(c.pending, want-had)
	n, err := io.ReadFull(c.text, c.pending[had:want])
	c.pending = c.pending[:had+n]
	c.atEnd = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !c.atEnd {
		return err
	}
	if c.atEnd && !bytes.HasSuffix(c.pending, []byte{'\n'}) {
		c.pending = append(c.pending, '\n')
	}
	replaceLoneReturns(c.pending[max(had-1, 0):])
	for c.line <= c.skip {
		_, rest, found := bytes.Cut(c.pending, []byte{'\n'})
		if !found {
			break
		}
		c.pending, c.line = rest, c.line+1
	}
	return nil
}

// replaceLoneReturns turns the line ends of old Macs into "\n". The last byte waits for the one after it.
func replaceLoneReturns(data []byte) {
	for {
		i := bytes.IndexByte(data, '\r')
		if i < 0 || i == len(data)-1 {
			return
		}
		if data[i+1] != '\n' {
			data[i] = '\n'
		}
		data = data[i+1:]
	}
}

// endOfRecords returns the position after the last line end that is not inside a quoted cell.
func endOfRecords(data []byte, sep separator) int {
	end, lineStart := 0, 0
	for i := 0; ; {
		plain, _, found := bytes.Cut(data[i:], []byte{'"'})
		if k := bytes.LastIndexByte(plain, '\n'); k >= 0 {
			end, lineStart = i+k+1, i+k+1
		}
		if !found {
			return end
		}
		i += len(plain) + 1
		if before := data[lineStart : i-1]; !sep.startsCell(before) || bytes.HasPrefix(before, []byte("# ")) {
			continue
		}
		length := quotedLength(data[i:])
		if length < 0 {
			return end
		}
		i += length
	}
}

// quotedLength returns the length of a quoted cell after its opening quote, or -1 if it is not closed.
func quotedLength(data []byte) int {
	for i := 0; ; i++ {
		k := bytes.IndexByte(data[i:], '"')
		if k < 0 {
			return -1
		}
		i += k + 1
		if i == len(data) || data[i] != '"' {
			return i
		}
	}
}
