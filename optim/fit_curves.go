package optim

import (
	"context"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/sym/distribution"
)

// Curve is the part of a fit that belongs to one response, and one level of each factor.
type Curve struct {
	Response int                 // its position
	Levels   []string            // in the order of the factors
	Labels   map[string][]string // the same by the name of the factor, as [PredictOptions] takes them

	// Model is the fitted function of Data, or nil if it works across rows.
	Model *autodiff.Func
	// Density and Survival are the pdf and sf of the fitted distribution, if that is the same in all these rows.
	Density, Survival *autodiff.Func
	Whole             bool // it gives whole numbers
	Data              Columns

	Values, Residuals []float64
	Sigma             []float64 // if it is known
	Censored          []bool    // nil if none are
}

// Curves returns the fitted curve of each response, for each combination of levels that it has rows of.
func (r *FitResult) Curves(ctx context.Context) (curves []Curve, err error) {
	residuals, err := r.ComputeResiduals(ctx)
	if err != nil {
		return nil, err
	}
	for i, p := range r.fit.parts {
		own, err := r.curvesOf(ctx, i, residuals[:p.Rows])
		if err != nil {
			return nil, err
		}
		curves, residuals = append(curves, own...), residuals[p.Rows:]
	}
	return curves, nil
}

func (r *FitResult) curvesOf(ctx context.Context, response int, residuals []float64) (curves []Curve, err error) {
	p := r.fit.parts[response]
	mean, err := p.Predictor(ctx, false)
	if err != nil {
		return nil, err
	}
	var whole *fitting.Predictor
	if p.IsLikelihood() {
		if whole, err = p.Predictor(ctx, true); err != nil {
			return nil, err
		}
	}
	for _, rows := range groupsOf(p.Factors, p.Rows) {
		c := Curve{
			Response: response, Labels: map[string][]string{}, Data: Columns{},
			Values: xslices.Pick(p.values, rows), Residuals: xslices.Pick(residuals, rows),
		}
		for _, factor := range p.Factors {
			level := factor.Levels[int(factor.Codes.Array.Data[rows[0]])]
			c.Levels, c.Labels[factor.Name] = append(c.Levels, level), []string{level}
		}
		if p.known {
			c.Sigma = xslices.Map(rows, func(row int) float64 { return 1 / p.weightOf(row) })
		}
		if p.Censored.Op == op.Data {
			c.Censored = xslices.Map(rows, p.IsCensored)
		}
		if mean != nil {
			c.Model = (*autodiff.Func)(r.onLevels(ctx, mean, rows, c.Data).Function)
		}
		if whole != nil {
			if m := r.onLevels(ctx, whole, rows, Columns{}); len(m.Params()) == 0 {
				x := graph.Var("x", graph.Shape{})
				c.Density = (*autodiff.Func)(graph.NewFunction([]*graph.Node{x}, m.Distribution.PDF(x), nil))
				c.Survival = (*autodiff.Func)(graph.NewFunction([]*graph.Node{x}, m.Distribution.SF(x), nil))
				c.Whole = m.Distribution.Support.Whole
			}
		}
		curves = append(curves, c)
	}
	return curves, nil
}

// onLevels returns the fitted model at the levels that some rows share, and adds their other inputs to data.
func (r *FitResult) onLevels(ctx context.Context, p *fitting.Predictor, rows []int, data Columns) distribution.Model {
	return p.At(ctx, r.fit.Params, r.At, xslices.Map(p.Inputs, func(input fitting.Input) *graph.Node {
		if input.Factor != nil {
			return graph.Float(input.Data.Data[rows[0]])
		}
		values := make([]float64, 0, len(rows)*input.Data.Cols)
		for _, row := range rows {
			values = append(values, input.Data.Row(row)...)
		}
		data[input.Unknown.Name] = values
		return input.Unknown
	}))
}

// groupsOf returns the rows of each combination of levels that occurs, in order.
func groupsOf(factors []fitting.Factor, rows int) [][]int {
	groups := [][]int{xslices.Indexes(rows)}
	for _, factor := range factors {
		var finer [][]int
		for _, group := range groups {
			byLevel := make([][]int, len(factor.Levels))
			for _, row := range group {
				code := int(factor.Codes.Array.Data[row])
				byLevel[code] = append(byLevel[code], row)
			}
			finer = append(finer, slices.DeleteFunc(byLevel, func(rows []int) bool { return rows == nil })...)
		}
		groups = finer
	}
	return groups
}
