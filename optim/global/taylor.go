package global

import "gdsh/internal/verify/interval"

// Expansions about a centre c, with d = x - c and G, H the gradient and Hessian over the box:
//
//	f(x)  in  f(c) + G·d                      the mean value form
//	f(x)  in  f(c) + g(c)·d + d·H·d/2         the second-order form
//	g(x)  in  g(c) + H·d                      which is 0 at an inner minimum: interval Newton
//
// Their excess shrinks with the square or cube of the box's width, where that of plain intervals is linear.

// taylor is the scratch space of the expansions.
type taylor struct {
	center  []interval.Interval // a point
	offsets []interval.Interval // d
	value   interval.Interval   // f(c)
	slope   []interval.Interval // g(c)
	hessian []interval.Interval // H, as a lower triangle

	free    []int               // the variables whose sides are no points
	factors []interval.Interval // H = L·D·Lᵀ over the free variables, D on the diagonal
	solved  []interval.Interval // L⁻¹·g(c)
	steps   []interval.Interval
}

func newTaylor(n int, isCurved bool) taylor {
	t := taylor{center: intervals(n), offsets: intervals(n), slope: intervals(n)}
	if isCurved {
		t.hessian, t.factors = intervals(triangle(n, 0)), intervals(triangle(n, 0))
		t.solved, t.steps = intervals(n), intervals(n)
	}
	return t
}

func (e *examiner) testExpansions() bool {
	t := &e.taylor
	if !e.expand() {
		return true
	}
	meanValue := t.value
	for i, d := range t.offsets {
		meanValue = meanValue.Add(e.gradient[i].Mul(d))
	}
	if !e.raise(meanValue.Lo) {
		return false
	}
	if e.grade < interval.Smooth || e.curvature.Evaluator == nil {
		return true
	}
	for i, h := range e.over(e.curvature, e.box.sides) {
		if t.hessian[i] = h.Interval; h.Grade < interval.Defined {
			return true
		}
	}
	e.work += int64(4 * len(t.hessian))
	if !e.raise(t.secondOrderBound()) {
		return false
	}
	if t.factor(&e.work) && !e.testConvex() {
		return false
	}
	return e.testGaussSeidel() && e.testMonotony()
}

// expand evaluates at the centre, which is the best point if that is in the box. It reports whether all is defined.
func (e *examiner) expand() bool {
	t, best := &e.taylor, e.search.best.at
	if e.found.at != nil {
		best = e.found.at
	}
	for i := 0; best != nil && i < len(t.center); i++ {
		if !e.box.sides[i].Contains(best[i]) {
			best = nil
		}
	}
	t.free = t.free[:0]
	for i, side := range e.box.sides {
		switch {
		case best != nil:
			t.center[i] = interval.Point(best[i])
		case side.IsBounded():
			t.center[i] = interval.Point(side.Mid())
		default: // the end nearest 0, from which the offsets have one sign
			t.center[i] = interval.Point(min(max(0, side.Lo), side.Hi))
		}
		if t.offsets[i] = side.Sub(t.center[i]); !side.IsPoint() {
			t.free = append(t.free, i)
		}
	}
	at := e.over(e.slope, t.center)
	t.value = at[0].Interval
	for i, slope := range at[1:] {
		if t.slope[i] = slope.Interval; slope.Grade < interval.Defined {
			t.slope[i] = interval.Entire()
		}
	}
	return at[0].Grade >= interval.Defined
}

// secondOrderBound takes each variable's parabola whole, with the mixed terms in its slope.
func (t *taylor) secondOrderBound() float64 {
	sum := t.value
	for _, i := range t.free {
		slope := t.slope[i]
		for j := range i {
			slope = slope.Add(t.hessian[triangle(i, j)].Mul(t.offsets[j]))
		}
		bend, d := t.hessian[triangle(i, i)].Lo, t.offsets[i]
		lowest := min(parabolaBound(slope.Lo, bend, d.Hi), parabolaBound(-slope.Hi, bend, -d.Lo))
		sum = sum.Add(interval.Interval{Lo: lowest, Hi: inf})
	}
	return sum.Lo
}

// parabolaBound returns a bound under slope*d + bend*d^2/2 for d from 0 to reach.
func parabolaBound(slope, bend, reach float64) float64 {
	switch {
	case reach == 0 || slope >= 0 && bend >= 0:
		return 0
	case slope == -inf || bend == -inf:
		return -inf
	}
	a, b, d := interval.Point(slope), interval.Point(bend), interval.Point(reach)
	if bend > 0 && a.Add(b.Mul(d)).Hi >= 0 { // it may turn on the way
		return a.Square().Div(b.Add(b)).Neg().Lo
	}
	return min(0, d.Mul(a.Add(b.Mul(d).Mul(interval.Point(0.5)))).Lo)
}

// factor reports whether all pivots are positive, so that the function is strictly convex on the box.
func (t *taylor) factor(work *int64) bool {
	for row, i := range t.free {
		*work += int64(row * row)
		pivot, solved := t.hessian[triangle(i, i)], t.slope[i]
		for col, j := range t.free[:row] {
			entry := t.hessian[triangle(i, j)]
			for k := range col {
				entry = entry.Sub(t.factors[triangle(row, k)].Mul(t.factors[triangle(col, k)]).Mul(t.pivot(k)))
			}
			multiplier := entry.Div(t.pivot(col))
			t.factors[triangle(row, col)] = multiplier
			pivot, solved = pivot.Sub(entry.Square().Div(t.pivot(col))), solved.Sub(multiplier.Mul(t.solved[col]))
		}
		if t.factors[triangle(row, row)], t.solved[row] = pivot, solved; !(pivot.Lo > 0) {
			return false
		}
	}
	return true
}

func (t *taylor) pivot(k int) interval.Interval { return t.factors[triangle(k, k)] }

// testConvex completes the squares of the second-order form: with y = Lᵀ·d and z = L⁻¹·g(c), it is
//
//	f(c) - sum(z^2/(2*D)) + sum(D*(y + z/D)^2/2).
//
// That bounds the function, and bounds y where it is under the best value. At an inner minimum y = -z/D.
func (e *examiner) testConvex() bool {
	t := &e.taylor
	lowest, isInner := t.value, e.mustBeStationary()
	for k, i := range t.free {
		lowest = lowest.Sub(t.solved[k].Square().Div(t.pivot(k).Add(t.pivot(k))))
		isInner = isInner && e.slopesAtMinimum(i).IsPoint()
	}
	if !e.raise(lowest.Lo) {
		return false
	}
	room := interval.Point(e.ceiling).Sub(lowest)
	for i := range e.x {
		e.x[i] = t.center[i].Lo
	}
	for k := len(t.free) - 1; k >= 0; k-- {
		step := t.solved[k].Div(t.pivot(k)).Neg()
		if !isInner {
			radius := room.Add(room).Div(t.pivot(k)).Sqrt()
			step = step.Add(radius.Hull(radius.Neg()))
		}
		for later := k + 1; later < len(t.free); later++ {
			step = step.Sub(t.factors[triangle(later, k)].Mul(t.steps[later]))
		}
		i := t.free[k]
		if t.steps[k] = step.Intersect(t.offsets[i]); !e.confine(i, t.center[i].Add(t.steps[k])) {
			return false
		}
		e.x[i] = e.box.sides[i].Mid()
	}
	e.try(e.x)
	return true
}

// testGaussSeidel sharpens the gradient by its own expansion, solves each of its
// entries for its variable, and drops inner points where the function bends down.
func (e *examiner) testGaussSeidel() bool {
	t := &e.taylor
	for i := range t.center {
		rest, bend := t.slope[i], t.hessian[triangle(i, i)]
		for _, j := range t.free {
			if j != i {
				rest = rest.Add(t.hessian[triangle(i, j)].Mul(t.offsets[j]))
			}
		}
		e.gradient[i] = e.gradient[i].Intersect(rest.Add(bend.Mul(t.offsets[i])))
		if !e.mustBeStationary() {
			continue
		}
		slopes := e.slopesAtMinimum(i)
		switch low, high := e.touches(i); {
		case bend.Hi < 0 && !low && !high:
			return false
		case bend.Hi < 0 && !high:
			e.box.sides[i].Hi = e.box.sides[i].Lo
		case bend.Hi < 0 && !low:
			e.box.sides[i].Lo = e.box.sides[i].Hi
		case !bend.Contains(0) && !e.confine(i, t.center[i].Add(slopes.Sub(rest).Div(bend))):
			return false
		}
	}
	return true
}
