package simd

import "gdsh/internal/ir/op"

// kernels is every loop of the package, written for one instruction set.
type kernels struct {
	name string

	// A nil row means a loop over the operation's scalar form.
	unary     [op.Count]func(dst, x []float64)
	binary    [op.Count]func(dst, x, y []float64)
	ternary   [op.Count]func(dst, x, y, z []float64)
	polygamma [vectorOrders]func(dst, x []float64)

	sub, div       func(dst, x, y []float64)
	tanhSlope      func(dst, x, y []float64)
	sqrt           func(dst, x []float64)
	affine         func(dst, x []float64, a, b float64)
	combine        func(dst []float64, a float64, x []float64, b float64, z []float64)
	scaleMul       func(dst []float64, a float64, x, y []float64, b float64)
	scaleMulAdd    func(dst []float64, a float64, x, y []float64, b float64, z []float64)
	scalarOver     func(dst []float64, a float64, x []float64)
	overScalar     func(dst, x []float64, a float64)
	fill           func(dst []float64, a float64)
	scaleAdd       func(dst []float64, a float64, x, y []float64)
	mulAdd, choose func(dst, x, y, z []float64)
	uniform        func(dst []float64, state uint64)

	sum, smallest, largest, maxAbs func(x []float64) float64
	dot                            func(x, y []float64) float64

	reflectBand func(band, v, w, next, sums, dots []float64, stride int)
	rotate      func(rows, turns []float64)

	// The lengths of dst and x give the shape of a.
	matVec, matTVecAdd func(dst, a, x []float64)
	matMul             func(dst Matrix, e Effect, a, b Matrix)
	tileWidth          int // the columns that matMul takes at a time
	substitute         func(dst, rows, weights []float64, count, rowStride, weightStride int, pivot float64)
	// This transposes a run of squares whose side is stripWidth, and which lie the given steps apart.
	transposeStrip func(dst, a []float64, squares, dstRow, aRow, dstStep, aStep int)
}

// vectorOrders is the number of orders of polygamma that have kernels: up to the Hessian of digamma.
const vectorOrders = 3

func polygammaOf(order int) func(float64) float64 {
	return func(x float64) float64 { return op.Polygamma.Binary()(float64(order), x) }
}

// active is the fastest set that this processor can run.
var active = available()[0]

func (k *kernels) unaryKernel(o op.Op) func(dst, x []float64) {
	if k.unary[o] != nil || !o.IsUnary() {
		return k.unary[o]
	}
	f := o.Unary()
	return func(dst, x []float64) { each(dst, x, f) }
}

func (k *kernels) binaryKernel(o op.Op) func(dst, x, y []float64) {
	if k.binary[o] != nil || !o.IsBinary() {
		return k.binary[o]
	}
	f := o.Binary()
	return func(dst, x, y []float64) { eachPair(dst, x, y, f) }
}

func (k *kernels) applyTernary(o op.Op, dst, x, y, z []float64) {
	if k.ternary[o] != nil {
		k.ternary[o](dst, x, y, z)
		return
	}
	for i := range dst {
		dst[i] = o.Ternary()(x[i], y[i], z[i])
	}
}
