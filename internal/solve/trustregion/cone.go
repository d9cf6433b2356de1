package trustregion

// At a point that is flat or not smooth, the ways down may fill only a cone between the rays that probe.go follows.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

const (
	cuspRays      = 8
	maxKicks      = 8
	kickedEntries = 64   // over all kicks, unless there are only two
	kickShare     = 1e-3 // of the scale of each entry
	kickSteps     = 12
)

// fallsBetweenCusps moves all entries at once whose slopes are not finite: -x^0.3*y^0.7 is 0 along both axes.
// The first ray leads away from the bounds, and the others have random signs.
func (p *prober) fallsBetweenCusps(ctx context.Context) bool {
	for k := 0; k < p.budget(cuspRays) && len(p.X) > 1 && !p.isUsable(&p.Point); k++ {
		simd.Uniform(p.direction, uint64(k), 0)
		for i, u := range p.direction {
			move := p.reach(i)
			if k > 0 && u < 0.5 || p.bounds != nil && p.X[i] == p.bounds.box.Hi[i] {
				move = -move
			}
			if p.direction[i] = move; number.IsFinite(p.G[i]) {
				p.direction[i] = 0
			}
		}
		if p.line(ctx, false) {
			return true
		}
	}
	return false
}

// fallsAfterKick searches briefly from a few points nearby, and leaves in p.trial a lower one that it reaches.
// Where several directions are flat, the way down may be a cone too narrow for a ray to hit, as between the axes of
// x^4 + y^4 - 2.01*x^2*y^2. Away from the point, the curvature shows it. A kink that opens
// downwards is hidden likewise, by the envelope that stands for it.
func (p *prober) fallsAfterKick(ctx context.Context) bool {
	if len(p.X) == 1 && !p.Rough || p.Costly {
		return false
	}
	for k := range max(2, min(maxKicks, kickedEntries/len(p.X))) {
		simd.Uniform(p.direction, uint64(k/2), 0) // in opposite pairs, so that each entry is tried on both sides
		for i, u := range p.direction {
			move := kickShare * p.reach(i) * (2*u - 1) * float64(1-k%2*2)
			if p.trial.X[i] = p.X[i] + move; p.bounds != nil && !p.bounds.isNear(i, p.trial.X[i]) {
				p.trial.X[i] = p.X[i] - move
			}
		}
		if p.clamp(p.trial.X); !p.visit(&p.trial) {
			continue
		}
		brief := Options{Box: p.Box, Domain: p.Domain, MaxSteps: kickSteps, Piecewise: p.Piecewise}
		nearby := New(p.problem, p.trial.X, brief)
		nearby.Settle(ctx)
		// The kick itself gives a scale, by which to ignore what rounding gains where the value is 0.
		if fall := p.Value - nearby.Value; fall > 1e-6*math.Abs(p.trial.Value-p.Value) &&
			fall > riseMargin*max(p.noise, nearby.measureNoise()) {
			p.trial = nearby.Point
			return true
		}
	}
	return false
}
