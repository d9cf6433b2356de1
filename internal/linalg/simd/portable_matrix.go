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

// portableWidth is the number of columns in the tile of panel.
const portableWidth = 4

// panel is a panelFunc that keeps a tile of two rows in registers. An odd last row serves as both.
func panel(c, a, b []float64, rows, cols, depth, cRow, aRow, aCol, bRow int, scale float64, overwrite bool) {
	for i := 0; i < rows; i += 2 {
		last := min(i+1, rows-1)
		totals := wholeTile(a[i*aRow:], a[last*aRow:], b, depth, aCol, bRow)
		for r := i; r <= last; r++ {
			row := c[r*cRow:][:cols]
			if overwrite {
				clear(row)
			}
			scaleAdd(row, scale, totals[r-i][:], row)
		}
	}
}

func wholeTile(upper, lower, b []float64, depth, aCol, bRow int) [2][portableWidth]float64 {
	var u0, u1, u2, u3, l0, l1, l2, l3 float64
	for i, j := 0, 0; depth > 0; i, j, depth = i+aCol, j+bRow, depth-1 {
		u, l, row := upper[i], lower[i], b[j:j+portableWidth:j+portableWidth]
		u0, l0 = u0+u*row[0], l0+l*row[0]
		u1, l1 = u1+u*row[1], l1+l*row[1]
		u2, l2 = u2+u*row[2], l2+l*row[2]
		u3, l3 = u3+u*row[3], l3+l*row[3]
	}
	return [2][portableWidth]float64{{u0, u1, u2, u3}, {l0, l1, l2, l3}}
}

func substitute(dst, rows, weights []float64, count, rowStride, weightStride int, pivot float64) {
	for j := range count {
		scaleAdd(dst, -weights[j*weightStride], rows[j*rowStride:], dst)
	}
	overScalar(dst, dst, pivot)
}

func transposeStrip(dst, a []float64, squares, dstRow, aRow, dstStep, aStep int) {
	for k := range squares {
		to, from := dst[k*dstStep:], a[k*aStep:]
		a0, a1 := from[:stripWidth], from[aRow:][:stripWidth]
		a2, a3 := from[2*aRow:][:stripWidth], from[3*aRow:][:stripWidth]
		for i := range stripWidth {
			row := to[i*dstRow:][:stripWidth]
			row[0], row[1], row[2], row[3] = a0[i], a1[i], a2[i], a3[i]
		}
	}
}
