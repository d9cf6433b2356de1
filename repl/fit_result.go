package repl

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/lang"
	"gdsh/optim"
)

// reportLevel is that of the intervals in a report and a table.
const reportLevel = 0.95

// fitResult is what fit and mle give.
type fitResult struct {
	fitLayout
	data []*fitData
	fit  *optim.FitResult
	loss optim.Loss
	held []heldNumber
	// statement is the one under way, whose context stops the work that waits until it is asked for.
	statement *statementSlot
}

func (r *fitResult) isLikelihood() bool { return r.data[0].Model == nil }

// Warning implements eval.Result.
func (r *fitResult) Warning() string { return r.fit.Warning() }

// Report implements eval.Result.
func (r *fitResult) Report() string {
	var preface optim.Preface
	lacking, unpicked, reason := -r.fit.Rows, 0, " with missing values"
	for _, d := range r.data {
		lacking, unpicked = lacking+d.picked, unpicked+d.unpicked
		if slices.Contains(d.Weights, 0) {
			reason = " with missing values or no weight"
		}
	}
	if lacking > 0 {
		preface.LeftOut = append(preface.LeftOut, prose.Count(lacking, "row")+reason)
	}
	if unpicked > 0 {
		preface.LeftOut = append(preface.LeftOut, prose.Count(unpicked, "row")+" by where=")
	}
	for _, h := range r.held {
		preface.Held = append(preface.Held, lang.QuoteName(h.name)+" = "+number.Brief(h.value))
	}
	return r.fit.Report(r.statement.context(), preface)
}

func (r *fitResult) record() *eval.Record {
	fit := r.fit
	square := func(rows [][]float64) eval.Value {
		return eval.Numbers(array.Matrix(len(rows), len(rows), slices.Concat(rows...)), "")
	}
	record := (&eval.Record{Result: r}).Add("at", r.point(fit.At))
	record.Fields = append(record.Fields, (&runResult{request: r.request, run: &fit.Run}).record().Fields[1:]...)
	record.Add("stderr", r.point(fit.StdErr)).Add("covariance", square(fit.Covariance)).
		Add("correlation", square(fit.Correlation)).Add("dof", eval.Int(fit.DOF)).Add("rows", eval.Int(fit.Rows))
	if !r.isLikelihood() {
		record.Add("rss", eval.Number(fit.RSS)).Add("r2", eval.Number(fit.R2))
	}
	if r.loss != optim.Squares {
		record.Add("scale", eval.Number(fit.Scale))
	}
	record.Add("loglik", eval.Number(fit.LogLik)).Add("aic", eval.Number(fit.AIC)).Add("bic", eval.Number(fit.BIC)).
		AddBulky("table", func() (eval.Value, error) {
			t, err := r.asTable(r.statement.context())
			return eval.Table{Table: t}, err
		})
	if r.data[0].response == nil {
		return record
	}
	record.AddBulky("residuals", func() (eval.Value, error) {
		residuals, err := fit.ComputeResiduals(r.statement.context())
		return eval.Numbers(array.Vector(residuals), ""), err
	})
	if fit.Model != nil && len(r.levels) == 0 {
		return record.Add("model", &eval.Func{Function: (*graph.Function)(fit.Model)})
	}
	return record.AddBulky("model", r.models)
}

// asTable is what save writes as CSV.
func (r *fitResult) asTable(ctx context.Context) (*table.Table, error) {
	rows, err := r.fit.Table(ctx, reportLevel)
	if err != nil {
		return nil, err
	}
	estimates := xslices.Map(rows, func(p optim.Parameter) optim.Estimate { return p.Estimate })
	return table.New(slices.Concat(
		[]*table.Column{table.Texts("name", r.fit.Names)}, estimateColumns("estimate", estimates),
		[]*table.Column{optionalColumn("p", rows, func(p optim.Parameter) float64 { return p.P })},
	)...)
}

func estimateColumns(name string, estimates []optim.Estimate) []*table.Column {
	return []*table.Column{
		table.Numbers(name, xslices.Map(estimates, func(e optim.Estimate) float64 { return e.Value })),
		table.Numbers("stderr", xslices.Map(estimates, func(e optim.Estimate) float64 { return e.StdErr })),
		table.Numbers("low", xslices.Map(estimates, func(e optim.Estimate) float64 { return e.Low })),
		table.Numbers("high", xslices.Map(estimates, func(e optim.Estimate) float64 { return e.High })),
	}
}

// optionalColumn returns a column in which NaN is an empty cell.
func optionalColumn[T any](name string, rows []T, of func(T) float64) *table.Column {
	return table.Numbers(name, xslices.Map(rows, func(row T) float64 {
		if x := of(row); !math.IsNaN(x) {
			return x
		}
		return array.Missing()
	}))
}

// models returns the fitted functions in records: by response if there are several, and then by each factor's level.
func (r *fitResult) models() (eval.Value, error) {
	curves, err := r.fit.Curves(r.statement.context())
	if err != nil {
		return nil, err
	}
	all := &eval.Record{}
	for _, c := range curves {
		if c.Model == nil {
			return nil, errors.New("this model works across rows; its values are the response less the residuals")
		}
		path, within := r.curvePath(c), all
		for _, name := range path[:len(path)-1] {
			if _, known := within.Field(name); !known {
				within.Add(name, &eval.Record{})
			}
			field, _ := within.Field(name)
			inner, _ := field.Value()
			within = inner.(*eval.Record)
		}
		within.Add(path[len(path)-1], &eval.Func{Function: (*graph.Function)(c.Model)})
	}
	return all, nil
}

// curvePath returns what tells a curve from the others of its fit.
func (r *fitResult) curvePath(c optim.Curve) []string {
	if len(r.data) == 1 {
		return c.Levels
	}
	return append([]string{r.responseName(c.Response)}, c.Levels...)
}

func (r *fitResult) responseName(i int) string {
	return cmp.Or(dataName(r.data[i].response), "response "+strconv.Itoa(i+1))
}
