package prose

import (
	"strconv"
	"strings"
)

// Quote returns a user's text fit for a message: in quotes, short, and with no control characters.
func Quote(text string) string {
	const most = 40
	seen := 0
	for i := range text {
		if seen == most {
			return strconv.Quote(text[:i] + "…")
		}
		seen++
	}
	return strconv.Quote(text)
}

// QuoteSome lists the first few of texts.
func QuoteSome(texts []string) string {
	const most = 12
	var quoted []string
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, Quote(text))
	}
	list := strings.Join(quoted, ", ")
	if len(texts) > most {
		list += " and " + strconv.Itoa(len(texts)-most) + " more"
	}
	return list
}
