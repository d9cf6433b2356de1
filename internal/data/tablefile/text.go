package tablefile

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"gdsh/internal/base/parallel"
)

// textFile is a source of separated text.
type textFile struct {
	file      *io.SectionReader
	skip      int
	separator separator
	first     []record
}

// separatorLine is the first line by which a file tells a spreadsheet its separator.
var separatorLine = pattern(`^(?i:sep)=([,;\t|])[,;\t| ]*\r?\n`)

func openText(file *io.SectionReader, opts Options) (*textFile, error) {
	head, err := newChunker(file, opts.Skip).head()
	if err != nil {
		return nil, err
	}
	t := &textFile{file: file, skip: opts.Skip}
	sep, known := separatorNamed(opts.Separator)
	if match := separatorLine().FindSubmatch(head.data); match != nil {
		head.data, head.line = head.data[len(match[0]):], head.line+1
		t.skip++
		if !known {
			sep, known = separator(match[1][0]), true
		}
	}
	if !known {
		sep = findSeparator(head)
	}
	t.separator = sep
	t.first, err = sampleOf(head, sep)
	if len(t.first) == 0 && err != nil {
		return nil, err // with some records to go by, the scan reports it in its turn
	}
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
		chunks := newChunker(t.file, t.skip)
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
	if b.err = c.checkText(); b.err != nil {
		return b
	}
	for r, err := range b.reader.records(c) {
		if err == nil {
			err = b.add(r)
		}
		if err != nil {
			b.err = err
			break
		}
	}
	return b
}
