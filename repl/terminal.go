package repl

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"gdsh/internal/interp/display"
	"gdsh/internal/ir/number"
	"gdsh/optim"
)

// terminalSize returns the size of w, if it is a terminal that takes control sequences.
func terminalSize(w io.Writer) (width, height int, ok bool) {
	file, isFile := w.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0, 0, false
	}
	width, height, err := term.GetSize(int(file.Fd()))
	return width, height, err == nil && width > 0
}

// screen describes standard output.
func (sh *session) screen() display.Screen {
	if width, height, ok := terminalSize(sh.options.Stdout); ok {
		return display.Screen{Width: width, Height: height, Colour: os.Getenv("NO_COLOR") == ""}
	}
	return display.Screen{Width: 100, Height: 24}
}

// statusLine is one line that shows how slow work is going.
type statusLine struct {
	draw  func(line string) // in place of the one before; nil where there is nowhere to show it
	mutex sync.Mutex
	shown bool
}

// drawOn returns how to draw the status line on w, or nil if that is no terminal.
func drawOn(w io.Writer) func(line string) {
	if _, _, isTerminal := terminalSize(w); !isTerminal {
		return nil
	}
	return func(line string) {
		const eraseLine = "\r\x1b[K"
		width, _, _ := terminalSize(w)
		fmt.Fprint(w, eraseLine+line[:min(len(line), max(width-1, 0))])
	}
}

// The time before a status line first shows, and between its updates.
const (
	statusDelay    = 500 * time.Millisecond
	statusInterval = 100 * time.Millisecond
)

// progress returns the callback for a run that is starting.
func (sh *session) progress() func(optim.Progress) {
	return watch(sh, func(p optim.Progress) string {
		return fmt.Sprintf("step %d   value %s   gradient %s",
			p.Step, number.Rounded(p.Value, 8), number.Rounded(p.GradientNorm, 3))
	})
}

// watch returns a callback that shows the state of a command on the status line.
func watch[State any](sh *session, describe func(State) string) func(State) {
	start := time.Now()
	next := start.Add(statusDelay)
	return func(state State) {
		sh.needsGrace.Store(true)
		if sh.status.draw == nil {
			return
		}
		sh.status.mutex.Lock()
		defer sh.status.mutex.Unlock()
		if now := time.Now(); now.After(next) && !sh.abandoned.Load() {
			sh.status.draw(fmt.Sprintf("%s   %.1f s", describe(state), now.Sub(start).Seconds()))
			next, sh.status.shown = now.Add(statusInterval), true
		}
	}
}

func (s *statusLine) clear() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.shown {
		s.draw("")
		s.shown = false
	}
}
