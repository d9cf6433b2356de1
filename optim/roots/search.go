package roots

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// The search is branch and prune (Hansen and Sengupta, 1981; Van Hentenryck, McAllester and Kapur, 1997). A box is
// shrunk by propagation and by Newton steps, and split, until nothing is left of it or rounding hides what is. Those
// remnants hold all solutions. Each group of them is then proved to hold one or none, or else is reported.

const (
	maxRounds   = 32      // of shrinking one box
	maxRemnants = 50_000  // after which the solutions are taken not to be separate points
	maxForms    = 64      // the solutions, nearest the origin, whose exact forms are sought for their own sake
	converged   = 0x1p-26 // the relative width at which a box that isolates a solution needs no more splits
	finest      = 0x1p-44 // the relative width at which splitting stops
	smallest    = 1e-40   // and the absolute one
	farthest    = 1e100   // beyond which an unbounded side is given up
)

// pruner searches one case.
type pruner struct {
	*solver
	system
	survey   *branch.Survey     // of the equations, wherever they are defined
	filter   *enclose.Evaluator // of formulas with known ranges, within the guards
	allowed  []interval.Interval
	cost     int
	remnants []branch.Box
	cleared  []branch.Box // whose only solutions are admitted
	tried    []branch.Box // the points that were taken for multiple roots
	isolated int          // remnants that Newton's method has shown to hold a solution
}

func (s *solver) search(c system) {
	if len(c.unknowns) == 0 {
		if len(c.equations) == 0 {
			s.admit(s.newRoot(c, nil))
		} else {
			s.doubt("could not tell whether " + equationText(c.equations[0]) + " holds")
		}
		return
	}
	p, err := s.newPruner(c)
	if err != nil {
		s.doubt(err.Error())
		return
	}
	// Of several cases, one with endless solutions must leave work for the others.
	if !s.budget.Attempt(s.budget.Left()/2, p.cover) {
		s.doubt(outOfBudget)
	}
	hulls := groups(slices.DeleteFunc(p.remnants, p.isCleared))
	slices.SortStableFunc(hulls, func(a, b branch.Box) int { return cmp.Compare(distance(a), distance(b)) })
	for i := 0; i < len(hulls) && s.ctx.Err() == nil; i++ {
		p.settle(hulls[i], i < maxForms)
	}
}

// distance returns how far a box is from the origin, along the axis that it is furthest on.
func distance(b branch.Box) float64 { return slices.Max(xslices.Map(b, interval.Interval.Mig)) }

func (s *solver) newPruner(c system) (*pruner, error) {
	survey, err := branch.NewSurvey(s.ctx, c.unknowns, c.equations, nil, true)
	if err != nil {
		return nil, err
	}
	var outputs []*graph.Node
	for _, n := range c.equations {
		outputs = append(outputs, rescalings(n)...)
	}
	for _, n := range c.implied {
		if n.IsExact() && !slices.ContainsFunc(outputs, n.Same) {
			outputs = append(outputs, n)
		}
	}
	allowed := slices.Concat(make(branch.Box, len(outputs)), s.box)
	tape, err := enclose.Compile(c.unknowns, slices.Concat(outputs, c.values), c.guards)
	if err != nil {
		return nil, err
	}
	n := len(c.unknowns)
	cost := 4*survey.Tape.Cost() + 2*tape.Cost() + 2*n*n*len(c.equations) + 400
	return &pruner{solver: s, system: c, survey: survey, filter: tape.NewEvaluator(), allowed: allowed, cost: cost}, nil
}

// rescalings returns a sum, and the sum divided by each exponential that one of its terms has as a factor.
// Far out, one of those neither overflows nor underflows.
func rescalings(sum *graph.Node) []*graph.Node {
	const most = 6
	sum = graph.Rewrite([]*graph.Node{sum}, func(n *graph.Node) *graph.Node {
		if n.Op == op.Pow && n.Args[0].IsPositive() && n.Args[1].HasVar() {
			return graph.Exp(graph.Mul(n.Args[1], graph.Log(n.Args[0])))
		}
		return n
	})[0]
	forms, terms := []*graph.Node{sum}, graph.Terms(sum)
	exponents, rests := make([]*graph.Node, len(terms)), make([]*graph.Node, len(terms))
	for i, term := range terms {
		exponents[i], rests[i] = graph.Zero, graph.One
		for _, factor := range graph.Factors(term) {
			if factor.Op == op.Exp && factor.HasVar() {
				exponents[i] = graph.Add(exponents[i], factor.Args[0])
			} else {
				rests[i] = graph.Mul(rests[i], factor)
			}
		}
	}
	for i, by := range exponents {
		if by.IsZero() || len(forms) == most || slices.ContainsFunc(exponents[:i], by.Same) {
			continue
		}
		scaled := make([]*graph.Node, len(terms))
		for k, rest := range rests {
			scaled[k] = graph.Mul(rest, graph.Exp(graph.Add(exponents[k], graph.Opposite(by))))
		}
		forms = append(forms, graph.Add(scaled...))
	}
	return slices.DeleteFunc(forms, func(n *graph.Node) bool { return !n.IsExact() })
}

// pending is a box that waits, and queue a heap of them.
type (
	pending struct {
		sides       branch.Box
		rank        float64
		depth       int
		isSuspected bool // it or a larger box was searched for a multiple root
	}
	queue []pending
)

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].rank, q[j].rank), cmp.Compare(q[j].depth, q[i].depth)) < 0
}
func (q *queue) Push(b any) { *q = append(*q, b.(pending)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// cover works outward from the origin, a power of two at a time. Where a continuum is to be expected it takes the
// largest boxes first, and stops once it has found one.
func (p *pruner) cover() {
	isUnderdetermined := len(p.equations) < len(p.unknowns)
	waiting := queue{{sides: xslices.Map(p.unknowns, p.rangeOf)}}
	for len(waiting) > 0 && p.budget.Err() == nil {
		b := heap.Pop(&waiting).(pending)
		before := p.isolated
		if p.isCleared(b.sides) || !p.shrink(b.sides) {
			continue
		}
		if (isUnderdetermined || p.vanishesThroughout()) && p.findsContinuum(b.sides) {
			p.remnants = nil
			return
		}
		axis, cut := p.planSplit(b.sides)
		if axis < 0 || p.isolated > before && !isUnderdetermined && isWithin(b.sides, converged) {
			p.remnants = append(p.remnants, b.sides)
			if p.isolated >= MaxSolutions || len(p.remnants) >= maxRemnants {
				p.doubt("there are too many to list, so the search stopped near 0; give ranges with over=")
				return
			}
			continue
		}
		if !b.isSuspected && !isUnderdetermined && isWithin(b.sides, suspectWidth) {
			b.isSuspected = true
			p.clearAround(b.sides)
		}
		lower, upper := b.sides.Halves(axis, cut)
		for _, half := range []branch.Box{upper, lower} {
			rank := distance(half)
			if isUnderdetermined {
				rank = float64(b.depth)
			} else if len(half) > 1 {
				rank = math.Ceil(math.Log2(1 + rank))
			}
			heap.Push(&waiting, pending{half, rank, b.depth + 1, b.isSuspected})
		}
	}
}

// shrink reports whether a box may hold a solution, and leaves the survey looking at what is left of it, or a box
// only a little larger.
func (p *pruner) shrink(b branch.Box) bool {
	before, isIsolated := slices.Clone(b), false
	for round := 0; round == 0 || round < maxRounds && b.HasShrunk(before) && p.budget.Err() == nil; round++ {
		copy(before, b)
		p.budget.Spend(p.cost)
		if !p.passesFilter(b) {
			return false
		}
		_, centered := p.survey.Look(b)
		if slices.ContainsFunc(p.survey.Values, func(value interval.Interval) bool { return !value.Contains(0) }) {
			return false
		}
		image, isolates := slices.Clone(b), false
		if centered {
			image, isolates = p.survey.Newton(b)
		}
		looked := slices.Clone(b)
		if !p.survey.Narrow(b) || !b.Confine(image) || p.movesAwayFromZero(looked) {
			return false
		}
		isIsolated = isIsolated || isolates
	}
	p.isolated += int(op.Truth(isIsolated))
	return true
}

func (p *pruner) passesFilter(b branch.Box) bool {
	p.filter.Over(b)
	if !p.filter.Narrow(b, p.allowed) {
		return false
	}
	for i := 0; i < len(p.allowed)-len(p.box) && !b.IsBounded(); i++ {
		p.budget.Spend(p.cost)
		if !p.filter.Far(b, i).Contains(0) {
			return false
		}
	}
	return true
}

// movesAwayFromZero takes the mean value form about the near end of an unbounded box, which was last looked at.
// All offsets have one sign there, so it shows a function that is monotone and already past 0.
func (p *pruner) movesAwayFromZero(b branch.Box) bool {
	if b.IsBounded() || p.survey.Grade < interval.Smooth {
		return false
	}
	near, offsets := slices.Clone(b), slices.Clone(b)
	for j, side := range b {
		near[j] = interval.Point(min(max(0, side.Lo), side.Hi))
		offsets[j] = side.Sub(near[j])
	}
	for i, value := range p.survey.At(near) {
		if !branch.MeanValue(value.Known(), p.survey.Jacobian[i*len(b):], offsets).Contains(0) {
			return true
		}
	}
	return false
}

func (p *pruner) vanishesThroughout() bool {
	return !slices.ContainsFunc(p.survey.Values, func(value interval.Interval) bool { return value.Mag() > 0 })
}

// planSplit chooses the side that does most to widen the equations, each in its own scale (their relative smear), or
// an unbounded one. The axis is -1 if splitting would tell no more.
func (p *pruner) planSplit(b branch.Box) (axis int, cut float64) {
	s, n := p.survey, len(b)
	isNoise := b.IsBounded() && len(s.Values) > 0
	smears := make([]float64, n)
	for i, value := range s.Values {
		isNoise = isNoise && s.AtCenter[i].Contains(0) && value.Width() <= 4*s.AtCenter[i].Width()
		total := 0.0
		for j, side := range b {
			total += s.Jacobian[i*n+j].Mag() * side.Width()
		}
		for j, side := range b {
			smears[j] += s.Jacobian[i*n+j].Mag() * side.Width() / total
		}
	}
	axis, best := -1, -1.0
	for j, side := range b {
		at, ok := branch.Cut(side, s.Grade < interval.Continuous)
		score := smears[j]
		if math.IsNaN(slices.Max(smears)) || len(s.Values) == 0 {
			score = branch.Share(side, interval.Entire())
		}
		if ok && !isNoise && score > best && side.Width() > max(finest*side.Mig(), smallest) &&
			(side.IsBounded() || side.Mig() < farthest) {
			axis, cut, best = j, at, score
		}
	}
	return axis, cut
}
