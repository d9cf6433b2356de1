package simd

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHugePages is only advice, so it does not matter if the system declines.
func adviseHugePages[T any](x []T) {
	first := unsafe.Pointer(unsafe.SliceData(x))
	bytes, page := unsafe.Slice((*byte)(first), len(x)*int(unsafe.Sizeof(x[0]))), uintptr(os.Getpagesize())
	_ = unix.Madvise(bytes[-uintptr(first)%page:], unix.MADV_HUGEPAGE)
}
