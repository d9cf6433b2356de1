package global

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/relax"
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

// examineRelaxed is examine for a box that a constraint may cut.
func (e *examiner) examineRelaxed(ctx context.Context, isLocating bool) bool {
	s, b, r := e.search, e.box, e.relaxer
	defer func() { e.work, r.Work = e.work+r.Work, 0 }()
	enough := e.ceiling - s.aim()
	if isLocating {
		enough = e.ceiling
	}
	if !r.Propagate(b.sides, e.ceiling) || !r.Tighten(ctx, b.sides, s.best.at, e.ceiling, isLocating) ||
		!r.Propagate(b.sides, e.ceiling) {
		return false
	}
	if bound := r.Bound(ctx, b.sides, s.best.at, enough, e.ceiling); bound == inf || !e.raise(bound) {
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

// planRelaxedSplit chooses the variable that is most to blame for the gap of the relaxation, or else the widest.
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
	for i, side := range b.sides {
		switch {
		case shares[i] == 0:
			gains[i] = 0
		case isLocating && b.isResolved:
			gains[i] = side.Width() / s.scale(i, side)
		case b.lower > -inf && blamed > s.aim()/1e3:
		case side.IsBounded() && !s.relaxation.IsCurved(i): // a last resort, since the relaxation is exact in it
			gains[i] = number.Epsilon * shares[i]
		default:
			gains[i] = shares[i]
		}
	}
	b.axis, b.zeros = floats.MaxIdx(gains), s.openExclusive(b)
	if !(gains[b.axis] > 0) {
		b.axis = -1
		return
	}
	side := b.sides[b.axis]
	b.cut, _ = branch.Cut(side, b.lower == -inf)
	// An envelope is exact at a cut, so one near the solution removes it; halfway there keeps the boxes in shape.
	toward := (b.cut + b.hint[b.axis]) / 2
	if side.Lo < toward && toward < side.Hi && b.lower > -inf && side.IsBounded() && !isLocating {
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
