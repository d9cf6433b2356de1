package lang

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gdsh/internal/base/prose"
)

// ErrIncomplete is wrapped by the error for a text that more lines could complete: it ends inside brackets or
// after an operator. A prompt tests for it with errors.Is and asks for another line.
var ErrIncomplete = errors.New("incomplete input")

// Error is a mistake at a place in a source.
type Error struct {
	Span       Span
	Message    string // what is wrong
	Hint       string // what to do about it, if anything can be said
	CalledFrom []Span // the calls that led to Span, innermost first
	cause      error
}

// Errorf returns an error at span. As with fmt.Errorf, %w wraps another error.
func Errorf(span Span, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Span: span, Message: err.Error(), cause: errors.Unwrap(err)}
}

// WithHint returns a copy of e that says what to do.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// WithCaller returns a copy of e with one more, outer, call in CalledFrom.
func (e *Error) WithCaller(call Span) *Error {
	called := *e
	called.CalledFrom = append(slices.Clip(e.CalledFrom), call)
	return &called
}

// Unwrap returns the error that e wraps, if any.
func (e *Error) Unwrap() error { return e.cause }

// Error returns "file:line:column: message", the source line with carets under the span, the hint and the callers.
// It holds no control characters but the breaks between its lines.
func (e *Error) Error() string {
	const maxCallers = 8
	lines := []string{e.Message}
	if e.Span.Source != nil {
		source, carets := excerpt(e.Span)
		lines = []string{e.Span.String() + ": " + e.Message, "  " + source, "  " + carets}
	}
	if e.Hint != "" {
		lines = append(lines, "hint: "+e.Hint)
	}
	for i, call := range e.CalledFrom {
		switch left := len(e.CalledFrom) - i; {
		case i < maxCallers || left == 1:
			lines = append(lines, fmt.Sprintf("called from %s: %s", call, call.Brief()))
		case i == maxCallers:
			lines = append(lines, fmt.Sprintf("... %d more", left-1))
		}
	}
	return harmless(strings.Join(lines, "\n"))
}

// excerpt returns the line on which s starts, cut to a window around s, and a line of carets to go under it.
func excerpt(s Span) (source, carets string) {
	const window, context = 100, 40 // in columns
	text, end := s.Source.Text, s.lineEnd()
	before := harmless(text[s.lineStart():s.Start])
	marked := harmless(text[s.Start:min(s.End, end)])
	rest := harmless(text[s.Start:end])
	width := prose.Ruler()
	if columns := width.StringWidth(before); columns > context && columns+width.StringWidth(rest) > window {
		before = width.TruncateLeft(before, columns-context, "…")
	}
	indent := width.StringWidth(before)
	rest = width.Truncate(rest, max(window-indent, 1), "…")
	count := max(1, min(width.StringWidth(marked), width.StringWidth(rest)))
	return strings.TrimRight(before+rest, " "), strings.Repeat(" ", indent) + strings.Repeat("^", count)
}

// harmless replaces the characters that a terminal would obey rather than show, line breaks apart.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && prose.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\t", "    "))
}
