// Package npy reads the arrays that NumPy saves: one in a .npy file, or several by name in a .npz archive.
//
// It follows the description in numpy.lib.format, for numbers and booleans. Pickled objects are refused unread.
package npy

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"gdsh/internal/base/memory"
	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
	"gdsh/internal/ir/array"
)

const magic = "\x93NUMPY"

var errDamaged = errors.New("this is not a whole NumPy file; write it again with numpy.save or numpy.savez")

// Named is an array of an archive.
type Named struct {
	Name string
	*array.Array
}

// Load reads a .npy file. Every entry becomes the nearest float64, which for float32 is the same number.
func Load(ctx context.Context, path string) (*array.Array, error) {
	return fromFile(ctx, path, func(file *os.File) (*array.Array, error) { return read(ctx, file, array.MaxLen) })
}

// LoadArchive reads the arrays of a .npz file, in their order there.
func LoadArchive(ctx context.Context, path string) ([]Named, error) {
	return fromFile(ctx, path, func(file *os.File) ([]Named, error) { return readArchive(ctx, file) })
}

func fromFile[T *array.Array | []Named](ctx context.Context, path string, use func(*os.File) (T, error)) (T, error) {
	return parallel.Abandonable(ctx, func() (T, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", prose.OneLine(path), errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }() // nothing was written
		content, err := use(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", prose.OneLine(path), err)
		}
		return content, nil
	})
}

func readArchive(ctx context.Context, file *os.File) ([]Named, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, errDamaged
	}
	var arrays []Named
	room := array.MaxLen
	for _, part := range archive.File {
		name := strings.TrimSuffix(part.Name, ".npy")
		content, err := part.Open()
		if err != nil {
			return nil, errDamaged
		}
		a, err := read(ctx, content, room)
		_ = content.Close() // nothing was written
		if err != nil {
			return nil, fmt.Errorf("array %s: %w", prose.Quote(name), err)
		}
		arrays, room = append(arrays, Named{name, a}), room-len(a.Data)
	}
	return arrays, nil
}

func read(ctx context.Context, file io.Reader, room int) (*array.Array, error) {
	h, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	if float64(max(h.rows, 1))*float64(max(h.cols, 1)) > float64(room) {
		return nil, fmt.Errorf("a file may hold %s", prose.Count(array.MaxLen, "number"))
	}
	// Memory is taken as entries arrive, so that a header alone cannot claim it.
	const batch = 1 << 15
	var data []float64
	buffer := make([]byte, min(batch, h.rows*h.cols)*h.size)
	for left := h.rows * h.cols; left > 0 && ctx.Err() == nil; left -= batch {
		raw := buffer[:min(left, batch)*h.size]
		if _, err := io.ReadFull(file, raw); err != nil {
			return nil, errDamaged
		}
		if cap(data)-len(data) < min(left, batch) {
			more := min(left, max(batch, 7*len(data)))
			if err := memory.Reserve(len(data) + more); err != nil {
				return nil, err
			}
			data = slices.Grow(data, more)
		}
		for ; len(raw) > 0; raw = raw[h.size:] {
			data = append(data, h.decode(raw))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if _, err := file.Read(make([]byte, 1)); errors.Is(err, zip.ErrChecksum) {
		return nil, errDamaged
	}
	if h.byColumns {
		if err := memory.Reserve(len(data)); err != nil {
			return nil, err
		}
		byRows := make([]float64, len(data))
		for i, x := range data {
			byRows[i%h.rows*h.cols+i/h.rows] = x
		}
		data = byRows
	}
	return &array.Array{Rank: h.rank, Rows: h.rows, Cols: h.cols, Data: data}, nil
}
