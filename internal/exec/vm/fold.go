package vm

import (
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// narrowCols is the most columns for which plain loops beat the call of a kernel for each row.
const narrowCols = 12

// foldEntries combines all of x by Add, Mul, Max or Min.
func foldEntries(o op.Op, x []float64) float64 {
	switch o {
	case op.Add:
		return simd.Sum(x)
	case op.Max:
		return simd.Max(x)
	case op.Min:
		return simd.Min(x)
	}
	result := 1.0
	for _, factor := range x {
		result *= factor
	}
	return result
}

// foldAcross combines each row of x into an entry of dst.
func foldAcross(o op.Op, dst, x []float64, cols int) {
	if cols > narrowCols {
		for i := range dst {
			dst[i] = foldEntries(o, x[i*cols:][:cols])
		}
		return
	}
	copyStrided(dst, x, 0, cols)
	for j := 1; j < cols; j++ {
		foldColumn(o, dst, x[j:], cols)
	}
}

// foldColumn combines each entry of dst with one of x, taken at the given stride.
func foldColumn(o op.Op, dst, x []float64, stride int) {
	switch o {
	case op.Add:
		for i := range dst {
			dst[i] += x[i*stride]
		}
	case op.Mul:
		for i := range dst {
			dst[i] *= x[i*stride]
		}
	case op.Max:
		for i := range dst {
			dst[i] = max(dst[i], x[i*stride])
		}
	default:
		for i := range dst {
			dst[i] = min(dst[i], x[i*stride])
		}
	}
}

// foldDown combines dst with each row of x.
func foldDown(o op.Op, dst, x []float64) {
	cols := len(dst)
	if cols > narrowCols || o != op.Add {
		for pair := simd.Binary(o); len(x) > 0; x = x[cols:] {
			pair(dst, dst, x[:cols])
		}
		return
	}
	for j, sum := range dst {
		for i := j; i < len(x); i += cols {
			sum += x[i]
		}
		dst[j] = sum
	}
}
