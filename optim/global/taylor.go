package global

import (
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// Expansions about a centre c, with d = x - c and G, H the gradient and Hessian over the box:
//
//	f(x)  in  f(c) + G·d                      the mean value form
//	f(x)  in  f(c) + g(c)·d + d·H·d/2         the second-order form
//	g(x)  in  g(c) + H·d                      which is 0 at an inner minimum: interval Newton
//
// Their excess shrinks with the square or cube of the box's width, where that of plain intervals is linear.

// taylor is the scratch space of the expansions.
type taylor struct {
	center   []interval.Interval // a point
	offsets  []interval.Interval // d
	value    interval.Interval   // f(c)
	gradient []interval.Interval // g(c)
	hessian  []interval.Interval // H, as a lower triangle

	free    []int               // the variables whose sides are no points
	factors branch.LDL          // H = L·D·Lᵀ over the free variables, D on the diagonal
	solved  []interval.Interval // L⁻¹·g(c)
	steps   []interval.Interval
}

func newTaylor(n int, isCurved bool) taylor {
	t := taylor{center: intervals(n), offsets: intervals(n), gradient: intervals(n)}
	if isCurved {
		t.hessian, t.factors = intervals(branch.Triangle(n, 0)), intervals(branch.Triangle(n, 0))
		t.solved, t.steps = intervals(n), intervals(n)
	}
	return t
}

func (e *examiner) testExpansions() bool {
	t := &e.taylor
	if !e.expand() {
		return true
	}
	meanValue := branch.MeanValue(t.value, e.gradient, t.offsets)
	e.upper = min(e.upper, meanValue.Hi)
	if !e.raise(meanValue.Lo) {
		return false
	}
	if e.grade < interval.Smooth || e.hessian.Evaluator == nil {
		return true
	}
	for i, h := range e.over(e.hessian, e.box.sides) {
		t.hessian[i] = h.Interval
		if h.Grade < interval.Defined {
			return true
		}
	}
	e.work += 4 * len(t.hessian)
	if !e.raise(t.secondOrderBound()) {
		return false
	}
	positive := t.factors.Factor(t.hessian, t.free)
	e.work += positive * (positive + 1) * (2*positive + 1) / 6
	e.box.isResolved = positive == len(t.free)
	if e.box.isResolved && !e.testConvex() {
		return false
	}
	return e.testGaussSeidel() && e.testMonotonicity()
}

// expand evaluates at the centre, which is the best point if that is in the box. It reports whether all is defined.
func (e *examiner) expand() bool {
	t, best := &e.taylor, e.search.best.at
	if e.found.at != nil {
		best = e.found.at
	}
	holdsBest := e.box.sides.Contains(best)
	t.free = t.free[:0]
	for i, side := range e.box.sides {
		switch {
		case holdsBest:
			t.center[i] = interval.Point(best[i])
		case side.IsBounded():
			t.center[i] = interval.Point(side.Mid())
		default: // the end nearest 0, from which the offsets have one sign
			t.center[i] = interval.Point(min(max(0, side.Lo), side.Hi))
		}
		t.offsets[i] = side.Sub(t.center[i])
		if !side.IsPoint() {
			t.free = append(t.free, i)
		}
	}
	at := e.over(e.firstOrder, t.center)
	t.value = at[0].Interval
	for i, partial := range at[1:] {
		t.gradient[i] = partial.Known()
	}
	return at[0].Grade >= interval.Defined
}

// secondOrderBound takes each variable's parabola whole, with the mixed terms in its slope.
func (t *taylor) secondOrderBound() float64 {
	sum := t.value
	for _, i := range t.free {
		slope := t.gradient[i]
		for j := range i {
			slope = slope.Add(t.hessian[branch.Triangle(i, j)].Mul(t.offsets[j]))
		}
		curvature, d := t.hessian[branch.Triangle(i, i)].Lo, t.offsets[i]
		lowest := min(parabolaBound(slope.Lo, curvature, d.Hi), parabolaBound(-slope.Hi, curvature, -d.Lo))
		sum = sum.Add(interval.Interval{Lo: lowest, Hi: inf})
	}
	return sum.Lo
}

// parabolaBound returns a bound under slope*d + curvature*d^2/2 for d from 0 to reach.
func parabolaBound(slope, curvature, reach float64) float64 {
	switch {
	case reach == 0 || slope >= 0 && curvature >= 0:
		return 0
	case slope == -inf || curvature == -inf:
		return -inf
	}
	a, b, d := interval.Point(slope), interval.Point(curvature), interval.Point(reach)
	if curvature > 0 && a.Add(b.Mul(d)).Hi >= 0 { // it may turn on the way
		return a.Square().Div(b.Add(b)).Neg().Lo
	}
	return min(0, d.Mul(a.Add(b.Mul(d).Mul(interval.Point(0.5)))).Lo)
}

// testConvex completes the squares of the second-order form: with y = Lᵀ·d and z = L⁻¹·g(c), it is
//
//	f(c) - sum(z^2/(2*D)) + sum(D*(y + z/D)^2/2).
//
// That bounds the function, and bounds y where it is under the best value. At an inner minimum y = -z/D.
func (e *examiner) testConvex() bool {
	t := &e.taylor
	lowest, isInner := t.value, e.mustBeStationary()
	for k, i := range t.free {
		t.solved[k] = t.gradient[i]
		for col := range k {
			t.solved[k] = t.solved[k].Sub(t.factors[branch.Triangle(k, col)].Mul(t.solved[col]))
		}
		lowest = lowest.Sub(t.solved[k].Square().Div(t.factors.Pivot(k).Add(t.factors.Pivot(k))))
		isInner = isInner && e.partialsAtMinimum(i).IsPoint()
	}
	if !e.raise(lowest.Lo) {
		return false
	}
	room := interval.Point(e.ceiling).Sub(lowest)
	for i := range e.x {
		e.x[i] = t.center[i].Lo
	}
	for k := len(t.free) - 1; k >= 0; k-- {
		step := t.solved[k].Div(t.factors.Pivot(k)).Neg()
		if !isInner {
			radius := room.Add(room).Div(t.factors.Pivot(k)).Sqrt()
			step = step.Add(radius.Hull(radius.Neg()))
		}
		for later := k + 1; later < len(t.free); later++ {
			step = step.Sub(t.factors[branch.Triangle(later, k)].Mul(t.steps[later]))
		}
		i := t.free[k]
		t.steps[k] = step.Intersect(t.offsets[i])
		if !e.confine(i, t.center[i].Add(t.steps[k])) {
			return false
		}
		e.x[i] = e.box.sides[i].Mid()
	}
	e.try(e.x)
	return true
}

// testGaussSeidel sharpens the gradient by its own expansion, solves each of its
// entries for its variable, and drops inner points where the curvature is negative.
func (e *examiner) testGaussSeidel() bool {
	t := &e.taylor
	for i := range t.center {
		rest, curvature := t.gradient[i], t.hessian[branch.Triangle(i, i)]
		for _, j := range t.free {
			if j != i {
				rest = rest.Add(t.hessian[branch.Triangle(i, j)].Mul(t.offsets[j]))
			}
		}
		e.gradient[i] = e.gradient[i].Intersect(rest.Add(curvature.Mul(t.offsets[i])))
		if !e.mustBeStationary() {
			continue
		}
		partials := e.partialsAtMinimum(i)
		switch low, high := e.touches(i); {
		case curvature.Hi < 0 && !low && !high:
			return false
		case curvature.Hi < 0 && !high:
			e.box.sides[i].Hi = e.box.sides[i].Lo
		case curvature.Hi < 0 && !low:
			e.box.sides[i].Lo = e.box.sides[i].Hi
		case !curvature.Contains(0) && !e.confine(i, t.center[i].Add(partials.Sub(rest).Div(curvature))):
			return false
		}
	}
	return true
}
