package simd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func naiveMatMulAdd(dst, a, b Matrix) {
	for i := range dst.Rows {
		for j := range dst.Cols {
			for k := range a.Cols {
				dst.Data[dst.offset(i, j)] += a.Data[a.offset(i, k)] * b.Data[b.offset(k, j)]
			}
		}
	}
}

func TestMatrixVectorProducts(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		const maxRows = 19
		arenas := newArenas(t, 3, maxRows*maxLength)
		for cols := range maxLength + 1 {
			for rows := range maxRows + 1 {
				atEnd := r.IntN(4) > 0
				a := ByRows(draw(arenas[0].place(rows*cols, atEnd), r, whole), rows, cols)
				x, y := draw(arenas[1].place(cols, atEnd), r, whole), draw(arenas[2].place(rows, atEnd), r, whole)

				want := slices.Clone(arenas[1])
				naiveMatMulAdd(ByRows(want.place(cols, atEnd), cols, 1), a.T(), ByRows(y, rows, 1))
				k.matTVecAdd(x, a.Data, y)
				requireSame(t, want, arenas[1], "MatTVecAdd", rows, cols)

				want = slices.Clone(arenas[2])
				clear(want.place(rows, atEnd))
				naiveMatMulAdd(ByRows(want.place(rows, atEnd), rows, 1), a, ByRows(x, cols, 1))
				k.matVec(y, a.Data, x)
				requireSame(t, want, arenas[2], "MatVec", rows, cols)
			}
		}
	})
}

func TestMatVecTreatsEveryRowAlike(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		const rows = 11
		for cols := range maxLength + 1 {
			a, x := draw(make([]float64, rows*cols), r, mixed), draw(make([]float64, cols), r, between(-1, 1))
			together, alone := make([]float64, rows), make([]float64, rows)
			k.matVec(together, a, x)
			for i := range rows {
				k.matVec(alone[i:i+1], a[i*cols:][:cols], x)
			}
			requireSame(t, alone, together, cols)
		}
	})
}

// randomMatrix ends at the fence, lies by rows or by columns, and sometimes has gaps between its entries.
func randomMatrix(memory arena, r *rand.Rand, rows, cols int) Matrix {
	transposed := r.IntN(2) == 0
	if transposed {
		rows, cols = cols, rows
	}
	m := Matrix{Rows: rows, Cols: cols, ColStride: 1 + r.IntN(5)/4}
	m.RowStride = cols*m.ColStride + r.IntN(2)
	if rows > 0 && cols > 0 {
		m.Data = draw(memory.place(m.offset(rows-1, cols-1)+1, true), r, whole)
	}
	if transposed {
		return m.T()
	}
	return m
}

func TestMatMul(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		arenas := newArenas(t, 3, 100_000)
		for trial := range 1000 {
			shape := [3]int{r.IntN(14), r.IntN(14), r.IntN(14)}
			shape[trial%3] = r.IntN([]int{maxLength, 800}[trial%10/9]) // the longer ones span several blocks
			dst := randomMatrix(arenas[0], r, shape[0], shape[2])
			a, b := randomMatrix(arenas[1], r, shape[0], shape[1]), randomMatrix(arenas[2], r, shape[1], shape[2])
			want := dst
			want.Data = slices.Clone(dst.Data)
			overwrite := trial%4 == 0 && a.Cols > 0
			if overwrite {
				Copy(want, Matrix{Data: []float64{0}, Rows: dst.Rows, Cols: dst.Cols})
			}
			naiveMatMulAdd(want, a, b)
			k.matMul(dst, Effect{Scale: 1, Overwrite: overwrite}, a, b)
			requireSame(t, want.Data, dst.Data, trial, shape)
		}
	})
}

func TestHalfOfASymmetricProductIsEnough(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		arenas := newArenas(t, 2, 400_000)
		for trial := range 100 {
			n, depth := 1+r.IntN([]int{maxLength, 420}[trial%10/9]), 1+r.IntN([]int{14, 300}[trial%4/3])
			dst, a := randomMatrix(arenas[0], r, n, n), randomMatrix(arenas[1], r, n, depth)
			want := dst
			want.Data = slices.Clone(dst.Data)
			k.matMul(want, Effect{Scale: 1, Overwrite: true}, a, a.T())
			k.matMul(dst, Effect{Scale: 1, Overwrite: true, Upper: true}, a, a.T())
			Mirror(dst)
			requireSame(t, want.Data, dst.Data, n, depth)
		}
	})
}

func TestProductsOfColumnsThatClashInTheCache(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		for trial := range 12 {
			n, depth := clashingStride/2+r.IntN(400), 1+r.IntN(300)
			a := ByRows(draw(make([]float64, 4*clashingStride*depth), r, whole), depth, 4*clashingStride)
			a = a.Block(0, r.IntN(9), depth, n).T()
			want, got := ByRows(make([]float64, n*n), n, n), ByRows(make([]float64, n*n), n, n)
			naiveMatMulAdd(want, a, a.T())
			k.matMul(got, Effect{Scale: 1, Upper: trial%2 == 0}, a, a.T())
			if trial%2 == 0 {
				Mirror(got)
			}
			requireSame(t, want.Data, got.Data, n, depth)
		}
	})
}

func TestSubstitute(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		for trial := range 300 {
			count, cols, step := r.IntN(14), 1+r.IntN(maxLength), 1+r.IntN(3)
			rows, weights := draw(make([]float64, count*cols), r, whole), draw(make([]float64, count*step), r, whole)
			got := draw(make([]float64, cols), r, whole)
			want := slices.Clone(got)
			for j := range want {
				for i := range count {
					want[j] -= weights[i*step] * rows[i*cols+j]
				}
				want[j] /= 3
			}
			k.substitute(got, rows, weights, count, cols, step, 3)
			assert.Equal(t, want, got, trial)
		}
	})
}

func TestExportedProductsTakeTheirArgumentsInOrder(t *testing.T) {
	a, got := []float64{1, 2, 3, 4, 5, 6}, make([]float64, 4)
	MatVec(got[:2], a, 3, []float64{1, 0, -2})
	assert.Equal(t, []float64{-5, -8}, got[:2])
	MatTVecAdd(got[:3], a, 3, []float64{1, 2})
	assert.Equal(t, []float64{4, 4, 15}, got[:3])
	MatMulAdd(ByRows(got, 2, 2), ByRows(a, 2, 3), ByRows(a, 2, 3).T())
	assert.Equal(t, []float64{18, 36, 47, 77}, got)
}

func TestMatMulAddReusesItsScratch(t *testing.T) {
	dst, a := ByRows(make([]float64, 25), 5, 5), ByRows(make([]float64, 15), 5, 3)
	assert.Zero(t, testing.AllocsPerRun(100, func() { MatMulAdd(dst, a, a.T()) }))
}

func TestCopy(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		arenas := newArenas(t, 2, 20_000)
		for trial := range 500 {
			shape := [2]int{r.IntN(14), r.IntN(14)}
			shape[trial%2] = r.IntN(300)
			dst, a := randomMatrix(arenas[0], r, shape[0], shape[1]), randomMatrix(arenas[1], r, shape[0], shape[1])
			want := dst
			want.Data = slices.Clone(dst.Data)
			copyEntries(want, a)
			k.copyMatrix(dst, a)
			requireSame(t, want.Data, dst.Data, trial, shape)
		}
	})
}
