package global

import (
	"context"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/scalar"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
	"gdsh/optim"
)

// Points under constraints: which count as feasible, and what local searches show of the places that are left.

// violation returns the most by which a constraint is certainly missed in all of a box.
func (e *examiner) violation(sides branch.Box) (worst float64) {
	for i, gap := range e.over(e.gaps, sides) {
		if gap.IsEmpty() || gap.Grade == interval.Defined { // beside a jump, no miss is a small one
			return inf
		}
		worst = max(worst, gap.Lo, e.search.allowed[i].Lo-gap.Hi)
	}
	return worst
}

// valueIfFeasible encloses the function at e.around and as far beside it as the constraints may first be met, so that
// a small miss cannot buy a much lower value. It is the whole line unless both the miss and that distance are small.
func (e *examiner) valueIfFeasible(x []float64, value interval.Interval) interval.Interval {
	const rounding = 4 * number.Epsilon
	const margin = 100 // meeting all constraints at once may take a longer step than meeting each
	violation := e.violation(e.around)
	if violation == 0 {
		return value
	}
	for _, reach := range [...]float64{rounding, Feasibility / 1e4, Feasibility / 1e2, Feasibility} {
		if e.violation(e.search.beside(x, reach)) == 0 {
			return value.Hull(e.over(e.value, e.search.beside(x, min(margin*reach, 10*Feasibility)))[0].Interval)
		}
		if violation > Feasibility {
			break
		}
	}
	return interval.Entire()
}

// beside returns the part of the region in a neighbourhood of x.
func (s *search) beside(x []float64, reach float64) branch.Box {
	sides := branch.Box(s.neighbourhood(x, reach))
	sides.Confine(s.region.outer)
	return sides
}

// descendWithin returns where the local solver for constraints ends from x, kept in a box.
func (s *search) descendWithin(ctx context.Context, x []float64, sides branch.Box) []float64 {
	over := xslices.Map(sides, func(side interval.Interval) optim.Range { return optim.Range(side) })
	run, err := optim.Minimize(ctx, (*autodiff.Func)(s.f),
		optim.MinimizeOptions{From: x, Over: over, SubjectTo: s.subjectTo, MaxSteps: maxDescentSteps})
	if err != nil {
		return x
	}
	s.budget.Spend(run.Steps * (s.firstOrder.cost + s.gaps.cost) * len(x))
	return run.At
}

// hasOneMinimizer reports whether the function is strictly convex, on a set that linear constraints make convex.
func (s *search) hasOneMinimizer() bool {
	isCurved := func(c scalar.Constraint) bool { return !analysis.AreAffine(c.Gap)[0] }
	if !s.isConstrained() || s.hessian.Tape == nil || slices.ContainsFunc(s.constraints, isCurved) {
		return false
	}
	e, n := s.examiners[0], len(s.entries)
	isSmooth, lower := e.value.Over(s.feasible)[0].Grade == interval.Smooth, e.hessian.Over(s.feasible)
	hessian := make([]interval.Interval, n*n)
	for k := range hessian {
		hessian[k] = lower[branch.Triangle(k/n, k%n)].Known()
	}
	return isSmooth && s.feasible.IsBounded() && branch.Box(hessian).IsBounded() &&
		branch.DefinitenessOf(hessian, n) == branch.Definite
}

// risesInward reports whether the least value near the finite end of an unbounded side is above that at x.
func (s *search) risesInward(ctx context.Context, x []float64, sides branch.Box) bool {
	near := slices.Clone(s.region.given)
	for i, side := range sides {
		if reach := max(1, 2*side.Mig()); !side.IsBounded() {
			near[i] = side.Intersect(interval.Interval{Lo: -reach, Hi: reach})
		}
	}
	start := xslices.Map(near, interval.Interval.Mid)
	return s.evaluate(s.descendWithin(ctx, start, near)).value.Lo > s.evaluate(x).value.Hi
}

// isLevel reports whether the function is as low in an outer quarter of a cluster as at its point. Far from 0 that
// tells an edge of minimizers from the surroundings of one, which are as narrow in relative terms.
func (s *search) isLevel(ctx context.Context, c cluster) bool {
	if !s.isConstrained() || !c.hull.IsBounded() {
		return false
	}
	level := c.value.Hi + (s.ceiling()-s.best.value.Hi)/100
	for i, side := range c.hull {
		if side.Width() <= isolatedWidth*s.scale(i, interval.Point(0)) {
			continue
		}
		quarter := slices.Clone(s.region.given)
		quarter[i] = interval.Interval{Lo: side.Lo, Hi: side.Lo + side.Width()/4}
		if c.at[i] < side.Mid() {
			quarter[i] = interval.Interval{Lo: side.Hi - side.Width()/4, Hi: side.Hi}
		}
		if s.evaluate(s.descendWithin(ctx, c.at, quarter)).value.Hi <= level {
			return true
		}
	}
	return false
}
