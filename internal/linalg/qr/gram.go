package qr

import (
	"math"

	"gdsh/internal/linalg/simd"
)

// leastPivot is the share of its squared length that each column must add for the Cholesky factor to be used.
// The factor then loses about five digits at most.
const leastPivot = 1e-5

// manyColumns is the width from which one matrix product beats a dot product for each pair of columns.
const manyColumns = 48

// Gram is the products of the columns of all the rows added so far. Where those columns are far from dependent, it
// gives the same factor as a [Triangle] for a third of the work.
type Gram struct {
	n        int
	products []float64 // by rows; only the upper triangle is sure to be there
	block    []float64 // a copy of the rows being added, by columns
}

// NewGram returns the products of a matrix with n columns and no rows.
func NewGram(n int) *Gram { return &Gram{n: n, products: make([]float64, n*n)} }

// Reset forgets all rows.
func (g *Gram) Reset() { clear(g.products) }

// Add takes in more rows, given by columns.
func (g *Gram) Add(columns [][]float64) {
	if g.n < manyColumns {
		for j, column := range columns {
			for i, earlier := range columns[:j+1] {
				g.products[i*g.n+j] += simd.Dot(earlier, column)
			}
		}
		return
	}
	g.block = g.block[:0]
	for _, column := range columns {
		g.block = append(g.block, column...)
	}
	rows := len(columns[0])
	transposed := simd.ByRows(g.block, g.n, rows)
	simd.MatMul(simd.ByRows(g.products, g.n, g.n), simd.Effect{Scale: 1, Upper: true}, transposed, transposed.T())
}

// Merge takes in the rows of another.
func (g *Gram) Merge(other *Gram) { simd.ScaleAdd(g.products, 1, other.products, g.products) }

// Factor sets t by Cholesky's method, and reports whether that is accurate. The last column is a right-hand side and
// may depend on the others, so only its length is sure, not that of its part outside their span.
func (g *Gram) Factor(t *Triangle) bool {
	simd.Mirror(simd.ByRows(g.products, g.n, g.n))
	for j, column := range t.columns {
		products := g.products[j*g.n:]
		for i, earlier := range t.columns[:j] {
			column[i] = (products[i] - simd.Dot(earlier[:i], column[:i])) / earlier[i]
		}
		pivot := products[j] - simd.Dot(column[:j], column[:j])
		if j < g.n-1 && pivot < leastPivot*products[j] || !(1e-250 < products[j] && products[j] < 1e250) {
			return false
		}
		column[j] = math.Sqrt(max(0, pivot))
	}
	return true
}
