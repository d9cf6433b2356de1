package repl

import (
	"fmt"
	"strings"

	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/viz/figure"
	"gdsh/internal/viz/render"
	"gdsh/lang"
)

// A series is a vector to plot.
type series struct {
	entries []float64
	name    string
	at      lang.Span
	unit    render.Unit
}

// columnSeries returns the numbers of a column, or its dates or clock times in seconds.
func columnSeries(c *table.Column, at lang.Span) (series, error) {
	numbers, err := c.Numbers()
	switch {
	case err == nil:
		return series{entries: numbers.Data, name: c.Name(), at: at}, nil
	case !c.IsText():
		return series{}, eval.Locate(err, at)
	}
	times, timeErr := table.ReadTimes(c.Texts(), "")
	if timeErr != nil {
		if c.Len() > 0 && strings.IndexAny(c.Text(0), "0123456789") == 0 { // meant as a time
			err = timeErr
		}
		return series{}, eval.Locate(err, at)
	}
	s := series{entries: times.Since(table.Time{}), name: c.Name(), at: at, unit: render.Dates}
	if times.Clock {
		s.unit = render.Clock
	}
	return s, nil
}

// addData adds vectors that were given in a row: a lone one against its positions, or the rest against the first.
func (r *subjectReader) addData(operands []operand) error {
	if len(operands) > 3 {
		at := operands[0].at.To(operands[len(operands)-1].at)
		return lang.Errorf(at, "these could be pairs, or all share the first").
			WithHint("write plot(plot(x1, y1), plot(x2, y2)) for pairs, or plot(xs, [y1, y2, y3])")
	}
	var all []series
	for i, o := range operands {
		more, err := r.seriesOf(o)
		if err != nil {
			return err
		}
		if i == 0 && len(operands) > 1 && len(more) != 1 {
			return lang.Errorf(o.at, "the x values must be a vector, and this is %s", o.value.Kind())
		}
		all = append(all, more...)
	}
	if len(operands) > 1 {
		return r.addAgainst(all[0], all[1:])
	}
	for _, ys := range all {
		points := figure.Series(ys.entries, ys.name)
		points.Units[1] = ys.unit
		if err := r.addPoints(points, ys.at); err != nil {
			return err
		}
	}
	return nil
}

func (r *subjectReader) addAgainst(xs series, others []series) error {
	for _, ys := range others {
		if len(ys.entries) != len(xs.entries) {
			return lang.Errorf(ys.at, "there are %d x values and %d y values", len(xs.entries), len(ys.entries))
		}
		points := figure.Points{X: xs.entries, Y: ys.entries, XName: xs.name, YName: ys.name}
		points.Units = [2]render.Unit{xs.unit, ys.unit}
		if err := r.addPoints(points, ys.at); err != nil {
			return err
		}
	}
	return nil
}

func (r *subjectReader) addPoints(p figure.Points, at lang.Span) error {
	return r.addSubject(p, []*graph.Node{graph.Var(p.XName, graph.Shape{})}, at)
}

// seriesOf returns a vector, or the rows of a matrix, which is what a list of vectors is.
func (r *subjectReader) seriesOf(o operand) ([]series, error) {
	if column, ok := o.value.(eval.Column); ok {
		s, err := columnSeries(column.Column, o.at)
		return []series{s}, err
	}
	a, err := r.Array(o.value, o.at)
	switch {
	case err != nil:
		return nil, err
	case a.Rank == 1 || a.Cols == 1:
		return []series{{entries: a.Data, name: dataName(o.expr), at: o.at}}, nil
	case a.Rows > a.Cols:
		return nil, lang.Errorf(o.at, "each row of a matrix is drawn as a series, and this is %s", o.value.Kind()).
			WithHint("add .T to draw its columns, or plot one against another: plot(A[:, 0], A[:, 1])")
	}
	rows := make([]series, a.Rows)
	for i := range rows {
		rows[i] = series{entries: a.Row(i), name: fmt.Sprintf("row %d", i), at: o.at}
		if literal, ok := o.expr.(*lang.List); ok {
			rows[i].name = dataName(literal.Items[i])
		}
	}
	return rows, nil
}

// dataName returns what to call a vector on an axis: the name of its column, or else its text.
func dataName(e lang.Expr) string {
	switch e := e.(type) {
	case nil, *lang.List, *lang.Comprehension:
		return ""
	case *lang.Name:
		return e.Name
	case *lang.Field:
		return e.Name.Name
	case *lang.Index:
		if column, ok := e.Indexes[0].(*lang.Text); ok {
			return column.Value
		}
	}
	return e.Span().Brief()
}

// addTable adds the second of two columns against the first.
func (r *subjectReader) addTable(t eval.Table, at lang.Span) error {
	if len(t.Columns()) != 2 {
		return lang.Errorf(at, "a table is plotted only if it has two columns, and this has %d", len(t.Columns())).
			WithHint("name the ones to draw, as in plot(t.x, t.y)")
	}
	var both []series
	for _, column := range t.Columns() {
		s, err := columnSeries(column, at)
		if err != nil {
			return err
		}
		both = append(both, s)
	}
	return r.addAgainst(both[0], both[1:])
}
