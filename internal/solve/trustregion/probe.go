package trustregion

// Where the Hessian settles nothing, the function is followed along rays from the point: the Newton direction, the
// flat directions of the Hessian, the way the search came, and the axes. The point is a minimum if it is stationary
// and every ray rises or stays level. A level ray must be level in truth, as where only a sum of variables matters,
// and not by rounding, as far out on exp(-x). A smooth function cannot be level on one side of a point only, and it
// is suspect when a ray leads through the tail of an exponential.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

const (
	flatShift   = 1e-10 // curvature below this share of the weights is flat
	valleyShift = 1e-5  // damps the steps back to the floor of a valley
	maxAxes     = 64
)

// prober examines the neighbourhood of the point of a search.
type prober struct {
	*Search
	noise      float64
	stationary bool
	levelFor   float64 // the share of the point's scale over which the last ray was level
	findings   map[Outcome]bool

	direction, flat, correction []float64
}

func newProber(ctx context.Context, s *Search) *prober {
	p := &prober{Search: s, findings: map[Outcome]bool{}}
	vectors(len(s.X), &p.direction, &p.flat, &p.correction)
	s.survey()
	p.noise = s.measureNoise()
	// Curvature that is tiny beside that of other entries counts as flat, so its weight must not be as tiny.
	stiffest, granularity := 0.0, 0.0
	s.model.sizes(s.scratch)
	for i, size := range s.scratch {
		if !number.IsFinite(s.slope[i]) { // a cusp, which only the rays along the axes can judge
			s.metric.pinned[i], s.slope[i], s.metric.weight[i] = true, 0, 1
		}
		if ulp := 4 * number.Epsilon * s.X[i]; !s.metric.pinned[i] {
			stiffest = max(stiffest, size*s.reach(i)*s.reach(i))
			granularity += size * ulp * ulp
		}
	}
	for i, w := range s.metric.weight {
		s.metric.weight[i] = max(w, 1e-12*stiffest/s.reach(i)/s.reach(i))
	}
	p.findings[Pole] = p.isInFunnel()
	if p.isResolved() {
		p.noise += granularity
	} else {
		p.findings[Stuck] = true
	}
	p.stationary = p.isStationary(ctx)
	return p
}

// isResolved reports whether the curvature holds over the last digits of the point, as that of sin(x) at 1e20 does not.
func (p *prober) isResolved() bool {
	for _, share := range []float64{1e-12, -1e-12} {
		simd.Uniform(p.p, 1, 0)
		for i, x := range p.X {
			p.trial.X[i] = x * (1 + share*(0.5+p.p[i]))
		}
		p.clamp(p.trial.X)
		p.evaluate(&p.trial)
		simd.Sub(p.p, p.trial.X, p.X)
		simd.Sub(p.flat, p.trial.G, p.G)
		p.model.times(p.correction, p.p)
		holds := true
		for i, expected := range p.correction {
			if !p.metric.pinned[i] && math.Abs(expected*p.p[i]) > riseMargin*p.noise {
				holds = holds && math.Abs(expected) <= 10*math.Abs(p.flat[i])
			}
		}
		if holds {
			return true
		}
	}
	return false
}

// isInFunnel reports whether the point lies as near to a pole as its digits allow, as for log(x^2 + y^2), where rays
// would step over the pole. Then its last digits move the value by much, and larger moves not by much more.
func (p *prober) isInFunnel() bool {
	const further = 1e4
	effect := 0.0
	for i, x := range p.X {
		last := 4 * number.Epsilon * math.Abs(x)
		if math.Abs(x) < 1e-12*p.peak[i] {
			last = math.Abs(x)
		}
		effect += math.Abs(p.slope[i]) * last
		if p.trial.X[i] = x; p.slope[i] != 0 {
			p.trial.X[i] += math.Copysign(further*last, p.slope[i])
		}
	}
	if !(effect > 1e-4*(math.Abs(p.Value)+math.Abs(p.startValue))) || p.headsOutward() {
		return false
	}
	p.clamp(p.trial.X)
	p.evaluate(&p.trial)
	return p.trial.Value-p.Value < further/100*effect
}

// isStationary reports whether the gradient promises no more than rounding. It leaves a way down in p.direction.
func (p *prober) isStationary(ctx context.Context) bool {
	p.model.prepare(ctx, &p.metric, flatShift)
	newton := p.direction
	if !p.model.solve(ctx, p.direction, p.slope) {
		newton = p.flat
		simd.Div(newton, p.slope, p.metric.weight)
	}
	return simd.Dot(newton, p.slope) <= 1e3*p.noise || p.shareOf(newton) <= 1e-9
}

// findsLower follows all rays, until one leads to a lower point, which it leaves in p.trial.
func (p *prober) findsLower(ctx context.Context) bool {
	if p.line(ctx, true) {
		return true
	}
	for k := range p.budget(min(2*len(p.X), 16)) {
		if p.chooseFlat(ctx, k); p.line(ctx, true) {
			return true
		}
	}
	simd.Div(p.direction, p.slope, p.metric.weight)
	if p.line(ctx, false) {
		return true
	}
	if simd.Sub(p.direction, p.X, p.start); p.line(ctx, true) {
		return true
	}
	if copy(p.direction, p.X); p.line(ctx, false) {
		return true
	}
	for _, i := range p.weakestAxes() {
		clear(p.direction)
		if p.direction[i] = 1; p.line(ctx, false) {
			return true
		}
	}
	return p.fallsBetweenCusps(ctx)
}

// budget cuts a number of rays down for a costly function.
func (p *prober) budget(rays int) int {
	if p.Costly {
		return min(rays, 2)
	}
	return rays
}

// chooseFlat sets p.direction to a random one, from which inverse iteration has removed the curved parts.
func (p *prober) chooseFlat(ctx context.Context, k int) {
	simd.Uniform(p.direction, uint64(3+k), 0)
	for i, u := range p.direction {
		p.direction[i] = (u - 0.5) / math.Sqrt(p.metric.weight[i])
		if p.bounds != nil && (p.X[i] == p.bounds.box.Lo[i] || p.X[i] == p.bounds.box.Hi[i]) && k%2 == 0 {
			p.direction[i] = math.Abs(p.direction[i])
			if p.X[i] == p.bounds.box.Hi[i] {
				p.direction[i] *= -1
			}
		}
	}
	p.metric.free(p.direction, p.direction)
	p.model.prepare(ctx, &p.metric, flatShift)
	for range 2 {
		for i, w := range p.metric.weight {
			p.correction[i] = flatShift * w * p.direction[i]
		}
		// A direction of negative curvature is tried once. Bounds may block it but not a random one.
		definite := p.model.solve(ctx, p.flat, p.correction)
		if definite || k == 0 {
			copy(p.direction, p.flat)
		}
		if !definite {
			return
		}
	}
}

// weakestAxes returns the entries that move the function least, and those at a cusp.
func (p *prober) weakestAxes() []int {
	axes := make([]int, len(p.X))
	for i := range axes {
		axes[i] = i
	}
	strength := func(i int) float64 {
		if !number.IsFinite(p.G[i]) {
			return 0
		}
		return (p.metric.weight[i]*p.reach(i) + math.Abs(p.G[i])) * p.reach(i)
	}
	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(strength(i), strength(j)) })
	return axes[:p.budget(min(len(axes), maxAxes))]
}

// line follows p.direction both ways, and notes what speaks against a minimum.
func (p *prober) line(ctx context.Context, alongValley bool) (lower bool) {
	if alongValley {
		p.model.prepare(ctx, &p.metric, valleyShift)
	}
	var sides [2]rayEnd
	for side := range sides {
		simd.Affine(p.direction, p.direction, -1, 0)
		switch sides[side] = p.ray(ctx, alongValley); sides[side] {
		case falls:
			return true
		case cutOff:
			p.findings[p.edgeKind()] = true
		case level:
			if p.leadsOutward() {
				inward := p.inward(ctx)
				if inward == falls {
					return true
				}
				p.findings[Limit] = p.findings[Limit] || inward == rises && !p.Piecewise
			}
		}
		if p.levelFor > 1e-2 && p.isInTail() {
			p.findings[Plateau] = true
			onward := simd.Dot(p.direction, p.X) > max(0, simd.Dot(p.direction, p.start))
			p.findings[Limit] = p.findings[Limit] || onward && p.growth() > 0
		}
	}
	if !p.Piecewise && !p.isBentByBounds() && (sides == [2]rayEnd{level, rises} || sides == [2]rayEnd{rises, level}) {
		p.findings[Plateau] = true
		p.findings[Limit] = p.findings[Limit] || p.growth() > 2
	}
	return false
}

// isBentByBounds reports whether the direction moves an entry that is on a bound, so that its two sides differ.
func (p *prober) isBentByBounds() bool {
	for i, d := range p.direction {
		if d != 0 && p.bounds != nil && (p.X[i] == p.bounds.box.Lo[i] || p.X[i] == p.bounds.box.Hi[i]) {
			return true
		}
	}
	return false
}

// verdict sums up the findings when no ray has led lower.
func (p *prober) verdict() Outcome {
	for _, outcome := range []Outcome{Pole, Edge, Limit, Plateau, Stuck} {
		if p.findings[outcome] {
			return outcome
		}
	}
	// With one variable, the two rays are all the ways there are.
	if p.hasDrifted() || !p.stationary && len(p.X) > 1 {
		return Stuck
	}
	return Minimum
}
