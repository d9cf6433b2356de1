//go:build unix

package simd

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func newArena(t *testing.T, entries int) arena {
	t.Helper()
	page := os.Getpagesize()
	size := (8*entries/page + 1) * page
	memory, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(memory)) })
	require.NoError(t, unix.Mprotect(memory[page:page+size], unix.PROT_READ|unix.PROT_WRITE))
	return unsafe.Slice((*float64)(unsafe.Pointer(&memory[page])), size/8)
}
