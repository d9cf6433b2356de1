package repl

import (
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/sym/format"
	"gdsh/optim/roots"
)

// pointList is what the results of solve and critical share.
type pointList struct {
	f      *eval.Func
	points []roots.Point
	roots.Coverage
	report reporter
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

// Report implements eval.Result.
func (l pointList) Report() string { return l.report.String() }

// Warning implements eval.Result.
func (l pointList) Warning() string {
	if l.Complete {
		return ""
	}
	return l.report.Headline() + ": " + l.Message
}
