// Package simd holds the loops over float64 slices that compiled programs spend their time in.
//
// Unless a function says otherwise, all slices of one call have the same length, and dst may be one of the inputs
// but must not otherwise overlap them. An entry's result never depends on its position in the slice, and no kernel
// allocates. Results repeat exactly on one machine and build, but their last bits may differ between machines.
//
// On amd64 the kernels are AVX-512 or AVX2 assembly, chosen at run time and written by the module in gen. Other
// processors, and builds with the purego tag, use plain Go and the scalar functions of package op. The assembly
// approximates the functions below, to within these bounds in the tests, and is exact or scalar for the rest:
//
//	1 ulp      exp, log, and log2, log10, cbrt and pow (exact where float64 holds the result)
//	2 ulp      log1p, atan, and sin and cos up to 2^32, beyond which they are package math's
//	3 ulp      expm1, erf, sinh, cosh, tanh, their inverses, atan2, sigmoid, softplus, and tan up to 2^32
//	4 ulp      asin, acos, lambertw, erfc and erfcx
//	6 ulp      lgamma; its derivatives too, but the first only next to 1 beside its zero
//	16 ulp     gamma, which is exact on the factorials that float64 holds
//	1e-15      probit
//	4e-15      the Faddeeva function, against its scalar form
//	1e-13      the slope of tanh
//	2e-13      the incomplete gamma and beta functions, and 2e-15 more for each unit of -log(result) or √shape
package simd

import (
	"math"

	"gdsh/internal/ir/op"
)

// Unary returns the kernel that sets dst[i] = o(x[i]), or nil unless o.IsUnary.
func Unary(o op.Op) func(dst, x []float64) { return active.unaryKernel(o) }

// Binary returns the kernel that sets dst[i] = o(x[i], y[i]), or nil unless o.IsBinary.
func Binary(o op.Op) func(dst, x, y []float64) { return active.binaryKernel(o) }

// Ternary sets dst[i] = o(x[i], y[i], z[i]).
func Ternary(o op.Op, dst, x, y, z []float64) { active.applyTernary(o, dst, x, y, z) }

// Polygamma returns the kernel for an order of that function, or nil if it has none but that of [Binary].
func Polygamma(order float64) func(dst, x []float64) {
	if order >= vectorOrders {
		return nil
	}
	return active.polygamma[int(order)]
}

// Sub sets dst[i] = x[i] - y[i].
func Sub(dst, x, y []float64) { active.sub(dst, x, y) }

// Div sets dst[i] = x[i] / y[i].
func Div(dst, x, y []float64) { active.div(dst, x, y) }

// TanhSlope sets dst[i] = 1/cosh(x[i])^2, given y[i] = tanh(x[i]).
func TanhSlope(dst, x, y []float64) { active.tanhSlope(dst, x, y) }

// Sqrt sets dst[i] to the square root of x[i].
func Sqrt(dst, x []float64) { active.sqrt(dst, x) }

// Affine sets dst[i] = a*x[i] + b. Like Combine, ScaleMul and ScaleMulAdd, it rounds each product and sum on its
// own, so that it matches scalar arithmetic bit for bit and equal terms cancel exactly.
func Affine(dst, x []float64, a, b float64) { active.affine(dst, x, a, b) }

// Combine sets dst[i] = a*x[i] + b*z[i].
func Combine(dst []float64, a float64, x []float64, b float64, z []float64) {
	active.combine(dst, a, x, b, z)
}

// ScaleMul sets dst[i] = a*(x[i]*y[i]) + b.
func ScaleMul(dst []float64, a float64, x, y []float64, b float64) { active.scaleMul(dst, a, x, y, b) }

// ScaleMulAdd sets dst[i] = a*(x[i]*y[i]) + b*z[i].
func ScaleMulAdd(dst []float64, a float64, x, y []float64, b float64, z []float64) {
	active.scaleMulAdd(dst, a, x, y, b, z)
}

// ScalarOver sets dst[i] = a / x[i].
func ScalarOver(dst []float64, a float64, x []float64) { active.scalarOver(dst, a, x) }

// OverScalar sets dst[i] = x[i] / a.
func OverScalar(dst, x []float64, a float64) { active.overScalar(dst, x, a) }

// Fill sets dst[i] = a.
func Fill(dst []float64, a float64) { active.fill(dst, a) }

// MulAdd sets dst[i] = x[i]*y[i] + z[i], rounding once where the processor can.
func MulAdd(dst, x, y, z []float64) { active.mulAdd(dst, x, y, z) }

// ScaleAdd sets dst[i] = a*x[i] + y[i], rounding once where the processor can.
func ScaleAdd(dst []float64, a float64, x, y []float64) { active.scaleAdd(dst, a, x, y) }

// Select sets dst[i] to x[i] where c[i] is not 0, and to y[i] elsewhere.
func Select(dst, c, x, y []float64) { active.choose(dst, c, x, y) }

// Sum adds the entries of x, in an order that depends only on their number.
func Sum(x []float64) float64 { return active.sum(x) }

// Dot adds the products x[i]*y[i], in an order that depends only on their number.
func Dot(x, y []float64) float64 { return active.dot(x, y) }

// Min returns the least entry of x: NaN if any entry is, and +Inf if there are none.
func Min(x []float64) float64 { return active.smallest(x) }

// Max returns the greatest entry of x: NaN if any entry is, and -Inf if there are none.
func Max(x []float64) float64 { return active.largest(x) }

// MaxAbs returns the greatest size of an entry of x: NaN if any entry is, and 0 if there are none.
func MaxAbs(x []float64) float64 { return active.maxAbs(x) }

// Norm returns the length of x, even where its square would overflow or underflow.
func Norm(x []float64) float64 {
	if sum := Dot(x, x); 1e-280 < sum && sum < 1e280 || math.IsNaN(sum) {
		return math.Sqrt(sum)
	}
	largest := MaxAbs(x)
	if largest == 0 || math.IsInf(largest, 0) {
		return largest
	}
	sum := 0.0
	for _, entry := range x {
		sum += entry / largest * (entry / largest)
	}
	return largest * math.Sqrt(sum)
}

// Uniform fills dst with the numbers from position start onwards of the random stream named by seed.
// They are uniform on [0, 1), and the same on every machine however the stream is cut into calls.
func Uniform(dst []float64, seed, start uint64) { active.uniform(dst, splitMixState(seed, start)) }

// MatVec sets dst = A@x, where a holds A by rows of cols entries. dst must not overlap a or x.
func MatVec(dst, a []float64, cols int, x []float64) {
	active.matVec(dst, a[:len(dst)*cols], x[:cols])
}

// MatTVecAdd adds A.T@x to dst, where a holds A by rows of cols entries. dst must not overlap a or x.
func MatTVecAdd(dst, a []float64, cols int, x []float64) {
	active.matTVecAdd(dst[:cols], a[:len(x)*cols], x)
}

// MatMul adds a multiple of a@b to dst, which must not overlap a or b, or sets dst to it. It runs on the calling
// goroutine. An entry's result is the same in whatever block of dst it is computed.
func MatMul(dst Matrix, e Effect, a, b Matrix) { active.matMul(dst, e, a, b) }

// WholeTiles rounds a number of columns up to one that a matrix product takes with no lane idle.
func WholeTiles(cols int) int {
	return (cols + active.tileWidth - 1) / active.tileWidth * active.tileWidth
}

// MatMulAdd adds a@b to dst.
func MatMulAdd(dst, a, b Matrix) { MatMul(dst, Effect{Scale: 1}, a, b) }

// MatMulSub subtracts a@b from dst.
func MatMulSub(dst, a, b Matrix) { MatMul(dst, Effect{Scale: -1}, a, b) }

// Substitute sets dst = (dst - weights@rows)/pivot, which is one step of solving with a triangle. Row j begins at
// rows[j*rowStride], and its weight is weights[j*weightStride].
func Substitute(dst, rows, weights []float64, count, rowStride, weightStride int, pivot float64) {
	if count > 0 {
		rows, weights = rows[:(count-1)*rowStride+len(dst)], weights[:(count-1)*weightStride+1]
	}
	active.substitute(dst, rows, weights, count, rowStride, weightStride, pivot)
}

// Copy sets dst to a, which has its shape and must not overlap it.
func Copy(dst, a Matrix) { active.copyMatrix(dst, a) }
