package optim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/sym/distribution"
	"gdsh/lang"
)

// Response is measurements with what they are taken to follow, which is one of Model, Distribution and LogLikelihood.
// Each slice has an element per row. Sigma and Weights may also have one for all.
type Response struct {
	// Model gives the expected value. If it reads Values itself, as a column that is the same slice, it is implicit:
	// each row's value is solved for, starting from the measured one.
	Model *autodiff.Func
	// Distribution is fitted by maximum likelihood.
	Distribution *autodiff.Distribution
	// LogLikelihood gives that of each row, or of all. It takes no Values.
	LogLikelihood *autodiff.Func

	// Columns has the data of those parameters that are not to be fitted.
	Columns Columns
	Values  []float64
	// Formula says how Values come from a column, as "log(y)" does. Only an implicit model needs it.
	Formula *autodiff.Func

	// Sigma is the known standard deviation. It is absolute, so standard errors are not rescaled by the scatter.
	Sigma []float64
	// Weights multiply the squared residuals, or the log-likelihoods. With a Model they are relative: the scatter is
	// estimated from the residuals. Rows of weight 0 are left out.
	Weights []float64
	// Censored marks the values that are only lower limits. It needs a Distribution.
	Censored []bool
	// Levels gives each parameter named a value for each level of a factor. In the model it is a plain number.
	Levels map[string]Factor

	// Rows, if not nil, lists the rows to use.
	Rows []int
	// Locate, if set, names a row in errors, as in "line 12 of assay.csv". The default is "row 11".
	Locate func(row int) string
}

// Factor divides rows among levels.
type Factor struct {
	Name   string
	Levels []string
	Codes  []int // the position in Levels of each row's level, or -1 to leave the row out
}

// NewFactor returns the factor whose levels are the labels, sorted. Rows whose label is empty are left out.
func NewFactor(name string, labels []string) Factor {
	levels := slices.Compact(slices.Sorted(slices.Values(labels)))
	levels = slices.Clone(slices.DeleteFunc(levels, func(level string) bool { return level == "" }))
	return Factor{name, levels, xslices.Map(labels, func(label string) int {
		if code, found := slices.BinarySearch(levels, label); found {
			return code
		}
		return -1
	})}
}

// part is a response on the rows that a fit uses.
type part struct {
	fitting.Series
	known    bool      // it has a sigma
	used     []int     // those rows, or nil if they are all
	values   []float64 // of the response there
	weighing []float64 // what each residual is multiplied by there, or all
	locate   func(row int) string
}

// model returns what r follows with its data put in, and how many rows that has.
func (r Response) model() (m distribution.Model, rows int, err error) {
	kinds := 0
	for _, f := range []*autodiff.Func{r.Model, r.LogLikelihood} {
		if f != nil {
			m.Function, kinds = (*graph.Function)(f), kinds+1
		}
	}
	if r.Distribution != nil {
		m, kinds = distribution.Model(*r.Distribution), kinds+1
	}
	switch {
	case kinds > 1:
		return m, 0, errors.New("a response takes only one of a model, a distribution and a log-likelihood")
	case m.Function == nil || m.Body() == nil:
		return m, 0, errors.New("there is no model")
	case r.LogLikelihood != nil:
		rows = r.tallest(m)
	default:
		rows = len(r.Values)
	}
	if rows == 0 {
		return m, 0, errors.New("the data has no rows")
	}
	m, err = withColumns(m, r.Columns, rows)
	return m, rows, err
}

// tallest returns the rows of the data of a log-likelihood.
func (r Response) tallest(m distribution.Model) int {
	if !m.Body().Shape.IsScalar() && m.Body().Shape.Known() {
		return m.Body().Shape.Dims[0].N
	}
	rows := 1
	for _, n := range graph.Order(m.Body()) {
		switch n.Op {
		case op.Data:
			rows = max(rows, n.Array.Rows)
		case op.Var:
			rows = max(rows, len(r.Columns[n.Name]))
		}
	}
	return rows
}

// withColumns returns m with the columns put in for the parameters that they name.
func withColumns(m distribution.Model, columns Columns, rows int) (distribution.Model, error) {
	data := map[string]*graph.Node{}
	for _, p := range m.Params() {
		column, given := columns[p.Name]
		if !given {
			continue
		}
		if len(column) != rows {
			return m, fmt.Errorf("the column %s has %d rows, but there must be %d", p.Name, len(column), rows)
		}
		data[p.Name] = graph.Data(array.Vector(column), lang.QuoteName(p.Name))
	}
	if len(data) == 0 && len(columns) > 0 && !m.Body().HasArray() {
		return m, errors.New("the model uses none of the columns; check their names")
	}
	var err error
	m.Function, err = analysis.WithData(m.Function, rows, data)
	if err == nil && len(data) > 0 {
		m.Distribution.Args = graph.Substitute(graph.Binding{Values: data}, m.Distribution.Args...)
	}
	return m, err
}

func (r Response) part(ctx context.Context) (p part, err error) {
	p = part{known: len(r.Sigma) > 0, values: r.Values, weighing: []float64{1}, locate: r.locator()}
	if p.Model, p.Rows, err = r.model(); err != nil {
		return p, err
	}
	if err := r.checkShapes(p.Model, p.Rows); err != nil {
		return p, err
	}
	p.Censored = graph.Zero
	if slices.Contains(r.Censored, true) {
		p.Censored = dataNode(xslices.Map(r.Censored, op.Truth))
	}
	if r.LogLikelihood == nil {
		p.Response = graph.Data(array.Vector(r.Values), "")
	}
	if p.known {
		p.weighing = xslices.Map(r.Sigma, func(sigma float64) float64 { return 1 / sigma })
	} else if len(r.Weights) > 0 {
		p.weighing = xslices.Map(r.Weights, math.Sqrt)
	}
	p.Weight, p.used = dataNode(p.weighing), r.usable(p.Model, p.Rows)
	if err := r.checkWeights(p); err != nil {
		return p, err
	}
	if p.Series, err = r.solved(p.Series); err != nil {
		return p, err
	}
	for _, name := range slices.Sorted(maps.Keys(r.Levels)) {
		p.Series = p.ByLevel(name, r.Levels[name].inner(p.Factors))
	}
	if p.used != nil {
		if len(p.used) == 0 {
			return p, errors.New("there is nothing to fit: no row has all its values")
		}
		p.keepUsed()
	}
	return p, p.check(ctx)
}

func (r Response) locator() func(row int) string {
	if r.Locate == nil {
		return func(row int) string { return fmt.Sprintf("row %d", row) }
	}
	return r.Locate
}

// withDefaults returns r with what the options give every response.
func (r Response) withDefaults(options FitOptions) Response {
	if r.Sigma == nil {
		r.Sigma = options.Sigma
	}
	if r.Locate == nil {
		r.Locate = options.Locate
	}
	return r
}

// dataNode returns a vector, or a number if there is just one.
func dataNode(values []float64) *graph.Node {
	if len(values) == 1 {
		return graph.Float(values[0])
	}
	return graph.Data(array.Vector(values), "")
}

// inner returns the factor as package fitting takes it, which is one of those known if that has its name.
func (f Factor) inner(known []fitting.Factor) fitting.Factor {
	if i := slices.IndexFunc(known, func(k fitting.Factor) bool { return k.Name == f.Name }); i >= 0 && f.Name != "" {
		return known[i]
	}
	codes := array.Vector(xslices.Map(f.Codes, func(code int) float64 { return float64(code) }))
	return fitting.Factor{Name: f.Name, Levels: f.Levels, Codes: graph.Data(codes, lang.QuoteName(f.Name))}
}

// solved returns s with its model solved for the response, if it is implicit.
func (r Response) solved(s fitting.Series) (fitting.Series, error) {
	if s.Response == nil {
		return s, nil
	}
	formula := s.Response
	if r.Formula != nil {
		m, err := withColumns(distribution.Model{Function: (*graph.Function)(r.Formula)}, r.Columns, s.Rows)
		if err != nil {
			return s, err
		}
		formula = m.Body()
	}
	// A column on both sides may just be a divisor, as x is in y/x ~ a + b/x. Only a lone one is the response.
	if sources := analysis.RowSources(s.Rows, formula); len(sources) == 1 && r.Model != nil {
		return s.Solved(sources[0], func(y *graph.Node) *graph.Node {
			return analysis.MapRows(s.Rows, []*graph.Node{formula}, func(*graph.Node) *graph.Node { return y })[0]
		}), nil
	}
	return s, nil
}

// usable returns the rows that are asked for, lack no value and have some weight; or nil if that is all of them.
func (r Response) usable(m distribution.Model, all int) []int {
	var tests []func(row int) bool // of what is left out
	arrays := xslices.Map([][]float64{r.Values, r.Sigma, r.Weights}, array.Vector)
	for _, source := range analysis.RowSources(all, m.Roots()...) {
		if source.Op == op.Data {
			arrays = append(arrays, source.Array)
		}
	}
	for _, a := range arrays {
		if a.Rows == all && math.IsNaN(simd.Sum(a.Data)) && a.HasMissing() {
			tests = append(tests, func(row int) bool { return slices.ContainsFunc(a.Row(row), array.IsMissing) })
		}
	}
	if slices.Contains(r.Weights, 0) {
		tests = append(tests, func(row int) bool { return r.Weights[min(row, len(r.Weights)-1)] == 0 })
	}
	for _, factor := range r.Levels {
		if slices.Contains(factor.Codes, -1) {
			tests = append(tests, func(row int) bool { return factor.Codes[row] < 0 })
		}
	}
	if len(tests) == 0 {
		return r.Rows
	}
	rows := slices.Clone(r.Rows)
	if rows == nil {
		rows = xslices.Indexes(all)
	}
	return slices.DeleteFunc(rows, func(row int) bool {
		return slices.ContainsFunc(tests, func(leavesOut func(int) bool) bool { return leavesOut(row) })
	})
}

func (p *part) keepUsed() {
	locate, used := p.locate, p.used
	p.Series, p.locate = p.Pick(used), func(row int) string { return locate(used[row]) }
	if p.Response != nil {
		p.values = p.Response.Array.Data
	}
	if len(p.weighing) > 1 {
		p.weighing = xslices.Pick(p.weighing, used)
	}
}

// weightOf returns what the residual of a row is multiplied by.
func (p *part) weightOf(row int) float64 { return p.weighing[min(row, len(p.weighing)-1)] }
