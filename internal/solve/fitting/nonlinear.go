package fitting

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/solve/problem"
)

// Data with more than twice this many rows is first fitted on a sample of this many, or of so many per parameter.
const (
	sampleRows     = 2048
	samplePerParam = 32
	sampleGrowth   = 16 // from one sample to the next larger
)

// clearSignal is the fall of the sum of squares, in variances of one row, that stands out from what noise gives.
const clearSignal = 100

// solveNonlinear follows the given start, and looks for others if there is none or it leads to a doubtful fit.
func (s *solver) solveNonlinear(ctx context.Context) (best *end, origin Origin, err error) {
	if s.sample, err = s.drawSample(ctx, max(sampleRows, samplePerParam*len(s.like))); err != nil {
		return nil, 0, err
	}
	isOpen := func(x float64) bool { return math.IsInf(x, 0) }
	given := slices.ContainsFunc(s.from.Lo, func(x float64) bool { return !isOpen(x) })
	if linear := s.whole.linear; slices.Equal(s.from.Lo[linear:], s.from.Hi[linear:]) {
		best, err = s.follow(ctx)
	} else {
		origin = Found
		best, err = s.findAfresh(ctx)
	}
	if err != nil || !given || !s.isDoubtful(ctx, best) {
		return best, origin, err
	}
	other, err := s.find(ctx, problem.Everywhere(len(s.like)), best)
	if other != best {
		origin = Replaced
	}
	return other, origin, err
}

// drawSample takes one row at random from each of many equal runs of rows. Even steps could miss a period.
// It returns the whole if that is not much longer.
func (s *solver) drawSample(ctx context.Context, count int) (*system, error) {
	all := s.whole.rows
	if all <= 2*count {
		return s.whole, nil
	}
	rows := make([]int, count)
	for i := range rows {
		first, next := i*all/count, (i+1)*all/count
		rows[i] = first + s.random.IntN(next-first)
	}
	return newSystem(ctx, s.whole.pick(rows), s.whole.Size*math.Sqrt(float64(count)/float64(all)))
}

// follow descends from the given start: with the linear parameters projected out and, if that fails, as they are.
func (s *solver) follow(ctx context.Context) (*end, error) {
	start := s.start()
	if slices.ContainsFunc(s.like[:s.whole.linear], math.IsNaN) {
		if projected := slices.Clone(start); !math.IsNaN(s.sample.Project(ctx, projected)) {
			start = projected
		}
	}
	e := s.finish(ctx, start, false)
	if e == nil {
		return nil, fmt.Errorf("cannot start: %w", s.explain(ctx, start))
	}
	if !e.converged() && s.whole.linear > 0 && len(e.path) <= s.MaxSteps {
		return s.better(e, s.finish(ctx, start, true)), nil
	}
	return e, nil
}

// findAfresh is find with nothing known. It searches once more if that ends at no minimum, and on a larger sample if
// what it has found is too faint to show on the first.
func (s *solver) findAfresh(ctx context.Context) (*end, error) {
	best, err := s.find(ctx, s.from, nil)
	if err != nil || ctx.Err() != nil {
		return best, err
	}
	signal := s.spread*s.spread/(best.Norm*best.Norm) - 1
	if s.sample != s.whole && signal*float64(s.sample.rows) < clearSignal {
		if s.sample, err = s.drawSample(ctx, sampleGrowth*s.sample.rows); err != nil {
			return best, err
		}
	} else if best.converged() {
		return best, nil
	}
	return s.find(ctx, s.from, best)
}

// find searches for starts and finishes the best of them. It returns the fit so far, if any, unless one is better.
func (s *solver) find(ctx context.Context, from problem.Box, best *end) (*end, error) {
	var known []candidate
	if best != nil {
		x := slices.Clone(best.X)
		known = append(known, candidate{x, s.sample.Project(ctx, x)})
	}
	candidates, err := s.search(ctx, from, known...)
	if err != nil {
		return best, err
	}
	if ctx.Err() != nil && best == nil && len(candidates) > 0 {
		return s.interrupted(candidates[0]), nil
	}
	for _, c := range candidates {
		if best.converged() && c.rss > candidates[0].rss*s.indifference(s.sample) {
			break
		}
		if len(known) == 0 || !s.areAlike(c, known[0]) {
			best = s.better(best, s.finish(ctx, c.x, false))
		}
	}
	switch {
	case best != nil:
		return best, nil
	case len(candidates) > 0:
		return nil, s.explain(ctx, candidates[0].x)
	}
	ones := slices.Repeat([]float64{1}, len(s.like))
	s.whole.box.Clamp(ones)
	return nil, fmt.Errorf("found no start at which the model is defined on every row: %w", s.explain(ctx, ones))
}

// indifference is the factor within which two sums of squares are as good as equal, in view of the scatter.
func (s *solver) indifference(on *system) float64 {
	return 1 + 6/float64(max(1, on.rows-len(on.params)))
}

// better chooses between two ends, and the first if they are equal. A minimum beats a point on the way to infinity
// that fits hardly any better, since that usually comes from bending a term to one stray row.
func (s *solver) better(first, second *end) *end {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	margin := 1 + 1e-9
	switch {
	case first.converged() && !second.converged():
		margin = math.Sqrt(s.indifference(s.whole))
	case second.converged() && !first.converged():
		margin = 1 / math.Sqrt(s.indifference(s.whole))
	}
	if second.Norm*margin+8*number.Epsilon*s.whole.Size < first.Norm && !first.IsExact() {
		return second
	}
	return first
}

// isDoubtful reports whether another start might well give a better fit.
func (s *solver) isDoubtful(ctx context.Context, e *end) bool {
	if ctx.Err() != nil || e.IsExact() {
		return false
	}
	residuals, err := s.sample.Residuals(ctx, e.X)
	return err == nil && (!e.converged() || e.Rank() < len(e.X) || s.looksWrong(residuals))
}
