package dense

// The symmetric eigenproblem as in Golub and Van Loan, section 8.3: Householder reflections make the matrix
// tridiagonal, and implicit QL steps with Wilkinson's shift make that diagonal. The matrix is scaled first and no
// entry is squared afterwards, so it works at every scale, also where a block is far smaller than the rest.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/simd"
)

// Eigenvalues returns, in rising order, the eigenvalues of the symmetric matrix that has the lower triangle of a.
// It returns nil if an entry there is not finite.
func Eigenvalues(ctx context.Context, a Matrix) []float64 {
	values, _ := eigen(ctx, a, false)
	return values
}

// Eigen is like [Eigenvalues], and returns an orthonormal eigenvector for each value too.
func Eigen(ctx context.Context, a Matrix) (values []float64, vectors [][]float64) {
	return eigen(ctx, a, true)
}

func eigen(ctx context.Context, a Matrix, withVectors bool) (values []float64, vectors [][]float64) {
	n, size := a.Rows, 0.0
	work := newSquare(n)
	simd.Copy(work, a)
	for i := range n {
		size = max(size, simd.MaxAbs(work.Row(i)[:i+1]))
	}
	if !(size <= math.MaxFloat64) {
		return nil, nil
	}
	scale := powerOfTwoNear(size)
	simd.OverScalar(work.Data, work.Data, scale)
	t := tridiagonalize(ctx, &work)
	if withVectors {
		t.vectors = reflections(ctx, &work)
	}
	t.diagonalize(ctx)
	simd.Affine(t.diagonal, t.diagonal, scale, 0)
	return t.sorted()
}

// A tridiagonal is a symmetric matrix written in the basis of some vectors, which are nil if they are not wanted.
type tridiagonal struct {
	diagonal, beside []float64 // beside[i] joins i and i + 1, and the last is 0
	vectors          [][]float64
}

// tridiagonalize works from the last row up. In each row it leaves the v of its reflection, I - vvᵀ.
func tridiagonalize(ctx context.Context, a *Matrix) tridiagonal {
	n := a.Rows
	t := tridiagonal{diagonal: make([]float64, n), beside: make([]float64, n)}
	room := make([]float64, n)
	for k := n - 1; k > 0 && ctx.Err() == nil; k-- {
		v, w := a.Row(k)[:k], room[:k]
		t.beside[k-1] = householder(v)
		if v[k-1] == 0 {
			continue
		}
		for i := range k {
			row := a.Row(i)[:i+1]
			w[i] = simd.Dot(row, v[:i+1])
			simd.ScaleAdd(w[:i], v[i], row[:i], w[:i])
		}
		simd.ScaleAdd(w, -simd.Dot(w, v)/2, v, w)
		for i := range k {
			row := a.Row(i)[:i+1]
			simd.ScaleAdd(row, -v[i], w[:i+1], row)
			simd.ScaleAdd(row, -w[i], v[:i+1], row)
		}
	}
	for i := range n {
		t.diagonal[i] = a.At(i, i)
	}
	return t
}

// householder replaces x by a v such that I - vvᵀ leaves only the last entry of x, and returns that entry.
func householder(x []float64) float64 {
	last := len(x) - 1
	if end := x[last]; simd.MaxAbs(x[:last]) == 0 {
		x[last] = 0
		return end
	}
	scale := powerOfTwoNear(simd.MaxAbs(x))
	simd.OverScalar(x, x, scale)
	length := math.Copysign(math.Sqrt(simd.Dot(x, x)), x[last])
	x[last] += length
	simd.OverScalar(x, x, math.Sqrt(length*x[last]))
	return -length * scale
}

// reflections returns the basis that the reflections left in a lead to.
func reflections(ctx context.Context, a *Matrix) [][]float64 {
	n := a.Rows
	basis, vectors := newSquare(n), make([][]float64, n)
	inPieces(ctx, n, n*n*n, func(first, count int) {
		for i := first; i < first+count; i++ {
			vectors[i] = basis.Row(i)
			vectors[i][i] = 1
		}
		for k := first + 1; k < n; k++ {
			v := a.Row(k)[:k]
			for _, q := range vectors[first:min(first+count, k)] {
				simd.ScaleAdd(q[:k], -simd.Dot(q[:k], v), v, q[:k])
			}
		}
	})
	return vectors
}

func (t *tridiagonal) diagonalize(ctx context.Context) {
	room := make([]float64, len(t.vectors))
	for first := 0; first < len(t.diagonal) && ctx.Err() == nil; {
		last := first
		for !t.splitsAfter(last) {
			last++
		}
		if last == first {
			first++
		} else {
			t.sweep(first, last, room)
		}
	}
}

// splitsAfter reports whether the entry that joins i and i + 1 is negligible: beside its neighbours, or, as in LAPACK,
// because its square would underflow.
func (t *tridiagonal) splitsAfter(i int) bool {
	e := math.Abs(t.beside[i])
	return e < 0x1p-511 || e <= epsilon/4*(math.Abs(t.diagonal[i])+math.Abs(t.diagonal[i+1]))
}

// sweep is one implicit QL step on the block from first to last.
func (t *tridiagonal) sweep(first, last int, room []float64) {
	d, e := t.diagonal, t.beside
	gap := (d[first+1] - d[first]) / (2 * e[first])
	g := d[last] - d[first] + e[first]/(gap+math.Copysign(math.Hypot(gap, 1), gap))
	sin, cos, moved := 1.0, 1.0, 0.0
	for i := last - 1; i >= first; i-- {
		bulge, b := sin*e[i], cos*e[i]
		r := math.Hypot(bulge, g)
		e[i+1] = r
		if r == 0 { // by underflow, which splits the block
			d[i+1] -= moved
			e[last] = 0
			return
		}
		sin, cos, g = bulge/r, g/r, d[i+1]-moved
		r = (d[i]-g)*sin + 2*cos*b
		moved = sin * r
		d[i+1], g = g+moved, cos*r-b
		if t.vectors != nil {
			x, y := t.vectors[i], t.vectors[i+1]
			simd.Combine(room, cos, x, -sin, y)
			simd.Combine(y, sin, x, cos, y)
			copy(x, room)
		}
	}
	d[first] -= moved
	e[first], e[last] = g, 0
}

func (t *tridiagonal) sorted() (values []float64, vectors [][]float64) {
	order := xslices.Indexes(len(t.diagonal))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(t.diagonal[i], t.diagonal[j]) })
	if t.vectors != nil {
		vectors = xslices.Pick(t.vectors, order)
	}
	return xslices.Pick(t.diagonal, order), vectors
}
