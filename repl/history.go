package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gdsh/internal/data/safefile"
)

const maxHistory = 1000

// history is the entries typed so far. Its file has one to a line, with a carriage return for a line break within.
type history struct {
	entries []string
	path    string // "" if there is nowhere to keep them
}

func loadHistory() *history {
	h := &history{}
	if folder, err := os.UserConfigDir(); err == nil {
		h.path = filepath.Join(folder, "gdsh", "history")
	}
	text, _ := os.ReadFile(h.path) // there is none at first
	for line := range strings.Lines(string(text)) {
		if entry := strings.TrimRight(line, "\r\n"); strings.TrimSpace(entry) != "" {
			h.entries = append(h.entries, strings.ReplaceAll(entry, "\r", "\n"))
		}
	}
	return h
}

// Write adds an entry, and saves the history before that runs, in case the process is killed.
func (h *history) Write(entry string) (int, error) {
	h.entries = append(h.entries, strings.TrimRight(entry, "\n"))
	if h.path != "" && os.MkdirAll(filepath.Dir(h.path), 0o700) == nil {
		_ = safefile.Write(context.Background(), h.path, h.save) // a read-only home only loses history
	}
	return len(h.entries), nil
}

func (h *history) save(w io.Writer) error {
	var text strings.Builder
	for _, entry := range h.entries[max(len(h.entries)-maxHistory, 0):] {
		text.WriteString(strings.ReplaceAll(entry, "\n", "\r") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// GetLine, Len and Dump are how the editor reads it.
func (h *history) GetLine(i int) (string, error) {
	if i < 0 || i >= len(h.entries) {
		return "", errors.New("the history has no such entry")
	}
	return h.entries[i], nil
}

func (h *history) Len() int { return len(h.entries) }

func (h *history) Dump() any { return h.entries }
