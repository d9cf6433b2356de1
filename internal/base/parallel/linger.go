package parallel

// Waking a core that has gone to sleep takes tens of microseconds, which is as long as one step of many a solver.
// So a goroutine that has done its task lingers for a moment, and takes the next one that any Group starts.

import (
	"runtime"
	"sync/atomic"
	"time"
)

// lingerTime spans the work that a solver does on one core between two steps that are worth sharing.
const lingerTime = 250 * time.Microsecond

type task struct {
	work  func()
	group *Group
}

// A seat holds nil if it is free, vacant if a goroutine lingers there, and else the task handed to that goroutine.
type seat struct {
	atomic.Pointer[task]
	_ [56]byte // so that no two share a cache line
}

var (
	vacant = new(task)
	seats  = make([]seat, runtime.GOMAXPROCS(0)-1)
)

// handOver reports whether a lingering goroutine has taken t.
func handOver(t *task) bool {
	for i := range seats {
		if seats[i].CompareAndSwap(vacant, t) {
			return true
		}
	}
	return false
}

func takeSeat() *seat {
	for i := range seats {
		if seats[i].CompareAndSwap(nil, vacant) {
			return &seats[i]
		}
	}
	return nil
}

// serve runs t, and then whatever is handed over.
func (t *task) serve() {
	for t != vacant {
		t.run()
		s := takeSeat() // before the group hears, as it may start its next task at once
		t.group.left.Add(-1)
		t.group.running.Done()
		if s == nil {
			return
		}
		spinUntil(func() bool { return s.Load() != vacant })
		t = s.Swap(nil)
	}
}

func (t *task) run() {
	defer func() {
		if recovered := recover(); recovered != nil {
			t.group.fault.CompareAndSwap(nil, faultOf(recovered))
		}
	}()
	t.work()
}

// spinUntil waits for done, at most for lingerTime. It gives way to any other goroutine.
func spinUntil(done func() bool) {
	const looksPerTurn = 1000
	for start := time.Now(); time.Since(start) < lingerTime; runtime.Gosched() {
		for range looksPerTurn {
			if done() {
				return
			}
		}
	}
}
