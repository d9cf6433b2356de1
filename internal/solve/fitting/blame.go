package fitting

// What the Jacobian or the Hessian cannot say of a singular end, its profiles can: an entry is held at another value,
// and the rest are fitted again.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/ode"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/inference"
)

// maxQuestioned is the most entries that are held one by one.
const maxQuestioned = 24

// A prober compares refits with the end of a fit.
type prober struct {
	on       surface
	x        []float64
	box      bounds.Box
	level    float64 // a rise that counts as none
	stepwise []int   // the entries that say where the model jumps
}

// entries returns those that are worth holding.
func (p *prober) entries() []int {
	entries := slices.DeleteFunc(xslices.Indexes(len(p.x)), func(i int) bool {
		return p.box.Lo[i] == p.box.Hi[i] || slices.Contains(p.stepwise, i)
	})
	return entries[:min(len(entries), maxQuestioned)]
}

// fitsAsWell reports whether the fit is no worse with entry i held at a value.
func (p *prober) fitsAsWell(ctx context.Context, i int, value float64) bool {
	return p.fitsAsWellFrom(ctx, p.x, i, value)
}

func (p *prober) fitsAsWellFrom(ctx context.Context, start []float64, i int, value float64) bool {
	if value < p.box.Lo[i] || value > p.box.Hi[i] {
		return false
	}
	x, allowed := slices.Clone(start), p.on.deviance(ctx, p.x)+p.level
	x[i] = value
	p.box.Clamp(x)
	deviance := p.on.deviance(ctx, x)
	if deviance > allowed {
		p.refit(ctx, x, i, p.level/100)
		deviance = p.on.deviance(ctx, x)
	}
	return deviance <= allowed
}

// refit fits all entries of x but i, whose value may be wild.
func (p *prober) refit(ctx context.Context, x []float64, i int, leastGain float64) {
	ctx, _ = ode.ForGuesses(ctx, 0)
	p.on.hold(ctx, x, i, leastGain)
}

// runaways returns the entries that have gone so far towards infinity, or towards a 0 that they cannot reach, that
// going further does no harm. An entry is none if the nearest of its typical values fits as well.
func (p *prober) runaways(ctx context.Context, typical [][]float64) []int {
	return slices.DeleteFunc(p.entries(), func(i int) bool {
		x := p.x[i]
		if len(typical) == 0 {
			return !p.fitsAsWell(ctx, i, 2*x) && !p.fitsAsWell(ctx, i, x/2) || p.fitsAsWell(ctx, i, 0)
		}
		distance := func(point []float64) float64 { return math.Abs(math.Log(math.Abs(point[i] / x))) }
		nearest := slices.MinFunc(typical, func(a, b []float64) int { return cmp.Compare(distance(a), distance(b)) })
		value, further := math.Copysign(nearest[i], x), 2*x
		if math.Abs(x) < math.Abs(value) {
			further = x / 2
		}
		// The way back may be lost in underflow, so the typical value is also tried with its own companions.
		return !p.fitsAsWell(ctx, i, further) || p.fitsAsWell(ctx, i, 0) || p.fitsAsWell(ctx, i, value) ||
			p.fitsAsWellFrom(ctx, nearest, i, value)
	})
}

// isOnSteepEdge reports whether entry i lies on an edge of the domain where its derivative has no bound, as a does in
// sqrt(a) at 0. The Jacobian promises a tiny standard error there, yet a move of that size changes nothing.
func (p *prober) isOnSteepEdge(ctx context.Context, i int, stdErr, unit float64) bool {
	here := p.on.deviance(ctx, p.x)
	rise := func(move float64) float64 {
		x := slices.Clone(p.x)
		x[i] += move
		return (p.on.deviance(ctx, x) - here) / unit / unit
	}
	up, down := rise(stdErr), rise(-stdErr)
	return math.IsNaN(down) && up < 0.01 || math.IsNaN(up) && down < 0.01
}

// isVague reports whether entry i has a standard error, but one so vast that doubling it seems to change nothing.
func (s *Solution) isVague(i int) bool {
	return s.Root[i] != nil && inference.StdErr(s.Root[i]) > 1e3*math.Abs(s.X[i])
}

// isOnPlateau reports whether entry i can be doubled by itself at no cost, and not because it is as good as 0.
func (p *prober) isOnPlateau(ctx context.Context, i int) bool {
	x := slices.Clone(p.x)
	x[i] *= 2
	return !p.box.Clamp(x) && p.box.Lo[i] < p.x[i] && p.x[i] < p.box.Hi[i] && !p.fitsAsWell(ctx, i, 0) &&
		p.on.deviance(ctx, x) <= p.on.deviance(ctx, p.x)+p.level
}

// explain looks again at a fit that is not a regular minimum. It finds out which entries run away, which have a
// standard error that means nothing, and which of those without one are determined after all.
func (s *Solution) explain(ctx context.Context) {
	if s.prober == nil || s.Outcome >= diagnose.OutOfSteps {
		return
	}
	p, err := s.prober, error(nil)
	if p.on, err = s.newSurface(ctx); err != nil {
		return
	}
	if s.Outcome == diagnose.Minimum { // or so it seems, once the gains on the way to a limit are lost in rounding
		s.Runaways = slices.DeleteFunc(p.entries(), func(i int) bool { return !s.isVague(i) || !p.isOnPlateau(ctx, i) })
		if len(s.Runaways) > 0 {
			s.Outcome = diagnose.Limit
		}
	} else if s.Runaways == nil {
		s.Runaways = p.runaways(ctx, nil)
	}
	if len(s.Runaways) > 0 && (s.Outcome == diagnose.Stuck || s.Outcome == diagnose.Plateau) {
		s.Outcome = diagnose.Limit
	}
	for _, i := range p.entries() {
		switch x := s.X[i]; {
		case s.Outcome != diagnose.Minimum:
		case s.Root[i] != nil && p.isOnSteepEdge(ctx, i, inference.StdErr(s.Root[i]), s.unit),
			s.Root[i] == nil && !p.fitsAsWell(ctx, i, cmp.Or(1.1*x, 0.1)) && !p.fitsAsWell(ctx, i, cmp.Or(0.9*x, -0.1)):
			s.Root[i], s.Singular = nil, append(s.Singular, i)
		}
	}
	if s.Outcome.IsUnbounded() {
		s.keepSettledRoots(ctx)
	}
	s.prober = nil
}

// keepSettledRoots is for a fit that has only a limit. An entry may still settle on the way there, as those of other
// groups do when one runs away. It keeps its standard error if its profile bears that out.
func (s *Solution) keepSettledRoots(ctx context.Context) {
	const share = 0.1 // of a standard error, within which a profile is near its parabola
	p, questioned := s.prober, s.prober.entries()
	isBorneOut := func(i int) bool {
		move, least := share*inference.StdErr(s.Root[i]), math.Inf(1)
		for _, value := range [...]float64{s.X[i] - move, s.X[i] + move} {
			x := slices.Clone(s.X)
			x[i] = value
			isOutside := p.box.Clamp(x)
			if isOutside {
				return false
			}
			p.refit(ctx, x, i, refitGain*s.unit*s.unit)
			least = min(least, (p.on.deviance(ctx, x)-p.on.deviance(ctx, s.X))/(share*s.unit)/(share*s.unit))
		}
		return 0.5 < least && least < 2
	}
	for i, root := range s.Root {
		maySettle := root != nil && s.Outcome != diagnose.Pole && slices.Contains(questioned, i) &&
			!slices.Contains(s.Runaways, i)
		if s.box.Lo[i] < s.box.Hi[i] && (!maySettle || !isBorneOut(i)) {
			s.Root[i] = nil
		}
	}
}
