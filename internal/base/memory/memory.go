// Package memory keeps one budget for all that the process holds, so that running out is an error and not its end.
//
// Whoever is about to make a large array asks [Reserve]. [Watch] catches what grows in small pieces.
package memory

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Error says that the budget does not cover what was asked for.
type Error struct{ InUse, Budget uint64 }

func (e *Error) Error() string {
	gib := func(bytes uint64) float64 { return float64(bytes) / (1 << 30) }
	return fmt.Sprintf("out of memory: this needs more than the %.1f GiB that gdsh allows itself here, "+
		"with %.1f GiB in use", gib(e.Budget), gib(e.InUse))
}

// budget is three quarters of what the machine, its container and ulimit allow. The rest is for garbage, for stacks
// and for what is allocated between two looks.
var budget = sync.OnceValue(func() uint64 {
	limit := addressSpace()
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := source(); err == nil {
			limit = min(limit, bytes)
		}
	}
	return limit / 4 * 3
})

// negligible is a size that any machine can spare, and that is not worth a look at the heap.
const negligible = 1 << 20

// Reserve returns an [*Error] unless the budget has room for so many more float64 numbers.
func Reserve(numbers int) error {
	if bytes := 8 * uint64(numbers); bytes > negligible {
		return check(bytes)
	}
	return nil
}

func check(bytes uint64) error {
	if inUse()+bytes <= budget() {
		return nil
	}
	runtime.GC()
	if held := inUse(); held+bytes > budget() {
		return &Error{InUse: held, Budget: budget()}
	}
	return nil
}

func inUse() uint64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
	}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}

// Watch returns a context that ends, with an [*Error] as its cause, when the budget is passed.
func Watch(parent context.Context) (ctx context.Context, stop func()) {
	const interval = 20 * time.Millisecond // at a few GB/s, a small part of what the budget leaves over
	ctx, cancel := context.WithCancelCause(parent)
	var look func()
	look = func() {
		if ctx.Err() != nil {
			return
		}
		if err := check(0); err != nil {
			cancel(err)
		}
		time.AfterFunc(interval, look)
	}
	first := time.AfterFunc(interval, look)
	return ctx, func() {
		first.Stop()
		cancel(nil)
	}
}

// LimitGarbage has the collector keep the whole process near the budget, unless it has a limit already.
func LimitGarbage() {
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		debug.SetMemoryLimit(int64(budget() / 8 * 9))
	}
	// Most commands are over before the heap reaches 64 MB, so the first collection waits until then.
	if usual := debug.SetGCPercent(1600); usual != 100 {
		debug.SetGCPercent(usual)
	} else {
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
