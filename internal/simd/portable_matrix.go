package simd

func matVec(dst, a, x []float64) {
	for i := range dst {
		dst[i] = dot(x, a[i*len(x):])
	}
}

// matTVecAdd takes four rows at a time, to load and store dst a quarter as often.
func matTVecAdd(dst, a, x []float64) {
	n := len(dst)
	for ; len(x) >= 4; a, x = a[4*n:], x[4:] {
		r0, r1, r2, r3 := a[:n], a[n:][:n], a[2*n:][:n], a[3*n:][:n]
		x0, x1, x2, x3 := x[0], x[1], x[2], x[3]
		for j := range dst {
			dst[j] += (x0*r0[j] + x1*r1[j]) + (x2*r2[j] + x3*r3[j])
		}
	}
	for i, weight := range x {
		scaleAdd(dst, weight, a[i*n:], dst)
	}
}

func matMulAdd(dst, a, b Matrix) {
	for i := range dst.Rows {
		for j := range dst.Cols {
			total := 0.0
			for k := range a.Cols {
				total += a.Data[a.offset(i, k)] * b.Data[b.offset(k, j)]
			}
			dst.Data[dst.offset(i, j)] += total
		}
	}
}
