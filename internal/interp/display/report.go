package display

import (
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// ReportWidth is where the sentences of a report are wrapped.
const ReportWidth = 96

// Paragraphs makes a sentence of each text that is not empty, wraps it, and ends it with a line break.
// No text may begin with a name or a formula, which a capital letter would change.
func Paragraphs(texts ...string) string {
	joined := ""
	for _, text := range texts {
		if text != "" {
			joined += Wrapped(prose.Capitalised(strings.TrimSuffix(text, "."))+".", ReportWidth) + "\n"
		}
	}
	return joined
}

// Report returns the lines of a report as a result prints them: safe in a terminal, and with no break at the end.
func Report(lines string) string { return prose.Plain(strings.TrimSuffix(lines, "\n")) }

// SplitPoint returns the value of each parameter of f at the point x.
func SplitPoint(f *graph.Function, x []float64) []*array.Array {
	values := make([]*array.Array, len(f.Params()))
	for i, p := range f.Params() {
		values[i], x = p.Shape.Array(x), x[p.Shape.Len():]
	}
	return values
}

// PointRows returns the point x as rows of a report, leaving out the middle of many variables.
func PointRows(f *graph.Function, x []float64) [][]string {
	const longest, few, margin = 24, 6, 20
	values := SplitPoint(f, x)
	var rows [][]string
	for _, i := range Ends(len(values), longest, few) {
		if i < 0 {
			rows = append(rows, []string{"...", ""})
		} else {
			value := Array(values[i], false, ReportWidth-margin)
			rows = append(rows, []string{lang.QuoteName(f.Params()[i].Name), value})
		}
	}
	return rows
}
