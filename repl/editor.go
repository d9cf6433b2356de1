package repl

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"golang.org/x/term"

	"gdsh/internal/base/parallel"
	"gdsh/internal/interp/display"
	"gdsh/lang"
)

const (
	firstPrompt = "gd> "
	morePrompt  = "... "
)

// A completer returns what stays before and after the cursor, and what may go between.
type completer func(line string, cursor int) (head string, completions []string, tail string)

// isWhole reports whether an entry makes whole statements, or a mistake.
func isWhole(entry string) bool {
	_, err := lang.Parse("", entry)
	return !errors.Is(err, lang.ErrIncomplete)
}

// newEditor returns the line editor, which takes an entry of several lines as one and pasted text as it is.
func newEditor(complete completer) *readline.Shell {
	editor := readline.NewShell(inputrc.WithApp("gdsh"))
	editor.Prompt.Primary(func() string { return firstPrompt })
	editor.Prompt.Secondary(func() string { return morePrompt })
	editor.AcceptMultiline = func(entry []rune) bool { return isWhole(string(entry)) }
	editor.History.Add("history", loadHistory())
	editor.Keymap.Register(map[string]func(){"complete": func() {
		_ = parallel.Guarded(func() error { // a bug here only costs the completions
			pressTab(editor, complete)
			return nil
		})()
	}})
	for setting, on := range map[string]bool{
		"enable-bracketed-paste": true, "input-meta": true, "output-meta": true, "convert-meta": false,
		"cursor-position-probe": false,
	} {
		editor.Config.Vars[setting] = on
	}
	return editor
}

// pressTab completes as far as the candidates agree, and lists them if that adds nothing.
func pressTab(editor *readline.Shell, complete completer) {
	if !editor.Keys.Empty() { // more came with it, so it was pasted, by a terminal that does not say so
		editor.Cursor().InsertAt('\t')
		return
	}
	line := string(*editor.Line())
	head, completions, tail := complete(line, editor.Cursor().Pos())
	if len(completions) == 0 {
		return
	}
	common := []rune(completions[0])
	for _, other := range completions {
		for !strings.HasPrefix(other, string(common)) {
			common = common[:len(common)-1]
		}
	}
	if completed := head + string(common) + tail; len(completed) > len(line) {
		editor.Line().Set([]rune(completed)...)
		editor.Cursor().Set(len([]rune(head)) + len(common))
	} else if len(completions) > 1 {
		_, _ = editor.Printf("%s", display.Wrapped(strings.Join(completions, "  "), display.ReportWidth))
	}
}

// plainReader returns the reader of entries for input that has no editor, with its prompts written to prompts.
func plainReader(input io.Reader, prompts io.Writer) func() (string, error) {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, lang.MaxSize)
	return func() (entry string, err error) {
		for prompt := firstPrompt; ; prompt = morePrompt {
			fmt.Fprint(prompts, prompt)
			if !lines.Scan() {
				return entry, cmp.Or(lines.Err(), io.EOF)
			}
			entry += lines.Text()
			if isWhole(entry) {
				return entry, nil
			}
			entry += "\n"
		}
	}
}

// entryReader returns the reader of entries that suits standard input and output.
func entryReader(complete completer) func() (string, error) {
	_, _, takesControls := terminalSize(os.Stdout)
	switch {
	case !term.IsTerminal(int(os.Stdin.Fd())):
		return plainReader(os.Stdin, io.Discard)
	case !takesControls:
		return plainReader(os.Stdin, os.Stdout)
	}
	return newEditor(complete).Readline
}
