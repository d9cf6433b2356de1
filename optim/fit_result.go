package optim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"gdsh/autodiff"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
)

// FitResult is the outcome of [Fit]. At holds the estimates, and Value is the RSS.
type FitResult struct {
	Run
	Names      []string    // of the entries of At: "a", "w[0]"
	StdErr     []float64   // +Inf where the data does not determine an entry, 0 where the bounds fix it
	Covariance [][]float64 // NaN off the diagonal in the row and column of an infinite standard error

	// Starts is how many starts Fit tried to find its own. It is 0 if this fit came from a given one, or needed none.
	Starts int
	// StartReplaced says that the given start did not lead to this fit: one that Fit found did better.
	StartReplaced bool
	// Undetermined names the entries that the data cannot tell apart, or that do not matter to the fit.
	Undetermined []string

	RSS       float64   // the sum of squared residuals, each divided by its sigma
	DOF       int       // the rows less the number of independent parameters
	Deviation float64   // sqrt(RSS/DOF)
	R2        float64   // 1 less the RSS over that of the best constant; NaN if the response is constant
	Rows      int       // of the data
	Residuals []float64 // the response less the model; nil if interrupted

	// Model is the fitted function of the data, whose values Data holds (a matrix by rows).
	// It is nil if the parameters enter through work across rows, as in softmax(b*x).
	Model *autodiff.Func
	Data  Columns

	knownSigma bool
}

// Estimate returns the estimate of the entry of that name with its standard error, or NaN if there is no such entry.
func (r *FitResult) Estimate(name string) (value, stdErr float64) {
	i := slices.Index(r.Names, name)
	if i < 0 {
		return math.NaN(), math.NaN()
	}
	return r.At[i], r.StdErr[i]
}

// Intervals returns a confidence interval for each entry, at a level such as 0.95, from its standard error.
// It uses Student's t, or the normal distribution if sigma was given. A level not between 0 and 1 gives NaN.
func (r *FitResult) Intervals(level float64) []Range {
	quantile := math.Inf(1)
	switch {
	case !(0 < level && level < 1):
		quantile = math.NaN()
	case r.knownSigma:
		quantile = distuv.UnitNormal.Quantile((1 + level) / 2)
	case r.DOF > 0:
		quantile = distuv.StudentsT{Sigma: 1, Nu: float64(r.DOF)}.Quantile((1 + level) / 2)
	}
	intervals := make([]Range, len(r.At))
	for i, x := range r.At {
		if intervals[i] = Exactly(x); r.StdErr[i] != 0 || math.IsNaN(quantile) {
			intervals[i] = Range{x - quantile*r.StdErr[i], x + quantile*r.StdErr[i]}
		}
	}
	return intervals
}

// Predict returns the fitted model at new data: NaN for a row at which it is undefined.
// It needs a column for each one in Data, and takes a matrix by rows.
func (r *FitResult) Predict(ctx context.Context, columns Columns) ([]float64, error) {
	f := (*graph.Function)(r.Model)
	if f == nil {
		return nil, errors.New("the model works across rows, so it cannot predict new ones")
	}
	data, rows := map[string]*graph.Node{}, 1
	for i, p := range f.Params() {
		values, width := columns[p.Name], max(1, p.Shape.Dims[1].N)
		if i == 0 {
			rows = len(values) / width
		}
		switch {
		case len(values) == 0:
			return nil, fmt.Errorf("the model needs values for %s", p.Name)
		case len(values) != rows*width:
			return nil, fmt.Errorf("%s has %d values, but needs %d", p.Name, len(values), max(1, rows)*width)
		}
		data[p.Name] = graph.Data(&array.Array{Rank: max(1, p.Shape.Rank), Rows: rows, Cols: width, Data: values}, "")
	}
	f, err := analysis.WithData(f, rows, data)
	if err != nil {
		return nil, err
	}
	values := graph.Broadcast(f.Body(), graph.Vector(graph.Fixed(rows)))
	predicted, err := vm.Evaluate(ctx, graph.Enforce(values, f.Guards()))
	if err != nil {
		return nil, err
	}
	return slices.Clone(predicted.Data), nil
}

func newFitResult(ctx context.Context, p *fitting.Problem, s *fitting.Solution) (*FitResult, error) {
	rows := p.Response.Shape.Len()
	r := &FitResult{
		RSS: s.Norm * s.Norm, DOF: rows - s.Rank, Deviation: math.NaN(), R2: math.NaN(), Rows: rows,
		Residuals: s.Residuals, Data: Columns{}, knownSigma: p.Sigma != nil,
	}
	if r.DOF > 0 {
		r.Deviation = s.Norm / math.Sqrt(float64(r.DOF))
	}
	if s.Spread > 0 {
		r.R2 = 1 - s.Norm/s.Spread*(s.Norm/s.Spread)
	}
	for i, root := range s.Root {
		r.Names = append(r.Names, format.EntryName(p.Model, i))
		if root == nil && s.Outcome != diagnose.Interrupted {
			r.Undetermined = append(r.Undetermined, r.Names[i])
		}
	}
	r.setCovariance(s.Root)
	if r.setRun(p, s); r.Status == Unbounded { // there is no best fit for errors to be measured from
		r.setCovariance(fixedOnly(s.Root, p.Box))
	}
	model, data, err := fitting.Predictor(context.WithoutCancel(ctx), p.Model, rows, s.X)
	for i, values := range data {
		r.Data[model.Params()[i].Name] = values.Data
	}
	r.Model = (*autodiff.Func)(model)
	return r, err
}

// fixedOnly returns the rows of root whose entries the bounds fix, and nil for the others.
func fixedOnly(root [][]float64, box problem.Box) [][]float64 {
	kept := make([][]float64, len(root))
	for i, row := range root {
		if box.Lo[i] == box.Hi[i] {
			kept[i] = row
		}
	}
	return kept
}

func (r *FitResult) setCovariance(root [][]float64) {
	r.StdErr, r.Covariance = nil, nil
	scatter := r.Deviation
	if r.knownSigma {
		scatter = 1
	}
	scaled := make([][]float64, len(root))
	for i, row := range root {
		stdErr := math.Inf(1)
		if row != nil && (!math.IsNaN(scatter) || qr.Norm(row) == 0) {
			scaled[i] = slices.Clone(row)
			if qr.Norm(row) > 0 {
				simd.Affine(scaled[i], row, scatter, 0)
			}
			stdErr = qr.Norm(scaled[i])
		}
		r.StdErr = append(r.StdErr, stdErr)
	}
	for i, a := range scaled {
		row := slices.Repeat([]float64{math.NaN()}, len(root))
		for j, b := range scaled {
			if a != nil && b != nil {
				row[j] = simd.Dot(a, b)
			}
		}
		row[i] = r.StdErr[i] * r.StdErr[i]
		r.Covariance = append(r.Covariance, row)
	}
}
