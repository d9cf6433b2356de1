package enclose

import (
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// Evaluator holds the registers with which one goroutine runs a tape over boxes.
type Evaluator struct {
	tape      *Tape
	registers []interval.Range
	results   []interval.Range
	narrowed  []bool   // scratch for Narrow
	growths   []growth // scratch for Far
}

// NewEvaluator returns an evaluator of t.
func (t *Tape) NewEvaluator() *Evaluator {
	e := &Evaluator{
		tape:      t,
		registers: make([]interval.Range, len(t.varies)),
		results:   make([]interval.Range, len(t.outputs)),
	}
	for _, c := range t.constants {
		e.registers[c.to] = interval.Of(c.interval(t.loose))
	}
	e.run(t.fixed)
	for _, s := range t.fixed { // a constant has no kink, even abs(0)
		if r := &e.registers[s.to]; r.Grade >= interval.Defined {
			r.Grade = interval.Smooth
		}
	}
	return e
}

// Over returns the range of each entry of the outputs over a box. The grades take the
// guards into account. It does not allocate, and the next call overwrites the result.
func (e *Evaluator) Over(box []interval.Interval) []interval.Range {
	for i, side := range box {
		e.registers[i] = interval.Of(side)
	}
	e.run(e.tape.steps)
	domain := e.domain()
	for i, output := range e.tape.outputs {
		e.results[i] = e.registers[output].Within(domain)
	}
	return e.results
}

// domain returns the best grade that the guards leave to any output.
func (e *Evaluator) domain() interval.Grade {
	grade := interval.Smooth
	for _, guard := range e.tape.guards {
		switch holds := e.registers[guard]; {
		case holds.Hi == 0:
			return interval.Undefined
		case holds.Lo == 0:
			grade = interval.Partial
		default:
			grade = min(grade, holds.Grade)
		}
	}
	return grade
}

func (e *Evaluator) run(steps []step) {
	r := e.registers
	for _, s := range steps {
		x, y := r[s.x], r[s.y]
		grade := min(x.Grade, y.Grade) // arithmetic on an empty interval gives an empty one
		switch s.op {
		case op.Add:
			r[s.to] = interval.Range{Interval: x.Add(y.Interval), Grade: grade}
		case subtract:
			r[s.to] = interval.Range{Interval: x.Sub(y.Interval), Grade: grade}
		case op.Mul:
			r[s.to] = interval.Range{Interval: x.Mul(y.Interval), Grade: grade}
		case square:
			r[s.to] = interval.Range{Interval: x.Square(), Grade: grade}
		case divide:
			if y.Contains(0) {
				grade = min(grade, interval.Partial)
			}
			r[s.to] = interval.Of(x.Div(y.Interval)).Within(grade)
		case timesLog:
			r[s.to] = interval.TimesLog(x)
		case sinc:
			r[s.to] = sincOver(x)
		case op.Pow:
			r[s.to] = interval.Binary(op.Pow, x, y)
			if s.x == s.y && x.Lo == 0 && x.Hi > 0 { // x^x = exp(x*log(x)), also in the limit at 0
				r[s.to].Interval = interval.Unary(op.Exp, interval.TimesLog(x)).Interval
			}
		case op.Where:
			r[s.to] = interval.Where(x, y, r[s.z])
		default:
			switch {
			case s.op.IsUnary():
				r[s.to] = interval.Unary(s.op, x)
			case s.op.IsTernary():
				r[s.to] = interval.Apply(s.op, x, y, r[s.z])
			default:
				r[s.to] = interval.Binary(s.op, x, y)
			}
		}
	}
}

// sincOver uses that sin(x)/x is the cosine of some number between 0 and x.
func sincOver(x interval.Range) interval.Range {
	quotient, grade := interval.Unary(op.Sin, x).Div(x.Interval), x.Grade
	if x.Contains(0) {
		grade = min(grade, interval.Partial)
	}
	slopes := interval.Unary(op.Cos, interval.Of(x.Hull(interval.Point(0))))
	return interval.Of(quotient.Intersect(slopes.Interval)).Within(grade)
}
