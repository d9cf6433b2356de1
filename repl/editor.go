package repl

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"gdsh/internal/base/parallel"
	"gdsh/internal/data/safefile"
	"gdsh/lang"
)

// editor is the line editor, with its history file.
type editor struct {
	state       *liner.State
	historyPath string         // "" if there is nowhere to keep one
	piped       *bufio.Scanner // of input that is no terminal, whose long lines liner would break in two
}

func newEditor(complete liner.WordCompleter) *editor {
	e := &editor{state: liner.NewLiner()}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		e.piped = bufio.NewScanner(os.Stdin)
		e.piped.Buffer(nil, lang.MaxSize)
		return e
	}
	e.state.SetCtrlCAborts(true)
	e.state.SetMultiLineMode(true)
	e.state.SetTabCompletionStyle(liner.TabPrints)
	e.state.SetWordCompleter(func(line string, cursor int) (head string, completions []string, tail string) {
		_ = parallel.Guarded(func() error { // a bug here only costs the completions
			head, completions, tail = complete(line, cursor)
			return nil
		})()
		return head, completions, tail
	})
	if folder, err := os.UserConfigDir(); err == nil {
		e.historyPath = filepath.Join(folder, "gdsh", "history")
	}
	if history, err := os.ReadFile(e.historyPath); err == nil {
		e.add(string(history)) // liner's own reader drops all that follows a long line
	}
	return e
}

func (e *editor) readLine(prompt string) (string, error) {
	switch {
	case e.piped == nil:
		return e.state.Prompt(prompt)
	case e.piped.Scan():
		return e.piped.Text(), nil
	case e.piped.Err() != nil:
		return "", e.piped.Err()
	}
	return "", io.EOF
}

func (e *editor) add(lines string) {
	for line := range strings.Lines(lines) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" {
			e.state.AppendHistory(line)
		}
	}
}

// remember adds an entry to the history, and saves that before the entry runs, in case the process is killed.
func (e *editor) remember(entry string) {
	e.add(entry)
	if e.historyPath == "" || os.MkdirAll(filepath.Dir(e.historyPath), 0o700) != nil {
		return
	}
	// A read-only home only loses history.
	_ = safefile.Write(context.Background(), e.historyPath, func(w io.Writer) error {
		_, err := e.state.WriteHistory(w)
		return err
	})
}

// close puts the terminal back as it was.
func (e *editor) close() { _ = e.state.Close() } // which never fails
