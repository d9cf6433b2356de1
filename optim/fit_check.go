package optim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/solve/problem"
)

// checkFit returns an error unless the model, its data and the options are fit for a fit.
func checkFit(ctx context.Context, f *graph.Function, response []float64, options FitOptions) error {
	rows, shape := len(response), f.Body().Shape
	switch {
	case len(f.Params()) == 0:
		return errors.New("the model has no parameters to fit")
	case !shape.IsScalar() && shape != graph.Vector(graph.Fixed(rows)):
		return fmt.Errorf("the model gives an array of %v, but the response has %d rows", shape, rows)
	case options.MaxSteps < 0:
		return fmt.Errorf("the limit on steps is %d, but cannot be negative", options.MaxSteps)
	case len(options.Sigma) > 1 && len(options.Sigma) != rows:
		return fmt.Errorf("sigma has %d values, but the response has %d rows", len(options.Sigma), rows)
	}
	if err := problem.Check(ctx, f.WithBody(graph.Sum(f.Body()))); err != nil {
		return err
	}
	if f.Len() > MaxFitParameters {
		return fmt.Errorf("the model has %d parameters, and the limit is %d; minimize takes more",
			f.Len(), MaxFitParameters)
	}
	if err := checkFinite("the response", array.Vector(response), options.Locate); err != nil {
		return err
	}
	if err := checkSigma(options); err != nil {
		return err
	}
	for _, source := range analysis.RowSources(rows, f.Roots()...) {
		if source.Op == op.Data {
			if err := checkFinite(dataName(source), source.Array, options.Locate); err != nil {
				return err
			}
		}
	}
	return checkDomain(ctx, f, rows, options.Locate)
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

func checkSigma(options FitOptions) error {
	row := slices.IndexFunc(options.Sigma, func(s float64) bool { return !(s > 0) || math.IsInf(s, 1) })
	if row < 0 {
		return nil
	}
	place := ""
	if len(options.Sigma) > 1 {
		place = " in " + options.Locate(row)
	}
	return fmt.Errorf("sigma is %s%s, but must be finite and above 0", number.Brief(options.Sigma[row]), place)
}

// checkDomain returns an error if the model is undefined on a row whatever its parameters are.
func checkDomain(ctx context.Context, f *graph.Function, rows int, locate func(row int) string) error {
	for _, g := range f.Guards() {
		holds := g.Holds()
		if !holds.IsClosed() || holds.Shape != graph.Vector(graph.Fixed(rows)) {
			continue
		}
		met, err := vm.Evaluate(ctx, holds)
		if err != nil {
			return err
		}
		if row := slices.Index(met.Data, 0); row >= 0 {
			value, err := vm.Evaluate(ctx, graph.Item(g.Arg, row))
			if err != nil {
				return err
			}
			return fmt.Errorf("%s is undefined in %s, where %s is %s; leave that row out, or change the model",
				g.Text, locate(row), problem.ShortText(g.Arg), number.Brief(value.Data[0]))
		}
	}
	return nil
}

func checkEnoughRows(p *fitting.Problem) error {
	free := 0
	for i, lo := range p.Box.Lo {
		if lo < p.Box.Hi[i] {
			free++
		}
	}
	if rows := p.Response.Shape.Len(); rows < free {
		return fmt.Errorf("there are more parameters (%d) than rows (%d); add data, or hold some parameters fixed",
			free, rows)
	}
	return nil
}
