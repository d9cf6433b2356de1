package leastsq

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/graph"
	"gdsh/internal/local"
	"gdsh/internal/objective"
	"gdsh/internal/trust"
)

const (
	maxPolishes  = 30
	newtonSteps  = 100
	rankSamples  = 12
	cancellation = 1e6 // terms this much larger than the data only cancel each other
)

// end is where one attempt on all rows stopped.
type end struct {
	*tangent
	outcome trust.Outcome
	path    []Step
}

func (e *end) add(x []float64, rss float64) { e.path = append(e.path, Step{slices.Clone(x), rss}) }

func (e *end) converged() bool { return e != nil && e.outcome == trust.Minimum }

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
	rss, outcome := s.whole.descend(ctx, x, descent{plain: plain, maxSteps: s.MaxSteps, observe: s.recorder(e)})
	s.whole.resemble(ctx, x, s.like)
	if e.outcome = outcome; !s.polish(ctx, e, x) {
		e.x, e.misfit = x, math.Sqrt(rss)
	}
	s.judge(ctx, e)
	return e
}

// shortcut converges on the sample, from where a few steps on all rows are enough. It reports whether they were.
func (s *solver) shortcut(ctx context.Context, e *end, x []float64, plain bool) bool {
	start := slices.Clone(x)
	if rss, _ := s.sample.descend(ctx, x, descent{plain: plain, sluggish: 1e-6, maxSteps: s.MaxSteps}); math.IsNaN(rss) {
		return false
	}
	s.sample.resemble(ctx, x, s.like)
	first := s.whole.basis.run(ctx, start)
	if first == nil {
		return false
	}
	rss := 0.0
	for _, r := range first.Columns()[s.whole.linear] {
		rss += r * r
	}
	if e.add(start, rss); !s.polish(ctx, e, x) {
		return false
	}
	if e.outcome = trust.Minimum; ctx.Err() != nil {
		return true
	}
	return e.isStationary(s.whole.size) && e.misfit <= math.Sqrt(rss)+e.noise && s.isRegular(ctx, e.tangent)
}

// recorder returns the function that notes each step of e.
func (s *solver) recorder(e *end) func(x []float64, rss float64, gradient []float64) {
	return func(x []float64, rss float64, gradient []float64) {
		if e.add(x, rss); s.Observe != nil {
			s.Observe(len(e.path)-1, rss, gradient)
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
		t = next
		s.recorder(e)(t.x, t.misfit*t.misfit, t.gradient)
	}
	e.tangent = t
	return true
}

// judge settles the outcome. A descent that ends where the residual is at right angles to sound slopes has found a
// minimum. Anywhere else the slopes do not tell, and Newton's method on the exact Hessian goes on and probes.
func (s *solver) judge(ctx context.Context, e *end) {
	size := s.whole.size
	switch {
	case ctx.Err() != nil:
		e.outcome = trust.Interrupted
	case e.isExact(size), e.isStationary(size) && len(e.path) > 1 && s.isRegular(ctx, e.tangent):
		e.outcome = trust.Minimum
	case s.hasRunAway(e) || e.outcome == trust.Runaway:
		e.outcome = trust.Limit
	case len(e.path) > s.MaxSteps:
		e.outcome = trust.OutOfSteps
	default:
		e.outcome = s.probe(ctx, e)
	}
}

// hasRunAway reports whether terms have grown until they cancel, as when two rates merge or a curve turns into a line.
func (s *solver) hasRunAway(e *end) bool {
	return e.noise > cancellation*epsilon*s.whole.size && e.factor.Condition() > cancellation && !e.isStationary(s.whole.size)
}

// isRegular reports whether the slopes are as independent as the form of the model lets them be anywhere.
func (s *solver) isRegular(ctx context.Context, t *tangent) bool {
	return t.rank() == len(t.x) || t.rank() >= s.usualRank(ctx)
}

// usualRank returns the rank of the slopes at a typical point, which is less than full for a model such as a*b*x.
func (s *solver) usualRank(ctx context.Context) (rank int) {
	guesser, err := s.newGuesser(ctx)
	if err != nil {
		return len(s.whole.params)
	}
	for range rankSamples {
		x := slices.Repeat([]float64{math.NaN()}, len(s.whole.params))
		guesser.Draw(x)
		if t := s.sample.tangentAt(ctx, x); t != nil {
			rank = max(rank, t.rank())
		}
	}
	if rank == 0 {
		return len(s.whole.params)
	}
	return rank
}

// probe hands the end over to the general minimiser, which also knows kinks, saddles and plateaus.
func (s *solver) probe(ctx context.Context, e *end) trust.Outcome {
	m := s.whole.model
	residual := graph.Broadcast(graph.Mul(m.weight, graph.Sub(m.response, m.curve)), m.response.Shape)
	squares := graph.NewFunction(m.params, graph.Sum(graph.Square(residual)), m.guards)
	solver, err := local.New(ctx, objective.New(ctx, squares), m.box, nil, local.Automatic)
	if err != nil {
		return trust.Stuck
	}
	from := slices.Clone(e.x)
	solver.Box.Clamp(from)
	steps := min(newtonSteps, s.MaxSteps+1-len(e.path))
	result, err := solver.Solve(ctx, local.Attempt{From: from, MaxSteps: steps, Newton: true, Observe: s.recorder(e)})
	if err != nil {
		return trust.Stuck
	}
	t := s.whole.tangentAt(ctx, result.X)
	if t == nil || t.misfit > e.misfit+4*e.noise {
		return trust.Stuck
	}
	if e.tangent = t; result.Outcome == trust.OutOfSteps && steps == newtonSteps {
		return trust.Stuck
	}
	return result.Outcome
}
