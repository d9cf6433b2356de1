package branch

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/verify/interval"
)

// Definiteness is what has been shown of a symmetric matrix.
type Definiteness int

// The kinds, each stronger than the one before.
const (
	Unproved Definiteness = iota
	Semidefinite
	Definite
)

func (d Definiteness) String() string { return [...]string{"unproved", "semidefinite", "definite"}[d] }

// DefinitenessOf reports what holds of every symmetric n×n matrix whose entries lie in a, by rows.
func DefinitenessOf(a []interval.Interval, n int) Definiteness {
	if byDiagonal := Dominance(a, n); byDiagonal == Definite || !hasCholesky(a, n) {
		return byDiagonal
	}
	return Definite
}

// Dominance is Gershgorin's test: no diagonal entry is less than the rest of its row.
func Dominance(a []interval.Interval, n int) Definiteness {
	result := Definite
	for i := range n {
		margin := interval.Point(a[i*n+i].Lo)
		for j, entry := range a[i*n : (i+1)*n] {
			if j != i {
				margin = margin.Sub(interval.Point(entry.Mag()))
			}
		}
		if !(margin.Lo >= 0) {
			return Unproved
		}
		if margin.Lo == 0 {
			result = Semidefinite
		}
	}
	return result
}

// hasCholesky factors the middle of a, less a little on the diagonal, as LL' in float64. However that rounds,
// LL' is semidefinite, so a is definite if what is left over passes Gershgorin's test.
func hasCholesky(a []interval.Interval, n int) bool {
	a = balanced(a, n)
	middle := mat.NewSymDense(n, nil)
	for i := range n {
		shift := float64(n*(n+2)) * 0x1p-49
		for j, entry := range a[i*n : (i+1)*n] {
			if j != i {
				shift += entry.Width() * 0.5001
				middle.SetSym(i, j, entry.Mid())
			}
		}
		if !(a[i*n+i].Lo > shift) {
			return false
		}
		middle.SetSym(i, i, a[i*n+i].Lo-shift)
	}
	var factors mat.Cholesky
	if !factors.Factorize(middle) {
		return false
	}
	var l mat.TriDense
	factors.LTo(&l)
	for i := range n {
		for j := range i + 1 {
			for k := range j + 1 {
				a[i*n+j] = a[i*n+j].Sub(interval.Point(l.At(i, k)).Mul(interval.Point(l.At(j, k))))
			}
			a[j*n+i] = a[i*n+j]
		}
	}
	return Dominance(a, n) == Definite
}

// balanced returns a copy of a with rows and columns scaled by powers of two, to bring its diagonal near 1.
func balanced(a []interval.Interval, n int) []interval.Interval {
	scales := make([]interval.Interval, n)
	for i := range scales {
		_, exponent := math.Frexp(a[i*n+i].Lo)
		scales[i] = interval.Point(math.Ldexp(1, -exponent/2))
	}
	scaled := make([]interval.Interval, len(a))
	for k, entry := range a {
		scaled[k] = entry.Mul(scales[k/n]).Mul(scales[k%n])
	}
	return scaled
}

// LooksIndefinite reports whether a narrow interval matrix has a clearly negative eigenvalue.
func LooksIndefinite(a []interval.Interval, n int) bool {
	middle, size, doubt := mat.NewSymDense(n, nil), 0.0, 0.0
	for k, entry := range a {
		if !entry.IsBounded() {
			return false
		}
		middle.SetSym(k/n, k%n, entry.Mid())
		size, doubt = max(size, entry.Mag()), doubt+entry.Width()
	}
	for i := range n {
		middle.SetSym(i, i, middle.At(i, i)+1e-12*size+doubt)
	}
	return size > 0 && !new(mat.Cholesky).Factorize(middle)
}

// LDL holds the factors L·D·Lᵀ of a symmetric interval matrix, as a lower triangle by rows with D on the diagonal.
// They enclose the factors of every member.
type LDL []interval.Interval

// Triangle returns the position of entry (i, j) of a symmetric matrix in its lower triangle by rows.
func Triangle(i, j int) int { return max(i, j)*(max(i, j)+1)/2 + min(i, j) }

// Pivot returns an entry of D.
func (f LDL) Pivot(k int) interval.Interval { return f[Triangle(k, k)] }

// Factor factors the chosen rows and columns of the lower triangle a, and returns how many pivots came out positive.
// If all do, every member is positive definite.
func (f LDL) Factor(a []interval.Interval, chosen []int) (positive int) {
	for row, i := range chosen {
		pivot := a[Triangle(i, i)]
		for col, j := range chosen[:row] {
			entry := a[Triangle(i, j)]
			for k := range col {
				entry = entry.Sub(f[Triangle(row, k)].Mul(f[Triangle(col, k)]).Mul(f.Pivot(k)))
			}
			f[Triangle(row, col)] = entry.Div(f.Pivot(col))
			pivot = pivot.Sub(entry.Square().Div(f.Pivot(col)))
		}
		if !(pivot.Lo > 0) {
			return row
		}
		f[Triangle(row, row)] = pivot
	}
	return len(chosen)
}

// Inertia returns how many eigenvalues of every symmetric n×n matrix in a are shown to be positive, and negative.
// By Sylvester's law, it is enough that a is definite on the span of that many approximate eigenvectors.
func Inertia(ctx context.Context, a []interval.Interval, n int) (positive, negative int) {
	if !Box(a).IsBounded() {
		return 0, 0
	}
	a = balanced(a, n)
	_, vectors := dense.Eigen(ctx, dense.Square(xslices.Map(a, interval.Interval.Mid), n))
	if len(vectors) < n {
		return 0, 0
	}
	for range 2 { // each round multiplies by the vectors and transposes
		product := make(Box, n*n)
		for k := range product {
			for l := range n {
				product[k] = product[k].Add(a[k%n*n+l].Mul(interval.Point(vectors[k/n][l])))
			}
		}
		a = product
	}
	lower, negated, order := make(Box, Triangle(n, 0)), make(Box, Triangle(n, 0)), make([]int, n)
	for i := range n {
		order[i] = i
		for j := range i + 1 {
			lower[Triangle(i, j)], negated[Triangle(i, j)] = a[i*n+j], a[i*n+j].Neg()
		}
	}
	factors := make(LDL, len(lower))
	negative = factors.Factor(negated, order)
	slices.Reverse(order)
	return factors.Factor(lower, order), negative
}
