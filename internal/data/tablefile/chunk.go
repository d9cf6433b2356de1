package tablefile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// chunkSize keeps a chunk and the numbers parsed from it in one core's cache.
const chunkSize = 256 << 10

// chunk is a run of whole records, in which every line ends in "\n" or "\r\n".
type chunk struct {
	text     string
	line     int     // the number of its first line
	progress float64 // roughly the share of the file that ends with it
}

func countLines(text string) int { return strings.Count(text, "\n") }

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

func newChunker(file *io.SectionReader, encoding encoding.Encoding, skip, stride int) *chunker {
	raw := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 64<<10)
	text := transform.NewReader(raw, unicode.BOMOverride(encoding.NewDecoder()))
	return &chunker{text: text, line: 1, skip: skip, stride: stride, size: file.Size()}
}

// next returns the next chunk, or io.EOF. It reads on until endOf finds where the chunk can end.
func (c *chunker) next(endOf func(text string) int) (chunk, error) {
	for !c.atEnd {
		if err := c.fill(); err != nil {
			return chunk{}, err
		}
		text := string(c.pending)
		if !c.atEnd {
			text = text[:endOf(text)]
		}
		if text == "" {
			continue
		}
		c.handedOut += int64(len(text))
		next := chunk{text, c.line, min(1, float64(c.handedOut)/float64(c.size))}
		c.pending, c.line = append(c.pending[:0], c.pending[len(text):]...), c.line+countLines(text)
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
