package enclose

import (
	"math"
	"slices"

	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// Narrow shrinks a box around its points at which the guards hold and each
// output lies in its allowed interval. It reports false if there are none.
// An output that is allowed the whole line need not even be defined.
// Narrow must follow a call of Over on the same box.
//
// This is the backward sweep of HC4 (Benhamou and others, 1999): what is known
// of the result of a step limits its arguments. Only registers that have
// shrunk pass anything on, so the untaken side of a Where is left alone.
func (e *Evaluator) Narrow(box, allowed []interval.Interval) bool {
	if e.narrowed == nil {
		e.narrowed = make([]bool, len(e.registers))
	}
	clear(e.narrowed)
	possible := true
	for i, output := range e.tape.outputs {
		possible = possible && (allowed[i] == interval.Entire() || e.limit(output, allowed[i]))
	}
	for _, guard := range e.tape.guards {
		possible = possible && e.limit(guard, interval.Point(1))
	}
	for _, s := range slices.Backward(e.tape.steps) {
		if !possible {
			return false
		}
		possible = !e.narrowed[s.to] || e.limitArguments(s)
	}
	for i := range box {
		box[i] = e.registers[i].Interval
	}
	return possible
}

// Narrowed writes what the last call of Narrow left of each output.
func (e *Evaluator) Narrowed(outputs []interval.Interval) {
	for i, output := range e.tape.outputs {
		outputs[i] = e.registers[output].Interval
	}
}

// limit confines a register, and reports whether anything is left of it.
func (e *Evaluator) limit(r register, to interval.Interval) bool {
	x := &e.registers[r].Interval
	if to.Lo <= x.Lo && x.Hi <= to.Hi {
		return true
	}
	both := x.Intersect(to)
	if e.tape.varies[r] {
		*x, e.narrowed[r] = both, true
	}
	return !both.IsEmpty()
}

// limitSize confines the absolute value of a register.
func (e *Evaluator) limitSize(r register, size interval.Interval) bool {
	x := e.registers[r].Interval
	return e.limit(r, x.Intersect(size).Hull(x.Intersect(size.Neg())))
}

// limitFactor confines a register that gives product when multiplied by other.
func (e *Evaluator) limitFactor(r register, product, other interval.Interval) bool {
	return !e.tape.varies[r] || other.Contains(0) && product.Contains(0) || e.limit(r, product.Div(other))
}

func (e *Evaluator) limitArguments(s step) bool {
	x, y, result := &e.registers[s.x].Interval, &e.registers[s.y].Interval, e.registers[s.to].Interval
	switch s.op {
	case op.Add:
		return e.limit(s.x, result.Sub(*y)) && e.limit(s.y, result.Sub(*x))
	case subtract:
		return e.limit(s.x, result.Add(*y)) && e.limit(s.y, x.Sub(result))
	case op.Mul:
		return e.limitFactor(s.x, result, *y) && e.limitFactor(s.y, result, *x)
	case divide:
		return e.limit(s.x, result.Mul(*y)) && e.limitFactor(s.y, *x, result)
	case square:
		return e.limitSize(s.x, result.Sqrt())
	case op.Abs:
		return e.limitSize(s.x, result)
	case op.Pow:
		return e.limitBase(s.x, *y, result)
	case op.Exp:
		return e.limit(s.x, interval.Unary(op.Log, interval.Of(result)).Interval)
	case op.Log:
		return e.limit(s.x, interval.Unary(op.Exp, interval.Of(result)).Interval)
	case op.Max:
		return e.limit(s.x, upTo(result)) && e.limit(s.y, upTo(result))
	case op.Min:
		return e.limit(s.x, from(result)) && e.limit(s.y, from(result))
	case op.Less, op.LessEq:
		return result.Lo < 1 || e.limit(s.x, upTo(*y)) && e.limit(s.y, from(*x))
	}
	return true
}

func (e *Evaluator) limitBase(base register, exponent, power interval.Interval) bool {
	if exponent.Contains(0) || e.registers[base].IsPoint() {
		return true
	}
	root := func(x interval.Interval) interval.Interval {
		x = x.Intersect(from(interval.Point(0)))
		return interval.Binary(op.Pow, interval.Of(x), interval.Of(interval.Point(1).Div(exponent))).Interval
	}
	if exponent.IsPoint() && math.Abs(math.Mod(exponent.Lo, 2)) == 1 {
		return e.limit(base, root(power).Hull(root(power.Neg()).Neg()))
	}
	return e.limitSize(base, root(power.Abs()))
}

func upTo(x interval.Interval) interval.Interval {
	return interval.Interval{Lo: math.Inf(-1), Hi: x.Hi}
}
func from(x interval.Interval) interval.Interval { return interval.Interval{Lo: x.Lo, Hi: math.Inf(1)} }
