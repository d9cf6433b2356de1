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
