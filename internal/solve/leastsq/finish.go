package leastsq

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/qr"
	"gdsh/internal/solve/trustregion"
)

const maxPolishes = 30

// end is where one attempt on all rows stopped.
type end struct {
	*tangent
	outcome trustregion.Outcome
	path    []Step
	unmoved bool  // it is the given start, which symmetry may have made stationary without being a minimum
	idle    []int // parameters that make no difference to the fit, whatever their slopes say
}

func (e *end) add(x []float64, rss float64) { e.path = append(e.path, Step{slices.Clone(x), rss}) }

func (e *end) converged() bool { return e != nil && e.outcome == trustregion.Minimum }

// finish goes from a start to full precision on all rows. It returns nil if the start is unusable.
func (s *solver) finish(ctx context.Context, start []float64, plain bool) *end {
	e, x := &end{}, slices.Clone(start)
	if s.sample != s.whole && s.shortcut(ctx, e, slices.Clone(start), plain) {
		return e
	}
	first := s.whole.tangentAt(ctx, x)
	if first == nil || ctx.Err() != nil {
		return nil
	}
	*e = end{tangent: first}
	e.add(x, first.misfit*first.misfit)
	_, e.outcome = s.whole.descend(ctx, x, descent{plain: plain, maxSteps: s.MaxSteps, observe: s.recorder(e)})
	e.unmoved = len(e.path) == 1 && s.tries == 0
	s.whole.resemble(ctx, x, s.like)
	if !s.polish(ctx, e, x) {
		last := e.path[len(e.path)-1]
		e.x, e.misfit = last.X, math.Sqrt(last.RSS)
	}
	e.outcome = s.judge(ctx, e)
	return e
}

// shortcut converges on the sample, from where a few steps on all rows are enough. It reports whether they were.
func (s *solver) shortcut(ctx context.Context, e *end, x []float64, plain bool) bool {
	start := slices.Clone(x)
	how := descent{plain: plain, sluggish: 1e-6, maxSteps: s.MaxSteps}
	if rss, _ := s.sample.descend(ctx, x, how); math.IsNaN(rss) {
		return false
	}
	s.sample.resemble(ctx, x, s.like)
	s.stepOnLargerSample(ctx, x)
	misfit := s.whole.misfitAt(ctx, start)
	if e.add(start, misfit*misfit); math.IsNaN(misfit) || !s.polish(ctx, e, x) {
		return false
	}
	if ctx.Err() == nil && !(e.isStationary(s.whole.size) && e.misfit <= misfit+e.noise) {
		return false
	}
	e.outcome = s.judge(ctx, e)
	return e.outcome == trustregion.Minimum || e.outcome == trustregion.Interrupted
}

// stepOnLargerSample takes a step on a share of very long data, which saves one on all of it.
func (s *solver) stepOnLargerSample(ctx context.Context, x []float64) {
	count := s.whole.rows / sampleGrowth
	if count < sampleGrowth*s.sample.rows {
		return
	}
	if larger, err := s.drawSample(ctx, count); err == nil {
		if t := larger.tangentAt(ctx, x); t != nil && t.offset < t.misfit/4 {
			copy(x, t.next)
		}
	}
}

// interrupted returns an end at a point of the search, of which nothing is known but a rough misfit.
func (s *solver) interrupted(c candidate) *end {
	rss, n := c.rss*float64(s.whole.rows)/float64(s.sample.rows), len(c.x)
	e := &end{outcome: trustregion.Interrupted, tangent: &tangent{
		x: c.x, misfit: math.Sqrt(rss), gradient: unknown(n), factor: qr.NewPivoted(n+1, 0),
	}}
	e.add(c.x, rss)
	return e
}

// recorder returns the function that notes each step of e.
func (s *solver) recorder(e *end) func(x []float64, rss float64, gradient []float64) {
	return func(x []float64, rss float64, gradient []float64) {
		if e.add(x, rss); s.Observe != nil {
			s.Observe(len(e.path)-1, rss*s.unit*s.unit, qr.Norm(gradient)*s.unit*s.unit)
		}
	}
}

// polish takes Gauss-Newton steps from x, by QR, for as long as they shrink. The sum of squares stops falling when
// half the digits are still wrong, so it only has to not rise. It reports whether x was usable.
func (s *solver) polish(ctx context.Context, e *end, x []float64) bool {
	t := s.whole.tangentAt(ctx, x)
	if t == nil {
		return false
	}
	for range min(maxPolishes, s.MaxSteps+1-len(e.path)) {
		if t.offset <= t.noise/8 {
			break
		}
		next := s.whole.tangentAt(ctx, t.next)
		if next == nil || next.offset > 0.9*t.offset || next.misfit > t.misfit+4*t.noise {
			break
		}
		shrinkage := next.offset / t.offset
		t = next
		s.recorder(e)(t.x, t.misfit*t.misfit, t.gradient)
		// A last step that will not show in the misfit, and will leave next to nothing, needs no pass to check it.
		if s.whole.isLarge() && t.offset <= 1e-8*t.misfit && shrinkage*t.offset <= 8*t.noise+1e-11*t.misfit {
			t.x = t.next
			break
		}
	}
	e.tangent = t
	return true
}
