package repl

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/optim/roots"
)

// pointList is what the results of solve and critical share.
type pointList struct {
	f      *eval.Func
	points []roots.Point
	roots.Coverage
	noun string
}

func (l pointList) places() [][]float64 {
	return xslices.Map(l.points, func(p roots.Point) []float64 { return p.At })
}

// withCoverage adds the fields that follow the table.
func (l pointList) withCoverage(record *eval.Record) (eval.Value, error) {
	columns := make([]*table.Column, l.f.Len())
	for j := range columns {
		columns[j] = table.Texts(format.EntryName(l.f.Function, j), xslices.Map(l.points, func(p roots.Point) string {
			if p.Exact[j] == nil {
				return ""
			}
			return p.Exact[j].String()
		}))
	}
	exact, err := newTable(columns...)
	return record.Add("complete", eval.Bool(l.Complete)).Add("exact", exact).Add("message", eval.Text(l.Message)), err
}

func (l pointList) headline() string {
	switch count := len(l.points); {
	case count == 0 && l.Complete:
		return "no real " + l.noun + ", proved"
	case count == 0:
		return "no " + l.noun + " found"
	case l.Complete:
		return prose.Count(count, l.noun) + ", and proved that there is no other"
	case l.Periods != nil || slices.ContainsFunc(l.points, func(p roots.Point) bool { return p.Continuum != "" }):
		return "infinitely many " + l.noun + "s"
	}
	return prose.Count(len(l.points), l.noun) + " found, and there may be others"
}

// report lists the points, or of many those nearest the origin.
func (l pointList) report(header []string, row func(i int) []string) string {
	const longest, few = 30, 10
	shown := make([]int, len(l.points))
	for i := range shown {
		shown[i] = i
	}
	if len(shown) > longest {
		slices.SortStableFunc(shown, func(i, j int) int {
			return cmp.Compare(floats.Norm(l.points[i].At, 2), floats.Norm(l.points[j].At, 2))
		})
		shown = slices.Sorted(slices.Values(shown[:few]))
	}
	rows := xslices.Map(shown, row)
	if header != nil && len(rows) > 0 {
		rows = slices.Insert(rows, 0, header)
	}
	report := l.headline() + "\n" + display.Aligned(rows)
	if len(shown) < len(l.points) {
		report += fmt.Sprintf("  and %d further from 0\n", len(l.points)-len(shown))
	}
	return report + paragraphs(l.Message)
}

func (l pointList) digits() int {
	if l.f.Len() > 1 {
		return number.BriefDigits
	}
	return display.LoneDigits
}

// cells returns the entries of a point as text.
func (l pointList) cells(i int) []string {
	cells := make([]string, len(l.points[i].At))
	for j, x := range l.points[i].At {
		cells[j] = exactText(l.points[i].Exact[j], x, l.digits())
	}
	return cells
}

// exactText returns a number, after its exact form if it has one that says more.
func exactText(exact *autodiff.Func, x float64, digits int) string {
	decimal := number.Rounded(x, digits)
	if exact == nil {
		return decimal
	}
	form := (*graph.Function)(exact).Body()
	if literal, ok := number.Parse(number.Text(math.Abs(x))); ok && form.Op == op.Number &&
		literal.Cmp(form.Value.Abs()) == 0 && (form.Value.IsWhole() || len(exact.String()) > len(number.Text(x))) {
		return number.Text(x)
	}
	if form.Op == op.Number && len(decimal) < digits {
		return exact.String()
	}
	return exact.String() + " ≈ " + decimal
}

// Warning implements eval.Result.
func (l pointList) Warning() string {
	if l.Complete {
		return ""
	}
	return l.headline() + ": " + l.Message
}
