package trustregion

// A search that has settled is at a minimum only if that can be shown. The quick way is for regular minima: the
// Hessian is positive definite, the Newton step is tiny, and the Hessian also predicts the gradient at a distance far
// greater than that step, which it does not at x^3 near 0 or exp(-x) far out. Anywhere else the function itself is
// asked, along rays (see probe.go). Whatever lower point turns up, the search goes on from there.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

const (
	maxEscapes = 40   // lower points found by probing
	testShare  = 1e-6 // of the point's scale: the distance at which the Hessian is tested
	roomShare  = 1e-3 // of an entry's distance to a limit of the domain: the most that it moves in that test
)

// Minimize takes steps until it has reached a minimum or found out why there is none to reach.
func (s *Search) Minimize(ctx context.Context) Outcome {
	outcome := moved
	for escapes := 0; outcome == moved; escapes++ {
		if outcome = s.Settle(ctx); outcome == Settled {
			outcome = s.examine(ctx)
		}
		switch {
		case ctx.Err() != nil:
			return Interrupted
		case outcome == moved && escapes == maxEscapes:
			outcome = Stuck
		case outcome == moved && s.MaxSteps > 0 && s.Steps >= s.MaxSteps:
			outcome = OutOfSteps
		}
	}
	if (outcome == Stuck || outcome == OutOfSteps) && s.headsOutward() {
		return Limit
	}
	return outcome
}

// examine says what kind of place the search has settled at, or moves to a lower one.
func (s *Search) examine(ctx context.Context) Outcome {
	if !number.IsFinite(s.Value) {
		return Stuck
	}
	s.roundToZero(1e-14)
	regular := s.isUsable(&s.Point) && s.isRegular(ctx)
	if regular && !s.Rough {
		return Minimum
	}
	if !regular {
		s.roundToZero(1e-4)
	}
	p := newProber(ctx, s)
	if p.findsLower(ctx) {
		return s.accept(stale)
	}
	verdict := Minimum
	if !regular {
		verdict = p.verdict()
	}
	if verdict == Minimum && p.fallsAfterKick(ctx) {
		return s.accept(stale)
	}
	return verdict
}

// roundToZero clears the entries that have shrunk to a share of their largest size, unless that does any harm.
func (s *Search) roundToZero(share float64) {
	changed := false
	for i, x := range s.X {
		if s.trial.X[i] = x; x != 0 && math.Abs(x) <= share*s.peak[i] {
			s.trial.X[i], changed = 0, true
		}
	}
	if !changed {
		return
	}
	s.clamp(s.trial.X)
	if s.evaluate(&s.trial); !(s.trial.Value <= s.Value) || s.problem.CrossesPole(s.X, s.trial.X) {
		return
	}
	s.metric.free(s.scratch, s.trial.G)
	if s.trial.Value < s.Value || !(s.metric.slope(s.scratch) > s.metric.slope(s.slope)) {
		s.Point, s.trial, s.age, s.noise = s.trial, s.Point, stale, 0
	}
}

// survey brings the model up to date, with weights that owe nothing to earlier points.
// It leaves entries pinned only where the slope that holds them is more than rounding.
func (s *Search) survey() {
	if s.age == estimated {
		s.age = stale
	}
	s.metric.reset()
	s.refresh()
	for i, pinned := range s.metric.pinned {
		if pinned && s.bounds.box.Lo[i] < s.bounds.box.Hi[i] &&
			math.Abs(s.G[i]) < 1e-12*s.metric.weight[i]*math.Abs(s.X[i]) {
			s.metric.pinned[i] = false
		}
	}
}

// isRegular reports whether the point is a minimum at which the Hessian is positive definite.
func (s *Search) isRegular(ctx context.Context) bool {
	s.survey()
	if s.model.prepare(ctx, &s.metric, 0); !s.model.solve(ctx, s.p, s.slope) {
		return false
	}
	newton, extent := 0.0, 0.0
	for i, w := range s.metric.weight {
		if !s.metric.pinned[i] {
			newton, extent = max(newton, math.Sqrt(w)*math.Abs(s.p[i])), max(extent, math.Sqrt(w)*math.Abs(s.X[i]))
		}
	}
	if extent == 0 && s.Value == 0 {
		extent = testShare * math.Sqrt(simd.Min(s.metric.weight))
	}
	for _, scale := range []float64{extent, math.Sqrt(math.Abs(s.Value)), extent / 1e4} {
		if 16*newton < testShare*scale && s.curvatureHolds(ctx, testShare*scale) {
			return true
		}
	}
	return false
}

// curvatureHolds moves each free entry by a distance, and reports whether the factored Hessian can tell the move from
// the change of the gradient.
func (s *Search) curvatureHolds(ctx context.Context, distance float64) bool {
	simd.Uniform(s.scratch, 2, 0)
	for i, u := range s.scratch {
		move := math.Copysign(distance*(1+u)/math.Sqrt(s.metric.weight[i]), math.Mod(u*1024, 1)-0.5)
		if s.bounds != nil { // the curvature of log(x) holds only over a share of x
			room := roomShare * min(s.X[i]-s.bounds.domain.Lo[i], s.bounds.domain.Hi[i]-s.X[i])
			if math.Abs(move) > room {
				if move = math.Copysign(room, move); 16*math.Abs(s.p[i]) > room {
					return false
				}
			}
		}
		if s.bounds != nil && !s.bounds.isNear(i, s.X[i]+move) {
			move = -move
		}
		s.p[i] = move
	}
	s.metric.free(s.p, s.p)
	simd.ScaleAdd(s.trial.X, 1, s.p, s.X)
	if s.clamp(s.trial.X); !s.visit(&s.trial) {
		return false
	}
	simd.Sub(s.scratch, s.trial.G, s.G)
	if s.metric.free(s.scratch, s.scratch); !s.model.solve(ctx, s.spare.X, s.scratch) {
		return false
	}
	for i, told := range s.spare.X {
		if move := s.trial.X[i] - s.X[i]; !s.metric.pinned[i] && !(math.Abs(told-move) < 0.1*math.Abs(move)) {
			return false
		}
	}
	return true
}
