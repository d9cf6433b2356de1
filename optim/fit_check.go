package optim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/distribution"
	"gdsh/lang"
)

// checkShapes returns an error unless all that r has for each row fits its rows, and suits its kind.
func (r Response) checkShapes(m distribution.Model, rows int) error {
	switch shape := m.Body().Shape; {
	case !shape.IsScalar() && shape != graph.Vector(graph.Fixed(rows)):
		return fmt.Errorf("the model gives an array of %v, but the response has %d rows", shape, rows)
	case len(r.Sigma) > 1 && len(r.Sigma) != rows:
		return fmt.Errorf("sigma has %d values, but the response has %d rows", len(r.Sigma), rows)
	case len(r.Weights) > 1 && len(r.Weights) != rows:
		return fmt.Errorf("there are %d weights, but the response has %d rows", len(r.Weights), rows)
	case len(r.Censored) > 0 && len(r.Censored) != rows:
		return fmt.Errorf("censored has %d values, but the response has %d rows", len(r.Censored), rows)
	case len(r.Sigma) > 0 && len(r.Weights) > 0:
		return errors.New("give sigma if the errors are known, or weights if only their ratios are, but not both")
	case len(r.Sigma) > 0 && r.Model == nil:
		return errors.New("a likelihood takes no sigma: the distribution itself says how the response scatters")
	case len(r.Censored) > 0 && r.Distribution == nil:
		return errors.New("censored values need a distribution, as in time ~ Weibull(k, s)")
	case slices.ContainsFunc(r.Rows, func(row int) bool { return row < 0 || row >= rows }):
		return fmt.Errorf("a row to use is not among the %d that there are", rows)
	}
	for name, factor := range r.Levels {
		switch param := m.Param(name); {
		case param == nil || !param.Shape.IsScalar():
			return fmt.Errorf("%s is to have a value for each level, but is no number among the parameters", name)
		case len(factor.Levels) > MaxFitParameters:
			return fmt.Errorf("%s has %d levels, and the limit on parameters is %d; by= fits each level by itself",
				factor.Name, len(factor.Levels), MaxFitParameters)
		}
		if err := factor.check(rows); err != nil {
			return err
		}
	}
	return nil
}

func (f Factor) check(rows int) error {
	switch {
	case len(f.Codes) != rows:
		return fmt.Errorf("the factor %s has %d rows, but there must be %d", f.Name, len(f.Codes), rows)
	case len(f.Levels) == 0 || slices.Min(f.Codes) < -1 || slices.Max(f.Codes) >= len(f.Levels):
		return fmt.Errorf("the factor %s has a code that is none of its %d levels", f.Name, len(f.Levels))
	}
	return nil
}

// checkWeights looks at the rows that p uses, which it has not picked yet.
func (r Response) checkWeights(p part) error {
	name, given := "the weight", r.Weights
	if p.known {
		name, given = "sigma", r.Sigma
	}
	rows := p.used
	if rows == nil || len(given) <= 1 {
		rows = xslices.Indexes(len(given))
	}
	for _, row := range rows {
		if x := given[row]; !(x > 0) || math.IsInf(x, 1) {
			place := ""
			if len(given) > 1 {
				place = " in " + p.locate(row)
			}
			return fmt.Errorf("%s is %s%s, but must be finite and above 0", name, number.Brief(x), place)
		}
	}
	return nil
}

// check returns an error unless the data suits the model. It gives the model its limits at the edge of its domain.
func (p *part) check(ctx context.Context) error {
	if len(p.Model.Params()) > 0 {
		if err := problem.Check(ctx, p.Model.WithBody(graph.Sum(p.Model.Body()))); err != nil {
			return err
		}
	}
	if err := checkFinite("the response", array.Vector(p.values), p.locate); err != nil {
		return err
	}
	for _, source := range analysis.RowSources(p.Rows, p.Model.Roots()...) {
		if source.Op == op.Data {
			if err := checkFinite(dataName(source), source.Array, p.locate); err != nil {
				return err
			}
		}
	}
	series, breach, err := p.AtLimits(ctx)
	if err != nil {
		return err
	}
	if breach != nil {
		return fmt.Errorf("%s is undefined in %s, where %s is %s; leave that row out, or change the model",
			breach.Guard.Text, p.locate(breach.Row), problem.ShortText(breach.Guard.Arg), number.Brief(breach.Value))
	}
	p.Series = series
	return p.checkSupport(ctx)
}

func (p *part) checkSupport(ctx context.Context) error {
	d := p.Model.Distribution
	if d.Family == nil {
		return nil
	}
	excluded, err := vm.Evaluate(ctx, d.Excludes(p.Response))
	if err != nil {
		return err
	}
	if row := slices.Index(excluded.Data, 1); row >= 0 {
		return fmt.Errorf("the response is %s in %s, but %s gives only %s",
			number.Brief(p.values[row]), p.locate(row), d.Name, d.Support.Text)
	}
	return nil
}

func dataName(data *graph.Node) string {
	if data.Name == "" {
		return "the data"
	}
	return problem.ShortText(data)
}

func checkFinite(name string, data *array.Array, locate func(row int) string) error {
	if sum := simd.Sum(data.Data); number.IsFinite(sum) {
		return nil
	}
	at := slices.IndexFunc(data.Data, number.NotFinite)
	if at < 0 {
		return nil
	}
	return fmt.Errorf("%s is %s in %s; a fit needs finite numbers, so leave that row out",
		name, number.Brief(data.Data[at]), locate(at/data.Cols))
}

// addParameters adds those of a response that are new, and checks that the others are as before.
func (f *fit) addParameters(params []*graph.Node, factors map[string]Factor) error {
	for _, param := range params {
		levels := factors[param.Name].Levels
		if levels != nil {
			param = graph.Var(param.Name, graph.Vector(graph.Fixed(len(levels))))
		}
		switch i := slices.IndexFunc(f.Params, func(p *graph.Node) bool { return p.Name == param.Name }); {
		case i < 0:
			f.Params, f.levels[param.Name] = append(f.Params, param), levels
		case f.Params[i].Shape != param.Shape || !slices.Equal(f.levels[param.Name], levels):
			return fmt.Errorf("the responses share %s, but differ in its size or levels", lang.QuoteName(param.Name))
		}
	}
	return nil
}

func (f *fit) checkParameters() error {
	switch entries := graph.TotalLen(f.Params); {
	case len(f.Params) == 0:
		return errors.New("the model has no parameters to fit")
	case entries > MaxFitParameters:
		return fmt.Errorf("the model has %d parameters, and the limit is %d; minimize takes more",
			entries, MaxFitParameters)
	}
	return nil
}

func (f *fit) checkEnoughRows() error {
	free := 0
	for i, lo := range f.Box.Lo {
		if lo < f.Box.Hi[i] {
			free++
		}
	}
	if rows := f.Rows(); rows < free && f.Series[0].Response != nil {
		return fmt.Errorf("there are more parameters (%d) than rows (%d); add data, or hold some parameters fixed",
			free, rows)
	}
	return nil
}
