// Package trustregion minimises smooth functions within bounds by trust-region methods.
//
// One loop serves all methods. At each point it takes a quadratic model, whose curvature is the exact Hessian
// (Newton), the Gram matrix of the residuals (Levenberg-Marquardt) or known only by products (Hessian-free Newton),
// and steps to the model's lowest point within a radius that follows how well the last steps were predicted.
// No test in it compares a value or a gradient with a fixed number, so the units of the problem do not matter.
package trustregion

import (
	"cmp"
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
)

// Problem is a function to minimise.
type Problem interface {
	// Gradient returns the value at x, or NaN where there is none, and writes the gradient into g.
	Gradient(x, g []float64) float64
	// Curvature returns the second derivatives at x, which hold until the next call.
	Curvature(x []float64) Curvature
	// CrossesPole reports whether the straight way between two points passes a pole.
	CrossesPole(from, to []float64) bool
}

// Options adjust a search. The zero value works.
type Options struct {
	Box      bounds.Box // nil slices mean no bounds
	Domain   bounds.Box // limits that may be approached but not reached; likewise optional
	MaxSteps int        // 0 means no limit
	// Observe is called after each step, with slices that it must not keep.
	Observe func(x []float64, value float64, g []float64)

	// LeastGain ends Settle after a few steps in a row that each gain less than this share of the value.
	LeastGain float64
	// LeastFall ends it once a step promises no more than this.
	LeastFall float64
	// Secant is for a dense curvature that costs many gradients: between evaluations it is updated by BFGS.
	Secant bool
	// Differences is for one that costs more gradients than there are variables. It is the number of times that the
	// curvature is taken from differences of gradients instead, which is enough unless it is badly conditioned.
	Differences int
	// Accuracy is the relative error of a value that comes from a numerical method, such as an integral, or 0.
	Accuracy float64
	// Costly makes probing coarser, for a function that takes milliseconds.
	Costly bool
	// Piecewise says that it may have kinks or jumps, and stretches that are truly level.
	Piecewise bool
	// Damped has a step that leaves the domain cut back along its direction, which suits a barrier.
	Damped bool
}

// Outcome says which test stopped a search.
type Outcome uint8

// The outcomes.
const (
	Settled     Outcome = iota // no step gains any more, which does not make the point a minimum
	Runaway                    // it was still falling when the value or the variables grew too large to go on
	OutOfSteps                 // Options.MaxSteps were taken
	Interrupted                // the context was cancelled
	moved                      // a step was taken
)

const (
	hugePoint     = 1e100
	hugeValue     = 1e250
	maxRejections = 40   // in a row
	weightMemory  = 0.5  // the share of a weight that outlasts a step
	gradientShare = 0.1  // of the gradient over the size of an entry: the least weight it gets
	zeroShare     = 1e-8 // an entry counts as at least this share of the largest size it has had
)

// Point is a place with the value and gradient there.
type Point struct {
	X, G  []float64
	Value float64
}

// Search is a minimisation under way. Its Point is the best so far.
type Search struct {
	Point
	Options
	Steps int
	Start []float64

	problem     Problem
	model       Curvature
	age         modelAge
	updates     int          // steps since the curvature was evaluated
	differenced *Band        // the room for a model from differences
	cancelled   func() error // of the last call of Settle
	metric      metric
	radius      float64 // 0 when there is nothing to go by
	noise       float64 // of the value at X; 0 until measured
	trial       Point
	spare       Point
	bounds      *activeSet // nil if there are none

	p, gradient, scratch []float64 // the step, and the gradient with pinned entries cleared
	peak                 []float64 // the largest size of each entry since the start
	startValue, steepest float64
	blind                blindSteps
}

// New returns a search that starts at x, which must be within the bounds.
func New(p Problem, x []float64, options Options) *Search {
	s := allocate(len(x), options)
	copy(s.Start, x)
	s.Reset(p, x)
	s.startValue = finiteOrZero(s.Value)
	return s
}

func allocate(n int, options Options) *Search {
	for _, box := range []*bounds.Box{&options.Box, &options.Domain} {
		if box.Lo == nil {
			*box = bounds.Everywhere(n)
		}
	}
	s := &Search{Options: options, metric: newMetric(n), bounds: newActiveSet(n, options.Box, options.Domain)}
	simd.Vectors(n, &s.X, &s.G, &s.trial.X, &s.trial.G, &s.spare.X, &s.spare.G,
		&s.p, &s.gradient, &s.scratch, &s.Start, &s.peak)
	return s
}

// Reset goes on from x with a problem that may have changed. It keeps the count of steps.
func (s *Search) Reset(p Problem, x []float64) {
	copy(s.X, x)
	s.problem, s.age, s.noise = p, stale, 0
	s.evaluate(&s.Point)
	for i, entry := range s.X {
		s.peak[i] = max(s.peak[i], math.Abs(entry))
	}
}

// Settle takes steps until none gains any more.
func (s *Search) Settle(ctx context.Context) Outcome {
	s.radius, s.blind, s.cancelled = 0, blindSteps{}, ctx.Err
	s.metric.reset()
	for slow, crawling := 0, 0; slow < 3 && crawling < 20 && s.isUsable(&s.Point); {
		before := s.Value
		if outcome := s.advance(ctx); outcome != moved {
			return outcome
		}
		gain := (before - s.Value) / math.Abs(before)
		slow, crawling = slow+1, crawling+1
		if s.LeastGain == 0 || gain >= s.LeastGain {
			slow = 0
		}
		if gain > 0.5 || !s.isCrawl(s.p) {
			crawling = 0
		}
	}
	return Settled
}

// SettleWithin is Settle for at most so many more steps.
func (s *Search) SettleWithin(ctx context.Context, steps int) Outcome {
	limit := s.MaxSteps
	defer func() { s.MaxSteps = limit }()
	s.MaxSteps = min(cmp.Or(limit, math.MaxInt), s.Steps+steps)
	return s.Settle(ctx)
}

// IsOutOfSteps reports whether the search has taken all the steps it may.
func (s *Search) IsOutOfSteps() bool { return s.MaxSteps > 0 && s.Steps >= s.MaxSteps }

// isCrawl reports whether a step is tiny beside the way that the search has come.
// Many such steps with little gain mean that the Hessian is singular to rounding, as close to a flat minimum.
func (s *Search) isCrawl(p []float64) bool {
	for i, change := range p {
		if math.Abs(change) > 1e-10*s.peak[i] {
			return false
		}
	}
	return true
}

// advance takes one step, shortening it until the function bears out the model.
func (s *Search) advance(ctx context.Context) Outcome {
	s.refresh()
	guessed := s.radius == 0
	for rejected := 0; rejected < maxRejections; {
		if s.radius == 0 {
			s.radius = s.firstRadius(ctx)
		}
		st := s.propose(ctx)
		share := s.shareOf(s.p)
		switch negligible := s.isNegligible(st, share); {
		case ctx.Err() != nil:
			return Interrupted
		case s.age == estimated && (negligible || rejected > min(1, s.Differences) || s.isNearEnd(st, share)):
			s.age = stale
			s.refresh()
			continue
		case negligible && !st.interior && !guessed && rejected == 0: // the radius is left from other weights
			s.radius, guessed = 0, true
			continue
		case negligible:
			return Settled
		case s.IsOutOfSteps():
			return OutOfSteps
		}
		if s.isLast(st, share) {
			if usable := s.visit(&s.trial); usable {
				s.accept(s.ageAfterLast())
			}
			return Settled
		}
		ratio, blind := s.try(st)
		s.resize(st, ratio, rejected)
		if blind {
			s.blind.note(st, share, s.noise > 100*number.Epsilon*math.Abs(s.Value), s.Costly)
		}
		switch {
		case s.blind.areLost(), ratio < acceptable && share < 1e-12:
			return Settled
		case ratio >= acceptable:
			s.extend(ctx, st, ratio)
			return s.accept(s.ageAfterStep(s.isNearEnd(st, share)))
		}
		if shortened := s.backtrack(st, rejected == 0); shortened {
			return s.accept(stale)
		}
		rejected++
	}
	return Settled
}

// refresh brings the model, the metric and the set of pinned entries up to date with the point.
func (s *Search) refresh() {
	if s.age == stale {
		s.model, s.age, s.updates = s.curvature(), exact, 0
	}
	s.model.sizes(s.scratch)
	weights := s.metric.weight
	sizes, g, peak := s.scratch[:len(weights)], s.G[:len(weights)], s.peak[:len(weights)]
	for i, size := range sizes {
		// At an inflection the curvature vanishes, and the gradient must keep the step to about the entry's size.
		if steepness := gradientShare * math.Abs(g[i]); size < steepness && size*peak[i] < steepness {
			size = steepness / max(1, peak[i])
		}
		if kept := weightMemory * weights[i]; kept > size {
			size = kept
		}
		if !(size > 1e-300) {
			size = max(1e-300, cmp.Or(math.Abs(s.Value), 1)/s.Scale(i)/s.Scale(i))
		}
		weights[i] = size
	}
	copy(s.gradient, s.G)
	if s.bounds != nil {
		s.bounds.update(&s.Point, s.metric.pinned)
		s.metric.free(s.gradient, s.G)
	}
	if s.iterates() {
		s.force(sizes)
	}
}

// shareOf returns the largest share of an entry's size by which p changes it.
func (s *Search) shareOf(p []float64) float64 {
	share, x, peak := 0.0, s.X[:len(p)], s.peak[:len(p)]
	for i, entry := range p {
		size := math.Abs(x[i]) + zeroShare*peak[i]
		if change := math.Abs(entry); change > share*size {
			share = change / size
		}
	}
	return share
}

// firstRadius trusts a whole Newton step if there is one, and otherwise a step as long as the gradient suggests.
func (s *Search) firstRadius(ctx context.Context) float64 {
	radius := s.metric.dualLength(s.gradient)
	if band, ok := s.model.(*Band); ok {
		band.shift = 0
		band.prepare(ctx, &s.metric, 0)
		if band.solve(ctx, s.p, s.gradient) {
			radius = min(s.metric.length(s.p), 1e3*max(radius, s.metric.length(s.X)))
		}
	} else {
		radius *= 10
	}
	for i := range s.p {
		s.p[i] = s.Scale(i)
	}
	switch whole := s.metric.length(s.p); {
	case !(radius > 0 && number.IsFinite(radius)):
		return whole / 10
	case s.Differences > 0: // steps that fail are dear, and one that is short is soon lengthened
		return min(radius, whole)
	}
	return radius
}

// propose writes the next step into s.p and its end into s.trial.X.
func (s *Search) propose(ctx context.Context) step {
	st := s.model.step(ctx, s.p, s.gradient, &s.metric, s.radius)
	simd.ScaleAdd(s.trial.X, 1, s.p, s.X)
	if s.bounds != nil && s.bounds.near.Clamp(s.trial.X) {
		return s.proposeWithin(ctx, st)
	}
	return st
}

// isNegligible reports whether a step would change neither the point nor, even in twice the precision, the value.
func (s *Search) isNegligible(st step, share float64) bool {
	if s.bounds != nil && st.fall > 0 && s.bounds.lands(s.X, s.trial.X) {
		return false
	}
	floor := 16 * number.Epsilon * number.Epsilon * math.Abs(s.Value)
	if share > 1e-13 && !s.Costly { // the value may be mostly a constant
		floor *= 1e-12
	}
	return share <= number.Epsilon || !(st.fall > max(floor, s.LeastFall, 1e-300))
}

// accept moves to the trial point, for which the model has the given age.
func (s *Search) accept(age modelAge) Outcome {
	if s.age != borrowed {
		s.age = age
	}
	s.Point, s.trial, s.noise = s.trial, s.Point, 0
	s.Steps++
	largest := 0.0
	for i, entry := range s.X {
		if size := math.Abs(entry); size > s.peak[i] {
			s.peak[i], largest = size, max(largest, size)
		}
	}
	if s.Observe != nil {
		s.Observe(s.X, s.Value, s.G)
	}
	if s.Value < -hugeValue || largest > hugePoint && largest > 1e10*simd.MaxAbs(s.Start) {
		return Runaway
	}
	// Going on would only reach subnormal numbers, which are slow and mislead every test.
	if largest > 0 && 0 < s.Value && s.Value < math.Abs(s.startValue)/hugeValue {
		return Settled
	}
	return moved
}

// evaluate fills in the value and gradient of a point. An infinite gradient against a bound becomes a finite one.
func (s *Search) evaluate(at *Point) {
	at.Value = s.problem.Gradient(at.X, at.G)
	if s.bounds == nil || number.IsFinite(simd.Sum(at.G)) {
		return
	}
	for i, gradient := range at.G {
		if !number.IsFinite(gradient) && s.bounds.box.Blocks(i, at.X[i], gradient) {
			at.G[i] = math.Copysign(hugePoint, gradient)
		}
	}
}

func (s *Search) isUsable(at *Point) bool {
	return number.IsFinite(at.Value) && number.IsFinite(simd.Sum(at.G))
}

// visit evaluates a point, and reports whether the search could step there.
func (s *Search) visit(at *Point) bool {
	s.evaluate(at)
	return s.isUsable(at) && !s.problem.CrossesPole(s.X, at.X)
}
