package qr

import (
	"math"

	"gdsh/internal/simd"
)

// leastPivot is the share of its squared length that each column must add for the Cholesky factor to be used.
// The factor then loses about five digits at most.
const leastPivot = 1e-5

// Gram is the products of the columns of all the rows added so far. Where those columns are far from dependent, it
// gives the same factor as a [Triangle] for a third of the work.
type Gram struct{ products [][]float64 } // the upper triangle, by columns

// NewGram returns the products of a matrix with n columns and no rows.
func NewGram(n int) *Gram { return &Gram{square(n)} }

// Reset forgets all rows.
func (g *Gram) Reset() {
	for _, column := range g.products {
		clear(column)
	}
}

// Add takes in more rows, given by columns.
func (g *Gram) Add(columns [][]float64) {
	for j, products := range g.products {
		for i := range j + 1 {
			products[i] += simd.Dot(columns[i], columns[j])
		}
	}
}

// Merge takes in the rows of another.
func (g *Gram) Merge(other *Gram) {
	for j, products := range g.products {
		simd.ScaleAdd(products, 1, other.products[j], products)
	}
}

// Factor sets t by Cholesky's method, and reports whether that is accurate. The last column is a right-hand side and
// may depend on the others, so only its length is sure, not that of its part outside their span.
func (g *Gram) Factor(t *Triangle) bool {
	for j, products := range g.products {
		column := t.columns[j]
		for i, earlier := range t.columns[:j] {
			column[i] = (products[i] - simd.Dot(earlier[:i], column[:i])) / earlier[i]
		}
		pivot := products[j] - simd.Dot(column[:j], column[:j])
		if j < len(g.products)-1 && pivot < leastPivot*products[j] || !(1e-250 < products[j] && products[j] < 1e250) {
			return false
		}
		column[j] = math.Sqrt(max(0, pivot))
	}
	return true
}
