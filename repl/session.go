package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"gdsh/internal/base/memory"
	"gdsh/internal/base/prose"
	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/jupyter"
	"gdsh/lang"
)

// session is the state that statements and commands work on.
type session struct {
	options     Options
	interpreter *eval.Interpreter
	running     []string // the files under way, outermost first
	status      statusLine
	current     *underWay
	statement   *statementSlot // shows results the current one
	cell        *jupyter.Cell  // the one under way, in a notebook

	stdout, stderr io.Writer   // those of the options, until the session is abandoned
	abandoned      atomic.Bool // its statement was interrupted and left to run out
	needsGrace     atomic.Bool // its statement has a best point to hand back, or a half-written file to remove
}

func newSession(options Options) *session {
	sh := &session{options: options, statement: &statementSlot{}}
	sh.writeTo(options.Stdout, options.Stderr)
	sh.status.draw = drawOn(options.Stderr)
	sh.interpreter = eval.New(builtin.All(), sh.commands())
	sh.interpreter.Warn = func(remark *lang.Error) { sh.remark("warning: " + remark.Error()) }
	sh.interpreter.Show = func(ctx context.Context, v eval.Value) error {
		sh.status.clear()
		return sh.print(unlessCancelled(ctx), v)
	}
	return sh
}

func (sh *session) writeTo(stdout, stderr io.Writer) {
	sh.stdout, sh.stderr = outlet{stdout, &sh.abandoned}, outlet{stderr, &sh.abandoned}
}

// abandon silences the session, whose statement may still be running, and returns a new one with the same names.
func (sh *session) abandon() *session {
	sh.abandoned.Store(true)
	sh.status.clear()
	next := newSession(sh.options)
	next.statement = sh.statement
	next.interpreter.Inherit(sh.interpreter)
	return next
}

// outlet is a writer that another goroutine can close.
type outlet struct {
	to     io.Writer
	closed *atomic.Bool
}

func (o outlet) Write(text []byte) (int, error) {
	if o.closed.Load() {
		return 0, context.Canceled
	}
	return o.to.Write(text)
}

func (sh *session) runFile(ctx context.Context, path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if slices.Contains(sh.running, absolute) || len(sh.running) == maxIncludeDepth {
		return fmt.Errorf("%s includes itself", prose.Plain(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	source, err := readSource(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	sh.running = append(sh.running, absolute)
	defer func() { sh.running = sh.running[:len(sh.running)-1] }()
	return sh.run(ctx, path, source, false)
}

// maxIncludeDepth catches a cycle of includes that links disguise.
const maxIncludeDepth = 100

// readSource reads just enough past the limit on size for the parser to refuse it.
func readSource(r io.Reader) (string, error) {
	source, err := io.ReadAll(io.LimitReader(r, lang.MaxSize+1))
	return string(source), err
}

func (sh *session) run(ctx context.Context, name, source string, atPrompt bool) error {
	script, err := lang.ParseCompact(name, sh.withBrackets(source))
	if err != nil {
		return err
	}
	for _, stmt := range script.Statements {
		if ctx.Err() != nil {
			break
		}
		sh.needsGrace.Store(false)
		start := time.Now()
		sh.current = &underWay{ctx: ctx, stmt: stmt}
		sh.statement.Store(sh.current)
		v, err := sh.execute(ctx, stmt)
		sh.status.clear()
		if err == nil && v != nil {
			if atPrompt {
				sh.interpreter.Set("ans", v)
			}
			// An interrupted run still has its best point to show.
			err = eval.Locate(sh.print(unlessCancelled(ctx), v), stmt.Span())
		}
		if err != nil {
			return sh.explain(err)
		}
		if sh.options.Time {
			line, _ := stmt.Span().Position()
			sh.remark(fmt.Sprintf("line %d: %.4f s", line, time.Since(start).Seconds()))
		}
	}
	return ctx.Err()
}

// execute runs a statement within the budget of memory.
func (sh *session) execute(ctx context.Context, stmt lang.Stmt) (eval.Value, error) {
	watched, stop := memory.Watch(ctx)
	defer stop()
	v, err := sh.interpreter.Exec(watched, stmt)
	if full, isFull := errors.AsType[*memory.Error](context.Cause(watched)); isFull {
		return nil, lang.Errorf(stmt.Span(), "%w", full)
	}
	return v, err
}

// unlessCancelled returns ctx, or if that is already cancelled, a context that is not.
func unlessCancelled(ctx context.Context) context.Context {
	if ctx.Err() != nil {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

func (sh *session) print(ctx context.Context, v eval.Value) error {
	if sh.options.JSON {
		return display.JSON(ctx, sh.stdout, v)
	}
	text, err := display.Text(v, sh.screen())
	switch {
	case err != nil:
		return err
	case sh.cell == nil:
		_, err = fmt.Fprintln(sh.stdout, text)
		return err
	}
	bundle, err := bundleOf(ctx, v, text)
	if err == nil && !sh.abandoned.Load() {
		sh.cell.Show(bundle)
	}
	return err
}

// remark writes a line that is no result.
func (sh *session) remark(line string) {
	sh.status.clear()
	fmt.Fprintln(sh.stderr, prose.Plain(line))
}

// explain turns a failed assert into an error that shows both sides.
func (sh *session) explain(err error) error {
	var failure *eval.AssertionError
	if !errors.As(err, &failure) {
		return err
	}
	details := ""
	for _, side := range failure.Sides {
		text, err := display.Exactly(side.Value, sh.screen())
		switch _, isRecord := side.Value.(*eval.Record); {
		case err != nil || text == side.Span.Text():
		case isRecord:
			details += "\n" + text
		default:
			details += "\n" + prose.Plain(side.Span.Brief()) + " is " + text
		}
	}
	return fmt.Errorf("%w%s", lang.Errorf(failure.Span, "%w", ErrAssertion), details)
}
