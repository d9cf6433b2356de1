package roots

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// A point is classified by the signs that f - f(point) takes among the feasible points as near as one likes.
// The multipliers and the Hessian show most. Where the Hessian is singular, a sign is shown to occur by the first
// derivative that is not 0 along some curve, and to be the only one by the values of f on a box around the point.

const bothSigns = algebra.Negative | algebra.Positive

func (l *landscape) classify(s *solver, c candidate) Kind {
	seen, isAll := l.bySecondOrder(c)
	if !isAll && seen != bothSigns && c.isRegular {
		seen |= l.alongCurves(c, seen)
	}
	if !isAll && seen != bothSigns {
		s.budget.Attempt(s.budget.Left()/4, func() { seen, isAll = l.bySurroundings(s, c, seen) })
	}
	switch {
	case seen == bothSigns:
		return Saddle
	case isAll && seen == algebra.Positive:
		return Minimum
	case isAll && seen == algebra.Negative:
		return Maximum
	}
	return Undecided
}

// around encloses formulas, within the domain of f, over a box that has the point in its interior.
func (l *landscape) around(c candidate, formulas []*graph.Node) []interval.Range {
	tape, err := enclose.Compile(c.vars, branch.Unrounded(formulas), l.f.Guards())
	if err != nil {
		return slices.Repeat([]interval.Range{{Interval: interval.Entire(), Grade: interval.Partial}}, len(formulas))
	}
	return tape.NewEvaluator().Over(inflated(c.at, 0))
}

// bordered returns the Hessian of the Lagrangian, bordered by the gradients of the active constraints, and its size.
func (l *landscape) bordered(c candidate) ([]interval.Interval, int) {
	lagrangian := l.f.Body()
	for k, i := range c.active {
		lagrangian = graph.Sub(lagrangian, graph.Mul(c.vars[l.f.Len()+k], l.constraints[i].Gap))
	}
	formulas := []*graph.Node{lagrangian}
	gradient, err := derive.Gradient(c.ctx, lagrangian, c.vars)
	for i := 0; err == nil && i < len(gradient); i++ {
		var row []*graph.Node
		row, err = derive.Gradient(c.ctx, gradient[i], c.vars)
		formulas = append(formulas, row...)
	}
	values := l.around(c, formulas)
	if err != nil || values[0].Grade < interval.Smooth {
		return nil, 0
	}
	return xslices.Map(values[1:], interval.Range.Known), len(c.vars)
}

// bySecondOrder returns signs that occur, and whether no other does. The bordered Hessian has a positive and a
// negative eigenvalue for each constraint, and beyond those the inertia of the Hessian along the constraints.
func (l *landscape) bySecondOrder(c candidate) (seen algebra.Signs, isAll bool) {
	if !c.isRegular {
		return 0, false
	}
	matrix, size := l.bordered(c)
	if matrix == nil {
		return 0, false
	}
	positive, negative := branch.Inertia(c.ctx, matrix, size)
	isAll = positive+negative == size
	if c.isContinuum && len(c.active) == 0 && len(c.equations) < len(c.unknowns) { // f is constant along it (Bott)
		isAll = positive+negative == size-c.freedom()
	}
	if positive > len(c.active) {
		seen |= algebra.Positive
	}
	if negative > len(c.active) {
		seen |= algebra.Negative
	}
	for _, signs := range l.multiplierSigns(c) { // a step inside changes f by minus the multiplier
		if signs == algebra.Negative || signs == algebra.Positive {
			seen |= bothSigns &^ signs
		} else {
			isAll = false
		}
	}
	return seen, isAll
}

// bySurroundings uses that a continuous function is least in a box at a critical point or on a face. So if the point
// is the only critical one there, and f is higher on all faces, it is a minimum. On a line f is monotone on each side.
func (l *landscape) bySurroundings(s *solver, c candidate, seen algebra.Signs) (algebra.Signs, bool) {
	value := c.withExact(c.own(l.f.Body()))
	rise, domain := graph.Sub(l.f.Body(), value), s.domain(system{guards: l.f.Guards()})
	switch {
	case !value.IsClosed() || rise.IsZero():
	case domain.Implies(c.ctx, graph.Guard{Need: graph.NeedNonNegative, Arg: rise}):
		return algebra.Positive, true
	case domain.Implies(c.ctx, graph.Guard{Need: graph.NeedNonNegative, Arg: graph.Opposite(rise)}):
		return algebra.Negative, true
	}
	level, n := c.enclose(c.own(l.f.Body())), l.f.Len()
	for radius := 0.5; radius > 1e-6 && !c.isContinuum && level.IsBounded() && s.budget.Err() == nil; radius /= 8 {
		near := &solver{ctx: s.ctx, budget: s.budget, vars: s.vars, periods: make([]*graph.Node, n)}
		for _, side := range c.at[:n] {
			near.box = append(near.box, side.Add(interval.Interval{Lo: -radius, Hi: radius}))
		}
		if !l.isContinuous(near.box) {
			continue
		}
		if found := l.candidates(near); len(found) != 1 || found[0].isContinuum || len(near.doubts) > 0 {
			continue
		}
		onFaces := l.signsOnFaces(near, level)
		isLine := n == 1 && len(l.constraints) == 0
		if onFaces == algebra.Positive || onFaces == algebra.Negative || isLine && onFaces == bothSigns {
			return onFaces, true
		}
	}
	return seen, false
}

func (l *landscape) isContinuous(b branch.Box) bool {
	formulas := []*graph.Node{l.f.Body()}
	for _, c := range l.constraints {
		formulas = append(formulas, c.Gap)
	}
	tape, err := enclose.Compile(l.f.Params(), formulas, l.f.Guards())
	return err == nil && !slices.ContainsFunc(tape.NewEvaluator().Over(b), func(r interval.Range) bool {
		return r.Grade < interval.Continuous
	})
}

// signsOnFaces returns the signs that f - level may take at the feasible points on the faces of the solver's box.
func (l *landscape) signsOnFaces(s *solver, level interval.Interval) (signs algebra.Signs) {
	const mostBoxes = 2000
	formulas := []*graph.Node{l.f.Body()}
	for _, c := range l.constraints {
		formulas = append(formulas, c.Gap)
	}
	survey, err := branch.NewSurvey(s.ctx, s.vars, formulas, nil, true)
	if err != nil {
		return algebra.AnySign
	}
	boxes := facesOf(s.box)
	for i := 0; i < len(boxes); i++ {
		if i > mostBoxes*len(s.box) || !s.budget.Spend(2*survey.Tape.Cost()) {
			return algebra.AnySign
		}
		survey.Look(boxes[i])
		isFeasible := true
		for k, c := range l.constraints {
			gap := survey.Values[1+k]
			isFeasible = isFeasible && gap.Lo <= 0 && (gap.Hi >= 0 || c.Relation != op.Equal)
		}
		switch own := signsIn(survey.Values[0].Sub(level)); {
		case !isFeasible:
		case own&algebra.Zero == 0:
			signs |= own
		default:
			lower, upper := survey.Halves(boxes[i])
			boxes = append(boxes, lower, upper)
		}
	}
	return signs
}
