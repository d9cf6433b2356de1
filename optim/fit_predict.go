package optim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/sym/distribution"
)

// PredictOptions adjust [FitResult.Predictions]. The zero value gives 95% confidence intervals.
type PredictOptions struct {
	Level float64
	// Scatter widens each interval, and its standard error, to hold a new measurement.
	Scatter bool
	// Sigma or Weights are those of the new measurements, if the fitted rows differed in theirs.
	Sigma, Weights []float64
	// Labels has the level of each row, or of all, by the name of the factor. It takes the place of codes in a column.
	Labels map[string][]string
	// Response is the position of the one to predict, if the fit has several.
	Response int
}

// Input is data that a fitted model needs.
type Input struct {
	Name   string
	Values []float64 // that were fitted; a matrix by rows
	Levels []string  // if it is a factor, whose codes those are
}

func (r *FitResult) predictor(ctx context.Context, response int, whole bool) (*fitting.Predictor, error) {
	switch {
	case response < 0 || response >= len(r.fit.Series):
		return nil, fmt.Errorf("the fit has no response number %d", response)
	case r.fit.Series[response].Response == nil:
		return nil, errors.New("a log-likelihood has no response to predict")
	}
	p, err := r.fit.Series[response].Predictor(ctx, whole)
	if p == nil && err == nil {
		err = errors.New("the model works across rows, so it cannot predict new ones")
	}
	return p, err
}

func publicInput(input fitting.Input) Input {
	if input.Factor != nil {
		return Input{input.Factor.Name, input.Data.Data, input.Factor.Levels}
	}
	return Input{Name: input.Unknown.Name, Values: input.Data.Data}
}

// Inputs returns what [FitResult.Predictions] needs with these options.
func (r *FitResult) Inputs(ctx context.Context, options PredictOptions) ([]Input, error) {
	p, err := r.predictor(ctx, options.Response, options.Scatter)
	if err != nil {
		return nil, err
	}
	return xslices.Map(p.Inputs, publicInput), nil
}

// Predict returns the fitted model at new data: NaN for a row at which it is undefined.
// It needs a column for each one in Data, and takes a matrix by rows.
func (r *FitResult) Predict(ctx context.Context, columns Columns) ([]float64, error) {
	predictions, err := r.Predictions(ctx, columns, PredictOptions{})
	return xslices.Map(predictions, func(e Estimate) float64 { return e.Value }), err
}

// Predictions is [FitResult.Predict] with standard errors and symmetric intervals, by the delta method.
// The value for a distribution is its mean, and the interval is cut off at the ends of its support.
func (r *FitResult) Predictions(ctx context.Context, columns Columns, options PredictOptions) ([]Estimate, error) {
	options.Level = cmp.Or(options.Level, 0.95)
	critical, err := r.critical(options.Level)
	if err != nil {
		return nil, err
	}
	predictor, err := r.predictor(ctx, options.Response, options.Scatter)
	if err != nil {
		return nil, err
	}
	data, rows, err := newData(predictor.Inputs, columns, options.Labels)
	if err != nil {
		return nil, err
	}
	values, stdErrs, err := r.solution.Predict(ctx, predictor.With(r.fit.Params, data).Function, rows)
	if err != nil {
		return nil, err
	}
	predictions := make([]Estimate, rows)
	for i, value := range values {
		predictions[i] = Estimate{value, stdErrs[i], value - critical*stdErrs[i], value + critical*stdErrs[i]}
	}
	switch {
	case !options.Scatter:
		if family := r.fit.Series[options.Response].Model.Distribution.Family; family != nil {
			for i := range predictions {
				e := &predictions[i]
				e.Low, e.High = family.Support.Clamp(e.Low), family.Support.Clamp(e.High)
			}
		}
		return predictions, nil
	case r.fit.Series[0].IsLikelihood():
		fitted := predictor.At(ctx, r.fit.Params, r.At, data).Distribution
		return predictions, addQuantiles(ctx, predictions, fitted, options.Level, critical)
	}
	return predictions, r.addScatter(predictions, options, critical)
}

// newData returns a value for each input, and their rows. One value stands for all rows.
func newData(inputs []fitting.Input, columns Columns, labels map[string][]string) ([]*graph.Node, int, error) {
	arrays, rows := make([]*array.Array, len(inputs)), 1
	for i, input := range inputs {
		values, width := columns[input.Unknown.Name], input.Data.Cols
		if input.Factor != nil && labels[input.Factor.Name] != nil {
			var err error
			if values, err = codesOf(labels[input.Factor.Name], input.Factor); err != nil {
				return nil, 0, err
			}
		}
		if len(values) == 0 {
			return nil, 0, fmt.Errorf("the model needs values for %s", publicInput(input).Name)
		}
		arrays[i] = &array.Array{Rank: input.Data.Rank, Rows: len(values) / width, Cols: width, Data: values}
		rows = max(rows, arrays[i].Rows)
	}
	data := make([]*graph.Node, len(inputs))
	for i, a := range arrays {
		if len(a.Data) == a.Cols {
			a.Rows, a.Data = rows, slices.Repeat(a.Data, rows)
		}
		if len(a.Data) != rows*a.Cols {
			return nil, 0, fmt.Errorf("%s has %d values, but needs %d",
				publicInput(inputs[i]).Name, len(a.Data), rows*a.Cols)
		}
		data[i] = graph.Data(a, "")
	}
	return data, rows, nil
}

func codesOf(labels []string, factor *fitting.Factor) ([]float64, error) {
	codes := make([]float64, len(labels))
	for i, label := range labels {
		code := slices.Index(factor.Levels, label)
		if code < 0 {
			return nil, fmt.Errorf("the fit has no level %q of %s; it has %s",
				label, factor.Name, prose.List(factor.Levels, 12))
		}
		codes[i] = float64(code)
	}
	return codes, nil
}

func (r *FitResult) addScatter(predictions []Estimate, options PredictOptions, critical float64) error {
	scatter, p := r.Deviation, r.fit.parts[options.Response]
	if r.fit.Loss != nil {
		scatter = r.Scale
	} else if r.fit.Known {
		scatter = 1
	}
	switch {
	case len(options.Sigma) > 0:
		p.weighing = xslices.Map(options.Sigma, func(sigma float64) float64 { return 1 / sigma })
	case len(options.Weights) > 0:
		p.weighing = xslices.Map(options.Weights, math.Sqrt)
	case slices.Min(p.weighing) == slices.Max(p.weighing):
		p.weighing = p.weighing[:1]
	default:
		return errors.New("the scatter differs from row to row, so the new rows need their own sigma or weights")
	}
	if len(p.weighing) > 1 && len(p.weighing) != len(predictions) {
		return fmt.Errorf("there are %d values of sigma or weights for %d rows", len(p.weighing), len(predictions))
	}
	for i, e := range predictions {
		stdErr := math.Hypot(e.StdErr, scatter/p.weightOf(i))
		predictions[i] = Estimate{e.Value, stdErr, e.Value - critical*stdErr, e.Value + critical*stdErr}
	}
	return nil
}

// addQuantiles widens each side of an interval by the distance from the mean to the quantile on that side.
// The two add as squares (the method of Zou and Donner, 2008), which is exact for a normal distribution.
func addQuantiles(ctx context.Context, to []Estimate, d distribution.Distribution, level, critical float64) error {
	low, high := d.Ends()
	tail := (1 - level) / 2
	formulas := []*graph.Node{d.Quantile(graph.Float(tail)), d.Quantile(graph.Float(1 - tail)), low, high}
	ends := make([][]float64, len(formulas))
	for k, formula := range formulas {
		values, err := vm.Evaluate(ctx, graph.Broadcast(formula, graph.Vector(graph.Fixed(len(to)))))
		if err != nil {
			return err
		}
		ends[k] = values.Data
	}
	for i := range to {
		e := &to[i]
		below, above := math.Hypot(e.Value-e.Low, e.Value-ends[0][i]), math.Hypot(e.High-e.Value, ends[1][i]-e.Value)
		e.StdErr = (below + above) / 2 / critical
		e.Low, e.High = max(e.Value-below, ends[2][i]), min(e.Value+above, ends[3][i])
	}
	return nil
}
