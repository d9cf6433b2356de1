package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"gdsh/internal/safefile"
	"gdsh/internal/show"
	"gdsh/lang"
)

const (
	firstPrompt = "gd> "
	morePrompt  = "... "
)

// Prompt reads statements from the terminal and runs them until the user leaves or ctx is cancelled.
// A mistake is reported and loses nothing, and Ctrl-C stops only the statement under way.
func (sh *Shell) Prompt(ctx context.Context) error {
	editor := newEditor(sh)
	for ctx.Err() == nil {
		entry, err := readEntry(editor.readLine)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			continue
		case errors.Is(err, io.EOF):
			fmt.Fprintln(sh.Stdout)
			return editor.close()
		case err != nil:
			return errors.Join(err, editor.close())
		case sh.isFarewell(entry):
			return editor.close()
		}
		editor.remember(entry)
		interruptible, stop := signal.NotifyContext(ctx, os.Interrupt)
		sh.enter(interruptible, entry)
		stop()
	}
	return errors.Join(ctx.Err(), editor.close())
}

// readEntry reads lines until they make whole statements, or a mistake.
func readEntry(readLine func(prompt string) (string, error)) (string, error) {
	entry, err := readLine(firstPrompt)
	for err == nil {
		if _, problem := lang.Parse("", entry); !errors.Is(problem, lang.ErrIncomplete) {
			return entry, nil
		}
		var more string
		more, err = readLine(morePrompt)
		entry += "\n" + more
	}
	return "", err
}

func (sh *Shell) isFarewell(entry string) bool {
	word := strings.TrimSuffix(strings.TrimSpace(entry), "()")
	return (word == "quit" || word == "exit") && sh.interpreter.Get(word) == nil
}

// enter runs one entry typed at the prompt, and reports any error.
func (sh *Shell) enter(ctx context.Context, entry string) {
	if word := strings.TrimSpace(entry); (word == "help" || word == "vars") && sh.interpreter.Get(word) == nil {
		entry = word + "()"
	}
	script, err := lang.Parse("", entry)
	if err == nil {
		err = sh.run(ctx, script, true)
	}
	switch {
	case errors.Is(err, context.Canceled):
		sh.remark("interrupted")
	case err != nil:
		sh.Report(err)
	}
}

// Report writes an error that Run returned, in colour on a terminal.
func (sh *Shell) Report(err error) {
	text := show.Plain(err.Error())
	if _, _, isTerminal := terminalSize(sh.Stderr); isTerminal && os.Getenv("NO_COLOR") == "" {
		first, rest, more := strings.Cut(text, "\n")
		if text = "\x1b[31m" + first + "\x1b[0m"; more {
			text += "\n" + rest
		}
	}
	fmt.Fprintln(sh.Stderr, text)
}

// editor is the line editor, with its history file.
type editor struct {
	state       *liner.State
	historyPath string // "" if there is nowhere to keep one
}

func newEditor(sh *Shell) *editor {
	e := &editor{state: liner.NewLiner()}
	e.state.SetCtrlCAborts(true)
	e.state.SetMultiLineMode(true)
	e.state.SetTabCompletionStyle(liner.TabPrints)
	e.state.SetWordCompleter(sh.complete)
	if folder, err := os.UserConfigDir(); err == nil {
		e.historyPath = filepath.Join(folder, "gdsh", "history")
	}
	if file, err := os.Open(e.historyPath); err == nil {
		_, _ = e.state.ReadHistory(file) // a damaged history is no reason not to start
		_ = file.Close()
	}
	return e
}

func (e *editor) readLine(prompt string) (string, error) { return e.state.Prompt(prompt) }

// remember adds an entry to the history, and saves that at once in case the terminal is closed.
func (e *editor) remember(entry string) {
	for line := range strings.Lines(entry) {
		if line = strings.TrimRight(line, "\n"); strings.TrimSpace(line) != "" {
			e.state.AppendHistory(line)
		}
	}
	if e.historyPath == "" || os.MkdirAll(filepath.Dir(e.historyPath), 0o700) != nil {
		return
	}
	_ = safefile.Write(context.Background(), e.historyPath, func(w io.Writer) error { // a read-only home only loses history
		_, err := e.state.WriteHistory(w)
		return err
	})
}

func (e *editor) close() error { return e.state.Close() }
