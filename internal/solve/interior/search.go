package interior

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

// job is what the searches of one call share.
type job struct {
	Options
	ctx      context.Context
	adaptive bool // μ is chosen afresh at each step
	steps    int
	limit    int // on steps, for the search under way
	err      error
	analysed *system // for the first search to take
}

// prepare returns the units to try. Meanwhile it analyses the Newton system, whose pattern does not depend on them.
func (j *job) prepare(p Problem, start []float64) (choices []units) {
	const worthSharing = 1000 // variables and constraints
	l := linearise(p, start)
	parallel.Each(1+min(1, (len(l.x)+len(l.c))/worthSharing), 2, func(_, task int) {
		if task == 0 {
			choices = l.chooseUnits(start)
		} else {
			j.analysed, j.err = newSystem(j.ctx, len(l.x), conesOf(p.Relations), l.hessian, l.jacobian)
		}
	})
	return choices
}

// searchInLegs goes on in new units whenever the point has outgrown those it had. A function such as 1/x or exp(-x)
// does so again and again on its way to a far constraint, which only then can be told from having none.
func (j *job) searchInLegs(p Problem, u units, start []float64) Result {
	const maxLegs = 32 // each magnifies the objective some 1e8 times, so more would overflow
	first := u
	var lowest Result
	for range maxLegs {
		s, status := j.search(p, u, start)
		if status != outgrown {
			return s.result(status, s.end(status))
		}
		start = make([]float64, s.n)
		u.toUser(start, s.last.x)
		best := s.last
		s.moveTo(best)
		isGone := first.sizeOf(start) > farOut*first.reach && s.isRoughlyFeasible(feasibility) // to rounding
		if s.lowest != nil && !s.isFeasible() {
			best = s.lowest
		}
		r := s.result(Stalled, best)
		if r.Feasible && first.sizeOf(r.X) < first.reach/nearlyFeasible || !lowest.Feasible {
			lowest = r
		}
		if isGone {
			lowest.Status, lowest.Ray = Unbounded, start
			break
		}
		u = linearise(p, start).refitted(u)
	}
	return lowest
}

// search solves p in the given units.
func (j *job) search(p Problem, u units, start []float64) (*solver, Status) {
	scaled := newScaled(p, u)
	s := newSolver(j, scaled.problem(p), u)
	s.system, j.analysed = j.analysed, nil
	var user, gradient []float64
	simd.Vectors(len(start), &user, &gradient)
	s.observe = func(x []float64, value float64) {
		j.steps++
		if j.Observe != nil {
			copy(user, x)
			s.clamp(user)
			u.toUser(user, user)
			u.gradientToUser(gradient, s.dual)
			j.Observe(user, value/u.objective, gradient)
		}
	}
	x := slices.Clone(start)
	for i := range x {
		x[i] /= u.variables[i]
	}
	return s, s.solve(x)
}

// solve runs the method from x, and returns how it ended.
func (s *solver) solve(x []float64) Status {
	status := Stalled
	if s.Quadratic && s.start(x, coldStart) && s.isConvex() {
		s.convex = true
		status = s.predictAndCorrect()
		if status == Stalled {
			status = s.diagnose(x)
		}
	}
	if status == Stalled && s.start(x, coldStart) {
		status = s.followBarrier()
	}
	status = s.leaveSaddles(status)
	s.last = s.snapshot()
	s.clamp(s.last.x)
	if status == Converged || status == Infeasible || status == Interrupted || status == outgrown {
		return status
	}
	found := s.diagnose(x)
	if found != Stalled || s.lowest == nil && status != OutOfSteps { // nothing is unbounded without a feasible point
		return found
	}
	return status
}

// end returns the point to give for a status. A search that is cut short has often just passed its lowest feasible
// point, by as much as the bounds are loosened.
func (s *solver) end(status Status) *candidate {
	switch {
	case status == Converged || status == Infeasible:
		return s.answer
	case s.lowest == nil:
		return s.last
	case status != Interrupted && status != OutOfSteps:
	case s.moveTo(s.last) && s.value < s.lowest.value && s.size() < 1/leastSize && s.isRoughlyFeasible(absolute):
		return s.last
	}
	return s.lowest
}

// result returns an end of the search in the user's units.
func (s *solver) result(status Status, end *candidate) Result {
	s.moveTo(end)
	u := s.units
	r := Result{
		Status: status, X: end.x, Value: s.value / u.objective, Constraints: s.c, Multipliers: end.y,
		Gradient: make([]float64, s.n), Active: make([]bool, s.m), Feasible: s.isFeasible(),
		IsLevel: simd.MaxAbs(s.g) == 0,
	}
	if status != Infeasible {
		copy(r.Gradient, s.g)
	}
	if s.jacobian != nil {
		s.jacobian.AddTransposeTimes(r.Gradient, end.y)
	}
	for i, factor := range u.constraints {
		r.Active[i] = math.Abs(s.c[i]) <= s.allowed.constraints[i] || status == Converged && end.y[i] > math.Abs(s.c[i])
		r.Constraints[i] /= factor
		r.Multipliers[i] *= factor / u.objective
	}
	r.Sizes = make([]float64, s.n)
	for j, x := range end.x {
		r.Sizes[j] = u.variables[j] * max(math.Abs(x), 1)
		isInside := s.Lo[j] < x && x < s.Hi[j]
		isLeft := math.Abs(r.Gradient[j]) > s.allowed.gradient[j]
		if status == Converged && isInside && isLeft || status == Infeasible && !isLeft {
			r.Gradient[j] = 0 // a limit of the domain balances it, or it is no part of the conflict
		}
	}
	u.gradientToUser(r.Gradient, r.Gradient)
	u.toUser(r.X, r.X)
	if status == Unbounded {
		r.Ray = s.ray
		u.toUser(r.Ray, r.Ray)
	}
	return r
}
