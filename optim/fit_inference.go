package optim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Estimate is a value with its standard error and an interval. An end that the data does not give is infinite.
type Estimate struct{ Value, StdErr, Low, High float64 }

// Parameter is what a fit says of one entry of its point.
type Parameter struct {
	Name string
	Estimate
	// P is the two-sided probability of an estimate so many standard errors from 0, were the truth 0 (Wald's test).
	// It is NaN for an entry that is fixed, or has no standard error.
	P float64
}

// estimatesScatter reports whether the standard errors rest on the residuals, and so call for Student's t.
func (r *FitResult) estimatesScatter() bool {
	return !r.fit.Series[0].IsLikelihood() && (!r.fit.Known || r.fit.Loss != nil)
}

// critical returns how many standard errors lie between an estimate and the end of a symmetric interval.
func (r *FitResult) critical(level float64) (float64, error) {
	switch {
	case !(0 < level && level < 1):
		return 0, fmt.Errorf("the level is %v, but must lie between 0 and 1, as 0.95 does", level)
	case !r.estimatesScatter():
		return distuv.UnitNormal.Quantile((1 + level) / 2), nil
	case r.DOF <= 0:
		return math.Inf(1), nil
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(r.DOF)}.Quantile((1 + level) / 2), nil
}

// Table returns the given entries, or all, with their profile intervals at a level such as 0.95.
//
// Such an interval holds the values at which a test would not reject the model once the other parameters are fitted
// again: by F where the scatter is estimated, and otherwise by chi-squared. On long data it is the symmetric interval
// wherever a sample shows the two to agree within 1% of the half-width. So it is for a fit that stopped short.
func (r *FitResult) Table(ctx context.Context, level float64, entries ...int) ([]Parameter, error) {
	critical, err := r.critical(level)
	if err != nil {
		return nil, err
	}
	if entries == nil {
		entries = xslices.Indexes(len(r.At))
	}
	inquiry, table := r.solution.Inquire(critical), make([]Parameter, len(entries))
	for k, i := range entries {
		e, err := inquiry.Entry(ctx, i)
		if err != nil {
			return nil, err
		}
		table[k] = Parameter{Name: r.Names[i], Estimate: Estimate(e), P: math.NaN()}
		switch t := math.Abs(e.Value / e.StdErr); {
		case math.IsInf(e.StdErr, 1) || r.fit.Box.Lo[i] == r.fit.Box.Hi[i] || math.IsNaN(t):
		case r.estimatesScatter():
			table[k].P = fisherTail(t*t, 1, r.DOF)
		default:
			table[k].P = math.Erfc(t / math.Sqrt2)
		}
	}
	return table, nil
}

// fisherTail returns the probability of more than f under the F distribution, to its last digits.
func fisherTail(f float64, d1, d2 int) float64 {
	return mathext.RegIncBeta(float64(d2)/2, float64(d1)/2, float64(d2)/(float64(d2)+float64(d1)*max(f, 0)))
}

// Intervals returns just the intervals of [FitResult.Table]. A level not between 0 and 1 gives NaN.
func (r *FitResult) Intervals(level float64) []Range {
	table, err := r.Table(context.Background(), level)
	if err != nil {
		return slices.Repeat([]Range{Exactly(math.NaN())}, len(r.At))
	}
	return xslices.Map(table, func(p Parameter) Range { return Range{p.Low, p.High} })
}

// Infer returns the estimate of a formula in the parameters: its standard error by the delta method, and its profile
// interval as in [FitResult.Table]. A parameter with a value for each level is a vector, as in "f(c[2]) = c[1]/c[0]".
func (r *FitResult) Infer(ctx context.Context, formula *autodiff.Func, level float64) (Estimate, error) {
	critical, err := r.critical(level)
	if err != nil {
		return Estimate{}, err
	}
	f, signature := (*graph.Function)(formula), r.fit.signature()
	if f == nil || f.Body() == nil || !f.Body().Shape.IsScalar() {
		return Estimate{}, errors.New("what is to be estimated must be a formula for one number")
	}
	for _, v := range graph.Vars(f.Roots()...) {
		switch param := signature.Param(v.Name); {
		case param == nil:
			return Estimate{}, fmt.Errorf("%s is not among the parameters of the fit", lang.QuoteName(v.Name))
		case !param.Same(v):
			return Estimate{}, fmt.Errorf("in the fit, %s is %s", lang.QuoteName(v.Name), param.Shape.Kind())
		}
	}
	e, err := r.solution.Inquire(critical).Formula(ctx, graph.NewFunction(r.fit.Params, f.Body(), f.Guards()))
	return Estimate(e), err
}

// Comparison is how a fit compares with others.
type Comparison struct {
	Parameters       int // that are independent
	LogLik, AIC, BIC float64
	// Statistic and P test the fit against the one before, of which one must be a special case of the other. The
	// statistic is F where the scatter is estimated, and otherwise twice the gain of log-likelihood. They are NaN
	// for the first fit, and where there is no such test: for equally many parameters, other weights, a robust loss,
	// or the probabilities of counts against a density.
	Statistic, P float64
}

// CompareFits compares fits to the same rows of the same responses.
func CompareFits(fits ...*FitResult) ([]Comparison, error) {
	all := make([]Comparison, len(fits))
	for i, r := range fits {
		all[i] = Comparison{r.Rows - r.DOF, r.LogLik, r.AIC, r.BIC, math.NaN(), math.NaN()}
		if i == 0 {
			continue
		}
		before := fits[i-1]
		switch {
		case r.Rows != before.Rows:
			return nil, fmt.Errorf("fits %d and %d use different rows (%d and %d), so they cannot be compared; "+
				"pick the same rows for both with where=", i, i+1, before.Rows, r.Rows)
		case !slices.EqualFunc(r.fit.parts, before.fit.parts, part.hasSameResponse):
			return nil, fmt.Errorf("fits %d and %d are to different rows or responses, so they cannot be compared",
				i, i+1)
		case r.DOF < before.DOF:
			all[i].Statistic, all[i].P = before.testAgainst(r)
		case r.DOF > before.DOF:
			all[i].Statistic, all[i].P = r.testAgainst(before)
		}
	}
	return all, nil
}

func (p part) hasSameResponse(other part) bool {
	return p.Response == nil || other.Response == nil ||
		slices.Equal(p.values, other.values) && slices.Equal(p.censoredRows(), other.censoredRows())
}

func (p part) censoredRows() []int {
	return slices.DeleteFunc(xslices.Indexes(p.Rows), func(row int) bool { return !p.IsCensored(row) })
}

// measuresLike reports whether two likelihoods are in the same units, as far as can be told.
func (p part) measuresLike(other part) bool {
	counts := func(p part) bool { return p.IsLikelihood() && p.Model.Distribution.Support.Whole }
	return slices.Equal(p.weighing, other.weighing) &&
		(p.Response == nil || other.Response == nil || counts(p) == counts(other))
}

// testAgainst tests r as a special case of a fit with more parameters.
func (r *FitResult) testAgainst(larger *FitResult) (statistic, p float64) {
	extra := r.DOF - larger.DOF
	areAlike := slices.EqualFunc(r.fit.parts, larger.fit.parts, part.measuresLike)
	switch {
	case r.fit.Loss != nil || larger.fit.Loss != nil || !areAlike:
		return math.NaN(), math.NaN()
	case r.estimatesScatter() && larger.estimatesScatter():
		statistic = (r.RSS - larger.RSS) / float64(extra) / (larger.RSS / float64(larger.DOF))
		if larger.DOF == 0 || math.IsNaN(statistic) {
			return math.NaN(), math.NaN()
		}
		return statistic, fisherTail(statistic, extra, larger.DOF)
	}
	// A scatter that only one of them estimates counts as a parameter, as it does in the AIC.
	counted := func(of *FitResult) float64 { return math.Round(of.AIC/2 + of.LogLik) }
	freedom, statistic := counted(larger)-counted(r), 2*(larger.LogLik-r.LogLik)
	if !(freedom > 0) || math.IsNaN(statistic) {
		return math.NaN(), math.NaN()
	}
	return statistic, distuv.ChiSquared{K: freedom}.Survival(max(statistic, 0))
}
