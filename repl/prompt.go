package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/peterh/liner"

	"gdsh/internal/base/prose"
	"gdsh/lang"
)

const (
	firstPrompt = "gd> "
	morePrompt  = "... "
)

// Prompt reads statements from the terminal and runs them until the user leaves or ctx is cancelled.
// A mistake is reported and loses nothing, and Ctrl-C stops only the statement under way.
func (sh *Shell) Prompt(ctx context.Context) error {
	// With a listener of its own, Ctrl-C never ends the process, between entries or where the editor sees no keys.
	unheeded := make(chan os.Signal, 1)
	signal.Notify(unheeded, os.Interrupt)
	defer signal.Stop(unheeded)
	editor := newEditor(func(line string, cursor int) (string, []string, string) { return sh.complete(line, cursor) })
	defer editor.close()
	for ctx.Err() == nil {
		entry, err := readEntry(editor.readLine)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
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
		editor.remember(entry)
		interruptible, stop := signal.NotifyContext(ctx, os.Interrupt)
		sh.enter(interruptible, entry)
		stop()
	}
	return ctx.Err()
}

// readEntry reads lines until they make whole statements, or a mistake.
func readEntry(readLine func(prompt string) (string, error)) (string, error) {
	entry, err := readLine(firstPrompt)
	for err == nil {
		if _, err := lang.Parse("", entry); !errors.Is(err, lang.ErrIncomplete) {
			return entry, nil
		}
		var more string
		more, err = readLine(morePrompt)
		entry += "\n" + more
	}
	return entry, err
}

func (sh *session) isFarewell(entry string) bool {
	word := strings.TrimSuffix(strings.TrimSpace(entry), "()")
	return (word == "quit" || word == "exit") && sh.interpreter.Get(word) == nil
}

// enter runs one entry typed at the prompt, and reports any error.
func (sh *Shell) enter(ctx context.Context, entry string) {
	if word := strings.TrimSpace(entry); (word == "help" || word == "vars") && sh.interpreter.Get(word) == nil {
		entry = word + "()"
	}
	switch err := sh.supervise(ctx, func(s *session) error { return s.run(ctx, "", entry, true) }); {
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
		if text = "\x1b[31m" + first + "\x1b[0m"; more {
			text += "\n" + rest
		}
	}
	fmt.Fprintln(sh.stderr, text)
}
