// Package qr solves linear least-squares problems by Householder reflections.
//
// A [Triangle] takes in the rows of a tall matrix a block at a time, and keeps only the factor R. That is a square
// matrix whose columns have the same lengths and angles as the tall ones, so [Pivoted] can do all further work on it.
package qr

import (
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// Triangle is the factor R of all the rows added so far.
type Triangle struct {
	columns [][]float64
	block   []float64 // a copy of the rows being added, by columns
}

// NewTriangle returns the factor of a matrix with n columns and no rows.
func NewTriangle(n int) *Triangle { return &Triangle{columns: square(n)} }

// Columns returns the columns of R, zeros included. They must not be changed.
func (t *Triangle) Columns() [][]float64 { return t.columns }

// Reset forgets all rows.
func (t *Triangle) Reset() {
	for _, column := range t.columns {
		clear(column)
	}
}

// IsFinite reports whether all rows held finite numbers only.
func (t *Triangle) IsFinite() bool {
	for j, column := range t.columns {
		for _, entry := range column[:j+1] {
			if !number.IsFinite(entry) {
				return false
			}
		}
	}
	return true
}

// Add takes in more rows, given by columns. It costs 2n² operations a row.
func (t *Triangle) Add(columns [][]float64) {
	rows := len(columns[0])
	if len(t.block) < rows*len(columns) {
		t.block = make([]float64, rows*len(columns))
	}
	below := func(j int) []float64 { return t.block[j*rows : (j+1)*rows] }
	for j, column := range columns {
		copy(below(j), column)
	}
	for j, column := range t.columns {
		mirror, needed := newReflection(&column[j], below(j))
		for k := j + 1; needed && k < len(columns); k++ {
			mirror.apply(&t.columns[k][j], below(k))
		}
	}
}

// reflection is I - tau*v*vᵀ, where v is 1 followed by scale*tail.
type reflection struct {
	tail       []float64
	tau, scale float64
}

// newReflection returns the reflection that gathers a vector into its first entry, unless there is nothing to gather.
// It sets that entry, and takes over the others.
func newReflection(head *float64, tail []float64) (r reflection, needed bool) {
	size := simd.Norm(tail)
	if size == 0 {
		return r, false
	}
	gathered := -math.Copysign(math.Hypot(*head, size), *head)
	lead := *head - gathered
	r = reflection{tail: tail, tau: -lead / gathered, scale: 1 / lead}
	if !(1e-50 < size && size < 1e50) { // products with the tail as it is could leave the range of float64
		for i := range tail {
			tail[i] /= lead
		}
		r.scale = 1
	}
	*head = gathered
	return r, true
}

func (r reflection) apply(head *float64, tail []float64) {
	along := r.tau * (*head + r.scale*simd.Dot(r.tail, tail))
	*head -= along
	simd.ScaleAdd(tail, -along*r.scale, r.tail, tail)
}

// square returns n slices of n zeros.
func square(n int) [][]float64 {
	entries, slices := make([]float64, n*n), make([][]float64, n)
	for j := range slices {
		slices[j] = entries[j*n : (j+1)*n]
	}
	return slices
}
