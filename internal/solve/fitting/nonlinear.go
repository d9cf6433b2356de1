package fitting

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/initial"
	"gdsh/internal/solve/leastsq"
)

// clearSignal is the fall of the sum of squares, in variances of one row, that stands out from what noise gives.
const clearSignal = 100

// solveNonlinear follows the given start, and looks for others if there is none or it leads to a doubtful fit.
func (s *solver) solveNonlinear(ctx context.Context) (best *end, origin Origin, err error) {
	if err = s.useSample(ctx, sampleSize(len(s.like))); err != nil {
		return nil, 0, err
	}
	if linear := s.whole.linear; slices.Equal(s.from.Lo[linear:], s.from.Hi[linear:]) {
		best, err = s.follow(ctx)
	} else {
		origin = Found
		best, err = s.findAfresh(ctx)
	}
	if err != nil || !s.hasStart() || !s.isDoubtful(ctx, best) {
		return best, origin, err
	}
	other, err := s.find(ctx, bounds.Everywhere(len(s.like)), best, best.converged())
	if other != best {
		origin = replacing(best.outcome)
	}
	return other, origin, err
}

func (s *solver) useSample(ctx context.Context, count int) (err error) {
	s.sample, err = s.whole.drawSample(ctx, drawRows(s.random, count, s.whole.rows))
	s.guesser = nil
	return err
}

// drawSample returns the system of the given rows, or s itself if there are none.
func (s *system) drawSample(ctx context.Context, rows []int) (*system, error) {
	if rows == nil {
		return s, nil
	}
	sample, err := newSystem(ctx, s.pick(rows))
	if err == nil {
		share := math.Sqrt(float64(len(rows)) / float64(s.rows))
		sample.Size, sample.spread = s.Size*share, s.spread*share
	}
	return sample, err
}

// follow descends from the given start: with the linear parameters projected out and, if that fails, as they are.
func (s *solver) follow(ctx context.Context) (*end, error) {
	start := s.start()
	if slices.ContainsFunc(s.like[:s.whole.linear], math.IsNaN) {
		projected := slices.Clone(start)
		rss := s.sample.Project(ctx, projected)
		if !math.IsNaN(rss) {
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
	best, err := s.find(ctx, s.from, nil, false)
	if err != nil || ctx.Err() != nil {
		return best, err
	}
	signal := s.whole.spread*s.whole.spread/(best.Norm*best.Norm) - 1
	if s.sample != s.whole && signal*float64(s.sample.rows) < clearSignal {
		if err = s.useSample(ctx, sampleGrowth*s.sample.rows); err != nil {
			return best, err
		}
	} else if best.converged() {
		return best, nil
	}
	return s.find(ctx, s.from, best, false)
}

// find searches for starts and finishes the best of them. It returns the fit so far, if any, unless one is better;
// with minimaOnly, that one must have converged.
func (s *solver) find(ctx context.Context, from bounds.Box, best *end, minimaOnly bool) (*end, error) {
	var known []candidate
	given := best
	if best != nil {
		x := slices.Clone(best.X)
		known = append(known, candidate{x, s.score(ctx, x)})
	}
	if err := s.prepareGuesser(ctx); err != nil {
		return best, err
	}
	if x := s.startFromProducts(ctx, from); x != nil {
		known = append(known, candidate{x, s.score(ctx, x)})
	}
	search := &search{
		landscape: s, structure: s.whole.structure, box: s.whole.box, from: from, rows: s.sample.rows,
		perfect: 2 * math.Log(1e-13*s.sample.Size), random: s.random,
		isAhead: minimaOnly && s.whole.isExplained(best.Norm),
	}
	candidates := search.run(ctx, known...)
	s.tries += search.tries
	if ctx.Err() != nil && best == nil && len(candidates) > 0 {
		return s.interrupted(candidates[0]), nil
	}
	for _, c := range candidates {
		if given != nil && areAlike(c, known[0], s.sample.rows) {
			continue
		}
		if best.converged() && c.score > s.score(ctx, slices.Clone(best.X))+math.Log(s.indifference(s.sample)) {
			break
		}
		if e := s.finish(ctx, c.x, false); e.converged() || !minimaOnly {
			best = s.better(best, e)
		}
	}
	switch {
	case best != nil:
		return best, nil
	case len(candidates) > 0:
		return nil, s.explain(ctx, candidates[0].x)
	}
	return nil, noStart(s.explain(ctx, ones(s.whole.box)))
}

func noStart(reason error) error {
	return fmt.Errorf("found no start at which the model is defined on every row: %w", reason)
}

// ones returns the point of a box that is nearest to all ones.
func ones(box bounds.Box) []float64 {
	x := slices.Repeat([]float64{1}, len(box.Lo))
	box.Clamp(x)
	return x
}

// indifference is the factor within which two sums of squares are as good as equal, in view of the scatter.
func (s *solver) indifference(on *system) float64 {
	return 1 + 6/float64(max(1, on.rows-len(on.params)))
}

// better chooses between two ends, and the first if they are equal. A minimum beats a point on the way to infinity
// that fits hardly any better, since that usually comes from bending a term to one stray row. It always
// beats a point that owes its fit to the last digits of its parameters.
func (s *solver) better(first, second *end) *end {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	margin := 1 + 1e-9
	switch {
	case first.converged() && !s.whole.resolves(second.Linearization) && !second.outcome.IsUnbounded():
		return first
	case second.converged() && !s.whole.resolves(first.Linearization) && !first.outcome.IsUnbounded():
		return second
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

// looksWrong reports whether residuals on the sample hold much of the data's variation, or follow a pattern.
func (s *solver) looksWrong(residuals []float64) bool {
	return !s.sample.isExplained(simd.Norm(residuals)) || followPattern(residuals)
}

// isExplained reports whether residuals of the given norm leave no more than a quarter of the data's variation.
func (s *system) isExplained(norm float64) bool { return !(norm > s.spread/2) }

// followPattern reports whether neighbouring residuals are alike.
func followPattern(residuals []float64) bool {
	n := len(residuals)
	correlation := simd.Dot(residuals[1:], residuals[:n-1]) / simd.Dot(residuals, residuals)
	return correlation > max(0.15, 1.5/math.Sqrt(float64(n)))
}

func (s *solver) prepareGuesser(ctx context.Context) error {
	if s.guesser != nil {
		return nil
	}
	m := s.sample.withData()
	response, err := vm.Evaluate(ctx, m.response)
	if err != nil {
		return err
	}
	s.guesser, err = initial.New(ctx, m.curve, m.params, response.Data, float64(s.whole.rows)/float64(m.rows), s.random)
	return err
}

// The sample is the landscape of the search.

func (s *solver) score(ctx context.Context, x []float64) float64 {
	return math.Log(s.sample.Project(ctx, x))
}

func (s *solver) descend(ctx context.Context, x []float64, leastGain float64, maxSteps int) float64 {
	rss, _ := s.sample.Descend(ctx, x, leastsq.Descent{MinGain: leastGain, MaxSteps: maxSteps})
	return math.Log(rss)
}

func (s *solver) review(ctx context.Context, x []float64) bool {
	residuals, _ := s.sample.Residuals(ctx, x) // it only fails on cancellation, which ends the search
	s.guesser.Focus(residuals)
	return s.looksWrong(residuals)
}

func (s *solver) guess(x []float64) float64 { return s.guesser.Draw(x) }

func (s *solver) work() int { return s.sample.Work() }
