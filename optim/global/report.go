package global

import (
	"math"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/display"
	"gdsh/internal/ir/number"
)

// Headline returns the first line of the report.
func (r *Result) Headline() string {
	goal := r.sense.Pick("minimum", "maximum")
	switch places := len(r.Minimizers); {
	case r.Status == Unbounded:
		return "no " + goal + " found"
	case r.Status == Infeasible:
		return "infeasible, proved"
	case !r.Proved():
		return "not proved"
	case places == 0:
		return r.sense.Pick("greatest lower", "least upper") + " bound, proved"
	case places > 1 && r.Complete:
		return "global " + goal + ", proved, at " + prose.Count(places, "place")
	}
	return "global " + goal + ", proved"
}

// String returns the report that the shell prints.
func (r *Result) String() string {
	if r.Status == Unbounded || r.At == nil {
		return display.Report(display.Paragraphs(r.Headline() + ": " + r.Message))
	}
	var rows [][]string
	if len(r.Minimizers) <= 1 {
		rows = display.PointRows(r.f, r.At)
	}
	rows = append(rows, []string{"value", number.Rounded(float64(r.sense)*r.Value+0, display.LoneDigits)})
	bound := "the same"
	if gap := math.Abs(r.Value - r.Lower); math.IsInf(r.Lower, 0) {
		bound = "none"
	} else if gap > 0 {
		bound = number.Rounded(gap, 2) + r.sense.Pick(" below", " above")
	}
	rows = append(rows, []string{r.sense.Pick("lower", "upper") + " bound", bound})
	rows = append(rows, r.placeRows()...)
	return display.Report(r.Headline() + "\n" + display.Aligned(rows) + display.Paragraphs(r.Message))
}

// placeRows lists the minimizers, if there are several, leaving out the middle of many.
func (r *Result) placeRows() [][]string {
	const longest, few = 20, 4
	places := r.Minimizers
	if len(places) <= 1 {
		return nil
	}
	var rows [][]string
	for _, i := range display.Ends(len(places), longest, few) {
		texts := []string{"..."}
		if i >= 0 {
			texts = nil
			for _, row := range display.PointRows(r.f, places[i]) {
				texts = append(texts, strings.TrimSuffix(strings.Join(row, " = "), " = "))
			}
		}
		rows = append(rows, []string{"", strings.Join(texts, ", ")})
	}
	rows[0][0] = "at"
	return rows
}

// Headline returns the first line of the report.
func (m *Maximum) Headline() string { return m.negated.Headline() }

// String returns the report that the shell prints.
func (m *Maximum) String() string { return m.negated.String() }
