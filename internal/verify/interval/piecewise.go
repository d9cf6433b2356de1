package interval

import (
	"gdsh/internal/ir/op"
)

func abs(x Interval) Range { return graded(x.Abs(), !x.Contains(0), Continuous) }

// staircase returns the rule of a rising step function. It is clear of jumps if it is the same just beyond the ends.
func staircase(f func(float64) float64) func(Interval) Range {
	return func(x Interval) Range {
		return steps(Interval{f(x.Lo), f(x.Hi)}, f(Around(x.Lo).Lo) == f(Around(x.Hi).Hi))
	}
}

// isUndefined returns the range of the condition that x has no value.
func isUndefined(x Range) Range {
	return steps(Interval{op.Truth(x.Grade == Undefined), op.Truth(x.Grade < Defined)}, x.Grade == Smooth)
}

// steps grades the values of a piecewise constant function.
func steps(values Interval, clearOfJumps bool) Range {
	if values.IsPoint() {
		return graded(values, clearOfJumps, Continuous)
	}
	return Range{values, Defined}
}

func maximum(x, y Interval) Range {
	return graded(Interval{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}, apart(x, y), Continuous)
}

func minimum(x, y Interval) Range {
	return graded(Interval{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}, apart(x, y), Continuous)
}

func apart(x, y Interval) bool { return x.Hi < y.Lo || y.Hi < x.Lo }

// compare returns the range of a comparison. Every test below is false of an empty interval.
func compare(o op.Op, x, y Range) Range {
	mayBeUndefined := min(x.Grade, y.Grade) < Defined
	mayBeLess, mayBeMore := x.Lo < y.Hi, x.Hi > y.Lo
	mayBeEqual := x.Lo <= y.Hi && y.Lo <= x.Hi
	var mayHold, mayFail bool
	switch o {
	case op.Less:
		mayHold, mayFail = mayBeLess, mayBeEqual || mayBeMore || mayBeUndefined
	case op.LessEq:
		mayHold, mayFail = mayBeLess || mayBeEqual, mayBeMore || mayBeUndefined
	case op.Equal:
		mayHold, mayFail = mayBeEqual, mayBeLess || mayBeMore || mayBeUndefined
	default:
		mayHold, mayFail = mayBeLess || mayBeMore || mayBeUndefined, mayBeEqual
	}
	settled := !mayBeEqual && min(x.Grade, y.Grade) == Smooth
	return steps(Interval{op.Truth(!mayFail), op.Truth(mayHold)}, settled)
}

// truth returns the range of x != 0, for an argument of And, Or, Not or Where. A smooth zero is taken for
// a condition that is false around the box too, so callers that need the grade of another x compare it first.
func truth(x Range) Range {
	if x.isZero() && x.Grade == Smooth {
		return x
	}
	return compare(op.NotEqual, x, Of(Point(0)))
}

// connect returns the range of And or Or of two truths.
func connect(o op.Op, x, y Range) Range {
	of, decisive := o.Binary(), Of(Point(op.Truth(o == op.Or)))
	settled := x == decisive || y == decisive || min(x.Grade, y.Grade) == Smooth
	return steps(Interval{of(x.Lo, y.Lo), of(x.Hi, y.Hi)}, settled)
}

// Where returns the range of a where condition is not 0, and of b elsewhere.
func Where(condition, a, b Range) Range {
	condition = truth(condition)
	switch {
	case condition.Lo == 1:
		return a.Within(condition.Grade)
	case condition.Hi == 0:
		return b.Within(condition.Grade)
	}
	return Range{a.Hull(b.Interval), Defined}.Within(max(min(a.Grade, b.Grade), Partial))
}
