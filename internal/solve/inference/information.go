package inference

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
)

// resolvable is the least share of a parameter's information that must be its own for it to be determined.
// A Hessian is a sum of rounded products, and is good to some thousand times the precision.
const resolvable = 1e-12

// InverseRoot returns a row for each of the n parameters of an information matrix, whose products are a generalised
// inverse of it, and directions that span its null space.
func InverseRoot(ctx context.Context, information []float64, n int) (rows, null [][]float64) {
	scales, scaled := make([]float64, n), make([]float64, n*n)
	for i := range scales {
		if diagonal := information[i*n+i]; 0 < diagonal && diagonal < math.Inf(1) {
			scales[i] = 1 / math.Sqrt(diagonal)
		}
	}
	for k := range scaled {
		if i, j := k/n, k%n; scales[i] > 0 && scales[j] > 0 {
			scaled[k] = information[k] * scales[i] * scales[j]
		}
	}
	// The eigenvectors give a matrix with these products, of which pivoted QR tells the rank as it does of a Jacobian.
	values, vectors := dense.Eigen(ctx, dense.Square(scaled, n))
	columns := make([][]float64, n+1)
	for j := range columns {
		columns[j] = make([]float64, n)
	}
	for j := range n {
		for k, value := range values {
			if value > resolvable && scales[j] > 0 {
				columns[j][k] = math.Sqrt(value) * vectors[k][j]
			}
		}
	}
	triangle, factor := qr.NewTriangle(n+1), qr.NewPivoted(n+1, math.Sqrt(resolvable))
	triangle.Add(columns)
	factor.Factor(triangle, xslices.Indexes(n))
	rows, null = factor.Inverse()
	for i, scale := range scales {
		simd.Affine(rows[i], rows[i], scale, 0)
		for _, direction := range null {
			direction[i] *= cmp.Or(scale, 1)
		}
	}
	return rows[:n], null
}

// IsEstimable reports whether a quantity with this gradient stays the same along all null directions, so that any
// generalised inverse gives it the same error (Searle, Linear Models, 1971, section 5.4).
func IsEstimable(gradient []float64, null [][]float64) bool {
	const cancelled = 1e-8 // the share of its terms that rounding may leave of a sum
	return !slices.ContainsFunc(null, func(direction []float64) bool {
		var sum, size float64
		for i, derivative := range gradient {
			sum, size = sum+derivative*direction[i], size+math.Abs(derivative*direction[i])
		}
		return !(math.Abs(sum) <= cancelled*size)
	})
}

// Propagate returns the root of a quantity from its gradient and the roots of the parameters (the delta method).
// Its norm is the standard error. It is nil if the quantity depends on a parameter that has none.
func Propagate(roots [][]float64, rank int, gradient []float64) []float64 {
	root := make([]float64, rank)
	for i, derivative := range gradient {
		switch {
		case derivative == 0:
		case roots[i] == nil:
			return nil
		case simd.Norm(roots[i]) != 0:
			simd.ScaleAdd(root, derivative, roots[i], root)
		}
	}
	return root
}

// StdErr returns the norm of a root, which is infinite if there is none.
func StdErr(root []float64) float64 {
	if root == nil {
		return math.Inf(1)
	}
	return simd.Norm(root)
}
