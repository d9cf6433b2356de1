package interior

// The restoration phase (section 3.3 of the paper) minimises the violation of the constraints:
//
//	minimise ρ Σ (p + q) + ζ/2 ‖D(x - reference)‖²  with  c(x) - p + q = s  and  p, q ≥ 0.
//
// That problem always has feasible points, and the same method solves it. If its minimum is above 0, its multipliers
// are a certificate that the constraints conflict.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
)

const (
	penalty       = 1000 // ρ
	restoredTheta = 0.9  // κresto: the share of the infeasibility that may remain
)

// restoration is the functions of the restoration problem, in x, p and q, and its solver.
type restoration struct {
	outer, inner *solver
	reference    []float64
	proximity    float64 // ζ
	entry        *merit  // of the outer solver when it called; nil if only a feasible point will do
	resets       int     // of p and q

	x, c, gradient []float64 // the point last evaluated with the outer constraints there, and scratch
	value          float64   // of the outer objective
	jacobian       sparse.Matrix
	hessian        sparse.Symmetric
}

func newRestoration(s *solver) *restoration {
	r := &restoration{outer: s, c: make([]float64, s.m), x: make([]float64, s.n+2*s.m)}
	simd.Vectors(s.n, &r.reference, &r.gradient)
	p := Problem{
		Functions: r, Relations: s.Relations, Rough: s.Rough,
		Lo: slices.Concat(s.Lo, make([]float64, 2*s.m)),
		Hi: slices.Concat(s.Hi, slices.Repeat([]float64{math.Inf(1)}, 2*s.m)),
	}
	p.Kinds = slices.Concat(s.Kinds, slices.Repeat([]Kinds{{Lo: Edge}}, 2*s.m))
	r.inner = newSolver(s.job, p, units{objective: 1, reach: s.units.reach, constraints: s.units.constraints})
	r.inner.phase, r.inner.convex = r, s.Quadratic
	r.inner.observe = func(x []float64, _ float64) { s.observe(x[:s.n], r.value) }
	r.jacobian.Start = []int32{0}
	for i := range s.m {
		cols, values := s.jacobian.Row(i)
		r.jacobian.Col = append(append(r.jacobian.Col, cols...), int32(s.n+i), int32(s.n+s.m+i))
		r.jacobian.Value = append(append(r.jacobian.Value, values...), -1, 1)
		r.jacobian.Start = append(r.jacobian.Start, int32(len(r.jacobian.Col)))
	}
	h := s.Hessian(0, s.y)
	shifted := func(i int32) int32 {
		if int(i) >= s.n {
			return i + int32(2*s.m)
		}
		return i
	}
	r.hessian.N = h.N + 2*s.m
	for j := range int32(s.n) {
		r.hessian.Append(j, j, 0)
	}
	for k := range h.Value {
		r.hessian.Append(shifted(h.Row[k]), shifted(h.Col[k]), 0)
	}
	return r
}

// curvature returns ζD² for variable j.
func (r *restoration) curvature(j int) float64 {
	size := max(1, math.Abs(r.reference[j]))
	return r.proximity / (size * size)
}

func (r *restoration) Values(x, constraints []float64) float64 {
	n, m := r.outer.n, r.outer.m
	copy(r.x, x)
	r.value = r.outer.Values(x[:n], r.c)
	if math.IsNaN(r.value) {
		return r.value
	}
	for i, c := range r.c {
		constraints[i] = c - x[n+i] + x[n+m+i]
	}
	value := penalty * simd.Sum(x[n:])
	for j, reference := range r.reference {
		value += r.curvature(j) / 2 * (x[j] - reference) * (x[j] - reference)
	}
	return value
}

func (r *restoration) Derivatives(gradient []float64) *sparse.Matrix {
	jacobian := r.outer.Derivatives(r.gradient)
	for i := range r.c {
		_, values := jacobian.Row(i)
		copy(r.jacobian.Value[r.jacobian.Start[i]:], values)
	}
	simd.Fill(gradient, penalty)
	for j, reference := range r.reference {
		gradient[j] = r.curvature(j) * (r.x[j] - reference)
	}
	return &r.jacobian
}

func (r *restoration) Hessian(weight float64, multipliers []float64) *sparse.Symmetric {
	for j := range r.reference {
		r.hessian.Value[j] = weight * r.curvature(j)
	}
	copy(r.hessian.Value[r.outer.n:], r.outer.Hessian(0, multipliers).Value)
	return &r.hessian
}

func (r *restoration) Magnitudes(sizes []float64, weight float64, y, constraints, gradient []float64) float64 {
	n, m := r.outer.n, r.outer.m
	r.outer.Magnitudes(sizes[:n], 0, y, constraints, gradient[:n])
	simd.Fill(gradient[n:], weight*penalty)
	for i := range constraints {
		constraints[i] += sizes[n+i] + sizes[n+m+i]
	}
	return penalty * simd.Sum(sizes[n:])
}

// reweigh sets ζ. That of the paper is √μ. Near the end, and if the violation is to be minimised, it is μ: just enough
// to keep the barrier from pushing the point far out.
func (r *restoration) reweigh(mu float64) {
	r.proximity = mu
	if r.entry != nil && mu > 100*firstTarget {
		r.proximity = math.Sqrt(mu)
	}
	r.inner.evaluate(&r.inner.point)
	r.inner.differentiate()
}

// setElastics gives p and q the values that are best for the present x and slacks: equation (33).
func (r *restoration) setElastics() bool {
	s, n, m := r.inner, r.outer.n, r.outer.m
	s.evaluate(&s.point)
	for i, c := range r.c {
		residual, half := c-s.w[s.n+i], s.mu/(2*penalty)
		smaller := half + half*half/(math.Hypot(residual/2, half)+math.Abs(residual)/2)
		s.w[n+i], s.w[n+m+i] = smaller+max(residual, 0), smaller+max(-residual, 0)
	}
	s.measureDistances()
	for k, b := range s.bounds {
		if n <= b.index && b.index < s.n {
			s.z[k] = s.mu / s.distance[k]
		}
	}
	return s.evaluate(&s.point) && s.differentiate()
}

// resetElastics is the restoration phase of the restoration phase.
func (r *restoration) resetElastics() Status {
	r.resets++
	if r.resets > maxFilterResets || !r.setElastics() {
		return Stalled
	}
	r.inner.filter.entries = r.inner.filter.entries[:0]
	r.inner.forgetMultipliers()
	return running
}

// minimiseViolation runs the restoration phase from the iterate. Given the merit there, it ends at a better one.
func (s *solver) minimiseViolation(entry *merit) Status {
	if s.restoration == nil {
		s.restoration = newRestoration(s)
	}
	r, inner := s.restoration, s.restoration.inner
	r.entry, r.resets, r.proximity = entry, 0, 0
	copy(r.reference, s.w)
	copy(inner.w, r.reference)
	copy(inner.w[inner.n:], s.w[s.n:])
	inner.mu = max(s.mu, simd.MaxAbs(s.residualAt(s.residual, &s.point)))
	inner.target, inner.answer, inner.lowest, inner.falls = firstTarget, nil, nil, nil
	inner.relaxed = 0
	inner.jacobian = &r.jacobian
	inner.loosen(s.relaxed)
	inner.forgetMultipliers()
	next := 0
	for k, b := range inner.bounds {
		if b.index < s.n || b.index >= inner.n {
			inner.z[k], next = min(penalty, s.z[next]), next+1
		}
	}
	if !r.setElastics() || !inner.plan() {
		return Stalled
	}
	return inner.leaveSaddles(inner.followBarrier())
}

// offer makes the inner iterate the outer solver's trial point.
func (r *restoration) offer() {
	s, inner := r.outer, r.inner
	copy(s.trial.w, inner.w[:s.n])
	copy(s.trial.w[s.n:], inner.w[inner.n:])
	copy(s.trial.c, r.c)
	s.trial.value = r.value
	next := 0
	for k, b := range inner.bounds {
		if b.index < s.n || b.index >= inner.n {
			s.trial.distance[next] = inner.distance[k] + b.sign*(b.limit-s.bounds[next].limit)
			next++
		}
	}
}

// isDone reports whether the outer solver can go on from the inner iterate.
func (r *restoration) isDone() bool {
	s := r.outer
	r.offer()
	if r.entry == nil { // among feasible points the violation has no one minimum to converge to
		s.point, s.trial = s.trial, s.point
		s.noteLowest()
		return s.lowest != nil
	}
	trial := s.meritOf(&s.trial)
	return trial.theta <= restoredTheta*r.entry.theta && s.filter.accepts(trial) && r.entry.isBeatenBy(trial)
}

// restore looks for a less infeasible point that the filter accepts, and moves there.
func (s *solver) restore() Status {
	now := s.meritOf(&s.point)
	if s.primalError == 0 {
		return Stalled
	}
	s.filter.add(now)
	status := s.minimiseViolation(&now)
	if status == Converged {
		if s.certify() {
			return Infeasible
		}
		feasible := s.restoration.inner.answer.x[:s.n] // but refused by the filter
		if s.filter.resets >= maxFilterResets || !s.start(feasible, opening{push: s.mu, mu: s.mu}) {
			return Stalled
		}
		s.loosen(s.target)
		s.filter.entries, s.filter.resets = s.filter.entries[:0], s.filter.resets+1
		return running
	}
	if status != restored {
		return status
	}
	for k, z := range s.z { // as if the whole phase had been one Newton step
		s.step.z[k] = (s.mu - z*s.trial.distance[k]) / s.distance[k]
	}
	clear(s.step.y)
	if !s.evaluate(&s.trial) || !s.accept(&s.step, 0) {
		return Stalled
	}
	s.forgetMultipliers()
	if simd.MaxAbs(s.z) > penalty {
		simd.Fill(s.z, 1)
	}
	return running
}

// certify reports whether the minimum of the violation that has been found is beyond rounding. It moves there.
func (s *solver) certify() bool {
	found := s.restoration.inner.answer
	end := &candidate{x: slices.Clone(found.x[:s.n]), y: slices.Clone(found.y)}
	for i, y := range end.y {
		end.y[i] = y / penalty
		if math.Abs(end.y[i]) < feasibility {
			end.y[i] = 0
		}
	}
	s.moveTo(end)
	if s.isFeasible() {
		s.lowest = s.snapshot()
		return false
	}
	margin := 0.0
	for i, y := range end.y {
		margin += y*s.c[i] - math.Abs(y)*s.allowed.constraints[i]
	}
	if margin > 0 {
		s.answer = end
	}
	return margin > 0
}

// diagnose explains a search from x that has led nowhere: by constraints that conflict, or by a ray.
// It gives Stalled if it finds neither.
func (s *solver) diagnose(x []float64) Status {
	last, step := slices.Clone(s.w[:s.n]), slices.Clone(s.step.w[:s.n])
	if s.lowest == nil && s.m > 0 && s.start(x, coldStart) {
		switch status := s.minimiseViolation(nil); status {
		case Converged:
			if s.certify() {
				return Infeasible
			}
		case Interrupted, OutOfSteps:
			return status
		}
	}
	plunges := func(direction []float64) bool { return s.isRay(s.lowest, direction, plunging) }
	if s.lowest != nil && (plunges(step) || plunges(last) || s.convex && plunges(s.recede())) {
		return Unbounded
	}
	return Stalled
}
