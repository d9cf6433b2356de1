package simd

import "math"

// hugeLen is the length from which an array is worth huge pages: 4 MiB of float64, as in NumPy.
const hugeLen = 1 << 19

// Make returns n zeros. For a long array it asks the system for huge pages, which make the first touch several times
// cheaper and spare a pass down the columns of a matrix a miss in the address cache at each row.
func Make[T float64 | uint64 | int | int32](n int) []T {
	x := make([]T, n)
	if n >= hugeLen {
		adviseHugePages(x)
	}
	return x
}

// Vectors points each of slices at n new zeros, all from one allocation.
func Vectors(n int, slices ...*[]float64) {
	all := make([]float64, n*len(slices))
	for i, s := range slices {
		*s = all[i*n : (i+1)*n : (i+1)*n]
	}
}

// Resized returns n elements of any value, in the memory of x if it has room.
func Resized[T float64 | uint64 | int | int32](x []T, n int) []T {
	if cap(x) < n {
		return Make[T](n)
	}
	return x[:n]
}

// Prefetch reads the given rows of a matrix into the cache. Its reads depend on nothing, so the processor waits for
// many at once, where copying scattered rows would wait for each in turn. The result only keeps the reads alive.
//
//go:noinline
func Prefetch(entries []float64, cols int, rows []int32) (noise uint64) {
	const cacheLine = 8
	for _, row := range rows {
		for i, end := int(row)*cols, (int(row)+1)*cols; i < end; i += cacheLine {
			noise ^= math.Float64bits(entries[i])
		}
	}
	return noise
}
