package vm

import (
	"math"

	"gonum.org/v1/gonum/blas"
	blasimpl "gonum.org/v1/gonum/blas/gonum"
	lapackimpl "gonum.org/v1/gonum/lapack/gonum"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// panel is how many columns are factored or solved for between two looks at the context.
const panel = 32

// lu is room for the factors of a square matrix.
type lu struct {
	factors []float64
	pivots  []int
}

// runFactored computes Inv, Det or LogDet of a, or Solve of a and b. A singular matrix has an inverse of NaN.
func (m *Machine) runFactored(o op.Op, out []float64, a, b window) {
	n := a.rows
	f := lu{m.lu.factors[:n*n], m.lu.pivots[:n]}
	a.copyRows(f.factors, 0)
	if math.IsNaN(simd.Max(f.factors)) {
		simd.Fill(out, math.NaN())
		return
	}
	regular := true
	for j := 0; j < n; j += panel {
		if m.stopped() {
			return
		}
		regular = f.eliminate(j, min(panel, n-j)) && regular
	}
	switch {
	case o == op.Det:
		out[0] = math.Ldexp(f.determinant())
	case o == op.LogDet:
		fraction, exponent := f.determinant()
		out[0] = math.Log(fraction) + float64(exponent)*math.Ln2
	case !regular:
		simd.Fill(out, math.NaN())
	case o == op.Inv:
		clear(out)
		for i := range n {
			out[i*n+i] = 1
		}
		m.solve(f, out)
	default:
		b.copyRows(out, 0)
		m.solve(f, out)
	}
}

// eliminate is one round of LAPACK's blocked Dgetrf, which as a whole cannot be interrupted: it factors
// the given columns from j on and updates the rest. It reports whether no pivot was zero.
func (f lu) eliminate(j, width int) bool {
	var lapack lapackimpl.Implementation
	n, a, next := len(f.pivots), f.factors, j+width
	regular := lapack.Dgetf2(n-j, width, a[j*n+j:], n, f.pivots[j:next])
	for i := j; i < next; i++ {
		f.pivots[i] += j
	}
	lapack.Dlaswp(j, a, n, j, next-1, f.pivots[:next], 1)
	if rest := n - next; rest > 0 {
		lapack.Dlaswp(rest, a[next:], n, j, next-1, f.pivots[:next], 1)
		blasimpl.Implementation{}.Dtrsm(
			blas.Left, blas.Lower, blas.NoTrans, blas.Unit, width, rest, 1, a[j*n+j:], n, a[j*n+next:], n)
		blasimpl.Implementation{}.Dgemm(
			blas.NoTrans, blas.NoTrans, rest, rest, width, -1, a[next*n+j:], n, a[j*n+next:], n, 1, a[next*n+next:], n)
	}
	return regular
}

// solve replaces the columns of b by the solutions for them.
func (m *Machine) solve(f lu, b []float64) {
	n := len(f.pivots)
	cols := len(b) / n
	for j := 0; j < cols && !m.stopped(); j += panel {
		lapackimpl.Implementation{}.Dgetrs(blas.NoTrans, n, min(panel, cols-j), f.factors, n, f.pivots, b[j:], cols)
	}
}

// determinant returns the determinant as fraction*2^exponent, which cannot overflow. Near 1 the exponent is 0.
func (f lu) determinant() (fraction float64, exponent int) {
	n := len(f.pivots)
	fraction = 1
	for i, pivot := range f.pivots {
		factor, scale := math.Frexp(f.factors[i*n+i])
		if pivot != i {
			factor = -factor
		}
		var carry int
		fraction, carry = math.Frexp(fraction * factor)
		exponent += scale + carry
	}
	switch {
	case fraction == 0:
		return 0, 0
	case exponent > 0:
		return 2 * fraction, exponent - 1
	}
	return fraction, exponent
}
