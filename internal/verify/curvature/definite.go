package curvature

import (
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"gdsh/internal/verify/interval"
)

// definiteness is what has been shown of a symmetric matrix.
type definiteness int

const (
	unproved definiteness = iota
	semidefinite
	definite
)

func (d definiteness) String() string { return [...]string{"unproved", "semidefinite", "definite"}[d] }

// eliminate decides an n×n symmetric matrix exactly, by Gaussian elimination, which overwrites it.
func (j *job) eliminate(a []*big.Rat, n int) definiteness {
	result := definite
	var factor, product big.Rat
	for k := range n {
		pivot, row := a[k*n+k], a[k*n:(k+1)*n]
		isCoupled := slices.ContainsFunc(row[k+1:], func(x *big.Rat) bool { return x.Sign() != 0 })
		if pivot.Sign() < 0 || pivot.Sign() == 0 && isCoupled {
			return unproved
		}
		if pivot.Sign() == 0 {
			result = semidefinite
		}
		for i := k + 1; i < n; i++ {
			if row[i].Sign() == 0 {
				continue
			}
			if !j.spend((n - i) * (20 + pivot.Num().BitLen()/4)) {
				return unproved
			}
			factor.Quo(row[i], pivot)
			for c := i; c < n; c++ {
				a[i*n+c] = new(big.Rat).Sub(a[i*n+c], product.Mul(&factor, row[c]))
			}
		}
	}
	return result
}

// verify reports what holds of every symmetric matrix whose entries lie in a.
func verify(a []interval.Interval, n int) definiteness {
	if byDiagonal := dominance(a, n); byDiagonal == definite || !hasCholesky(a, n) {
		return byDiagonal
	}
	return definite
}

// dominance is Gershgorin's test: no diagonal entry is less than the rest of its row.
func dominance(a []interval.Interval, n int) definiteness {
	result := definite
	for i := range n {
		margin := interval.Point(a[i*n+i].Lo)
		for j, entry := range a[i*n : (i+1)*n] {
			if j != i {
				margin = margin.Sub(interval.Point(entry.Mag()))
			}
		}
		if !(margin.Lo >= 0) {
			return unproved
		}
		if margin.Lo == 0 {
			result = semidefinite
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
	return dominance(a, n) == definite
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
