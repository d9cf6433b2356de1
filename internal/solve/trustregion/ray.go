package trustregion

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// rayEnd is what the function first does along a ray, beyond rounding.
type rayEnd uint8

const (
	rises  rayEnd = iota
	falls         // and the lower point is in trial
	level         // to many times the size of the point
	cutOff        // it is undefined from the very start
	ends          // a bound or the domain ends the ray while it is still level
)

const (
	firstShare = 1e-9 // of an entry's size: the shortest move along a ray, and so the accuracy of a flat minimum
	levelReach = 64   // times the point's scale: a ray that has not risen by then is level
	lastReach  = 1e9
	riseMargin = 1e3 // times the noise
	fallMargin = 8
)

// ray follows p.direction in strides that grow by a factor.
func (p *prober) ray(ctx context.Context, alongValley bool) rayEnd {
	first, unit := p.lengths()
	end, lastRise, risesSeen := ends, 0.0, 0
	p.levelFor = 0
	for t := first; t < lastReach*unit && ctx.Err() == nil; t *= p.stride() {
		simd.ScaleAdd(p.trial.X, t, p.direction, p.X)
		if p.clamp(p.trial.X); t > first && p.isHeldBack(t) {
			break
		}
		if !p.reaches(&p.trial) {
			if t == first {
				return cutOff
			}
			break
		}
		noise := p.noise * (1 + t/unit)
		if alongValley && p.trial.Value-p.Value > -fallMargin*noise && p.trial.Value != p.Value {
			p.returnToFloor(ctx, noise)
		}
		switch rise := p.trial.Value - p.Value; {
		case rise < -fallMargin*noise:
			p.descendRay(ctx, t)
			return falls
		case rise <= riseMargin*noise:
			if lastRise, risesSeen, p.levelFor = 0, 0, t/unit; t >= levelReach*unit {
				end = level
			}
		case end == level:
			return level
		case risesSeen > 0 && rise > 1.5*lastRise || risesSeen == 2: // one rise alone may be rounding
			return rises
		default:
			lastRise, risesSeen = rise, risesSeen+1
		}
	}
	if risesSeen > 0 {
		return rises
	}
	return end
}

func (p *prober) stride() float64 {
	if p.Costly {
		return 32
	}
	return 4
}

// lengths returns the first multiple of the direction to try, and the one that moves an entry by its whole scale.
func (p *prober) lengths() (first, unit float64) {
	first, unit = math.Inf(1), math.Inf(1)
	for i, d := range p.direction {
		if d = math.Abs(d); d > 0 {
			first = min(first, firstShare*(math.Abs(p.X[i])+zeroShare*p.reach(i))/d)
			unit = min(unit, p.reach(i)/d)
		}
	}
	return first, unit
}

// isHeldBack reports whether the bounds keep the trial point from getting any further than at the last stride.
func (p *prober) isHeldBack(t float64) bool {
	if p.bounds == nil {
		return false
	}
	for i, d := range p.direction {
		if last := p.X[i] + t/p.stride()*d; d != 0 && p.bounds.box.Lo[i] <= last && last <= p.bounds.box.Hi[i] &&
			(p.trial.X[i] != p.X[i] || p.X[i]+t*d == p.X[i]) {
			return false
		}
	}
	return true
}

// reaches evaluates a point, and reports whether the function is defined on the way there.
func (p *prober) reaches(at *Point) bool {
	p.evaluate(at)
	return number.IsFinite(at.Value) && !p.problem.CrossesPole(p.X, at.X)
}

// returnToFloor moves the trial point across the ray, by Newton steps with the Hessian at X, so as to follow a bend.
func (p *prober) returnToFloor(ctx context.Context, noise float64) {
	for k := 0; k < p.budget(4) && p.trial.Value > p.Value+noise; k++ {
		if p.metric.free(p.scratch, p.trial.G); !p.model.solve(ctx, p.correction, p.scratch) {
			return
		}
		along := p.metric.dot(p.correction, p.direction) / p.metric.dot(p.direction, p.direction)
		simd.ScaleAdd(p.correction, -along, p.direction, p.correction)
		if maxAbs(p.correction) > 10*max(1, maxAbs(p.trial.X)) { // so far out, cancellation could feign a fall
			return
		}
		simd.Sub(p.spare.X, p.trial.X, p.correction)
		if p.clamp(p.spare.X); !p.reaches(&p.spare) || !(p.spare.Value < p.trial.Value) {
			return
		}
		p.trial, p.spare = p.spare, p.trial
	}
}

// descendRay goes on from the trial point, which lies at t, for as long as the ray falls, up to the point's scale.
func (p *prober) descendRay(ctx context.Context, t float64) {
	_, unit := p.lengths()
	for t *= 4; t <= unit && ctx.Err() == nil; t *= 4 {
		simd.ScaleAdd(p.spare.X, t, p.direction, p.X)
		if p.clamp(p.spare.X); !p.reaches(&p.spare) || !(p.spare.Value < p.trial.Value) {
			return
		}
		p.trial, p.spare = p.spare, p.trial
	}
}

// leadsOutward reports whether the direction takes each entry that it moves away from 0, with no bound ahead.
func (p *prober) leadsOutward() bool {
	for i, d := range p.direction {
		if d != 0 && !(d*p.X[i] > 0 && p.canGrow(i)) {
			return false
		}
	}
	return p.isAxisOrRadial()
}

func (p *prober) isAxisOrRadial() bool {
	moving, radial := 0, true
	for i, d := range p.direction {
		if d != 0 {
			moving++
		}
		radial = radial && d == p.X[i]
	}
	return moving == 1 || radial
}

// inward shrinks the entries that the direction moves towards 0. From far out on a plateau, the strides of a ray
// would leap over the small region where the function changes.
func (p *prober) inward(ctx context.Context) rayEnd {
	for share := 0.5; share > 1e-40 && ctx.Err() == nil; share *= max(1e-2, min(1/math.Sqrt(p.stride()), share*1e3)) {
		for i, d := range p.direction {
			if p.trial.X[i] = p.X[i]; d != 0 {
				p.trial.X[i] *= share
			}
		}
		if p.clamp(p.trial.X); !p.reaches(&p.trial) {
			return ends
		}
		if rise := p.trial.Value - p.Value; rise < -fallMargin*p.noise {
			return falls
		} else if rise > riseMargin*p.noise {
			return rises
		}
	}
	return level
}

// isInTail reports whether the direction changes the argument of a function that rounding has made constant.
func (p *prober) isInTail() bool {
	if p.Saturation == nil {
		return false
	}
	_, unit := p.lengths()
	simd.ScaleAdd(p.spare.X, unit, p.direction, p.X)
	here := p.Saturation(p.X)
	return here > 0 && !(math.Abs(p.Saturation(p.spare.X)-here) <= 1e-6*here)
}

// edgeKind tells a pole from a mere end of the domain, when the direction leads straight out of the domain.
// Each thousandfold approach lowers a logarithm equally, a pole more, and a bounded function far less.
func (p *prober) edgeKind() Outcome {
	first, _ := p.lengths()
	var values [2]float64
	for k, t := range []float64{first, 1e3 * first} {
		simd.ScaleAdd(p.spare.X, -t, p.direction, p.X)
		p.evaluate(&p.spare)
		values[k] = p.spare.Value
	}
	if last := values[0] - p.Value; last > 1e-6*math.Abs(p.Value) && last > 0.5*(values[1]-values[0]) {
		return Pole
	}
	return Edge
}
