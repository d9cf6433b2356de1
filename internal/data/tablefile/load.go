// Package tablefile reads tables from the files that people really have, and writes them as CSV.
package tablefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
)

// A source yields the records of a text file or of a sheet.
type source interface {
	// sample returns the first records, from which the layout is worked out.
	sample() []record
	// scan hands every record to a block, and the blocks to use in order, until use fails. io.EOF is no failure.
	scan(ctx context.Context, l *layout, use func(*block) error) error
}

// File is a table as it was read.
type File struct {
	*table.Table
	Notes []string // a sentence for each thing that was passed over or renamed, for the user to see
}

// Load reads a table from separated text or an .xlsx workbook, whatever the file's extension.
func Load(ctx context.Context, path string, opts Options) (*File, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	// Waiting on a pipe and unpacking a workbook cannot be interrupted, so they are left behind to finish.
	t, err := parallel.Abandonable(ctx, func() (*File, error) { return loadFile(ctx, path, opts) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return t, nameFile(err, prose.OneLine(path))
}

func nameFile(err error, name string) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", name, pathErr.Err)
	}
	if _, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s, %w", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

func loadFile(ctx context.Context, path string, opts Options) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() && info.Size() > 0 {
		return read(ctx, io.NewSectionReader(file, 0, info.Size()), prose.OneLine(path), opts)
	}
	if info.Mode()&fs.ModeDevice != 0 {
		return nil, errors.New("this is a device, not a file")
	}
	data, err := io.ReadAll(io.LimitReader(file, maxPipeBytes+1)) // a pipe is kept, as a table may take two passes
	if err != nil {
		return nil, err
	}
	if len(data) > maxPipeBytes {
		return nil, fmt.Errorf("more than %d MB came through the pipe; write it to a file first", maxPipeBytes>>20)
	}
	return read(ctx, inMemory(data), prose.OneLine(path), opts)
}

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func read(ctx context.Context, file *io.SectionReader, name string, opts Options) (*File, error) {
	src, sep, err := open(ctx, file, opts)
	if err != nil {
		return nil, err
	}
	l, err := findLayout(src.sample(), sep, opts)
	if k := slices.IndexFunc(src.sample(), record.isBinary); err != nil && k >= 0 {
		err = src.sample()[k].checkText() // the likelier cause
	}
	if err != nil {
		return nil, err
	}
	b, err := gather(ctx, src, l, opts.Rows)
	if err != nil {
		return nil, err
	}
	rows, below, err := b.findBottom()
	if err != nil {
		return nil, err
	}
	if below > 0 {
		l.note("passed over what is below the table, from line %d", below)
	}
	// Seldom, the first pass has taken in a footer, or the whole file disagrees with its sample about a column's type.
	if rows < len(b.lines) {
		b, err = gather(ctx, src, l, rows)
	}
	if err == nil && b.correctTypes() {
		b, err = gather(ctx, src, l, rows)
	}
	if err == nil && opts.Rows == 0 {
		err = b.checkSummary()
	}
	if err != nil {
		return nil, err
	}
	return b.table(name)
}

func open(ctx context.Context, file *io.SectionReader, opts Options) (source, separator, error) {
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	switch {
	case string(magic[:]) == "PK\x03\x04":
		s, err := readSheet(ctx, file, opts)
		return s, sheetCells, err
	case string(magic[:]) == "\xd0\xcf\x11\xe0":
		return nil, 0, errors.New("this is an old .xls file, or one with a password; save it as plain .xlsx or CSV")
	case opts.Sheet != "":
		return nil, 0, errors.New("sheet= is for .xlsx workbooks, and this file is not one")
	}
	t, err := openText(file, opts)
	if err != nil {
		return nil, 0, err
	}
	return t, t.separator, nil
}
