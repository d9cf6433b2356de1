package simd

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

// Resized returns n elements of any value, in the memory of x if it has room.
func Resized[T float64 | uint64 | int | int32](x []T, n int) []T {
	if cap(x) < n {
		return Make[T](n)
	}
	return x[:n]
}
