// Package repl is the gdsh shell: it runs scripts and the prompt, and holds the commands,
// their reports and all that touches files or a terminal.
//
// A [Shell] can also run scripts inside another Go program, writing where its [Options] say.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gdsh/internal/builtin"
	"gdsh/internal/eval"
	"gdsh/internal/show"
	"gdsh/lang"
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
type Shell struct {
	Options
	interpreter *eval.Interpreter
	folders     map[*lang.Source]string // of each script file, for its relative paths
	running     []string                // the files under way, outermost first
	status      statusLine
}

// New returns a shell with no names defined.
func New(options Options) *Shell {
	if options.Stdout == nil {
		options.Stdout = os.Stdout
	}
	if options.Stderr == nil {
		options.Stderr = os.Stderr
	}
	sh := &Shell{Options: options, folders: map[*lang.Source]string{}, status: statusLine{to: options.Stderr}}
	sh.interpreter = eval.New(builtin.All(), sh.commands())
	sh.interpreter.Warn = func(remark *lang.Error) { sh.remark("warning: " + remark.Error()) }
	return sh
}

// Run runs source, calling it name in messages, and stops at the first error.
// That is a *lang.Error for a mistake in the script, or the error of ctx.
func (sh *Shell) Run(ctx context.Context, name, source string) error {
	script, err := lang.Parse(name, source)
	if err != nil {
		return err
	}
	return sh.run(ctx, script, false)
}

// RunFrom runs all that r holds, as Run does.
func (sh *Shell) RunFrom(ctx context.Context, name string, r io.Reader) error {
	source, err := readSource(r)
	if err != nil {
		return err
	}
	return sh.Run(ctx, name, source)
}

// RunFile runs a script file, as Run does. Relative paths in it are relative to its folder.
func (sh *Shell) RunFile(ctx context.Context, path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if slices.Contains(sh.running, absolute) || len(sh.running) == maxIncludeDepth {
		return fmt.Errorf("%s includes itself", show.Plain(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	source, err := readSource(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	script, err := lang.Parse(path, source)
	if err != nil {
		return err
	}
	sh.folders[script.Source] = filepath.Dir(path)
	sh.running = append(sh.running, absolute)
	defer func() { sh.running = sh.running[:len(sh.running)-1] }()
	return sh.run(ctx, script, false)
}

// maxIncludeDepth catches a cycle of includes that links disguise.
const maxIncludeDepth = 100

// readSource reads just enough past the limit on size for the parser to refuse it.
func readSource(r io.Reader) (string, error) {
	source, err := io.ReadAll(io.LimitReader(r, lang.MaxSize+1))
	return string(source), err
}

func (sh *Shell) run(ctx context.Context, script *lang.Script, atPrompt bool) error {
	for _, stmt := range script.Statements {
		start := time.Now()
		v, err := sh.interpreter.Exec(ctx, stmt)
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
		if sh.Time {
			line, _ := stmt.Span().Position()
			sh.remark(fmt.Sprintf("line %d: %.4f s", line, time.Since(start).Seconds()))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// unlessCancelled returns ctx, or if that is already cancelled, a context that is not.
func unlessCancelled(ctx context.Context) context.Context {
	if ctx.Err() != nil {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

func (sh *Shell) print(ctx context.Context, v eval.Value) error {
	if sh.JSON {
		return show.JSON(ctx, sh.Stdout, v)
	}
	text, err := show.Text(v, sh.screen())
	if err == nil {
		_, err = fmt.Fprintln(sh.Stdout, text)
	}
	return err
}

// remark writes a line that is no result.
func (sh *Shell) remark(line string) {
	sh.status.clear()
	fmt.Fprintln(sh.Stderr, show.Plain(line))
}

// explain turns a failed assert into an error that shows both sides.
func (sh *Shell) explain(err error) error {
	var failure *eval.AssertionError
	if !errors.As(err, &failure) {
		return err
	}
	details := ""
	for _, side := range failure.Sides {
		text, err := show.Exactly(side.Value, sh.screen())
		switch _, isRecord := side.Value.(*eval.Record); {
		case err != nil || text == side.Span.Text():
		case isRecord:
			details += "\n" + text
		default:
			details += "\n" + show.Plain(side.Span.Brief()) + " is " + text
		}
	}
	return fmt.Errorf("%w%s", lang.Errorf(failure.Span, "%w", ErrAssertion), details)
}
