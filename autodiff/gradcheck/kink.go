package gradcheck

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/probe"
)

// The neighbours of a kink lie at 2^-nearBits from it, and those that they are measured against at 2^-farBits.
const (
	nearBits = 400
	farBits  = 200
)

// compareAtKink judges a point where a part of f is not smooth. f may still be differentiable there, as abs(x)^3 is
// at 0. It is taken to be if it is continuous and its derivative closes in on one limit from all sides tried,
// or failing that, if its difference quotients do.
func (c *precise) compareAtKink(x []float64) finding {
	const p = lastPrecision
	if c.in.isOnEdge(x) || c.matchesOneSide(x) {
		return finding{}
	}
	point := balls(decimals(x), p)
	limit := c.in.at(c.truth, c.neighbours(point, nearBits)[0], p)
	if !limit[0].IsUndefined() && slices.ContainsFunc(limit[1:], func(b ball.Ball) bool { return !b.IsReal() }) {
		return finding{outcome: unknown}
	}
	f := c.judge(x, limit[1:], nil, p)
	if !f.isWitness() {
		return finding{}
	}
	limit[0] = c.in.at(c.truth, point, p)[0]
	near, far := c.spread(point, limit, nearBits), c.spread(point, limit, farBits)
	closesIn := near < math.Inf(1) && near <= max(1e-6*far, 1e-200)
	if !closesIn {
		return c.byQuotients(x)
	}
	if f.outcome == differs && math.Abs(f.gap) <= 1e6*near {
		return finding{}
	}
	if math.Abs(f.actual) <= 1e3*near {
		f.actual = 0
	}
	return f
}

// byQuotients judges a point at which f may have a derivative that is no limit of those nearby, as x^2*sin(1/x) has
// at 0. The difference quotients along the axes are its gradient if they account for the change in f in other
// directions too, up to an error that shrinks faster than the step.
func (c *precise) byQuotients(x []float64) finding {
	const p, mostAxes, tolerance = lastPrecision, 16, 1e-30
	if len(x) > mostAxes || !c.in.isGradient() {
		return finding{}
	}
	point := balls(decimals(x), p)
	value := c.in.at(c.truth, point, p)[0]
	change := func(to []ball.Ball) ball.Ball { return p.Sub(c.in.at(c.truth, to, p)[0], value) }
	gradient := make([]ball.Ball, len(x))
	for i := range x {
		moved := slices.Clone(point)
		moved[i] = p.Add(point[i], ball.Float(1).Shift(-nearBits))
		gradient[i] = change(moved).Shift(nearBits)
	}
	for range min(len(x), 3) + 1 {
		for _, neighbour := range c.neighbours(point, farBits) {
			rest := change(neighbour)
			for i := range x {
				rest = p.Sub(rest, p.Mul(gradient[i], p.Sub(neighbour[i], point[i])))
			}
			if lo, hi := rest.Shift(farBits).Bounds(); !(max(-lo, hi) <= tolerance) {
				return finding{}
			}
		}
	}
	f := c.judge(x, gradient[c.in.offsets[c.variable]:c.in.offsets[c.variable+1]], nil, p)
	if !f.isWitness() || f.outcome == differs && math.Abs(f.gap) <= 1e6*tolerance {
		return finding{}
	}
	f.actual = probe.Near(f.actual, tolerance)
	return f
}

// hidesFlaw reports whether the claim may have a pole or a jump, and f none, at a root that no decimal hits.
func (c *precise) hidesFlaw(root []float64) bool {
	step := probe.RootStep * max(floats.Norm(root, math.Inf(1)), 1)
	nearest, around := make([]float64, len(root)), make([]interval.Interval, len(root))
	for i, x := range root {
		nearest[i], around[i] = probe.Near(x, step), interval.Interval{Lo: x - step, Hi: x + step}
	}
	isFlawed := func(r interval.Range) bool {
		return r.Grade < interval.Defined || r.Grade < interval.Continuous && r.Width() > 1e-6*max(1, r.Mag())
	}
	return !c.in.isOnEdge(root) && !isRough(c.truthGrades.Over(around)[0]) &&
		slices.ContainsFunc(c.claimGrades.Over(around), isFlawed) &&
		!slices.ContainsFunc(c.claimGrades.Over(boxAround(decimals(nearest))), isRough)
}

// matchesOneSide is a cheap test that the claim at a kink is the derivative just beside it, and so is no witness.
func (c *precise) matchesOneSide(x []float64) bool {
	const p, bits = dataPrecision, 100
	point := balls(decimals(x), p)
	claimed := c.claimAt(x, p)
	for _, neighbour := range c.neighbours(point, bits) {
		if slices.EqualFunc(claimed, c.in.at(c.truth, neighbour, p)[1:], func(a, b ball.Ball) bool {
			lo, hi := p.Sub(a, b).Bounds()
			return max(-lo, hi) <= 1e-20*max(1, math.Abs(b.Float64()))
		}) {
			return true
		}
	}
	return false
}

// spread returns how far f and its derivative are from limit at neighbours of a point: NaN if one is undefined.
func (c *precise) spread(point, limit []ball.Ball, bits int) float64 {
	spread := 0.0
	for range min(len(point), 3) {
		for _, neighbour := range c.neighbours(point, bits) {
			for i, value := range c.in.at(c.truth, neighbour, lastPrecision) {
				lo, hi := lastPrecision.Sub(value, limit[i]).Bounds()
				spread = max(spread, -lo, hi)
			}
		}
	}
	return spread
}

// neighbours returns two points about 2^-bits from one, on opposite sides and at unequal distances.
func (c *precise) neighbours(point []ball.Ball, bits int) [2][]ball.Ball {
	ahead, behind := make([]ball.Ball, len(point)), make([]ball.Ball, len(point))
	for i, x := range point {
		step := ball.Float(c.in.random.NormFloat64()).Shift(-bits)
		ahead[i], behind[i] = lastPrecision.Add(x, step), lastPrecision.Sub(x, step.Shift(1))
	}
	return [2][]ball.Ball{ahead, behind}
}
