package global

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/relax"
)

// A box loses points for two reasons. Either the function is above the best value
// there, or no lower than at another point of the box; or they cannot be local minima,
// by the signs of derivatives. The latter needs a smooth function and a bounded box,
// since a slope may lead down for ever and then no point is a local minimum.

const (
	maxRounds = 12 // of tests on one box
	overhead  = 12 // the work of a round for each variable, beside the tapes
)

// examiner holds what one goroutine needs to bound and shrink boxes.
type examiner struct {
	search                               *search
	value, firstOrder, hessian, minorant evaluator
	gaps                                 evaluator
	relaxer                              *relax.Relaxer // nil without constraints
	work                                 int

	box      *box
	ceiling  float64 // the best value known
	upper    float64 // bounds the function over the box
	rounding float64 // the width of its enclosure at a point there
	found    point   // what beat the search's best point in this box
	grade    interval.Grade
	gradient []interval.Interval // over the box; entire where nothing is known
	taylor   taylor

	x                       []float64
	around, before, allowed []interval.Interval
}

type evaluator struct {
	*enclose.Evaluator
	cost int
}

func (t tape) evaluator() evaluator {
	if t.Tape == nil {
		return evaluator{}
	}
	return evaluator{t.NewEvaluator(), t.cost}
}

func newExaminer(s *search) *examiner {
	n := len(s.entries)
	e := &examiner{
		search: s, value: s.value.evaluator(), firstOrder: s.firstOrder.evaluator(),
		hessian: s.hessian.evaluator(), minorant: s.minorant.evaluator(),
		x: make([]float64, n), gradient: intervals(n),
		around: intervals(n), before: intervals(n), allowed: intervals(n + 1),
	}
	if s.isConstrained() {
		e.gaps, e.relaxer = s.gaps.evaluator(), s.relaxation.NewRelaxer()
	}
	e.taylor = newTaylor(n, s.hessian.Tape != nil)
	return e
}

func intervals(n int) []interval.Interval { return make([]interval.Interval, n) }

func (e *examiner) over(v evaluator, sides []interval.Interval) []interval.Range {
	e.work += v.cost
	return v.Over(sides)
}

// examine bounds b, shrinks it and plans its split. It returns a point in b that beats the best, if it met one.
func (e *examiner) examine(ctx context.Context, b *box, isLocating bool) point {
	e.box, e.ceiling, e.found = b, e.search.ceiling(), noPoint()
	b.sample, b.isResolved, e.upper, e.rounding = inf, false, inf, 0
	if !e.isInside(b.sides) {
		if !e.examineRelaxed(ctx, isLocating) {
			b.sides = nil
		}
		return e.found
	}
	for round := 0; round < maxRounds && ctx.Err() == nil; round++ {
		e.work += overhead * (len(b.sides) + 2)
		copy(e.before, b.sides)
		if !e.testValues() || !e.testGradient() {
			b.sides = nil
			return e.found
		}
		if !b.sides.HasShrunk(e.before) {
			break
		}
	}
	e.sample(interval.Interval.Mid)
	if e.grade < interval.Smooth || isLocating {
		e.sample(branch.Roundest)
	}
	variation := e.upper - b.lower
	b.isResolved = b.isResolved || variation <= 4*e.rounding || e.relaxer != nil && variation <= e.search.aim()
	e.planSplit(isLocating)
	return e.found
}

// raise takes up a lower bound, and reports whether the box may still hold the minimum.
func (e *examiner) raise(lower float64) bool {
	if lower > e.box.lower {
		e.box.lower = lower
	}
	return e.box.lower <= e.ceiling
}

// confine shrinks a side, and reports whether anything is left.
func (e *examiner) confine(i int, to interval.Interval) bool {
	e.box.sides[i] = e.box.sides[i].Intersect(to)
	return !e.box.sides[i].IsEmpty()
}

// testValues bounds the function directly, and cuts off what lies above the best value or outside the domain.
func (e *examiner) testValues() bool {
	sides := e.box.sides
	f := e.over(e.value, sides)[0]
	e.upper = min(e.upper, f.Hi)
	e.allowed[0] = interval.Interval{Lo: -inf, Hi: e.ceiling}
	if f.IsEmpty() || !e.raise(f.Lo) || !e.value.Narrow(sides, e.allowed[:1]) {
		return false
	}
	e.work += e.value.cost
	if e.minorant.Evaluator != nil && !e.raise(e.over(e.minorant, sides)[0].Lo) {
		return false
	}
	if e.box.sides.IsBounded() {
		return true
	}
	e.work += 4 * e.value.cost * len(sides)
	far := e.value.Far(sides, 0)
	return !far.IsEmpty() && e.raise(far.Lo)
}

func (e *examiner) testGradient() bool {
	ranges := e.over(e.firstOrder, e.box.sides)
	e.grade = ranges[0].Grade
	e.box.isFlat = e.grade >= interval.Continuous
	for i, partial := range ranges[1:] {
		e.gradient[i] = partial.Known()
		if e.grade < interval.Continuous {
			e.gradient[i] = interval.Entire()
		}
		e.box.isFlat = e.box.isFlat && (e.gradient[i].Mag() == 0 || e.box.sides[i].IsPoint())
	}
	if e.grade < interval.Continuous {
		return e.grade != interval.Undefined
	}
	if e.mustBeStationary() {
		for i := range e.gradient {
			e.allowed[i+1] = e.partialsAtMinimum(i)
			if ranges[i+1].Grade < interval.Defined {
				e.allowed[i+1] = interval.Entire()
			}
		}
		e.work += e.firstOrder.cost
		if !e.firstOrder.Narrow(e.box.sides, e.allowed) {
			return false
		}
	}
	return e.testMonotonicity() && e.testExpansions()
}

// mustBeStationary reports whether a point of the box can be dropped for being no local minimum.
func (e *examiner) mustBeStationary() bool {
	return e.grade == interval.Smooth && e.box.sides.IsBounded()
}

// touches reports whether the box reaches each end of the region along variable i.
func (e *examiner) touches(i int) (low, high bool) {
	side, whole := e.box.sides[i], e.search.region.outer[i]
	return side.Lo == whole.Lo, side.Hi == whole.Hi
}

// partialsAtMinimum returns the derivatives by variable i that a local minimum in the box can have.
func (e *examiner) partialsAtMinimum(i int) interval.Interval {
	var partials interval.Interval
	low, high := e.touches(i)
	if low {
		partials.Hi = inf
	}
	if high {
		partials.Lo = -inf
	}
	return partials
}

// testMonotonicity keeps only the lowest face along each variable in which the function is strictly monotonic.
func (e *examiner) testMonotonicity() bool {
	for i, slope := range e.gradient {
		side := &e.box.sides[i]
		switch {
		case e.mustBeStationary() && slope.Intersect(e.partialsAtMinimum(i)).IsEmpty():
			return false
		case slope.Lo > 0 && side.Lo > -inf:
			side.Hi = side.Lo
		case slope.Hi < 0 && side.Hi < inf:
			side.Lo = side.Hi
		}
	}
	return true
}

// sample tries the point that has the given member of each side.
func (e *examiner) sample(member func(interval.Interval) float64) {
	for i, side := range e.box.sides {
		e.x[i] = member(side)
	}
	e.try(e.x)
}

func (e *examiner) try(x []float64) {
	value := e.valueAt(x)
	e.box.sample = min(e.box.sample, value.Hi)
	if value.IsBounded() {
		e.rounding = max(e.rounding, value.Width())
	}
	if value.Hi < min(e.search.best.value.Hi, e.found.value.Hi) {
		e.found = point{slices.Clone(x), value}
		if e.relaxer == nil {
			e.ceiling = value.Hi
		}
	}
}

// valueAt moves x into the region and encloses the function there.
// Unless it is certainly defined, and x is feasible, nothing is known.
func (e *examiner) valueAt(x []float64) interval.Interval {
	if slices.ContainsFunc(x, func(v float64) bool { return math.IsNaN(v - v) }) {
		return interval.Entire()
	}
	e.search.region.admit(x, e.around)
	value := e.over(e.value, e.around)[0].Known()
	if e.relaxer != nil && value.Hi < inf {
		return e.valueIfFeasible(x, value)
	}
	return value
}
