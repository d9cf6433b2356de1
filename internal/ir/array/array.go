// Package array holds known numbers: a scalar, a vector or a row-major matrix.
package array

import (
	"math"
	"slices"
	"sync"
)

// MaxLen is the most entries one array may have: 2 GiB of float64.
const MaxLen = 1 << 28

// Array is a number (rank 0), a vector (rank 1) or a matrix (rank 2).
// It refers to its entries, which must not change once it is in use.
type Array struct {
	Rank       int
	Rows, Cols int // a vector of n has n rows and 1 column
	Data       []float64

	scan       sync.Once
	hasMissing bool
}

// Scalar returns an array of rank 0.
func Scalar(x float64) *Array { return &Array{Rows: 1, Cols: 1, Data: []float64{x}} }

// Vector returns a vector that refers to data.
func Vector(data []float64) *Array { return &Array{Rank: 1, Rows: len(data), Cols: 1, Data: data} }

// Matrix returns a matrix that refers to data, which holds one row after another.
func Matrix(rows, cols int, data []float64) *Array {
	return &Array{Rank: 2, Rows: rows, Cols: cols, Data: data}
}

// Row returns the entries of row i.
func (a *Array) Row(i int) []float64 { return a.Data[i*a.Cols : (i+1)*a.Cols] }

// HasMissing reports whether any entry is missing. Only the first call reads the entries.
func (a *Array) HasMissing() bool {
	a.scan.Do(func() { a.hasMissing = slices.ContainsFunc(a.Data, IsMissing) })
	return a.hasMissing
}

// missingBits is a quiet NaN that no arithmetic on other numbers produces.
const missingBits = 0x7ff8_0000_0000_07a2

// Missing returns the value of an empty cell: a NaN that IsMissing tells from the others.
func Missing() float64 { return math.Float64frombits(missingBits) }

// IsMissing reports whether x is Missing, whatever became of its sign.
func IsMissing(x float64) bool { return math.Float64bits(x)&^(1<<63) == missingBits }
