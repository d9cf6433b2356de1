package table

import (
	"strconv"
	"strings"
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
