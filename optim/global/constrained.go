package global

import (
	"context"
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/relax"
	"gdsh/optim"
)

// Under constraints the search is spatial branch and bound (Smith and Pantelides, 1999). A box is shrunk by
// propagating the constraints, bounded by a linear relaxation, and split along the variable that the relaxation
// blames most for its gap. Derivatives count only in a box that lies strictly inside all constraints.

// constrainedModel holds what a part with constraints needs beside its tapes.
type constrainedModel struct {
	relaxation *relax.Problem
	gaps       tape                // of the constraints
	allowed    []interval.Interval // for each gap
	exclusive  [][]int             // sets of variables whose product must be 0
	subjectTo  []*autodiff.Func
	feasible   branch.Box // holds all feasible points, and sets the scale of each variable
	variation  float64    // of the function over that box
	promising  branch.Box // holds those that beat the first point found
}

func newConstrainedModel(ctx context.Context, p part, value tape) (*constrainedModel, error) {
	m, vars := &constrainedModel{feasible: slices.Clone(p.region.outer)}, p.f.Params()
	var gaps, inequalities, equalities []*graph.Node
	for _, c := range p.constraints {
		gaps = append(gaps, c.Gap)
		if c.Relation == op.Equal {
			equalities, m.allowed = append(equalities, c.Gap), append(m.allowed, interval.Point(0))
			m.noteExclusive(c.Gap, vars)
		} else {
			c.Relation = op.LessEq
			inequalities, m.allowed = append(inequalities, c.Gap), append(m.allowed, interval.Interval{Lo: -inf})
		}
		if c.Gap.HasVar() {
			m.subjectTo = append(m.subjectTo, (*autodiff.Func)(graph.NewFunction(vars, c.Holds(), nil)))
		}
	}
	t, err := enclose.Compile(vars, gaps, nil)
	if err != nil {
		return nil, err
	}
	m.gaps = tape{t, t.Cost()}
	m.relaxation, err = relax.New(ctx, vars, p.f.Body(), inequalities, equalities, p.f.Guards())
	if err == nil && !m.relaxation.NewRelaxer().Propagate(m.feasible, inf) {
		m.feasible = p.region.outer
	}
	m.promising, m.variation = m.feasible, value.NewEvaluator().Over(m.feasible)[0].Known().Width()
	return m, err
}

func (m *constrainedModel) noteExclusive(zero *graph.Node, vars []*graph.Node) {
	_, factors := graph.Coefficient(zero)
	positions := xslices.Map(factors, func(factor *graph.Node) int { return slices.IndexFunc(vars, factor.Same) })
	if len(positions) > 1 && !slices.Contains(positions, -1) {
		m.exclusive = append(m.exclusive, positions)
	}
}

// isInside reports whether all points of a box, and so all those near it, meet the constraints.
func (e *examiner) isInside(sides branch.Box) bool {
	return e.relaxer == nil ||
		slices.EqualFunc(e.over(e.gaps, sides), e.search.allowed, func(gap interval.Range, to interval.Interval) bool {
			return gap.Grade >= interval.Continuous && gap.Hi < 0 && to.Lo < 0
		})
}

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
	violation := e.violation(e.around)
	if violation == 0 {
		return value
	}
	for _, reach := range [...]float64{rounding, Feasibility / 1e4, Feasibility / 1e2, Feasibility} {
		for i, v := range x {
			distance := reach * e.search.region.scale(i, interval.Point(v))
			e.around[i] = interval.Interval{Lo: v - distance, Hi: v + distance}.Intersect(e.search.region.outer[i])
		}
		if e.violation(e.around) == 0 {
			return value.Hull(e.over(e.value, e.around)[0].Interval)
		}
		if violation > Feasibility {
			break
		}
	}
	return interval.Entire()
}

// examineRelaxed is examine for a box that a constraint may cut.
func (e *examiner) examineRelaxed(isLocating bool) bool {
	s, b, r := e.search, e.box, e.relaxer
	defer func() { e.work, r.Work = e.work+r.Work, 0 }()
	enough := e.ceiling - s.aim()
	if isLocating {
		enough = e.ceiling
	}
	if !r.Propagate(b.sides, e.ceiling) {
		return false
	}
	b.untilTightening--
	if b.untilTightening < 0 || !b.sides.IsBounded() {
		copy(e.before, b.sides)
		if !r.Tighten(b.sides, s.best.at, e.ceiling) || !r.Propagate(b.sides, e.ceiling) {
			return false
		}
		if !b.sides.HasShrunk(e.before) {
			b.untilTightening = tighteningPeriod
		}
	}
	if bound := r.Bound(b.sides, s.best.at, enough, e.ceiling); bound == inf || !e.raise(bound) {
		return false
	}
	if !b.sides.IsBounded() && !e.testValues() {
		return false
	}
	b.hint = slices.Clone(r.Solution())
	for i, side := range b.sides {
		b.hint[i] = min(max(b.hint[i], side.Lo), side.Hi)
	}
	copy(e.x, b.hint)
	e.try(e.x)
	e.planRelaxedSplit(isLocating)
	return true
}

// tighteningPeriod is how many splits pass before each side gets programs of its own again, once they gained little.
const tighteningPeriod = 8

func (e *examiner) planRelaxedSplit(isLocating bool) {
	s, b := e.search, e.box
	shares, gains := make([]float64, len(b.sides)), make([]float64, len(b.sides))
	for i, side := range b.sides {
		if _, ok := branch.Cut(side, false); ok {
			shares[i] = branch.Share(side, s.promising[i])
		}
	}
	e.relaxer.Blame(gains, shares)
	blamed := slices.Max(gains)
	b.isResolved = blamed <= s.aim()
	if isLocating && b.isResolved || b.lower == -inf || !(blamed > s.aim()/1e3) {
		for i, side := range b.sides {
			gains[i] = shares[i]
			if isLocating {
				gains[i] = op.Truth(shares[i] > 0) * min(side.Width()/s.scale(i, side), math.MaxFloat64)
			} else if side.IsBounded() && !s.relaxation.IsCurved(i) {
				gains[i] = 0
			}
		}
	}
	b.axis, b.zeros = slices.Index(gains, slices.Max(gains)), s.openExclusive(b)
	if b.axis < 0 || gains[b.axis] == 0 {
		b.axis = -1
		return
	}
	side := b.sides[b.axis]
	b.cut, _ = branch.Cut(side, b.lower == -inf)
	if toward := (b.cut + b.hint[b.axis]) / 2; side.Lo < toward && toward < side.Hi && b.lower > -inf &&
		side.IsBounded() && !isLocating {
		b.cut = toward
	}
}

// openExclusive returns the variables of the product that must be 0 and is furthest from it at the box's hint.
func (s *search) openExclusive(b *box) (open []int) {
	furthest := 0.0
	for _, set := range s.exclusive {
		product := 1.0
		for _, i := range set {
			product *= math.Abs(b.hint[i])
		}
		isOpen := !slices.ContainsFunc(set, func(i int) bool { return b.sides[i] == interval.Point(0) })
		if isOpen && (product > furthest || open == nil && b.lower == -inf) {
			open, furthest = set, product
		}
	}
	return open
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
