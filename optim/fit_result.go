package optim

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/fitting"
	"gdsh/internal/solve/inference"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

// FitResult is the outcome of a fit. At holds the estimates. Value is what was minimised: the RSS, the sum of a robust
// loss, or minus the log-likelihood. It is safe to use from many goroutines.
type FitResult struct {
	Run
	Names       []string    // of the entries of At: "a", "w[0]", "Vm.treated"
	StdErr      []float64   // +Inf where the data does not determine an entry, 0 where the bounds fix it
	Covariance  [][]float64 // NaN off the diagonal in the row and column of an infinite standard error
	Correlation [][]float64 // NaN for an entry whose standard error is infinite or 0

	// Starts is how many starts Fit tried to find its own. It is 0 if this fit came from a given one, or needed none.
	Starts int
	// StartReplaced says that the given start did not lead to this fit: one that Fit found did better.
	StartReplaced bool
	// Undetermined names the entries that the data cannot tell apart, or that do not matter to the fit.
	Undetermined []string
	// Singular names those that have no standard error, although any other value fits worse.
	Singular []string

	Rows      int       // that were used, of all responses
	DOF       int       // the rows less the number of independent parameters
	Residuals []float64 // the response less its expected value; nil if interrupted, or if there is no response

	// These are NaN for a likelihood.
	RSS       float64 // the sum of squared residuals, each divided by its sigma or multiplied by its weight
	Deviation float64 // sqrt(RSS/DOF)
	R2        float64 // 1 less the RSS over that of the best constant for each response; NaN if they are constant

	Scale float64 // of a robust loss

	// These are as R counts them: a scatter that is estimated is one more parameter.
	LogLik, AIC, BIC float64

	// Model is the fitted function of the data, whose values Data holds (a matrix by rows, a factor by its codes).
	// It is nil if the parameters enter through work across rows, as in softmax(b*x), and unless there is one response.
	// See also [FitResult.Curves].
	Model *autodiff.Func
	Data  Columns

	fit      *fit
	solution *fitting.Solution
}

// Estimate returns the estimate of the entry of that name with its standard error, or NaN if there is no such entry.
func (r *FitResult) Estimate(name string) (value, stdErr float64) {
	i := slices.Index(r.Names, name)
	if i < 0 {
		return math.NaN(), math.NaN()
	}
	return r.At[i], r.StdErr[i]
}

// ComputeResiduals returns the response less its expected value, for one response after another.
func (r *FitResult) ComputeResiduals(ctx context.Context) ([]float64, error) {
	switch {
	case r.Residuals != nil:
		return r.Residuals, nil
	case r.fit.Series[0].Response == nil:
		return nil, errors.New("a log-likelihood has no response, so its fit has no residuals and no picture")
	}
	residuals, err := fitting.Residuals(ctx, r.fit.Params, r.fit.Series, r.At)
	if err != nil {
		return nil, err
	}
	return residuals, nil
}

// ScatterP returns, for a fit with a known sigma, the probability of a scatter that is at least as far from the stated
// one, on the side on which it lies. It is NaN for any other fit.
func (r *FitResult) ScatterP() float64 {
	if !r.fit.Known || r.fit.Loss != nil || r.DOF <= 0 || !(r.RSS < math.Inf(1)) {
		return math.NaN()
	}
	chiSquared := distuv.ChiSquared{K: float64(r.DOF)}
	return min(chiSquared.CDF(r.RSS), chiSquared.Survival(r.RSS))
}

func (f *fit) result(ctx context.Context, s *fitting.Solution) (r *FitResult, err error) {
	r = &FitResult{
		Names: f.names(), StdErr: xslices.Map(s.Root, inference.StdErr), Rows: f.Rows(), DOF: f.Rows() - f.spent(s),
		RSS: math.NaN(), Deviation: math.NaN(), R2: math.NaN(), Scale: s.Scale, Data: Columns{}, fit: f, solution: s,
	}
	for i, root := range s.Root {
		switch {
		case root != nil || s.Outcome == diagnose.Interrupted || s.Outcome.IsUnbounded():
		case !slices.Contains(s.Singular, i):
			r.Undetermined = append(r.Undetermined, r.Names[i])
		case r.Rows > s.Rank:
			r.Singular = append(r.Singular, r.Names[i])
		}
	}
	r.setCovariance()
	r.setGoodness()
	r.setRun()
	if len(f.parts) == 1 && f.Series[0].Response != nil {
		return r, r.setModel(context.WithoutCancel(ctx))
	}
	return r, nil
}

// spent returns how many independent parameters a fit has. The information of a likelihood shows none for those that
// end on a kink or an edge, or run away, but they were fitted all the same.
func (f *fit) spent(s *fitting.Solution) int {
	switch {
	case !f.Series[0].IsLikelihood():
		return s.Rank
	case s.Outcome != diagnose.Minimum:
		return s.Free
	}
	return min(s.Free, s.Rank+len(s.Singular))
}

func (f *fit) names() []string { return EntryNames((*autodiff.Func)(f.signature()), f.levels) }

// EntryNames returns the names of the entries of a point of f, as a formula writes them: "a", "w[0]", or for a
// parameter that has levels, "Vm.treated".
func EntryNames(f *autodiff.Func, levelsOf map[string][]string) (names []string) {
	for _, param := range (*graph.Function)(f).Params() {
		for i := range param.Shape.Len() {
			switch levels := levelsOf[param.Name]; {
			case levels == nil:
				names = append(names, format.Text(param)+format.Subscript(param.Shape, i))
			case lang.QuoteName(levels[i]) == levels[i]:
				names = append(names, format.Text(param)+"."+levels[i])
			default:
				names = append(names, format.Text(param)+"["+levelText(levels[i])+"]")
			}
		}
	}
	return names
}

// levelText returns a level as an index: a number as it is, and any other in quotes.
func levelText(level string) string {
	if x, err := strconv.ParseFloat(level, 64); err == nil && number.Text(x) == level {
		return level
	}
	return lang.QuoteText(level)
}

func (r *FitResult) setCovariance() {
	root := r.solution.Root
	for i, a := range root {
		covariances := slices.Repeat([]float64{math.NaN()}, len(root))
		correlations := slices.Clone(covariances)
		for j, b := range root {
			if a != nil && b != nil {
				covariances[j] = simd.Dot(a, b)
				correlations[j] = max(-1, min(1, covariances[j]/r.StdErr[i]/r.StdErr[j]))
			}
		}
		covariances[i], correlations[i] = r.StdErr[i]*r.StdErr[i], r.StdErr[i]/r.StdErr[i]
		r.Covariance, r.Correlation = append(r.Covariance, covariances), append(r.Correlation, correlations)
	}
}

func (r *FitResult) setGoodness() {
	f, s := r.fit, r.solution
	rows, counted := float64(r.Rows), float64(f.spent(s))
	r.LogLik = -s.Cost
	if !f.Series[0].IsLikelihood() {
		r.setSquares()
		if f.Loss != nil && f.Scale == 0 || f.Loss == nil && !f.Known {
			counted++
		}
	}
	r.AIC, r.BIC = 2*counted-2*r.LogLik, math.Log(rows)*counted-2*r.LogLik
}

func (r *FitResult) setSquares() {
	f, s, rows := r.fit, r.solution, float64(r.Rows)
	r.RSS = s.Norm * s.Norm
	if r.DOF > 0 {
		r.Deviation = s.Norm / math.Sqrt(float64(r.DOF))
	}
	spread := s.Spread
	if len(f.parts) > 1 {
		spread = simd.Norm(xslices.Map(f.parts, part.spread))
	}
	if spread > 0 {
		r.R2 = 1 - s.Norm/spread*(s.Norm/spread)
	}
	switch {
	case f.Loss != nil:
		r.LogLik = -s.Cost - rows*math.Log(s.Scale*f.Loss.Mass)
	case f.Known:
		r.LogLik = -(r.RSS + rows*math.Log(2*math.Pi)) / 2
	default:
		r.LogLik = -rows * (math.Log(s.Norm) + (math.Log(2*math.Pi/rows)+1)/2)
	}
	for _, p := range f.parts {
		r.LogLik += simd.Sum(xslices.Map(p.weighing, math.Log)) * float64(p.Rows/len(p.weighing))
	}
}

// spread returns the norm of the weighted residual from the best constant.
func (p part) spread() float64 {
	weights := xslices.Map(xslices.Indexes(p.Rows), func(row int) float64 { return p.weightOf(row) * p.weightOf(row) })
	return stat.PopStdDev(p.values, weights) * math.Sqrt(simd.Sum(weights))
}

func (r *FitResult) setModel(ctx context.Context) error {
	predictor, err := r.fit.Series[0].Predictor(ctx, false)
	if predictor == nil {
		return err
	}
	unknowns := make([]*graph.Node, len(predictor.Inputs))
	for i, input := range predictor.Inputs {
		unknowns[i], r.Data[input.Unknown.Name] = input.Unknown, input.Data.Data
	}
	r.Model = (*autodiff.Func)(predictor.At(ctx, r.fit.Params, r.At, unknowns).Function)
	return nil
}
