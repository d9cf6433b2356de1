// Package lanczos estimates the eigenvalues of a symmetric matrix from its products with vectors.
//
// It is the iteration of Lanczos (1950) with full reorthogonalisation. After k products, the matrix is known on the
// space of the start and its first k - 1 images, where it is tridiagonal. The eigenvalues there are best at both ends
// of the spectrum, and exact once the space stops growing. A step costs one product and 4k passes over a vector.
package lanczos

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// Resolution is the share of the largest eigenvalue below which a product is only rounding.
const Resolution = 512 * number.Epsilon

// Iteration is the basis found so far, and the matrix in that basis.
type Iteration struct {
	product         func(dst, v []float64)
	basis           [][]float64
	next            []float64 // orthogonal to the basis
	diagonal, norms []float64 // norms[k] is the length that basis[k] had before scaling
	largest         float64   // of the lengths of the images
}

// New begins at start, for the matrix A whose product writes A@v into dst.
func New(product func(dst, v []float64), start []float64) *Iteration {
	return &Iteration{product: product, next: slices.Clone(start)}
}

// Len returns the number of steps taken.
func (it *Iteration) Len() int { return len(it.basis) }

// Step takes one product. It reports false, and learns nothing, if the space has stopped growing or the product is
// not finite.
func (it *Iteration) Step() bool {
	norm := floats.Norm(it.next, 2)
	if it.Len() == len(it.next) || !(norm > Resolution*it.largest) || number.NotFinite(1/norm+norm) {
		return false
	}
	q, image := floats.ScaleTo(make([]float64, len(it.next)), 1/norm, it.next), make([]float64, len(it.next))
	it.product(image, q)
	curvature := simd.Dot(image, q)
	if number.NotFinite(curvature) {
		return false
	}
	it.basis, it.diagonal, it.norms = append(it.basis, q), append(it.diagonal, curvature), append(it.norms, norm)
	it.next, it.largest = image, max(it.largest, floats.Norm(image, 2))
	for range 2 { // once leaves too much of the strong directions
		for _, earlier := range it.basis {
			simd.ScaleAdd(image, -simd.Dot(image, earlier), earlier, image)
		}
	}
	return true
}

// Spectrum holds the estimates of eigenvalues. It is empty before the first step.
type Spectrum struct {
	Values []float64 // in rising order
	Parts  []float64 // of the start, along the eigenvector of each

	basis   [][]float64
	vectors mat.Dense // in that basis, by columns
}

// Spectrum returns the present estimates.
func (it *Iteration) Spectrum() *Spectrum {
	k, s := it.Len(), &Spectrum{basis: it.basis}
	if k == 0 {
		return s
	}
	scale := max(it.largest, math.SmallestNonzeroFloat64) // gonum panics where it has to rescale a matrix itself
	t := mat.NewSymDense(k, nil)
	for i, entry := range it.diagonal {
		t.SetSym(i, i, entry/scale)
		if i > 0 {
			t.SetSym(i-1, i, it.norms[i]/scale)
		}
	}
	var eigen mat.EigenSym
	if eigen.Factorize(t, true) {
		eigen.VectorsTo(&s.vectors)
		s.Values = floats.ScaleTo(make([]float64, k), scale, eigen.Values(nil))
		s.Parts = floats.ScaleTo(make([]float64, k), it.norms[0], s.vectors.RawRowView(0))
	}
	return s
}

// Vector returns the unit eigenvector of Values[i].
func (s *Spectrum) Vector(i int) []float64 {
	v := make([]float64, len(s.basis[0]))
	for k, q := range s.basis {
		simd.ScaleAdd(v, s.vectors.At(k, i), q, v)
	}
	return v
}

// Norm returns the largest size of any of Values.
func (s *Spectrum) Norm() float64 { return floats.Norm(s.Values, math.Inf(1)) }
