package memory

import "golang.org/x/sys/unix"

// addressSpace returns what `ulimit -v` leaves for the heap.
func addressSpace() uint64 {
	const setAside = 2 << 30 // addresses that the runtime and the C library take without using them
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &limit); err != nil {
		return unix.RLIM_INFINITY
	}
	return limit.Cur - min(setAside, limit.Cur/8*7)
}
