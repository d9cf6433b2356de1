package render

import (
	"sort"
	"strings"
	"unicode"

	"gdsh/internal/base/prose"
)

// A measure gives the width of a text, in a renderer's own unit.
type measure func(string) float64

// plain makes a label one line of inert text: whatever could steer a terminal or break XML shows as U+FFFD.
func plain(label string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case prose.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r):
			return unicode.ReplacementChar
		}
		return r
	}, label)
}

// cut splits text after the most characters that fit in room, but at least one.
func cut(text string, room float64, width measure) (head, tail string) {
	const longest = 500 // more than any line holds, so that the rest is never measured
	runes := []rune(text)
	n := sort.Search(min(len(runes), longest), func(i int) bool { return i > 0 && width(string(runes[:i+1])) > room })
	return string(runes[:n]), string(runes[n:])
}

// shorten ends text with an ellipsis if it does not fit.
func shorten(text string, room float64, width measure) string {
	if _, tail := cut(text, room, width); tail == "" {
		return text
	}
	head, _ := cut(text, room-width("…"), width)
	return head + "…"
}

// wrap breaks text into at most three lines, at spaces where there are any.
func wrap(text string, room float64, width measure) []string {
	var lines []string
	for text != "" {
		if len(lines) == 2 {
			return append(lines, shorten(text, room, width))
		}
		head, tail := cut(text, room, width)
		if space := strings.LastIndexByte(head, ' '); space > 0 && tail != "" && tail[0] != ' ' {
			head, tail = head[:space], head[space:]+tail
		}
		lines, text = append(lines, head), strings.TrimLeft(tail, " ")
	}
	return lines
}

// flow sets legend entries in rows. Each takes the width of its label, shortened if need be, plus extra.
func flow(legend []entry, room, extra float64, width measure) [][]entry {
	var rows [][]entry
	left := 0.0
	for _, e := range legend {
		e.label = shorten(e.label, room-extra, width)
		need := width(e.label) + extra
		if need > left {
			rows, left = append(rows, nil), room
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], e)
		left -= need
	}
	return rows
}
