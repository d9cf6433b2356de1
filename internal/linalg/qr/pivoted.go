package qr

// QR with column pivoting (Businger and Golub, 1965). The next column is always the one with the largest share of its
// length outside the span of those before, so neither the order nor the rank depends on the units of a column.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

// Pivoted factors some columns of a [Triangle], whose last column is the right-hand side.
type Pivoted struct {
	// Kept lists the columns found independent, in the order of their pivots.
	Kept []int

	tolerance float64
	columns   [][]float64 // all of them, reflected
	lengths   []float64   // of the candidates
	dependent []int       // the candidates that were not kept
	weakest   float64     // the least share of its length that a kept column added

	free    []int // scratch of Minimize
	step, x []float64
}

// NewPivoted returns room for triangles of n columns.
// A column counts as dependent when no more than the given share of it is new.
func NewPivoted(n int, tolerance float64) *Pivoted {
	numbers, positions := make([]float64, 3*n), make([]int, 3*n)
	return &Pivoted{
		tolerance: tolerance, columns: square(n),
		lengths: numbers[:n:n], step: numbers[n : 2*n : 2*n], x: numbers[2*n:],
		Kept: positions[:0:n], dependent: positions[n : n : 2*n], free: positions[2*n : 2*n],
	}
}

// Factor finds independent columns among candidates.
func (p *Pivoted) Factor(t *Triangle, candidates []int) {
	p.load(t)
	p.factor(candidates)
}

func (p *Pivoted) load(t *Triangle) {
	for j, column := range t.columns {
		copy(p.columns[j], column)
	}
}

func (p *Pivoted) factor(candidates []int) {
	p.Kept, p.dependent, p.weakest = p.Kept[:0], append(p.dependent[:0], candidates...), 1
	for _, j := range candidates {
		p.lengths[j] = simd.Norm(p.columns[j])
	}
	for {
		best, share := -1, p.tolerance
		for i, j := range p.dependent {
			// The margin keeps the given order among equals.
			if s := simd.Norm(p.Outside(j)) / p.lengths[j]; s > 1.01*share && p.lengths[j] > 1e-290 {
				best, share = i, s
			}
		}
		if best < 0 {
			return
		}
		p.keep(p.dependent[best])
		p.dependent, p.weakest = slices.Delete(p.dependent, best, best+1), min(p.weakest, share)
	}
}

func (p *Pivoted) keep(j int) {
	row, pivot := len(p.Kept), p.columns[j]
	if mirror, needed := newReflection(&pivot[row], pivot[row+1:]); needed {
		for k, column := range p.columns {
			if k != j {
				mirror.apply(&column[row], column[row+1:])
			}
		}
		clear(pivot[row+1:])
	}
	p.Kept = append(p.Kept, j)
}

// Outside returns the part of column j that lies outside the span of the kept columns, in an orthonormal basis.
func (p *Pivoted) Outside(j int) []float64 { return p.columns[j][len(p.Kept):] }

// Condition estimates the condition number of the kept columns, each scaled to length 1.
func (p *Pivoted) Condition() float64 { return 1 / p.weakest }

// backward solves R@x = v in place. Here and in forward, entry i belongs to column Kept[i].
func (p *Pivoted) backward(v []float64) {
	for i, j := range slices.Backward(p.Kept) {
		v[i] /= p.columns[j][i]
		simd.ScaleAdd(v[:i], -v[i], p.columns[j][:i], v[:i])
	}
}

// forward solves Rᵀ@x = v in place.
func (p *Pivoted) forward(v []float64) {
	for i, j := range p.Kept {
		v[i] = (v[i] - simd.Dot(p.columns[j][:i], v[:i])) / p.columns[j][i]
	}
}

// express returns the multiples of the kept columns that come nearest to column j, until the next call.
func (p *Pivoted) express(j int) []float64 {
	multiples := p.step[:len(p.Kept)]
	copy(multiples, p.columns[j])
	p.backward(multiples)
	return multiples
}

// SolveNormal solves AᵀA@x = v in place for the kept columns A, where entry i belongs to column Kept[i].
// It returns the length of A@x.
func (p *Pivoted) SolveNormal(v []float64) float64 {
	p.forward(v)
	length := simd.Norm(v)
	p.backward(v)
	return length
}

// Inverse returns, for each kept column, its row of the inverse of R, and zeros for the others; the products of those
// rows are a generalised inverse of AᵀA. For each dependent candidate, null has multiples of the columns that add to 0.
func (p *Pivoted) Inverse() (rows, null [][]float64) {
	rows = slices.Repeat([][]float64{make([]float64, len(p.Kept))}, len(p.columns))
	for i, row := range square(len(p.Kept)) {
		row[i] = 1
		p.forward(row)
		rows[p.Kept[i]] = row
	}
	for _, d := range p.dependent {
		multiples, size := p.express(d), p.lengths[d]
		for i, j := range p.Kept {
			size = max(size, math.Abs(multiples[i])*p.lengths[j])
		}
		direction := make([]float64, len(p.columns))
		direction[d] = -1
		for i, j := range p.Kept {
			// This is how far column d would lie from the span of the others without column j.
			if math.Abs(multiples[i])/simd.Norm(rows[j]) > p.tolerance*size {
				direction[j] = multiples[i]
			}
		}
		null = append(null, direction)
	}
	return rows, null
}
