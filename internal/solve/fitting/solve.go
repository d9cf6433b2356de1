// Package fitting fits formulas to data, by least squares, by a robust loss or by maximum likelihood.
//
// For least squares it reads from the formula which parameters are linear, and compiles it for the methods of package
// leastsq. The other two go to Newton's method. All run from a start that is given or that one search finds, on a
// sample if the data is long.
package fitting

import (
	"context"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
)

// Problem is a fit to be made. A point holds the entries of the parameters in order.
type Problem struct {
	Params []*graph.Node
	Series []Series // all of them likelihoods, or none
	Loss   *Loss    // nil unless the fit is robust
	Scale  float64  // of the loss; 0 to estimate it
	Known  bool     // the weights are absolute, so the scatter is not estimated from the residuals

	Box      bounds.Box
	From     bounds.Box // one number where the start is given, a finite range where drawn, else the whole line
	MaxSteps int
	Seed     uint64
	Observe  func(step int, cost, gradientNorm float64) // optional
	Locate   func(row int) string                       // names a row in errors, counting through all series
}

// Rows returns how many all series have.
func (p *Problem) Rows() (rows int) {
	for _, s := range p.Series {
		rows += s.Rows
	}
	return rows
}

// Solution is the end of a fit.
type Solution struct {
	X, Gradient []float64
	Cost        float64 // the sum of squares, or of the loss, or minus the log-likelihood
	Outcome     diagnose.Verdict
	Origin      Origin
	Tries       int    // how many starts the search tried
	Path        []Step // from the start on; the last step may not be exactly at X

	Norm, Spread float64 // of the weighted residual, and of that from the best constant; 0 for a likelihood
	Scale        float64 // of a robust loss
	Linear, Free int     // how many entries are projected out, and how many the bounds leave free
	Rank         int     // how many are independent

	// Root has a row for each entry, and the products of two rows are their covariance. A row is nil if the data
	// does not determine its entry, and zeros if the bounds fix it.
	Root [][]float64
	// Singular lists the entries that have no root, although any other value fits worse.
	Singular []int
	// Runaways lists the entries that go to extremes, if the fit has no minimum.
	Runaways []int

	basic, null [][]float64 // Root with the dependent entries held fixed, and the directions that the data cannot see

	newSurface func(context.Context) (surface, error) // compiles the deviance again, for later questions
	box        bounds.Box
	noise      float64 // of the cost, if it is known
	unit       float64 // a rise of the deviance by its square is worth one standard error
	prober     *prober // for a second look, unless the fit is a regular minimum
}

// Step is a point on the way.
type Step struct {
	X    []float64
	Cost float64
}

// Origin says where the start of a solution came from.
type Origin uint8

// The origins.
const (
	Given    Origin = iota // it was given, or none was needed
	Found                  // by search, in whole or in part
	Rescued                // by search, after the given one led to no minimum
	Replaced               // by search, after the given one led to a higher minimum
)

// Solve makes a fit. If ctx is cancelled once it has a point, it returns that with the outcome Interrupted.
func Solve(ctx context.Context, p *Problem) (solution *Solution, err error) {
	p = p.withinDomain(ctx)
	switch {
	case p.Series[0].IsLikelihood():
		solution, err = solveLikelihood(ctx, p)
	case p.Loss != nil:
		solution, err = solveRobust(ctx, p)
	default:
		solution, err = solveSquares(ctx, p)
	}
	if err == nil {
		solution.explain(ctx)
	}
	return solution, err
}

// withinDomain makes bounds of edges such as those of sqrt(t) and of a probability, so that refits slide along them.
// Where the start or the bounds lie outside, it leaves p to fail with a message that says so.
func (p *Problem) withinDomain(ctx context.Context) *Problem {
	within, from := *p, p.From.Clone()
	for _, s := range p.Series {
		within.Box = local.Narrowed(ctx, graph.NewFunction(p.Params, graph.Zero, s.Model.Guards()), within.Box)
	}
	p.Box.Clamp(from.Lo)
	p.Box.Clamp(from.Hi)
	for i, lo := range within.Box.Lo {
		if max(lo, from.Lo[i]) > min(within.Box.Hi[i], from.Hi[i]) {
			return p
		}
	}
	return &within
}

func (p *Problem) newRandom() *rand.Rand { return rand.New(rand.NewPCG(p.Seed, 0xf17)) }

// hasStart reports whether anything is said of the start.
func (p *Problem) hasStart() bool {
	return slices.ContainsFunc(xslices.Indexes(len(p.From.Lo)), func(i int) bool { return !p.From.IsOpen(i) })
}

// replacing returns the origin of a fit that has done better than the one from the given start.
func replacing(outcome diagnose.Verdict) Origin {
	if outcome == diagnose.Minimum {
		return Replaced
	}
	return Rescued
}

// undefined says why f or a derivative of it is not finite at x.
func (p *Problem) undefined(ctx context.Context, f *graph.Function, x []float64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	o := problem.New(ctx, f.WithBody(graph.Sum(f.Body())))
	o.Locate = p.Locate
	return o.Explain(ctx, x)
}

// Data with more than twice this many rows is first fitted on a sample of this many, or of so many per parameter.
const (
	sampleRows     = 2048
	samplePerParam = 32
	sampleGrowth   = 16 // from one sample to the next larger
)

func sampleSize(params int) int { return max(sampleRows, samplePerParam*params) }

// drawRows takes one row at random from each of many equal runs of rows, since even steps could miss a period.
// It returns nil if all the rows are not many more.
func drawRows(random *rand.Rand, count, all int) []int {
	if all <= 2*count {
		return nil
	}
	rows := make([]int, count)
	for i := range rows {
		first, next := i*all/count, (i+1)*all/count
		rows[i] = first + random.IntN(next-first)
	}
	return rows
}
