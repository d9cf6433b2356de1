package lang

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gdsh/internal/base/prose"
)

// Source is a named text: a file, or an entry at the prompt.
type Source struct {
	Name string
	Text string // in UTF-8, without a byte order mark
}

// Span is a stretch of a source, in bytes. The zero Span stands for no place at all.
type Span struct {
	Source     *Source
	Start, End int
}

// Text returns the stretch as it was typed.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Source, s.Start, last.End} }

// Position returns the line and the column at which s starts. Both count from 1, the column in characters.
func (s Span) Position() (line, column int) {
	if s.Source == nil {
		return 0, 0
	}
	before := s.Source.Text[:s.Start]
	line = 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return line, 1 + utf8.RuneCountInString(before[s.lineStart():])
}

// String returns "file:line:column", or "line:column" if the source has no name.
func (s Span) String() string {
	if s.Source == nil {
		return ""
	}
	line, column := s.Position()
	if s.Source.Name == "" {
		return fmt.Sprintf("%d:%d", line, column)
	}
	return fmt.Sprintf("%s:%d:%d", s.Source.Name, line, column)
}

func (s Span) lineStart() int { return strings.LastIndexAny(s.Source.Text[:s.Start], "\r\n") + 1 }

func (s Span) lineEnd() int {
	if length := strings.IndexAny(s.Source.Text[s.Start:], "\r\n"); length >= 0 {
		return s.Start + length
	}
	return len(s.Source.Text)
}

// Brief returns the text of s on one line, cut in the middle if it is too long to quote in a message.
func (s Span) Brief() string { return shorten(s.Text()) }

// shorten cuts text to the length that a message quotes.
func shorten(text string) string { return prose.Brief(text, 30) }
