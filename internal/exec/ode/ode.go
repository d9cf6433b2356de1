// Package ode solves initial value problems y' = f(t, y).
//
// Steps are those of Dormand and Prince until they are held back by stability rather than by accuracy, and from
// then on linearly implicit ones on the exact Jacobian, for as long as those are needed. Both control their error
// state by state, and end exactly on the times asked for and on those at which a rate may jump. The methods and
// their control are from Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I (1993) and II (1996).
package ode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/ir/number"
)

// A System is the right side of a differential equation.
type System struct {
	Rate     func(t float64, y, rate []float64)
	Jacobian func(t float64, y, jacobian []float64) error // of the rates by the states, by rows
	Cost     int                                          // of Rate, in operations

	// Horizon returns how far from t, in the direction 1 or -1, the rates are sure not to jump with time.
	// It is nil if they never do.
	Horizon func(t, direction float64) float64
	// Events is nil unless the system holds sensitivities that jump.
	Events *Events
}

// An Error says where a solution could not be continued.
type Error struct {
	Time  float64
	Cause error
}

func (e *Error) Error() string {
	return fmt.Sprintf("the solution cannot be continued past t = %.6g: %v", e.Time, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

var (
	errUndefined = errors.New("a rate or a state is not a finite number there")
	errSingular  = errors.New("it grows without bound there, or leaves the domain of its rates")
	errTooLong   = errors.New("it takes too many steps; the rates may switch back and forth without end")
)

const (
	epsilon = 0x1p-52
	// rounding is the relative size below which a change in a time or a state may be that of its arithmetic.
	rounding = 16 * epsilon
	// largest is the size from which a state counts as infinite, as the products in a step begin to overflow.
	largest = math.MaxFloat64 * epsilon
	// least is the size below which a number's own rounding errors underflow, as LAPACK's SMLNUM.
	least = 0x1p-970
	// localShare is the share of the tolerance that one step may use, as the errors of steps add up.
	localShare = 0.05
	// unborn is the size assumed of a state that starts at 0, beside the smallest that does not.
	unborn = 1e-3

	// maxWork is the budget of one solution. No step counts for less than leastStepCost of it.
	maxWork       = 1 << 36
	leastStepCost = 1 << 14
)

// A Solver holds the memory to solve one system in. It serves one goroutine at a time.
type Solver struct {
	system    System
	asked     float64 // the tolerance of a solution
	tolerance float64 // of a step
	ctx       context.Context
	budget    *budget.Budget
	limits    *limits // of the last solution
	steps     int
	mark      float64 // the time at the last look at the pace
	fading    fading

	t, h      float64   // h is the next step, with the sign of the direction
	y, next   []float64 // the states at t, and those that a trial step proposes
	peak      []float64 // the largest size of each state so far
	reached   []float64 // the same, without the floor
	floor     float64   // the size assumed of those that start at 0
	sides     []float64 // of the events, at t
	low, high float64   // the times between which the rates do not jump, a rounding inside the jumps

	explicit     explicit
	implicit     *implicit // made on first use
	stiff        bool
	lastResort   bool // the implicit method is in use because the explicit one made no headway
	stiffProduct float64
	order        []int
}

// NewSolver returns a solver for n states, each to a relative error of about tolerance.
func NewSolver(system System, n int, tolerance float64) *Solver {
	return &Solver{
		system: system, asked: tolerance, explicit: newExplicit(n),
		y: make([]float64, n), next: make([]float64, n), peak: make([]float64, n), reached: make([]float64, n),
		fading: fading{isGivenUp: make([]bool, n)},
	}
}

// Solve starts from initial at the time start, and hands report the states at each of times, which may be in any
// order and on both sides of start. It skips times that are not finite. The error is an [*Error] or the context's.
func (s *Solver) Solve(
	ctx context.Context, start float64, initial, times []float64, report func(i int, y []float64),
) error {
	l := limitsOf(ctx)
	s.tolerance = max(localShare*max(s.asked, l.tolerance), rounding)
	allowance := l.allowance(s, len(times))
	s.ctx, s.budget, s.steps, s.stiffProduct = ctx, budget.New(ctx, allowance), 0, stiffProduct(s.tolerance)
	err := s.solveBothSides(start, initial, times, report)
	s.limits = l
	l.work += allowance - s.budget.Left()
	if err == nil {
		l.longest = max(l.longest, s.steps)
	}
	return err
}

func (s *Solver) solveBothSides(start float64, initial, times []float64, report func(int, []float64)) error {
	s.order = s.order[:0]
	for i, t := range times {
		if number.IsFinite(t) {
			s.order = append(s.order, i)
		}
	}
	if !number.IsFinite(start) || !allFinite(initial) {
		return &Error{start, errUndefined}
	}
	slices.SortFunc(s.order, func(i, j int) int { return cmp.Compare(times[i], times[j]) })
	first, _ := slices.BinarySearchFunc(s.order, start, func(i int, t float64) int { return cmp.Compare(times[i], t) })
	slices.Reverse(s.order[:first])
	for _, side := range [][]int{s.order[first:], s.order[:first]} {
		if err := s.solveSide(start, initial, times, side, report); err != nil {
			return err
		}
	}
	return nil
}

// solveSide passes through the times in order, which lead away from start.
func (s *Solver) solveSide(start float64, initial, times []float64, order []int, report func(int, []float64)) error {
	if len(order) == 0 {
		return nil
	}
	unit := smallest(initial)
	err := s.pass(start, initial, unborn*cmp.Or(unit, 1), times, order, report)
	// With all states at 0, only a first pass can tell their scale.
	if reached := slices.Max(s.peak); err == nil && unit == 0 && reached == s.floor && smallest(s.y) > 0 {
		return s.pass(start, initial, unborn*smallest(s.y), times, order, report)
	}
	return err
}

func (s *Solver) pass(
	start float64, initial []float64, floor float64, times []float64, order []int, report func(int, []float64),
) error {
	end := times[order[len(order)-1]]
	s.t, s.h, s.floor, s.stiff, s.lastResort = start, 0, floor, false, false
	for i, y := range initial {
		s.y[i], s.peak[i], s.reached[i] = y, cmp.Or(math.Abs(y), floor), math.Abs(y)
	}
	s.low, s.high, s.mark, s.fading = start, start, start, fading{isGivenUp: s.fading.isGivenUp}
	clear(s.fading.isGivenUp)
	if s.system.Events != nil {
		s.sides = append(s.sides[:0], s.system.Events.Sides(start, s.y)...)
	}
	stop := start
	for _, i := range order {
		for s.t != times[i] {
			if s.t == stop {
				stop = s.enter(end)
			}
			target := times[i]
			if math.Abs(stop-s.t) < math.Abs(target-s.t) {
				target = stop
			}
			if err := s.advance(target, end); err != nil {
				return err
			}
		}
		report(i, s.y)
	}
	return nil
}

// enter starts a stretch of time over which the rates do not jump, and returns where it stops.
func (s *Solver) enter(end float64) (stop float64) {
	left := s.inside(s.t)
	s.low, s.high, stop = math.Inf(-1), math.Inf(1), end
	if s.system.Horizon != nil {
		direction := math.Copysign(1, end-s.t)
		first := s.t + direction*rounding*max(math.Abs(s.t), epsilon*math.Abs(end))
		if reach := s.system.Horizon(first, direction); reach < direction*(end-first) {
			stop = first + direction*reach
		}
		last := stop - direction*min(rounding*math.Abs(stop), math.Abs(stop-first))
		s.low, s.high = min(first, last), max(first, last)
	}
	s.cross(left, s.inside(s.t), s.y)
	s.explicit.restart(s)
	if s.h == 0 {
		s.h = s.firstStep(end - s.t)
	}
	return stop
}

// inside returns t, or the nearest time on this side of the jumps.
func (s *Solver) inside(t float64) float64 {
	switch {
	case t < s.low:
		return s.low
	case t > s.high:
		return s.high
	}
	return t
}

func (s *Solver) rate(t float64, y, rate []float64) { s.system.Rate(s.inside(t), y, rate) }

// firstStep returns a step over which no state changes by more than a hundredth. Control soon corrects it.
func (s *Solver) firstStep(span float64) float64 {
	const share = 0.01
	h := math.Abs(span)
	for i, y := range s.y {
		if time := math.Abs(y / s.explicit.rate[i]); 0 < time && time < h {
			h = time
		}
	}
	return math.Copysign(share*h, span)
}

func allFinite(xs []float64) bool {
	return !slices.ContainsFunc(xs, number.NotFinite)
}

// smallest returns the least size that is not 0, or 0 if there is none.
func smallest(xs []float64) (least float64) {
	for _, x := range xs {
		if size := math.Abs(x); size > 0 && (least == 0 || size < least) {
			least = size
		}
	}
	return least
}
