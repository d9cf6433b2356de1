package roots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/display"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

// Headline returns the first line of the report.
func (r *Result) Headline() string { return r.list().headline() }

// String returns the report that the shell prints.
func (r *Result) String() string {
	l := r.list()
	return l.report(nil, func(i int) []string {
		cells := l.cells(i)
		for j := range cells {
			cells[j] = r.f.Params()[j].Name + " = " + cells[j]
		}
		if len(cells) > 1 && prose.Width(strings.Join(cells, ", ")) > display.ReportWidth {
			return []string{strings.Join(cells, ",\n    ")}
		}
		return []string{strings.Join(cells, ", ")}
	})
}

// String returns the report that the shell prints.
func (r *Forms) String() string {
	report := "no solution"
	if count := len(r.Solutions); count > 0 {
		report = prose.Count(count, "solution")
	}
	if len(r.Assumed) > 0 {
		report += ", assuming " + prose.List(r.Assumed, mostNamed)
	}
	report += "\n"
	for k, form := range r.Solutions {
		if k > 0 && len(r.Unknowns) > 1 {
			report += "or\n"
		}
		var rows [][]string
		for i, f := range form.Values {
			value := (*graph.Function)(f).Body()
			text := " = " + strings.ReplaceAll(format.Text(value), "\n", "\n    ")
			if value.IsVarNamed(r.Unknowns[i]) {
				text = " is free"
			}
			rows = append(rows, []string{lang.QuoteName(r.Unknowns[i]) + text})
		}
		if len(form.Where) > 0 {
			rows[len(rows)-1][0] += "   if " + prose.List(form.Where, mostNamed)
		}
		report += display.Aligned(rows)
	}
	return display.Report(report + display.Paragraphs(r.Message))
}

// Headline returns the first line of the report.
func (r *CriticalPoints) Headline() string { return r.list().headline() }

// MultiplierNames returns a heading for each multiplier of a point.
func (r *CriticalPoints) MultiplierNames() (names []string) {
	if len(r.Points) == 0 {
		return nil
	}
	if len(r.Points[0].Multipliers) == 1 {
		return []string{"multiplier"}
	}
	for k := range r.Points[0].Multipliers {
		names = append(names, fmt.Sprint("multiplier", k+1))
	}
	return names
}

// String returns the report that the shell prints.
func (r *CriticalPoints) String() string {
	l, header := r.list(), []string{"kind"}
	for j := range r.f.Len() {
		header = append(header, r.f.Params()[j].Name)
	}
	return l.report(slices.Concat(header, []string{"value"}, r.MultiplierNames()), func(i int) []string {
		p := r.Points[i]
		row := append([]string{string(p.Kind)}, l.cells(i)...)
		row = append(row, exactText(p.ExactValue, p.Value, l.digits()))
		for _, multiplier := range p.Multipliers {
			if math.IsNaN(multiplier) {
				row = append(row, "none")
			} else {
				row = append(row, number.Brief(multiplier))
			}
		}
		return row
	})
}

// pointList is what the reports of solutions and of critical points share.
type pointList struct {
	Coverage
	f      *graph.Function
	points []Point
	noun   string
}

func (r *Result) list() pointList { return pointList{r.Coverage, r.f, r.Solutions, "solution"} }

func (r *CriticalPoints) list() pointList {
	points := xslices.Map(r.Points, func(p CriticalPoint) Point { return p.Point })
	return pointList{r.Coverage, r.f, points, "critical point"}
}

func (l pointList) headline() string {
	switch count := len(l.points); {
	case count == 0 && l.Complete:
		return "no real " + l.noun + ", proved"
	case count == 0:
		return "no " + l.noun + " found"
	case l.Complete:
		return prose.Count(count, l.noun) + ", and proved that there is no other"
	case l.Periods != nil || slices.ContainsFunc(l.points, func(p Point) bool { return p.Continuum != "" }):
		return "infinitely many " + l.noun + "s"
	}
	return prose.Count(len(l.points), l.noun) + " found, and there may be others"
}

// report lists the points, or of many those nearest the origin.
func (l pointList) report(header []string, row func(i int) []string) string {
	const longest, few = 30, 10
	shown := xslices.Indexes(len(l.points))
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
	return display.Report(report + display.Paragraphs(l.Message))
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
