package fitting

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/initial"
)

// solver makes a fit by least squares. Its points hold the parameters in the order of its model.
type solver struct {
	*Problem
	whole, sample *system // the same unless the data is long
	from          bounds.Box
	like          []float64 // the given start, and NaN where there is none
	unit          float64   // that the weights have been divided by
	tries         int       // of the search
	random        *rand.Rand
	guesser       *initial.Guesser // of the sample; made on first use
}

func solveSquares(ctx context.Context, p *Problem) (*Solution, error) {
	m, err := newModel(ctx, stack(p.Params, p.Series), p.Box)
	if err != nil {
		return nil, err
	}
	whole, err := newMeasuredSystem(ctx, m)
	if err != nil {
		return nil, err
	}
	unit := whole.unit()
	if unit != 1 {
		m.weight = graph.Mul(graph.Float(1/unit), m.weight)
		if whole, err = newMeasuredSystem(ctx, m); err != nil {
			return nil, err
		}
	}
	return newSolver(p, whole, unit).solve(ctx)
}

func newMeasuredSystem(ctx context.Context, m *model) (*system, error) {
	s, err := newSystem(ctx, m)
	if err != nil {
		return nil, err
	}
	return s, s.measureResponse(ctx)
}

func newSolver(p *Problem, whole *system, unit float64) *solver {
	s := &solver{Problem: p, whole: whole, sample: whole, unit: unit, random: p.newRandom()}
	s.from = bounds.Box{Lo: xslices.Pick(p.From.Lo, whole.entries), Hi: xslices.Pick(p.From.Hi, whole.entries)}
	s.like = middle(s.from)
	return s
}

// middle returns the middle of a start, with NaN where it says nothing.
func middle(from bounds.Box) []float64 {
	return xslices.Map(xslices.Indexes(len(from.Lo)), func(j int) float64 { return from.Lo[j]/2 + from.Hi[j]/2 })
}

func (s *solver) solve(ctx context.Context) (*Solution, error) {
	solve := s.solveNonlinear
	if s.whole.linear == len(s.whole.params) {
		solve = s.solveLinear
	}
	e, origin, err := solve(ctx)
	switch {
	case e == nil || err != nil && ctx.Err() == nil:
		return nil, cmp.Or(ctx.Err(), err)
	case ctx.Err() != nil:
		e.outcome = diagnose.Interrupted
	}
	return s.solution(ctx, e, origin), nil
}

// start returns the given start within the bounds, with 0 for what it lacks.
func (s *solver) start() []float64 {
	x := slices.Clone(s.like)
	for j := range x {
		if math.IsNaN(x[j]) {
			x[j] = 0
		}
	}
	s.whole.box.Clamp(x)
	return x
}

func (s *solver) solution(ctx context.Context, e *end, origin Origin) *Solution {
	m, norm, withData := s.whole.model, e.Norm*s.unit, s.whole.withData
	root, null, rank := make([][]float64, len(e.X)), [][]float64(nil), e.Rank()
	if e.outcome != diagnose.Interrupted { // else the factor may be that of an earlier point
		root, null = s.inverseRoot(ctx, e)
		rank = len(e.X) - len(null)
	}
	solution := &Solution{
		X: m.scatter(e.X), Gradient: make([]float64, len(s.Box.Lo)), Cost: norm * norm,
		Outcome: e.outcome, Origin: origin, Tries: s.tries,
		Norm: norm, Spread: s.whole.spread * s.unit, Linear: m.linear, Free: len(e.X), Rank: rank,
		Runaways: e.runaways, box: s.Box, unit: 1 / s.unit,
		newSurface: func(ctx context.Context) (surface, error) { return newSquaresSurface(ctx, withData()) },
	}
	if !e.regular {
		solution.prober = s.newProber(e, s.whole)
	}
	if !s.Known {
		solution.unit = e.Norm / math.Sqrt(float64(m.rows-rank))
	}
	for j, entry := range m.entries {
		solution.Gradient[entry] = e.Gradient[j] * s.unit * s.unit
	}
	solution.setRoot(m.entries, root, null)
	for _, step := range e.path {
		solution.Path = append(solution.Path, Step{m.scatter(step.X), step.Cost * s.unit * s.unit})
	}
	return solution
}

// explain says why the model or a derivative of it is not finite at x.
func (s *solver) explain(ctx context.Context, x []float64) error {
	return s.undefined(ctx, stack(s.Params, s.Series).Model.Function, s.whole.scatter(x))
}
