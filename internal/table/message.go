package table

import (
	"strconv"
	"strings"
	"unicode"
)

// quote returns a user's text fit for a message: in quotes, short, and with no control characters.
func quote(text string) string {
	const most = 40
	seen := 0
	for i := range text {
		if seen++; seen > most {
			return strconv.Quote(text[:i] + "…")
		}
	}
	return strconv.Quote(text)
}

// quoteSome lists the first few of texts.
func quoteSome(texts []string) string {
	const most = 12
	var quoted []string
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, quote(text))
	}
	list := strings.Join(quoted, ", ")
	if len(texts) > most {
		list += " and " + strconv.Itoa(len(texts)-most) + " more"
	}
	return list
}

// count returns "1 row" or "1,200 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + noun + "s"
}

// printable returns text with the characters that could steer a terminal spelt out as escapes.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
