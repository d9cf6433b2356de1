package parallel

import "sync/atomic"

// A Counter tells other goroutines how far one has come. It is for waits that are too short to sleep through.
type Counter struct {
	count atomic.Int64
	_     [56]byte // so that no two share a cache line
}

// Raise sets the count.
func (c *Counter) Raise(count int) { c.count.Store(int64(count)) }

// Await returns once the count is at least the one given.
func (c *Counter) Await(count int) {
	reached := func() bool { return c.count.Load() >= int64(count) }
	for !reached() {
		spinUntil(reached)
	}
}
