package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/reeflective/readline"

	"gdsh/internal/base/prose"
)

// Prompt reads statements from the terminal and runs them until the user leaves or ctx is cancelled.
// A mistake is reported and loses nothing, and Ctrl-C stops only the statement under way.
func (sh *Shell) Prompt(ctx context.Context) error {
	// With a listener of its own, Ctrl-C never ends the process, between entries or where the editor sees no keys.
	unheeded := make(chan os.Signal, 1)
	signal.Notify(unheeded, os.Interrupt)
	defer signal.Stop(unheeded)
	read := entryReader(func(line string, cursor int) (string, []string, string) { return sh.complete(line, cursor) })
	for ctx.Err() == nil {
		entry, err := read()
		switch {
		case errors.Is(err, readline.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			fmt.Fprintln(sh.stdout)
			if entry != "" {
				sh.enter(ctx, entry) // to say what it lacks
			}
			return nil
		case err != nil || sh.isFarewell(entry):
			return err
		}
		interruptible, stop := signal.NotifyContext(ctx, os.Interrupt)
		sh.enter(interruptible, entry)
		stop()
	}
	return ctx.Err()
}

func (sh *session) isFarewell(entry string) bool {
	word := strings.TrimSuffix(strings.TrimSpace(entry), "()")
	return (word == "quit" || word == "exit") && sh.interpreter.Get(word) == nil
}

// enter runs one entry typed at the prompt, and reports any error.
func (sh *Shell) enter(ctx context.Context, entry string) {
	err := sh.supervise(ctx, func(s *session) error { return s.run(ctx, "", entry, true) })
	switch {
	case errors.Is(err, context.Canceled):
		sh.remark("interrupted")
	case err != nil:
		sh.Report(err)
	}
}

// Report writes an error that Run returned, in colour on a terminal.
func (sh *Shell) Report(err error) {
	text := prose.Plain(err.Error())
	if _, _, isTerminal := terminalSize(sh.options.Stderr); isTerminal && os.Getenv("NO_COLOR") == "" {
		first, rest, more := strings.Cut(text, "\n")
		text = "\x1b[31m" + first + "\x1b[0m"
		if more {
			text += "\n" + rest
		}
	}
	fmt.Fprintln(sh.stderr, text)
}
