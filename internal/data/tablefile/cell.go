package tablefile

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// pattern compiles a regular expression at its first use, which keeps the program's start quick.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// trim removes the spaces around a cell, invisible ones included.
func trim(cell string) string {
	if n := len(cell); n == 0 || isVisibleASCII(cell[0]) && isVisibleASCII(cell[n-1]) {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

func isVisibleASCII(c byte) bool { return ' ' < c && c <= '~' }

func isMissingWord(cell string) bool {
	return cell == "" || cell == "NA" || cell == "N/A" || cell == "n/a" || cell == "#N/A"
}

func isPresent(cell string) bool { return !isMissingWord(cell) }

// The labels of rows that sum up a table. A cell that is one of totals is marked as text when it is saved.
var (
	totals = []string{
		"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "итого", "合计", "总计", "合計",
	}
	means   = []string{"mean", "average", "avg", "mittelwert", "moyenne"}
	spreads = []string{"median", "sd", "stdev", "std", "sem", "min", "max"}
)

func isAmong(labels []string, cell string) bool {
	cell = strings.TrimSuffix(cell, ":")
	return slices.ContainsFunc(labels, func(name string) bool {
		return len(name) == len(cell) && strings.EqualFold(name, cell)
	})
}

func isStatistic(cell string) bool {
	return isAmong(totals, cell) || isAmong(means, cell) || isAmong(spreads, cell)
}

// protect marks text that a spreadsheet would run as a formula, or that Load would not take as it stands, with the
// apostrophe that spreadsheets use for this. Spaces at its ends are held by an apostrophe on both sides.
func protect(text string) string {
	switch {
	case isPadded(text):
		return "'" + text + "'"
	case isMistakable(text):
		return "'" + text
	}
	return text
}

// textOf returns the text a trimmed cell stands for. It undoes protect, and leaves other apostrophes alone.
func textOf(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok {
		if inner, ok := strings.CutSuffix(rest, "'"); ok && isPadded(inner) {
			return inner
		}
		if isMistakable(rest) {
			return rest
		}
	}
	return norm.NFC.String(cell)
}

func isPadded(text string) bool {
	text = strings.Trim(text, "'")
	return trim(text) != text
}

func isMistakable(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && (strings.IndexAny(text, "=+-@＝＋－＠") == 0 ||
		isMissingWord(text) || isNumber(text) || isAmong(totals, text) || !norm.NFC.IsNormalString(text))
}
