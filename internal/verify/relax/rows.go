package relax

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simplex"
	"gdsh/internal/verify/interval"
)

// row is a form that is at most 0 at every feasible point of the box.
type row struct {
	form
	term int // that it comes from, or -1
}

// draft returns an empty form that reuses the memory of an earlier row.
func (r *Relaxer) draft() form {
	if len(r.rows) == cap(r.rows) {
		return form{}
	}
	return form{entries: r.rows[:len(r.rows)+1][len(r.rows)].entries[:0]}
}

// addRow adds sign*f <= 0, unless one of its numbers is not known. The program gets it in scaled columns, and
// loosened by its rounding.
func (r *Relaxer) addRow(term int, sign float64, f form) {
	if sign < 0 {
		f.constant = f.constant.Neg()
		for i, e := range f.entries {
			f.entries[i].weight = e.weight.Neg()
		}
	}
	atOrigin := f.constant
	r.scaled = r.scaled[:0]
	for _, e := range f.entries {
		c := r.scales[e.column]
		atOrigin = atOrigin.Add(e.weight.Mul(interval.Point(c.origin)))
		if !e.weight.IsBounded() || !(e.weight.Mag()*c.unit < math.MaxFloat64) {
			return
		}
		if c.unit > 0 {
			r.scaled = append(r.scaled, simplex.Entry{Column: c.position, Value: e.weight.Mid() * c.unit})
		}
	}
	r.Work += 8 * len(f.entries)
	if atOrigin.IsBounded() {
		r.rows = append(r.rows, row{f, term})
		r.program.Add(r.scaled, atOrigin.Width()-atOrigin.Lo)
	}
}

// addEnvelope adds the rows of a term over the box.
func (r *Relaxer) addEnvelope(i int) {
	switch t := &r.terms[i]; t.kind {
	case product:
		u, v := r.ranges[t.args[0].output], r.ranges[t.args[1].output]
		r.addCorner(i, u.Lo, v.Lo, 1)
		r.addCorner(i, u.Hi, v.Hi, 1)
		r.addCorner(i, u.Lo, v.Hi, -1)
		r.addCorner(i, u.Hi, v.Lo, -1)
	case extreme:
		for _, arg := range t.args {
			r.addRow(i, t.sign, r.draft().plus(one, arg.form).plus(minusOne, t.value.form))
		}
	case curve:
		u := r.ranges[t.args[0].output]
		r.curvatures[i] = r.curvatureOver(i, u)
		r.addSecants(i, u)
		for _, at := range [...]float64{u.Lo, u.Mid(), u.Hi} {
			r.addTangent(i, []float64{at}, 1)
			r.addTangent(i, []float64{at}, -1)
		}
	}
}

// addCorner adds that (u - a)*(v - b) has the given sign, as it does if (a, b) is a corner of their ranges.
func (r *Relaxer) addCorner(i int, a, b, sign float64) {
	if t := &r.terms[i]; !math.IsInf(a, 0) && !math.IsInf(b, 0) {
		f := r.draft().plus(interval.Point(b), t.args[0].form).plus(interval.Point(a), t.args[1].form)
		f.constant = f.constant.Sub(interval.Point(a).Mul(interval.Point(b)))
		r.addRow(i, sign, f.plus(minusOne, t.value.form))
	}
}

// curvatureOver encloses the second derivative of a curve between the ends of u.
func (r *Relaxer) curvatureOver(i int, u interval.Interval) interval.Interval {
	if r.outputs[r.terms[i].value.output].Op == op.Abs {
		return interval.Interval{Lo: 0, Hi: inf}
	}
	if u.Lo == 0 { // roots and logarithms are smooth on the rest
		u.Lo = min(math.SmallestNonzeroFloat64, u.Hi)
	}
	if over := r.evaluate(i, u); over[0].Grade == interval.Smooth {
		return over[2].Known()
	}
	return interval.Entire()
}

func (r *Relaxer) evaluate(i int, args ...interval.Interval) []interval.Range {
	r.Work += r.costs[i]
	return r.evaluators[i].Over(args)
}

// addSecants bounds a curve by the chord between its ends, which it passes by at most curvature*width^2/8.
func (r *Relaxer) addSecants(i int, u interval.Interval) {
	if !u.IsBounded() || u.IsPoint() {
		return
	}
	t, lo, hi := &r.terms[i], interval.Point(u.Lo), interval.Point(u.Hi)
	atLo, atHi := r.limit(i, lo), r.limit(i, hi)
	slope := atHi.Sub(atLo).Div(hi.Sub(lo))
	if !slope.IsBounded() {
		return
	}
	slope = interval.Point(slope.Mid())
	intercept := atLo.Sub(slope.Mul(lo)).Hull(atHi.Sub(slope.Mul(hi)))
	sag := r.curvatures[i].Hull(interval.Point(0)).Mul(hi.Sub(lo).Square()).Mul(interval.Point(0.125))
	intercept = intercept.Sub(sag)
	for _, sign := range [...]float64{1, -1} {
		if end := side(intercept, sign); !math.IsInf(end, 0) {
			f := r.draft().plus(slope, t.args[0].form).plus(minusOne, t.value.form)
			f.constant = f.constant.Add(interval.Point(end))
			r.addRow(i, sign, f)
		}
	}
}

// limit encloses a curve at an end of its range, if it is continuous there.
func (r *Relaxer) limit(i int, end interval.Interval) interval.Interval {
	if at := r.evaluate(i, end)[0]; at.Grade >= interval.Continuous {
		return at.Interval
	}
	return interval.Entire()
}

// side returns the lower end of x for a positive sign, and else the upper.
func side(x interval.Interval, sign float64) float64 {
	if sign > 0 {
		return x.Lo
	}
	return x.Hi
}

// addTangent bounds a curve or a quadratic from below (sign 1) or above (-1) by its tangent at a point of the box.
// Where the curvature has both signs, the tangent is moved by Taylor's remainder.
func (r *Relaxer) addTangent(i int, at []float64, sign float64) {
	t, remainder := &r.terms[i], 0.0
	if t.kind == quadratic && sign != t.sign || slices.ContainsFunc(at, number.NotFinite) {
		return
	}
	if t.kind == curve {
		offset := r.ranges[t.args[0].output].Sub(interval.Point(at[0]))
		remainder = side(r.curvatures[i].Mul(offset.Square()).Mul(interval.Point(0.5)), sign)
		if sign*side(r.curvatures[i], -sign) <= 0 || math.IsInf(remainder, 0) { // the secant does better
			return
		}
	}
	r.point = r.point[:0]
	for _, x := range at {
		r.point = append(r.point, interval.Point(x))
	}
	values := r.evaluate(i, r.point...)
	f := r.draft().plus(minusOne, t.value.form)
	f.constant = f.constant.Add(values[0].Known()).Add(interval.Point(remainder))
	for k, arg := range t.args {
		partial := values[1+k].Known()
		f = f.plus(partial, arg.form)
		f.constant = f.constant.Sub(partial.Mul(r.point[k]))
	}
	if values[0].Grade == interval.Smooth {
		r.addRow(i, sign, f)
	}
}

// argumentsAt returns the arguments of a term for given columns, moved into their ranges.
func (r *Relaxer) argumentsAt(i int, columns []float64) []float64 {
	r.arguments = r.arguments[:0]
	for _, arg := range r.terms[i].args {
		within := r.ranges[arg.output]
		r.arguments = append(r.arguments, min(max(arg.at(columns), within.Lo), within.Hi))
	}
	return r.arguments
}

func (f form) at(columns []float64) float64 {
	sum := f.constant.Mid()
	for _, e := range f.entries {
		sum += e.weight.Mid() * columns[e.column]
	}
	return sum
}

// shortfall returns by how much the column of a term is below its true value, in the solution of the program.
func (r *Relaxer) shortfall(i int) float64 {
	t, args := &r.terms[i], r.argumentsAt(i, r.solution)
	var value float64
	switch {
	case t.kind == opaque:
		return min(r.ranges[t.value.output].Width(), math.MaxFloat64)
	case t.kind == product:
		value = args[0] * args[1]
	case t.kind == extreme && t.sign > 0:
		value = slices.Max(args)
	case t.kind == extreme:
		value = slices.Min(args)
	default:
		r.point = r.point[:0]
		for _, x := range args {
			r.point = append(r.point, interval.Point(x))
		}
		at := r.evaluate(i, r.point...)[0]
		if at.IsEmpty() {
			return math.MaxFloat64
		}
		value = at.Mid()
	}
	return value - t.value.at(r.solution)
}
