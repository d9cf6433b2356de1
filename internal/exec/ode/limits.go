package ode

// A search tries many wild points, and at some a solution takes a million times the work that it does near the answer.
// So it runs in a context that limits solutions, and one goroutine at a time may use that context.

import "context"

// stepsPerTime is about the most steps for each time of a solution, and for fifty more, that a guess is worth.
// Data at those times cannot show a solution that needs more.
const stepsPerTime = 10

// limits are what a context holds. The zero value only counts.
type limits struct {
	isActive  bool
	tolerance float64 // is used in place of a finer one
	growth    int     // a solution may always take so many times the steps of the longest
	longest   int     // steps, of those that were finished
	work      int     // of all
}

type limitsKey struct{}

// ForGuesses returns a context in which solutions give up early, and are no finer than the given tolerance.
// It also returns the count of their operations.
func ForGuesses(ctx context.Context, tolerance float64) (_ context.Context, work *int) {
	l := &limits{isActive: true, tolerance: tolerance}
	return context.WithValue(ctx, limitsKey{}, l), &l.work
}

// ForDescent returns a context for a descent, which must call started once it has evaluated its start. From then on
// a solution gives up if it takes many times the steps of any before, so that a step that leads to it is shortened.
func ForDescent(ctx context.Context) (_ context.Context, started func()) {
	l := &limits{growth: 16}
	return context.WithValue(ctx, limitsKey{}, l), func() { l.isActive = true }
}

func limitsOf(ctx context.Context) *limits {
	if l, found := ctx.Value(limitsKey{}).(*limits); found {
		return l
	}
	return &limits{}
}

// allowance returns the budget of a solution at so many times.
func (l *limits) allowance(s *Solver, times int) int {
	full := maxWork + times*leastStepCost
	if !l.isActive || l.growth > 0 && s.limits != l { // derivatives may take far more steps than what was seen so far
		return full
	}
	step := max(leastStepCost, s.explicit.cost(s))
	grown := float64(l.growth*l.longest) * float64(step+implicitCost(s)) // which may overflow an integer
	return int(min(float64(full), max(float64(stepsPerTime*(times+50)*step), grown)))
}
