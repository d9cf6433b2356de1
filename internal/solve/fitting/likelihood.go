package fitting

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/ode"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/inference"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
)

// likelihood maximises a likelihood, or minimises a robust loss. Its points are the caller's.
type likelihood struct {
	*Problem
	cost      func(Series) *graph.Node // minus the log-likelihood
	whole     *graph.Function          // its sum over all series
	sample    []Series
	share     float64 // of all rows that the sample has
	onSample  *newton
	guesses   *guesses
	random    *rand.Rand
	tries     int
	unsettled candidate // the best of the tries that came near no maximum
}

func newLikelihood(ctx context.Context, p *Problem, cost func(Series) *graph.Node) *likelihood {
	l := &likelihood{Problem: p, cost: cost, sample: slices.Clone(p.Series), share: 1, random: p.newRandom()}
	// All series are thinned alike, so that they keep their shares.
	if size := sampleSize(len(p.Box.Lo)); p.Rows() > 2*size && !slices.ContainsFunc(p.Series, Series.isSummed) {
		l.share = float64(size) / float64(p.Rows())
		for i, s := range p.Series {
			if rows := drawRows(l.random, max(1, int(l.share*float64(s.Rows))), s.Rows); rows != nil {
				l.sample[i] = s.Pick(rows)
			}
		}
	}
	l.whole = l.total(p.Series)
	l.onSample = newNewton(problem.New(ctx, l.total(l.sample)), p.Box)
	return l
}

// isSummed reports whether s is a log-likelihood that does not show its rows.
func (s Series) isSummed() bool { return s.Response == nil && s.Model.Body().Shape.IsScalar() }

// isRough reports whether a model may kink or jump in its parameters, whatever loss or density is taken of it.
func (l *likelihood) isRough() bool {
	return slices.ContainsFunc(l.Series, func(s Series) bool {
		return analysis.IsRough(s.Model.Body()) || slices.ContainsFunc(s.Model.Distribution.Args, analysis.IsRough)
	})
}

func (l *likelihood) total(all []Series) *graph.Function {
	var guards []graph.Guard
	for _, s := range all {
		guards = append(guards, s.Model.Guards()...)
	}
	return graph.NewFunction(l.Params, graph.Add(xslices.Map(all, l.cost)...), guards)
}

func solveLikelihood(ctx context.Context, p *Problem) (*Solution, error) {
	l := newLikelihood(ctx, p, func(s Series) *graph.Node { return graph.Neg(s.logLikelihood()) })
	solution, err := l.solve(ctx, l.startFromMean)
	if err == nil {
		l.measure(ctx, solution, 1)
	}
	return solution, err
}

// solve follows the given start, then one that a cheaper fit proposes, and searches if neither leads to a sound fit.
// A proposal may leave entries open, and is nil if there is none.
func (l *likelihood) solve(ctx context.Context, propose func(context.Context) []float64) (best *Solution, err error) {
	from, origin := l.From, Found
	if slices.Equal(from.Lo, from.Hi) {
		start := slices.Clone(from.Lo)
		l.Box.Clamp(start)
		if best, err = l.finish(ctx, start); err != nil {
			return nil, fmt.Errorf("cannot start: %w", err)
		}
		if l.isSound(ctx, best) {
			return best, nil
		}
		from, origin = bounds.Everywhere(len(start)), replacing(best.Outcome)
	}
	search, err := l.newSearch(ctx, from)
	if err != nil {
		return nil, err
	}
	var known []candidate
	consider := func(c candidate) {
		if s, err := l.finish(ctx, c.x); err == nil && s.beats(best) {
			best, s.Origin = s, origin
		}
	}
	if template := propose(ctx); template != nil {
		known = append(known, search.bestGuess(ctx, template, batchSize))
		consider(known[0])
		if best != nil && best.Origin == origin {
			known[0] = candidate{slices.Clone(best.X), l.score(ctx, best.X)}
		}
		if l.share < 1 {
			known[0].score = l.descend(ctx, known[0].x, 1e-7, trySteps)
		}
	}
	if known == nil || best == nil || l.Loss != nil || !l.isSound(ctx, best) {
		candidates := search.run(ctx, known...)
		for _, c := range candidates {
			// A sample may rank fits that are close otherwise than all rows do.
			isClose := c.score == candidates[0].score || l.share < 1 && c.score-candidates[0].score < 6/l.sampleRows()
			isKnown := known != nil && areAlike(c, known[0], search.rows)
			if best == nil || best.Outcome != diagnose.Minimum || isClose && !isKnown {
				consider(c)
			}
		}
	}
	if l.unsettled.x != nil && (best == nil || best.Outcome != diagnose.Minimum || l.isRough()) {
		consider(l.unsettled)
	}
	if best == nil {
		return nil, cmp.Or(ctx.Err(), noStart(l.undefined(ctx, l.whole, ones(l.Box))))
	}
	best.Tries = max(1, l.tries+search.tries)
	if ctx.Err() != nil {
		best.Outcome = diagnose.Interrupted
	}
	return best, nil
}

// isSound reports whether a fit is a maximum whose residuals, if it has any, show no pattern.
func (l *likelihood) isSound(ctx context.Context, s *Solution) bool {
	if s.Outcome != diagnose.Minimum || l.sample[0].locating() == nil {
		return s.Outcome == diagnose.Minimum || ctx.Err() != nil
	}
	residuals, err := Residuals(ctx, l.Params, l.sample, s.X)
	return err != nil || !followPattern(residuals)
}

// beats reports whether s is clearly better than another. A point that is no maximum never beats one that is: most
// likelihoods of mixtures grow without limit as one component shrinks to a single row.
func (s *Solution) beats(other *Solution) bool {
	const doubt = 8 // times the sampled rounding, which the lowest of many values will have drawn on
	if other == nil {
		return true
	}
	if converged := s.Outcome == diagnose.Minimum; converged != (other.Outcome == diagnose.Minimum) {
		return converged
	}
	return s.Cost+doubt*s.noise < other.Cost+doubt*other.noise-other.tie()
}

// tie returns the difference of cost within which another fit is as good as s.
func (s *Solution) tie() float64 { return 1e-9 * max(1, math.Abs(s.Cost)) }

func (l *likelihood) newSearch(ctx context.Context, from bounds.Box) (_ *search, err error) {
	if l.guesses, err = newGuesses(ctx, l.Params, l.sample, 1/l.share, l.random); err != nil {
		return nil, err
	}
	from = from.Clone()
	for i, lo := range l.Box.Lo {
		if lo == l.Box.Hi[i] {
			from.Lo[i], from.Hi[i] = lo, lo
		}
	}
	return &search{
		landscape: l, structure: l.guesses.structure, box: l.Box, from: from, rows: int(l.sampleRows()),
		perfect: math.Inf(-1), random: l.random,
	}, nil
}

// drowning is the rounding of a log-likelihood in which a standard error is lost. Terms that cancel so badly make
// maxima of their own.
const drowning = 0.5

// finish goes from a start to a verdict on all rows.
func (l *likelihood) finish(ctx context.Context, start []float64) (*Solution, error) {
	ctx, started := ode.ForDescent(ctx)
	o, x := problem.New(ctx, l.whole), slices.Clone(start)
	solver, err := local.New(ctx, o, l.Box, nil, local.Automatic)
	if err != nil {
		return nil, err
	}
	if l.share < 1 {
		l.onSample.descend(ctx, x, 1e-4, l.MaxSteps)
	}
	solver.Box.Clamp(x)
	gradient := make([]float64, len(x))
	value := o.Gradient(x, gradient)
	if sum := value + simd.Sum(gradient); math.IsNaN(sum) || math.IsInf(value, 0) {
		return nil, cmp.Or(o.Err(), l.undefined(ctx, l.whole, x))
	}
	started()
	s := &Solution{Path: []Step{{slices.Clone(x), value}}, box: l.Box}
	record := func(x []float64, value float64, gradient []float64) {
		s.Path = append(s.Path, Step{slices.Clone(x), value})
		if l.Observe != nil {
			l.Observe(len(s.Path)-1, value, l.Box.GradientNorm(x, gradient))
		}
	}
	if !l.isRough() && (l.Loss != nil || analysis.IsRough(l.whole.Body())) {
		// The pieces of a loss or a density join smoothly, which the general minimiser would have to probe for.
		steps := newNewton(o, l.Box)
		if l.Loss == nil { // a robust fit counts its rounds instead
			steps.observe = record
		}
		s.X = slices.Clone(x)
		steps.descend(ctx, s.X, 1e-12, l.MaxSteps)
		s.Cost, s.Gradient = o.Gradient(s.X, gradient), gradient
		if steps.isRegularMinimum(ctx, s.X) {
			s.Outcome = diagnose.Minimum
			return s, nil
		}
		s.Path = s.Path[:1]
	}
	attempt := local.Attempt{From: x, Value: value, MaxSteps: l.MaxSteps, Newton: true, Observe: record}
	result, err := solver.Solve(ctx, attempt)
	s.X, s.Cost, s.Gradient, s.Outcome = result.X, result.Value, result.Gradient, result.Outcome
	s.noise = result.Noise
	switch {
	case err != nil || s.Outcome != diagnose.Minimum:
	case l.Loss == nil && s.noise > max(drowning, s.tie()):
		s.Outcome, s.Runaways = diagnose.Stuck, []int{} // nor could refits tell what runs away
	case l.isCollapsing(o, s):
		s.Outcome = diagnose.Stuck
	}
	if ctx.Err() != nil && s.X != nil {
		return s, nil
	}
	return s, err
}

// isCollapsing reports whether the likelihood still grows as an entry shrinks, as fast as its gradient says. So it
// does without end once a scale has closed in on one row, in steps too small to be told from rounding in the others.
func (l *likelihood) isCollapsing(o *problem.Objective, s *Solution) bool {
	const share = 1e-3
	return slices.ContainsFunc(xslices.Indexes(len(s.X)), func(i int) bool {
		x, gain := slices.Clone(s.X), share*s.X[i]*s.Gradient[i]/2
		x[i] *= 1 - share
		return gain > s.tie() && !l.Box.Clamp(x) && o.Value(x) < s.Cost-gain
	})
}

// measure gives s its errors from the observed information, times a dispersion.
func (l *likelihood) measure(ctx context.Context, s *Solution, dispersion float64) {
	free, n := newScalars(l.Params, l.Box).entries, len(s.X)
	root, null := make([][]float64, len(free)), [][]float64(nil)
	hessian := problem.New(ctx, l.whole).Hessian(s.X)
	invert := func() {
		var information []float64
		for _, i := range free {
			information = append(information, xslices.Pick(hessian[i*n:], free)...)
		}
		root, null = inference.InverseRoot(ctx, information, len(free))
		s.Rank = len(free) - len(null)
	}
	s.Free, s.unit = len(free), math.Sqrt(dispersion)
	var held []int
	if hessian != nil && s.Outcome != diagnose.Interrupted {
		invert()
		// At a maximum on a bound, the likelihood need only curve down along the entries that are inside.
		isHeld := func(i int) bool { return s.Gradient[i] != 0 && l.Box.Blocks(i, s.X[i], s.Gradient[i]) }
		if null != nil && s.Outcome == diagnose.Minimum && slices.ContainsFunc(free, isHeld) {
			held = slices.DeleteFunc(slices.Clone(free), func(i int) bool { return !isHeld(i) })
			free = slices.DeleteFunc(slices.Clone(free), isHeld)
			invert()
		}
	}
	s.setRoot(free, root, null)
	for _, i := range held {
		s.Root[i] = nil
	}
	if s.Rank < s.Free || s.Outcome != diagnose.Minimum || slices.ContainsFunc(free, s.isVague) {
		s.prober = &prober{x: s.X, box: l.Box, level: 1e-6}
	}
	s.newSurface = func(ctx context.Context) (surface, error) {
		on := &newtonSurface{newton: newNewton(problem.New(ctx, l.whole), l.Box), share: l.share}
		if l.share < 1 {
			on.sample = problem.New(ctx, l.total(l.sample))
		}
		return on, nil
	}
}

// The sample is the landscape of the search.

func (l *likelihood) sampleRows() float64 { return max(1, l.share*float64(l.Rows())) }

func (l *likelihood) score(_ context.Context, x []float64) float64 {
	l.onSample.work += int(l.onSample.Cost())
	return 2 * l.onSample.Value(x) / l.sampleRows()
}

func (l *likelihood) descend(ctx context.Context, x []float64, leastGain float64, maxSteps int) float64 {
	score := 2 * l.onSample.descend(ctx, x, leastGain*l.sampleRows()/2, maxSteps) / l.sampleRows()
	if l.onSample.isNearMinimum(x) {
		return score
	}
	// Where a likelihood grows without limit, that must not crowd its maxima out of the search.
	if score < math.Inf(1) && (l.unsettled.x == nil || score < l.unsettled.score) {
		l.unsettled = candidate{slices.Clone(x), score}
	}
	return math.NaN()
}

// review doubts a likelihood that is given as a formula, such as a mixture, since it has no residuals to go by.
func (l *likelihood) review(context.Context, []float64) bool { return l.sample[0].Response == nil }

func (l *likelihood) guess(x []float64) float64 { return l.guesses.draw(x) }

func (l *likelihood) work() int { return l.onSample.work }
