package tablefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
)

// textFile is a source of separated text.
type textFile struct {
	file      *io.SectionReader
	encoding  encoding.Encoding
	separator separator
	first     []record
}

// separatorLine is the first line by which a file tells a spreadsheet its separator.
var separatorLine = pattern(`^(?i:sep)=([,;\t|])[,;\t| ]*\r?\n`)

func openText(file *io.SectionReader, opts Options) (*textFile, error) {
	t := &textFile{file: file, encoding: encoding.Nop}
	if opts.Encoding != "" {
		named, err := htmlindex.Get(opts.Encoding)
		if err != nil {
			return nil, fmt.Errorf(`there is no encoding %s; some are "windows-1252", "shift_jis" and "utf-16le"`,
				prose.Quote(opts.Encoding))
		}
		if named != unicode.UTF8 { // whose decoder would hide bad bytes
			t.encoding = named
		}
	}
	head, err := newChunker(file, t.encoding, opts.Skip).head()
	if err != nil {
		return nil, err
	}
	sep, known := separatorNamed(opts.Separator)
	if match := separatorLine().FindSubmatch(head.data); match != nil {
		head.data, head.line = head.data[len(match[0]):], head.line+1
		if !known {
			sep, known = separator(match[1][0]), true
		}
	}
	if !known {
		sep = findSeparator(head)
	}
	t.separator, t.first = sep, sampleOf(head, sep)
	return t, nil
}

func (t *textFile) sample() []record { return t.first }

// scan parses chunks on all cores. A queue of their results keeps the order and bounds the memory in use.
func (t *textFile) scan(ctx context.Context, l *layout, use func(*block) error) error {
	var running parallel.Group
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	blocks := sync.Pool{New: func() any { return &block{reader: newRecordReader(t.separator)} }}
	queue := make(chan chan *block, 2*runtime.GOMAXPROCS(0))
	var readErr error
	running.Go(func() {
		defer close(queue)
		chunks := newChunker(t.file, t.encoding, l.firstLine-1)
		chunks.stride = min(max(chunkSize, 64*len(l.names)), 16*chunkSize) // several rows, even of a wide table
		for ctx.Err() == nil {
			b := blocks.Get().(*block)
			var c chunk
			c, readErr = chunks.next(t.separator, b.buffer)
			if readErr != nil {
				return
			}
			parsed := make(chan *block, 1)
			select {
			case queue <- parsed:
				running.Go(func() {
					defer close(parsed) // so that a panic leaves nobody waiting
					parsed <- t.parse(c, l, b)
				})
			case <-ctx.Done():
			}
		}
	})
	for parsed := range queue {
		b, ok := <-parsed
		if !ok {
			break
		}
		if err := errors.Join(ctx.Err(), use(b)); err != nil {
			return err
		}
		blocks.Put(b)
	}
	if errors.Is(readErr, io.EOF) || readErr == nil {
		return ctx.Err()
	}
	return readErr
}

func (t *textFile) parse(c chunk, l *layout, b *block) *block {
	b.reset(l, c.progress)
	b.buffer = c.data
	b.numbers = slices.Grow(b.numbers, min(countLines(c.data)*len(l.names), len(c.data)))
	isText := c.isText()
	for r := range b.reader.records(c) {
		if !isText {
			r.fault = r.checkText()
		}
		b.add(r)
	}
	return b
}
