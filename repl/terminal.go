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

// statusLine is one line that shows how slow work is going, on a terminal only.
type statusLine struct {
	to    io.Writer
	mutex sync.Mutex
	shown bool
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
	width, _, isTerminal := terminalSize(sh.options.Stderr)
	start := time.Now()
	next := start.Add(statusDelay)
	return func(state State) {
		sh.needsGrace.Store(true)
		if !isTerminal {
			return
		}
		sh.status.mutex.Lock()
		defer sh.status.mutex.Unlock()
		if now := time.Now(); now.After(next) {
			line := fmt.Sprintf("%s   %.1f s", describe(state), now.Sub(start).Seconds())
			fmt.Fprint(sh.status.to, eraseLine+line[:min(len(line), width-1)])
			next, sh.status.shown = now.Add(statusInterval), true
		}
	}
}

const eraseLine = "\r\x1b[K"

func (s *statusLine) clear() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.shown {
		fmt.Fprint(s.to, eraseLine)
		s.shown = false
	}
}
