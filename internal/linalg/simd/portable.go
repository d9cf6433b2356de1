package simd

import (
	"math"

	"gdsh/internal/ir/op"
)

// portable returns the kernels in plain Go. Each cuts its inputs to the length of dst first, which lets the
// compiler drop the bounds checks, and the cheapest are unrolled because counting would cost as much as their work.
func portable() *kernels {
	k := &kernels{
		name:  "portable",
		unary: [op.Count]func(dst, x []float64){op.Abs: abs, op.Floor: floor},
		binary: [op.Count]func(dst, x, y []float64){
			op.Add: add, op.Mul: mul, op.Max: greater, op.Min: lesser, op.Less: less, op.LessEq: lessEq,
		},
		sub: sub, div: div, sqrt: sqrt, affine: affine, scalarOver: scalarOver, overScalar: overScalar, fill: fill,
		combine: combine, scaleMul: scaleMul, scaleMulAdd: scaleMulAdd,
		scaleAdd: scaleAdd, mulAdd: mulAdd, choose: choose, uniform: uniform, tanhSlope: tanhSlope,
		sum: sum, dot: dot, smallest: smallest, largest: largest, maxAbs: maxAbs,
		reflectBand: reflectBand, rotate: rotate,
		matVec: matVec, matTVecAdd: matTVecAdd, substitute: substitute, transposeStrip: transposeStrip,
		tileWidth: portableWidth,
	}
	for order := range k.polygamma {
		f := polygammaOf(order)
		k.polygamma[order] = func(dst, x []float64) { each(dst, x, f) }
	}
	k.matMul = multiplier{k, panel, portableWidth, tile{2, portableWidth}, tile{2, portableWidth}}.matMul
	return k
}

// each is small enough to be inlined together with f, where f is known.
func each(dst, x []float64, f func(x float64) float64) {
	for i, v := range x[:len(dst)] {
		dst[i] = f(v)
	}
}

func eachPair(dst, x, y []float64, f func(x, y float64) float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = f(x[i], y[i])
	}
}

func abs(dst, x []float64)   { each(dst, x, math.Abs) }
func floor(dst, x []float64) { each(dst, x, math.Floor) }
func sqrt(dst, x []float64)  { each(dst, x, math.Sqrt) }

func overScalar(dst, x []float64, a float64) { each(dst, x, func(x float64) float64 { return x / a }) }

func div(dst, x, y []float64) { eachPair(dst, x, y, func(x, y float64) float64 { return x / y }) }
func greater(dst, x, y []float64) {
	eachPair(dst, x, y, func(x, y float64) float64 { return max(x, y) })
}
func lesser(dst, x, y []float64) {
	eachPair(dst, x, y, func(x, y float64) float64 { return min(x, y) })
}
func less(dst, x, y []float64) {
	eachPair(dst, x, y, func(x, y float64) float64 { return op.Truth(x < y) })
}
func lessEq(dst, x, y []float64) {
	eachPair(dst, x, y, func(x, y float64) float64 { return op.Truth(x <= y) })
}

func scalarOver(dst []float64, a float64, x []float64) {
	each(dst, x, func(x float64) float64 { return a / x })
}

func fill(dst []float64, a float64) {
	for i := range dst {
		dst[i] = a
	}
}

func choose(dst, c, x, y []float64) {
	c, x, y = c[:len(dst)], x[:len(dst)], y[:len(dst)]
	for i := range dst {
		if c[i] != 0 {
			dst[i] = x[i]
		} else {
			dst[i] = y[i]
		}
	}
}

func add(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = x[i] + y[i]
		dst[i+1] = x[i+1] + y[i+1]
		dst[i+2] = x[i+2] + y[i+2]
		dst[i+3] = x[i+3] + y[i+3]
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = x[i] + y[i]
	}
}

func sub(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = x[i] - y[i]
		dst[i+1] = x[i+1] - y[i+1]
		dst[i+2] = x[i+2] - y[i+2]
		dst[i+3] = x[i+3] - y[i+3]
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = x[i] - y[i]
	}
}

func mul(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = x[i] * y[i]
		dst[i+1] = x[i+1] * y[i+1]
		dst[i+2] = x[i+2] * y[i+2]
		dst[i+3] = x[i+3] * y[i+3]
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = x[i] * y[i]
	}
}

// The conversions below stop the compiler from fusing a product with a sum.

func affine(dst, x []float64, a, b float64) {
	x = x[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = float64(a*x[i]) + b
		dst[i+1] = float64(a*x[i+1]) + b
		dst[i+2] = float64(a*x[i+2]) + b
		dst[i+3] = float64(a*x[i+3]) + b
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = float64(a*x[i]) + b
	}
}

func combine(dst []float64, a float64, x []float64, b float64, z []float64) {
	x, z = x[:len(dst)], z[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = float64(a*x[i]) + float64(b*z[i])
		dst[i+1] = float64(a*x[i+1]) + float64(b*z[i+1])
		dst[i+2] = float64(a*x[i+2]) + float64(b*z[i+2])
		dst[i+3] = float64(a*x[i+3]) + float64(b*z[i+3])
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = float64(a*x[i]) + float64(b*z[i])
	}
}

func scaleMul(dst []float64, a float64, x, y []float64, b float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = float64(a*(x[i]*y[i])) + b
		dst[i+1] = float64(a*(x[i+1]*y[i+1])) + b
		dst[i+2] = float64(a*(x[i+2]*y[i+2])) + b
		dst[i+3] = float64(a*(x[i+3]*y[i+3])) + b
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = float64(a*(x[i]*y[i])) + b
	}
}

func scaleMulAdd(dst []float64, a float64, x, y []float64, b float64, z []float64) {
	x, y, z = x[:len(dst)], y[:len(dst)], z[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = float64(a*(x[i]*y[i])) + float64(b*z[i])
		dst[i+1] = float64(a*(x[i+1]*y[i+1])) + float64(b*z[i+1])
		dst[i+2] = float64(a*(x[i+2]*y[i+2])) + float64(b*z[i+2])
		dst[i+3] = float64(a*(x[i+3]*y[i+3])) + float64(b*z[i+3])
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = float64(a*(x[i]*y[i])) + float64(b*z[i])
	}
}

func scaleAdd(dst []float64, a float64, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = a*x[i] + y[i]
		dst[i+1] = a*x[i+1] + y[i+1]
		dst[i+2] = a*x[i+2] + y[i+2]
		dst[i+3] = a*x[i+3] + y[i+3]
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = a*x[i] + y[i]
	}
}

func mulAdd(dst, x, y, z []float64) {
	x, y, z = x[:len(dst)], y[:len(dst)], z[:len(dst)]
	for i := 0; i < len(dst)-3; i += 4 {
		dst[i] = x[i]*y[i] + z[i]
		dst[i+1] = x[i+1]*y[i+1] + z[i+1]
		dst[i+2] = x[i+2]*y[i+2] + z[i+2]
		dst[i+3] = x[i+3]*y[i+3] + z[i+3]
	}
	for i := len(dst) &^ 3; i < len(dst); i++ {
		dst[i] = x[i]*y[i] + z[i]
	}
}

func tanhSlope(dst, x, y []float64) {
	const end = 3 // up to here 1 - y² loses under two digits
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		if math.Abs(x[i]) > end {
			e := math.Exp(-2 * math.Abs(x[i]))
			dst[i] = 4 * e / ((1 + e) * (1 + e))
		} else {
			dst[i] = 1 - y[i]*y[i]
		}
	}
}
