package ranges

import (
	"context"
	"math"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// Exact is a closed range whose ends are real numbers, such as pi/2 or 1 - 1e-17, that a float64 may not hold.
// A proof covers its [Exact.Outer] range, and a witness lies in its [Exact.Inner] one.
// The zero value is the whole line.
type Exact struct{ lo, hi End }

// An End is a constant with its enclosure.
type End struct {
	Formula *graph.Node // nil if the end is infinite
	Nearest float64
	Bounds  interval.Interval
	isSet   bool
}

// endPrecision covers a difference of two float64 numbers of any sizes.
const endPrecision ball.Precision = 2304

// Decimal returns the end that is the shortest decimal of x, so that 0.1 is a tenth.
func Decimal(x float64) End {
	if !number.IsFinite(x) {
		return End{Nearest: x, Bounds: interval.Point(x), isSet: true}
	}
	return rational(number.Decimal(x))
}

func rational(a number.Number) End {
	return End{Formula: graph.Num(a), Nearest: a.Float64(), Bounds: interval.Number(a), isSet: true}
}

// EndAt returns the end that is a constant formula. If that is nil, was rounded, or has no rule in high precision,
// the end is the decimal of its computed value.
func EndAt(formula *graph.Node, value float64) End {
	if formula == nil || !formula.IsExact() || !number.IsFinite(value) {
		return Decimal(value)
	}
	if formula.Op == op.Number {
		return rational(formula.Value)
	}
	end := End{Formula: formula, isSet: true}
	b := end.Ball(endPrecision)
	if !b.IsReal() {
		return Decimal(value)
	}
	end.Nearest = b.Float64()
	end.Bounds.Lo, end.Bounds.Hi = b.Bounds()
	return end
}

// Ball returns a finite end in high precision.
func (e End) Ball(p ball.Precision) ball.Ball {
	if e.Formula.Op == op.Number {
		return p.Number(e.Formula.Value)
	}
	tape, err := enclose.Compile(nil, []*graph.Node{e.Formula}, nil)
	if err != nil {
		return ball.Unknown()
	}
	values, err := tape.At(context.Background(), nil, p)
	if err != nil {
		return ball.Unknown()
	}
	return values[0]
}

// inward returns the float64 nearest the end, in the direction 1 or -1, whose shortest decimal is not outside it.
func (e End) inward(direction int) float64 {
	x := e.Nearest
	switch {
	case e.Formula == nil:
		return x
	case e.Formula.Op == op.Number && number.Decimal(x).Cmp(e.Formula.Value) != -direction:
		return x
	case e.Formula.Op != op.Number:
		x = [...]float64{e.Bounds.Lo, e.Bounds.Hi}[(direction+1)/2]
	}
	return math.Nextafter(x, math.Inf(direction))
}

// Between returns the range from lo to hi.
func Between(lo, hi End) Exact { return Exact{lo, hi} }

// Decimals returns the range between the shortest decimals of two numbers.
func Decimals(lo, hi float64) Exact { return Exact{Decimal(lo), Decimal(hi)} }

// Given returns the ranges that a caller gave: the exact ones if there are any, and else the [Decimals] of the others.
func Given[E ~struct{ lo, hi End }, R ~struct{ Lo, Hi float64 }](exact []E, others []R) []Exact {
	given := make([]Exact, 0, max(len(exact), len(others)))
	for _, r := range exact {
		given = append(given, Exact(r))
	}
	for i := 0; len(exact) == 0 && i < len(others); i++ {
		if r := interval.Interval(others[i]); i > 0 && others[i] == others[i-1] {
			given = append(given, given[i-1])
		} else {
			given = append(given, Decimals(r.Lo, r.Hi))
		}
	}
	return given
}

// Ends returns the ends of r.
func (r Exact) Ends() (lo, hi End) {
	if !r.lo.isSet {
		return Decimal(math.Inf(-1)), Decimal(math.Inf(1))
	}
	return r.lo, r.hi
}

// Nearest returns r with its ends rounded.
func (r Exact) Nearest() interval.Interval {
	lo, hi := r.Ends()
	return interval.Interval{Lo: lo.Nearest, Hi: hi.Nearest}
}

// Outer returns an interval that holds r.
func (r Exact) Outer() interval.Interval {
	lo, hi := r.Ends()
	return lo.Bounds.Hull(hi.Bounds)
}

// Inner returns the float64 numbers whose shortest decimals lie in r. It is empty for a range such as pi..pi.
func (r Exact) Inner() interval.Interval {
	lo, hi := r.Ends()
	return interval.Interval{Lo: lo.inward(1), Hi: hi.inward(-1)}
}

// Holds reports whether x is certainly in r.
func (r Exact) Holds(x ball.Ball, p ball.Precision) bool {
	isOrdered := func(a, b ball.Ball) bool {
		gap := p.Sub(b, a)
		return gap.IsPositive() || gap.IsZero()
	}
	return (r.lo.Formula == nil || isOrdered(r.lo.Ball(p), x)) && (r.hi.Formula == nil || isOrdered(x, r.hi.Ball(p)))
}

// Same reports whether two ranges have ends of the same form.
func (r Exact) Same(s Exact) bool {
	same := func(a, b End) bool {
		return a == b || a.Formula != nil && b.Formula != nil && a.Formula.Same(b.Formula)
	}
	return same(r.lo, s.lo) && same(r.hi, s.hi)
}

// IsPoint reports whether r holds one number by its form.
func (r Exact) IsPoint() bool { return r.lo.Formula != nil && r.Same(Exact{r.hi, r.lo}) }

// Inside returns the bounds between which witnesses are sought, one for each side. A side that holds no decimal is
// listed in uncertain, and fixed at a float64 that stands for any number that rounds to it.
func Inside(sides []Exact) (lo, hi []float64, uncertain []int) {
	var inner interval.Interval
	for i, side := range sides {
		if i == 0 || side != sides[i-1] {
			inner = side.Inner()
		}
		bounds := inner
		if inner.IsEmpty() {
			bounds, uncertain = interval.Point(side.lo.Nearest), append(uncertain, i)
		}
		lo, hi = append(lo, bounds.Lo), append(hi, bounds.Hi)
	}
	return lo, hi, uncertain
}
