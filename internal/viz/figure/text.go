package figure

import (
	"strings"

	"gdsh/internal/ir/number"
)

// pointText returns a point in the few digits that a legend has room for.
func pointText(x []float64) string {
	const digits, most = 3, 3
	var entries []string
	for _, entry := range x[:min(len(x), most)] {
		entries = append(entries, number.Rounded(entry, digits))
	}
	if len(x) > most {
		entries = append(entries, "...")
	}
	if len(x) == 1 {
		return entries[0]
	}
	return "(" + strings.Join(entries, ", ") + ")"
}
