package enclose

import (
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// Far from the origin plain intervals are of no use: x^2 - x is inf - inf. But
// if t is the size of the largest unbounded variable, each register is some
// interval times a power of t, and x^2 - x = t^2*(1 - [0, 1/T]) for all t >= T.

// growth stands for the numbers coefficient * t^degree.
type growth struct {
	coefficient interval.Interval
	degree      float64
}

const (
	expDegree = 32   // the power of t that stands in for exponential growth
	logDegree = 0.25 // log(t) <= 1.5 * t^0.25
)

// Far encloses an output over a box by its leading terms.
// It improves on Over if an unbounded side of the box keeps clear of -1..1.
func (e *Evaluator) Far(box []interval.Interval, output int) interval.Interval {
	scale := interval.Interval{Hi: math.Inf(1)}
	for _, side := range box {
		if !side.IsBounded() {
			scale.Lo = max(scale.Lo, side.Mig())
		}
	}
	if scale.Lo < 1 {
		return interval.Entire()
	}
	if e.growths == nil {
		e.growths = make([]growth, len(e.registers))
		for r, known := range e.registers {
			e.growths[r].coefficient = known.Interval // only the constants stay
		}
	}
	values := interval.Empty()
	for largest, side := range box {
		if !side.IsBounded() {
			e.farAlong(box, largest, scale)
			values = values.Hull(e.registers[e.tape.outputs[output]].Interval)
		}
	}
	return values
}

// farAlong encloses the registers over the part of the box where the given side is the largest.
func (e *Evaluator) farAlong(box []interval.Interval, largest int, t interval.Interval) {
	for i, side := range box {
		e.registers[i], e.growths[i] = interval.Of(side), growth{side, 0}
		if !side.IsBounded() {
			share := interval.Unary(op.Sign, interval.Of(side)).Interval
			if i != largest {
				share = share.Hull(interval.Point(0))
			}
			e.growths[i] = growth{share, 1}
		}
	}
	for i, s := range e.tape.steps {
		e.run(e.tape.steps[i : i+1])
		plain := &e.registers[s.to]
		g, known := e.grow(s, t)
		if known {
			*plain = interval.Of(plain.Intersect(g.in(0, t))).Within(plain.Grade)
		}
		if !known || g.degree > 0 && plain.IsBounded() {
			g = growth{plain.Interval, 0}
		}
		e.growths[s.to] = g
	}
}

// in returns the coefficient that g has when it is written with another degree.
func (g growth) in(degree float64, t interval.Interval) interval.Interval {
	if g.degree == degree {
		return g.coefficient
	}
	return g.coefficient.Mul(power(t, interval.Point(g.degree-degree)))
}

func power(x, y interval.Interval) interval.Interval {
	return interval.Binary(op.Pow, interval.Of(x), interval.Of(y)).Interval
}

// grow returns the growth of the result of a step, if it follows from that of the arguments.
func (e *Evaluator) grow(s step, t interval.Interval) (g growth, known bool) {
	x, y := e.growths[s.x], e.growths[s.y]
	top, known := max(x.degree, y.degree), true
	switch s.op {
	case op.Add, op.Max, op.Min:
		g = growth{interval.Binary(s.op, interval.Of(x.in(top, t)), interval.Of(y.in(top, t))).Interval, top}
	case subtract:
		g = growth{x.in(top, t).Sub(y.in(top, t)), top}
	case op.Mul:
		g = growth{x.coefficient.Mul(y.coefficient), x.degree + y.degree}
	case divide:
		g = growth{x.coefficient.Div(y.coefficient), x.degree - y.degree}
	case square:
		g = growth{x.coefficient.Square(), 2 * x.degree}
	case op.Abs:
		g = growth{x.coefficient.Abs(), x.degree}
	case op.Pow:
		k := e.registers[s.y].Interval
		g, known = growth{power(x.coefficient, k), x.degree * k.Lo}, k.IsPoint() && isShort(k.Lo)
	case op.Exp:
		g, known = growExp(x, t)
	case op.Log:
		g, known = growLog(x, t)
	case timesLog:
		g, known = growLog(x, t)
		g = growth{g.coefficient.Mul(x.coefficient), g.degree + x.degree}
	default:
		known = false
	}
	return g, known && isShort(g.degree)
}

// isShort reports whether x has so few digits that sums and products of such numbers are exact.
func isShort(x float64) bool { return math.Abs(x) < 1<<12 && x*1024 == math.Trunc(x*1024) }

// growExp uses that exp(c*t^d)/t^k rises once c*d*t^d >= k.
func growExp(x growth, t interval.Interval) (growth, bool) {
	start, k := interval.Point(t.Lo), interval.Point(expDegree)
	exponent := interval.Point(x.coefficient.Mig()).Mul(power(start, interval.Point(x.degree)))
	if !(exponent.Mul(interval.Point(x.degree)).Lo >= expDegree) {
		return growth{}, false
	}
	exponent = exponent.Sub(k.Mul(interval.Unary(op.Log, interval.Of(start)).Interval))
	least := from(interval.Unary(op.Exp, interval.Of(exponent)).Interval)
	if x.coefficient.Lo > 0 {
		return growth{least, expDegree}, true
	}
	return growth{interval.Point(1).Div(least), -expDegree}, true
}

func growLog(x growth, t interval.Interval) (growth, bool) {
	constant := growth{interval.Unary(op.Log, interval.Of(x.coefficient)).Interval, 0}
	logOfScale := interval.Interval{Lo: 0, Hi: 1.5}
	return growth{constant.in(logDegree, t).Add(logOfScale.Mul(interval.Point(x.degree))), logDegree}, x.degree != 0
}
