// Package parallel starts goroutines whose panics reach the goroutine that waits for them. Left alone,
// a bug on another core would end the process, and with it all that was defined at the prompt.
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Fault is a panic, which is always a bug, with the stack of the goroutine that met it.
type Fault struct {
	Cause string
	Stack string
}

func (f *Fault) Error() string {
	return "internal error: " + f.Cause + "\nThis is a bug in gdsh, not in its input. It was met here:\n" + f.Stack
}

func faultOf(recovered any) *Fault {
	if passedOn, ok := recovered.(*Fault); ok {
		return passedOn
	}
	return &Fault{fmt.Sprint(recovered), string(debug.Stack())}
}

// Guarded returns work that gives a [*Fault] as its error where it would panic.
func Guarded(work func() error) func() error {
	return func() (err error) {
		defer func() {
			if recovered := recover(); recovered != nil {
				err = faultOf(recovered)
			}
		}()
		return work()
	}
}

// Start runs work on a goroutine of its own, guarded, and returns where its error will arrive.
func Start(work func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- Guarded(work)() }()
	return done
}

// Abandonable returns as soon as ctx ends. The work, which must have no effects, is then left to run out.
func Abandonable[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := Start(func() (err error) {
		result, err = work()
		return err
	})
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Group is like a [sync.WaitGroup], but a panic in one of its goroutines goes on from Wait.
type Group struct {
	running sync.WaitGroup
	left    atomic.Int32 // the same count, for Wait to watch before it sleeps
	fault   atomic.Pointer[Fault]
}

// Go runs work on another goroutine.
func (g *Group) Go(work func()) { g.Prepare(work)() }

// Prepare returns a function that does as Go does, any number of times and without allocating.
func (g *Group) Prepare(work func()) (start func()) {
	t := &task{work, g}
	serve := t.serve
	return func() {
		g.running.Add(1)
		g.left.Add(1)
		if !handOver(t) {
			go serve()
		}
	}
}

// Wait returns when all goroutines have.
func (g *Group) Wait() {
	spinUntil(func() bool { return g.left.Load() == 0 })
	g.running.Wait()
	if fault := g.fault.Swap(nil); fault != nil {
		panic(fault)
	}
}
