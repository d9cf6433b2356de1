package tablefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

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
	head, err := newChunker(file, t.encoding, opts.Skip, chunkSize).next(endOfHead)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	sep, known := separatorNamed(opts.Separator)
	if match := separatorLine().FindStringSubmatch(head.text); match != nil {
		head.text, head.line = head.text[len(match[0]):], head.line+1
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

// endOfHead returns the length of enough whole lines to tell the layout by, or 0.
func endOfHead(text string) int {
	const enoughLines = 8
	lines := countLines(text) - strings.Count(text, "\n#")
	if lines < enoughLines && (lines <= 0 || len(text) < maxRowBytes/4) {
		return 0
	}
	return strings.LastIndexByte(text, '\n') + 1
}

func (t *textFile) sample() []record { return t.first }

// scan parses chunks on all cores. Each worker takes the next chunk, and hands it on once the one before has been.
func (t *textFile) scan(ctx context.Context, l *layout, use func(*block) error) error {
	stride := min(max(chunkSize, 64*len(l.names)), 16*chunkSize) // several rows, even of a wide table
	chunks := newChunker(t.file, t.encoding, l.firstLine-1, stride)
	var reading sync.Mutex
	latest := make(chan struct{}) // is closed when the latest chunk has been handed on
	close(latest)
	take := func(done chan struct{}) (c chunk, turn chan struct{}, err error) {
		reading.Lock()
		defer reading.Unlock()
		turn, latest = latest, done
		c, err = chunks.next(t.separator.endOfRecords)
		return c, turn, err
	}
	return parallel.Try(ctx, runtime.GOMAXPROCS(0), func(ctx context.Context, _ int) error {
		for b := newBlock(l); ; {
			done := make(chan struct{})
			c, turn, err := take(done)
			b.parse(c)
			select {
			case <-turn:
			case <-ctx.Done():
			}
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			if err := use(b); err != nil {
				return err
			}
			close(done)
		}
	})
}

func (b *block) parse(c chunk) {
	b.reset(c.progress)
	b.numbers = slices.Grow(b.numbers, min(countLines(c.text)*len(b.marks), len(c.text)))
	isText := strings.IndexByte(c.text, 0) < 0 && utf8.ValidString(c.text)
	for r := range c.records(b.layout.separator) {
		if !isText {
			r.fault = r.checkText()
		}
		b.add(r)
	}
}
