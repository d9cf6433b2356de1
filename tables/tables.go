// Package tables reads and writes the tables and arrays that the shell's load and save do.
//
// It stands apart from autodiff and optim, so that only a program that reads files links a spreadsheet library.
package tables

import (
	"context"
	"io"

	"gdsh/internal/data/npy"
	"gdsh/internal/data/safefile"
	"gdsh/internal/data/table"
	"gdsh/internal/data/tablefile"
	"gdsh/internal/ir/array"
)

type (
	// Table is an immutable list of equally long columns. Its methods pick rows and columns, add a column (With)
	// and describe them all (Summary).
	Table = table.Table
	// Column is named numbers or texts. Its method Numbers gives a vector whose Data a fit can take.
	Column = table.Column
	// File is a table with notes on what was passed over in reading it.
	File = tablefile.File
	// Options settle what Load would otherwise work out.
	Options = tablefile.Options
	// Times are dates or clock times: times.Since(times.Origin()) gives them in seconds.
	Times = table.Times
	// Array is a number, a vector or a matrix, whose Data is row by row.
	Array = array.Array
	// NamedArray is an array of an archive.
	NamedArray = npy.Named
)

// New returns a table of the given columns.
func New(columns ...*Column) (*Table, error) { return table.New(columns...) }

// Numbers returns a column that refers to values.
func Numbers(name string, values []float64) *Column { return table.Numbers(name, values) }

// Texts returns a column that refers to values, in which "" marks an empty cell.
func Texts(name string, values []string) *Column { return table.Texts(name, values) }

// Concat returns the rows of tables one under another. Their columns must have the same names, in any order.
func Concat(tables ...*Table) (*Table, error) { return table.Concat(tables...) }

// ReadTimes reads dates or clock times by a format like that of strptime, or as ISO writes them if that is empty.
func ReadTimes(texts []string, format string) (Times, error) { return table.ReadTimes(texts, format) }

// Files returns the files that match a pattern of [path/filepath.Match], with run2 before run10.
func Files(pattern string) ([]string, error) { return tablefile.List(".", pattern) }

// Load reads a table from separated text or an .xlsx workbook.
func Load(ctx context.Context, path string, options Options) (*File, error) {
	return tablefile.Load(ctx, path, options)
}

// LoadArray reads NumPy's .npy.
func LoadArray(ctx context.Context, path string) (*Array, error) { return npy.Load(ctx, path) }

// LoadArrays reads NumPy's .npz.
func LoadArrays(ctx context.Context, path string) ([]NamedArray, error) {
	return npy.LoadArchive(ctx, path)
}

// Save writes a table as CSV that Load reads back. If it fails, an old file at path stays whole.
func Save(ctx context.Context, t *Table, path string) error {
	return safefile.Write(ctx, path, func(w io.Writer) error { return tablefile.WriteCSV(ctx, w, t) })
}
