package prose

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// IsControl reports whether a terminal would obey r rather than show it. Tabs and line breaks are among those.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Plain returns text with its control characters, but for tabs and line feeds, spelt as in gd and JSON.
func Plain(text string) string {
	return spellControls(text, func(r rune) string {
		if r == '\n' || r == '\t' {
			return string(r)
		}
		return fmt.Sprintf(`\u%04x`, r)
	})
}

// OneLine returns text with all its control characters spelt as short escapes, such as \n.
func OneLine(text string) string {
	return spellControls(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

// spellControls also replaces bytes that are not UTF-8, which some terminals take for controls.
func spellControls(text string, spelling func(rune) string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, IsControl) {
		return text
	}
	var spelt strings.Builder
	for _, r := range text {
		if IsControl(r) {
			spelt.WriteString(spelling(r))
		} else {
			spelt.WriteRune(r)
		}
	}
	return spelt.String()
}

// Ruler measures, cuts and pads text by its columns in a terminal. Unlike the library's default, it ignores the locale.
func Ruler() *runewidth.Condition { return &runewidth.Condition{StrictEmojiNeutral: true} }

// Width returns the columns that a line takes in a terminal.
func Width(line string) int { return Ruler().StringWidth(line) }
