package fitting

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/ode"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/leastsq"
	"gdsh/internal/solve/trustregion"
)

const maxPolishes = 30

// end is where one attempt on all rows stopped.
type end struct {
	*leastsq.Linearization
	outcome  diagnose.Verdict
	path     []Step
	unmoved  bool  // it is the given start, which symmetry may have made stationary without being a minimum
	regular  bool  // the Jacobian alone shows it to be a minimum
	runaways []int // the entries of the caller's point that go to extremes
}

func (e *end) add(x []float64, rss float64) { e.path = append(e.path, Step{slices.Clone(x), rss}) }

func (e *end) converged() bool { return e != nil && e.outcome == diagnose.Minimum }

// finish goes from a start to full precision on all rows. It returns nil if the start is unusable.
func (s *solver) finish(ctx context.Context, start []float64, plain bool) *end {
	e, x := &end{}, slices.Clone(start)
	if s.sample != s.whole && len(s.whole.jumpers) > 0 {
		s.placeJumps(ctx, x)
	} else if s.sample != s.whole {
		finished := s.shortcut(ctx, e, slices.Clone(start), plain)
		if finished {
			return e
		}
	}
	ctx, started := ode.ForDescent(ctx)
	first := s.whole.Linearize(ctx, x)
	if first == nil || ctx.Err() != nil {
		return nil
	}
	started()
	*e = end{Linearization: first}
	e.add(x, first.Norm*first.Norm)
	easy := s.tries == 0 && !plain && s.takeFullSteps(ctx, e)
	if easy {
		e.outcome = s.judge(ctx, e)
		return e
	}
	// Gauss-Newton steps are cheaper, and near most minima they finish the job.
	for _, handover := range [...]float64{1e-3, 0} {
		steps := s.MaxSteps + 1 - len(e.path)
		if steps <= 0 {
			break
		}
		_, stop := s.whole.Descend(ctx, x, leastsq.Descent{
			Plain: plain, Handover: handover, MaxSteps: steps, Observe: s.recorder(e),
		})
		e.outcome, e.unmoved = diagnose.Of(stop), len(e.path) == 1 && s.tries == 0
		s.whole.resemble(ctx, x, s.like)
		usable := s.polish(ctx, e, x)
		if !usable {
			last := e.path[len(e.path)-1]
			e.X, e.Norm = last.X, math.Sqrt(last.Cost)
		}
		if !usable || stop != trustregion.Settled || e.IsSolved() {
			break
		}
		copy(x, e.X)
	}
	e.outcome = s.judge(ctx, e)
	return e
}

// takeFullSteps moves e to the end if undamped Gauss-Newton steps lead there, as they do from a good start, at half the
// cost of a descent. If they do not, it leaves e as it is and returns false.
func (s *solver) takeFullSteps(ctx context.Context, e *end) bool {
	x, trial := slices.Clone(e.X), &end{path: append(make([]Step, 0, maxPolishes/2), e.path...)}
	if s.whole.linear > 0 {
		s.whole.Project(ctx, x)
	}
	usable := s.polish(ctx, trial, x)
	if !usable || len(trial.path) == 1 || !trial.IsSolved() {
		return false
	}
	copy(x, trial.X)
	s.whole.resemble(ctx, x, s.like)
	if !slices.Equal(x, trial.X) {
		s.polish(ctx, trial, x)
	}
	*e = *trial
	return true
}

// shortcut converges on the sample, from where a few steps on all rows are enough. It reports whether they were.
func (s *solver) shortcut(ctx context.Context, e *end, x []float64, plain bool) bool {
	start := slices.Clone(x)
	how := leastsq.Descent{Plain: plain, MinGain: 1e-6, MaxSteps: s.MaxSteps}
	rss, _ := s.sample.Descend(ctx, x, how)
	if math.IsNaN(rss) {
		return false
	}
	s.sample.resemble(ctx, x, s.like)
	s.stepOnLargerSample(ctx, x)
	norm := s.whole.ResidualNorm(ctx, start)
	e.add(start, norm*norm)
	usable := !math.IsNaN(norm) && s.polish(ctx, e, x)
	if !usable || ctx.Err() == nil && !(e.IsStationary() && e.Norm <= norm+e.Noise) {
		return false
	}
	e.outcome = s.judge(ctx, e)
	return e.outcome == diagnose.Minimum || e.outcome == diagnose.Interrupted
}

// stepOnLargerSample takes a step on a share of very long data, which saves one on all of it.
func (s *solver) stepOnLargerSample(ctx context.Context, x []float64) {
	count := s.whole.rows / sampleGrowth
	if count < sampleGrowth*s.sample.rows {
		return
	}
	if larger, err := s.whole.drawSample(ctx, drawRows(s.random, count, s.whole.rows)); err == nil {
		if t := larger.Linearize(ctx, x); t != nil && t.Offset < t.Norm/4 {
			copy(x, t.Next)
		}
	}
}

// placeJumps moves each jump to its best place among all rows, of which the search has seen only a sample. No gradient
// leads there, so it looks at a grid around the best place so far, which shrinks until it holds no other row.
func (s *solver) placeJumps(ctx context.Context, x []float64) {
	const guesses, reach, shrinkage = 16, 4, 3
	if err := s.prepareGuesser(ctx); err != nil {
		return
	}
	best, trial := s.whole.Project(ctx, x), slices.Clone(x)
	for _, j := range s.whole.jumpers {
		places := make([]float64, guesses)
		for i := range places {
			copy(trial, x)
			trial[j] = math.NaN()
			s.guesser.Draw(trial)
			places[i] = math.Abs(trial[j] - x[j])
		}
		slices.Sort(places)
		for spacing, differs := places[guesses/2]/16, true; differs && ctx.Err() == nil; spacing /= shrinkage {
			center := slices.Clone(x)
			differs = false
			for k := -reach; k <= reach; k++ {
				copy(trial, center)
				trial[j] += float64(k) * spacing
				rss := s.whole.Project(ctx, trial)
				differs = differs || math.Abs(rss-best) > 1e-12*best
				if rss < best {
					best = rss
					copy(x, trial)
				}
			}
		}
	}
}

// interrupted returns an end at a point of the search, of which nothing is known but a rough norm.
func (s *solver) interrupted(c candidate) *end {
	rss, n := math.Exp(c.score)*float64(s.whole.rows)/float64(s.sample.rows), len(c.x)
	e := &end{outcome: diagnose.Interrupted, Linearization: &leastsq.Linearization{
		X: c.x, Norm: math.Sqrt(rss), Gradient: unknown(n), Factor: qr.NewPivoted(n+1, 0),
	}}
	e.add(c.x, rss)
	return e
}

// recorder returns the function that notes each step of e.
func (s *solver) recorder(e *end) leastsq.Observer {
	return func(x []float64, rss float64, gradient []float64) {
		e.add(x, rss)
		if s.Observe != nil {
			s.Observe(len(e.path)-1, rss*s.unit*s.unit, simd.Norm(gradient)*s.unit*s.unit)
		}
	}
}

// polish ends e with Gauss-Newton steps from x, and reports whether x was usable.
func (s *solver) polish(ctx context.Context, e *end, x []float64) bool {
	l := s.whole.Polish(ctx, x, min(maxPolishes, s.MaxSteps+1-len(e.path)), s.recorder(e))
	if l != nil {
		e.Linearization = l
	}
	return l != nil
}

// solveLinear returns the best fit of a linear model. Parameters that others can stand in for stay at their start.
func (s *solver) solveLinear(ctx context.Context) (e *end, _ Origin, err error) {
	l := s.whole.Linearize(ctx, s.start())
	if l == nil {
		return nil, Given, s.explain(ctx, s.start())
	}
	e = &end{outcome: diagnose.Minimum, regular: true}
	e.add(l.X, l.Norm*l.Norm)
	e.Linearization, err = s.whole.SolveLinear(ctx, l, s.whole.preciseProducts)
	e.add(e.X, e.Norm*e.Norm)
	return e, Given, err
}
