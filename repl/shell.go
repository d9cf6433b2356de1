// Package repl is the gdsh shell: it runs scripts and the prompt, and holds the commands,
// their reports and all that touches files or a terminal.
//
// A [Shell] can also run scripts inside another Go program, writing where its [Options] say.
package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"gdsh/internal/base/parallel"
)

// ErrAssertion is wrapped by the error of a script that stops at an assert.
var ErrAssertion = errors.New("assertion failed")

// Options says where and how a shell writes. The zero value writes text to the standard streams.
type Options struct {
	Stdout io.Writer // printed values
	Stderr io.Writer // warnings, times and progress
	JSON   bool      // print each value as one line of JSON
	Time   bool      // report how long each statement takes
}

// Shell runs statements, and keeps the names they define. It serves one goroutine at a time.
//
// Neither a bug nor work that overlooks an interrupt can take the names with it: see [Shell.Run].
type Shell struct{ *session }

// New returns a shell with no names defined.
func New(options Options) *Shell {
	if options.Stdout == nil {
		options.Stdout = os.Stdout
	}
	if options.Stderr == nil {
		options.Stderr = os.Stderr
	}
	return &Shell{newSession(options)}
}

// Run runs source, calling it name in messages, and stops at the first error. That is a *lang.Error for a
// mistake in the script, the error of ctx, or the account of a panic. Relative paths start at the folder of name.
//
// It returns promptly when ctx ends. Work that has not stopped by then runs out unheard, and changes no name.
func (sh *Shell) Run(ctx context.Context, name, source string) error {
	return sh.supervise(ctx, func(s *session) error { return s.run(ctx, name, source, false) })
}

// RunFrom runs all that r holds, as Run does.
func (sh *Shell) RunFrom(ctx context.Context, name string, r io.Reader) error {
	source, err := parallel.Abandonable(ctx, func() (string, error) { return readSource(r) })
	if err != nil {
		return err
	}
	return sh.Run(ctx, name, source)
}

// RunFile runs a script file, as Run does.
func (sh *Shell) RunFile(ctx context.Context, path string) error {
	return sh.supervise(ctx, func(s *session) error { return s.runFile(ctx, path) })
}

// How long interrupted work may take to stop. Work that has something to lose is given longer.
const (
	shortGrace = 50 * time.Millisecond
	longGrace  = 2 * time.Second
)

// supervise runs work on another goroutine. Solvers look for an interrupt themselves, but the many passes over
// a graph or a text do not, and they need not: if the work is slow to stop, the shell goes on in a new session.
func (sh *Shell) supervise(ctx context.Context, work func(*session) error) error {
	current := sh.session
	done := parallel.Start(func() error { return work(current) })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	for _, grace := range []time.Duration{shortGrace, longGrace} {
		select {
		case err := <-done:
			return err
		case <-time.After(grace):
		}
		if !current.needsGrace.Load() {
			break
		}
	}
	sh.session = current.abandon()
	return ctx.Err()
}
