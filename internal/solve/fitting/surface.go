package fitting

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/leastsq"
	"gdsh/internal/solve/problem"
)

// refitSteps limits a refit, which starts near its end.
const refitSteps = 200

// A surface is the deviance of a fit, compiled for questions about it. Its points are the caller's.
type surface interface {
	deviance(ctx context.Context, x []float64) float64
	// estimate returns the deviance as a sample shows it, or NaN if the data is too short to have one.
	estimate(ctx context.Context, x []float64) float64
	// refit moves x to the minimum of the deviance plus the square of a restraint.
	// It stops when steps gain less than the given amount.
	refit(ctx context.Context, x []float64, r *restraint, leastGain float64)
	// hold is refit with an entry fixed as it is, in place of a restraint.
	hold(ctx context.Context, x []float64, entry int, leastGain float64)
}

// fixing returns a box that fixes entry i at its value in x.
func fixing(box bounds.Box, x []float64, i int) bounds.Box {
	box = box.Clone()
	box.Lo[i], box.Hi[i] = x[i], x[i]
	return box
}

// A quantity is a number that depends on the parameters.
type quantity interface {
	// Gradient returns its value at x, and writes its gradient into g.
	Gradient(x, g []float64) float64
}

// entry is the quantity that is one entry of the point.
type entry int

func (e entry) Gradient(x, g []float64) float64 {
	clear(g)
	g[e] = 1
	return x[e]
}

// A restraint is a further observation, that a quantity has a target value.
type restraint struct {
	quantity
	target, weight float64
	row            []float64
}

// at returns the weighted gradient of the quantity, until the next call, and the weighted residual.
func (r *restraint) at(x []float64) (row []float64, miss float64) {
	if r.row == nil {
		r.row = make([]float64, len(x))
	}
	value := r.Gradient(x, r.row)
	simd.Affine(r.row, r.row, r.weight, 0)
	return r.row, r.weight * (r.target - value)
}

type squaresSurface struct{ whole, sample *system }

func newSquaresSurface(ctx context.Context, m *model) (s *squaresSurface, err error) {
	s = &squaresSurface{}
	if s.whole, err = newMeasuredSystem(ctx, m); err != nil {
		return nil, err
	}
	s.sample, err = s.whole.drawSample(ctx, drawRows(rand.New(rand.NewPCG(0, 0)), sampleSize(len(m.params)), m.rows))
	return s, err
}

func (s *system) devianceAt(ctx context.Context, point []float64) float64 {
	norm := s.ResidualNorm(ctx, xslices.Pick(point, s.entries))
	return norm * norm
}

func (s *squaresSurface) deviance(ctx context.Context, x []float64) float64 {
	return s.whole.devianceAt(ctx, x)
}

func (s *squaresSurface) estimate(ctx context.Context, x []float64) float64 {
	if s.sample == s.whole {
		return math.NaN()
	}
	return s.sample.devianceAt(ctx, x) * float64(s.whole.rows) / float64(s.sample.rows)
}

func (s *squaresSurface) refit(ctx context.Context, point []float64, r *restraint, leastGain float64) {
	w := s.whole
	x, gain := xslices.Pick(point, w.entries), leastGain/s.deviance(ctx, point)
	w.Restraint = func(x, row []float64) {
		for j, entry := range w.entries {
			point[entry] = x[j]
		}
		gradient, miss := r.at(point)
		for j, entry := range w.entries {
			row[j] = gradient[entry]
		}
		row[len(x)] = miss
	}
	plain := w.linear == len(x) || !w.keepsLinear(r.quantity)
	w.Descend(ctx, x, leastsq.Descent{Plain: plain, MinGain: gain, MaxSteps: refitSteps})
	w.Restraint = nil
	copy(point, w.scatter(x))
}

func (s *squaresSurface) hold(ctx context.Context, point []float64, entry int, leastGain float64) {
	w := s.whole
	x, gain := xslices.Pick(point, w.entries), leastGain/s.deviance(ctx, point)
	w.Box = fixing(w.box, x, slices.Index(w.entries, entry))
	w.Descend(ctx, x, leastsq.Descent{Plain: w.linear == len(x), MinGain: gain, MaxSteps: refitSteps})
	w.Box = w.box
	copy(point, w.scatter(x))
}

// keepsLinear reports whether a quantity is affine in the linear parameters, which can then still be projected out.
func (m *model) keepsLinear(q quantity) bool {
	formula, isFormula := q.(*problem.Objective)
	if !isFormula {
		return true
	}
	body := m.spellOut([]*graph.Node{formula.Function().Body()})[0]
	return analysis.DegreesIn(m.params[:m.linear]).Of(body) <= analysis.Affine
}

// newtonSurface has an objective that is half the deviance.
type newtonSurface struct {
	*newton
	sample *problem.Objective // or nil
	share  float64            // of the rows that it has
}

func (s *newtonSurface) deviance(_ context.Context, x []float64) float64 { return 2 * s.Value(x) }

func (s *newtonSurface) estimate(_ context.Context, x []float64) float64 {
	if s.sample == nil {
		return math.NaN()
	}
	return 2 * s.sample.Value(x) / s.share
}

func (s *newtonSurface) refit(ctx context.Context, x []float64, r *restraint, leastGain float64) {
	s.restraint = r
	s.descend(ctx, x, leastGain/2, refitSteps)
}

func (s *newtonSurface) hold(ctx context.Context, x []float64, entry int, leastGain float64) {
	newNewton(s.Objective, fixing(s.box, x, entry)).descend(ctx, x, leastGain/2, refitSteps)
}
