package vm

func combineInto(dst []float64, a float64, x []float64, b float64, z []float64) {
	for i := range dst {
		dst[i] = float64(a*x[i]) + float64(b*z[i])
	}
}

func scaleMul(dst []float64, a float64, x, y []float64, b float64) {
	for i := range dst {
		dst[i] = float64(a*(x[i]*y[i])) + b
	}
}

func scaleMulAdd(dst []float64, a float64, x, y []float64, b float64, z []float64) {
	for i := range dst {
		dst[i] = float64(a*(x[i]*y[i])) + float64(b*z[i])
	}
}
