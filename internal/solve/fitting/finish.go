package fitting

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/qr"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/leastsq"
)

const maxPolishes = 30

// end is where one attempt on all rows stopped.
type end struct {
	*leastsq.Linearization
	outcome diagnose.Verdict
	path    []Step
	unmoved bool  // it is the given start, which symmetry may have made stationary without being a minimum
	idle    []int // parameters that make no difference to the fit, whatever the Jacobian says
}

func (e *end) add(x []float64, rss float64) { e.path = append(e.path, Step{slices.Clone(x), rss}) }

func (e *end) converged() bool { return e != nil && e.outcome == diagnose.Minimum }

// finish goes from a start to full precision on all rows. It returns nil if the start is unusable.
func (s *solver) finish(ctx context.Context, start []float64, plain bool) *end {
	e, x := &end{}, slices.Clone(start)
	if s.sample != s.whole && s.shortcut(ctx, e, slices.Clone(start), plain) {
		return e
	}
	first := s.whole.Linearize(ctx, x)
	if first == nil || ctx.Err() != nil {
		return nil
	}
	*e = end{Linearization: first}
	e.add(x, first.Norm*first.Norm)
	_, stop := s.whole.Descend(ctx, x, leastsq.Descent{Plain: plain, MaxSteps: s.MaxSteps, Observe: s.recorder(e)})
	e.outcome = diagnose.Of(stop)
	e.unmoved = len(e.path) == 1 && s.tries == 0
	s.whole.resemble(ctx, x, s.like)
	if !s.polish(ctx, e, x) {
		last := e.path[len(e.path)-1]
		e.X, e.Norm = last.X, math.Sqrt(last.RSS)
	}
	e.outcome = s.judge(ctx, e)
	return e
}

// shortcut converges on the sample, from where a few steps on all rows are enough. It reports whether they were.
func (s *solver) shortcut(ctx context.Context, e *end, x []float64, plain bool) bool {
	start := slices.Clone(x)
	how := leastsq.Descent{Plain: plain, MinGain: 1e-6, MaxSteps: s.MaxSteps}
	if rss, _ := s.sample.Descend(ctx, x, how); math.IsNaN(rss) {
		return false
	}
	s.sample.resemble(ctx, x, s.like)
	s.stepOnLargerSample(ctx, x)
	norm := s.whole.ResidualNorm(ctx, start)
	e.add(start, norm*norm)
	if math.IsNaN(norm) || !s.polish(ctx, e, x) {
		return false
	}
	if ctx.Err() == nil && !(e.IsStationary() && e.Norm <= norm+e.Noise) {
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
	if larger, err := s.drawSample(ctx, count); err == nil {
		if t := larger.Linearize(ctx, x); t != nil && t.Offset < t.Norm/4 {
			copy(x, t.Next)
		}
	}
}

// interrupted returns an end at a point of the search, of which nothing is known but a rough norm.
func (s *solver) interrupted(c candidate) *end {
	rss, n := c.rss*float64(s.whole.rows)/float64(s.sample.rows), len(c.x)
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
			s.Observe(len(e.path)-1, rss*s.unit*s.unit, qr.Norm(gradient)*s.unit*s.unit)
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

// solveLinear returns the best fit of a linear model. Parameters that others can stand in for stay as they are in x.
func (s *solver) solveLinear(ctx context.Context, x []float64) (e *end, err error) {
	l := s.whole.Linearize(ctx, x)
	if l == nil {
		return nil, s.explain(ctx, x)
	}
	e = &end{outcome: diagnose.Minimum}
	e.add(l.X, l.Norm*l.Norm)
	e.Linearization, err = s.whole.SolveLinear(ctx, l, s.whole.products)
	e.add(e.X, e.Norm*e.Norm)
	return e, err
}
