// Package prose prepares text for people: the phrases that messages share, and what is safe and how wide in a terminal.
package prose

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Count returns n with its thousands marked, and a noun to match: "1 step", "6,277,499 steps".
func Count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}

// List joins items as in "a, b and c". It counts those past the first most, as in "a, b and 3 more".
func List(items []string, most int) string {
	if len(items) > most {
		items = append(items[:most:most], strconv.Itoa(len(items)-most)+" more")
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Brief returns text on one line. If it is long, it keeps so many characters at each end, around an ellipsis.
func Brief(text string, kept int) string {
	if ample := 2 * kept * utf8.UTFMax; len(text) > 4*ample { // spares decoding a whole script
		text = text[:ample] + text[len(text)-ample:]
	}
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= 2*kept+1 {
		return string(runes)
	}
	return string(runes[:kept]) + "…" + string(runes[len(runes)-kept:])
}

// Capitalised returns text with its first letter in upper case.
func Capitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}
