package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls work for every i below count, on at most so many workers, of which number 0 is the caller.
// Each worker takes the next i as it comes free, so results must depend on i alone: worker only picks scratch space.
func Each(workers, count int, work func(worker, i int)) {
	var taken atomic.Int64
	serve := func(worker int) {
		for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
			work(worker, i)
		}
	}
	var others Group
	for worker := 1; worker < min(workers, count); worker++ {
		others.Go(func() { serve(worker) })
	}
	serve(0)
	others.Wait()
}

// Many is the least count of numbers that [Rows] shares out. Callers that must not allocate pass it by for fewer.
const Many = 1 << 13

// Rows calls move for consecutive ranges that cover so many rows of numbers, on all cores if the numbers are many.
// It is for work that only moves memory.
func Rows(rows, cols int, move func(from, to int)) {
	parts := max(1, min(runtime.GOMAXPROCS(0), rows, 2*rows*cols/Many))
	Each(parts, parts, func(_, i int) { move(i*rows/parts, (i+1)*rows/parts) })
}

// Copy copies all of src, on all cores if it is long.
func Copy(dst, src []float64) {
	if len(src) < Many {
		copy(dst, src)
		return
	}
	Rows(len(src), 1, func(from, to int) { copy(dst[from:to], src[from:to]) })
}

// Try calls work for every i below count, on all cores, and returns the first error, which cancels the rest.
// A panic is returned as a [*Fault].
func Try(ctx context.Context, count int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(Guarded(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(ctx, i)
		}))
	}
	return group.Wait()
}
