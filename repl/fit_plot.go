package repl

import (
	"context"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/viz/figure"
	"gdsh/optim"
)

func (r *fitResult) subject() (figure.Subject, *eval.Func, error) {
	curves, err := r.fit.Curves(r.statement.context())
	if err != nil {
		return nil, nil, err
	}
	first := r.data[0]
	fit := figure.Fit{Formula: first.model.Span().Brief(), YName: dataName(first.response)}
	fit.Title = first.response.Span().Brief() + " ~ " + fit.Formula
	if len(r.data) > 1 {
		fit.YName = strings.Join(xslices.Map(xslices.Indexes(len(r.data)), r.responseName), ", ")
		fit.Title, fit.Formula = "joint fit of "+fit.YName, "fit"
	}
	if !r.fit.Converged() {
		fit.Title += " (" + r.fit.Headline() + ")"
	}
	if !slices.ContainsFunc(curves, func(c optim.Curve) bool { return c.Density == nil }) {
		sample := figure.FittedSample{Title: fit.Title, Name: fit.YName, Formula: fit.Formula, Groups: curves}
		sample.Labels = xslices.Map(curves, r.curveLabel)
		return sample, &eval.Func{Function: (*graph.Function)(curves[0].Density)}, nil
	}
	for _, c := range curves {
		fit.Curves = append(fit.Curves, figure.Curve{Curve: c, Label: r.curveLabel(c), Interval: r.intervalOf(c)})
	}
	if !fit.HasAxis() {
		return fit, nil, nil
	}
	return fit, &eval.Func{Function: (*graph.Function)(curves[0].Model)}, nil
}

func (r *fitResult) curveLabel(c optim.Curve) string { return strings.Join(r.curvePath(c), ", ") }

func (r *fitResult) intervalOf(c optim.Curve) figure.Interval {
	return func(ctx context.Context, band figure.Band, xs []float64) ([]optim.Estimate, error) {
		return r.predict(ctx, optim.Columns{c.Model.Params()[0]: xs},
			optim.PredictOptions{Scatter: band == figure.Prediction, Labels: c.Labels, Response: c.Response})
	}
}

// readBand reads the option band of plot.
func readBand(c *eval.Call, items []figure.Item) error {
	band, found := figure.Band(c.TextOption("band", "", confidence, prediction)), false
	if band == "" {
		return c.Err()
	}
	for i, item := range items {
		if fit, isFit := item.Subject.(figure.Fit); isFit && fit.HasAxis() {
			fit.Band, found = band, true
			items[i].Subject = fit
		}
	}
	if !found {
		return c.Option("band").Errorf("a band needs a fitted curve against one column").
			WithHint("predict gives the intervals of any fit")
	}
	return nil
}
