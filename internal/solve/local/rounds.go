package local

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/trustregion"
)

const (
	maxRounds      = 150
	maxHalvings    = 400 // bring the furthest point back
	firstStiffness = 10.0
	cheapStiffness = 1e5 // up to here, stiffening costs no accuracy
	sharpStiffness = 1e8 // envelopes this narrow hide no way down, and show constraints that cannot be met
	exactError     = 1e-26
	roundingError  = 1e-10 // an error below this that will not shrink is put down to rounding
	nearlyFeasible = 1e-6  // a runaway that misses the constraints by no more keeps to them
	runawaySteps   = 400   // a round that is far out and not over after so many is a runaway
	farOut         = 1e8   // times its size: an entry that grows so much in one round may be running away
)

// solve minimises from the point of the search, and reports whether the constraints can be met.
//
// Penalties that are too soft let an objective such as -x*y*z run away though the problem has a minimum, or hold the
// search where the constraints are not met. So after either it seeks a feasible point, and goes on from there with
// stiffer ones. Only a runaway that keeps to the constraints shows that the problem is unbounded.
func (l *lagrangian) solve(ctx context.Context, search *trustregion.Search) (_ diagnose.Verdict, feasible bool) {
	from := slices.Clone(search.X)
	var escape []float64 // the end of a runaway that kept to the constraints
	for stiffness := firstStiffness; ; stiffness *= 100 {
		outcome, feasible := l.rounds(ctx, search, 1, stiffness)
		ranAway := outcome == diagnose.Runaway || outcome == diagnose.Pole
		if ranAway {
			l.rescale(search)
			switch violation := l.updateMultipliers(search.X).violation; {
			case stiffness >= cheapStiffness && violation <= nearlyFeasible:
				return outcome, true
			case violation == 0:
				escape = slices.Clone(search.X)
			case stiffness >= cheapStiffness:
				l.advanceWithin(from, search.X)
				search.Cautious = true
			}
		}
		switch {
		case escape != nil && outcome == diagnose.OutOfSteps && search.Steps > 2*runawaySteps:
			search.Reset(l.smooth, escape)
			return diagnose.Runaway, true
		case feasible && !ranAway:
			return outcome, true
		case stiffness > sharpStiffness:
			if ranAway {
				search.Restart(l.smooth, from)
			}
			return diagnose.Stuck, true
		case ranAway || stiffness > firstStiffness:
			search.Restart(l.smooth, from)
		}
		if stiffness == firstStiffness {
			if outcome, feasible := l.rounds(ctx, search, 0, stiffness); !feasible || outcome == diagnose.Interrupted {
				return outcome, feasible
			}
			copy(from, search.X)
		}
	}
}

// advanceWithin moves from towards the end of a runaway about as far as the constraints allow. Where the objective is
// very flat, as is a long product at 0, its scale there makes every penalty too soft.
func (l *lagrangian) advanceWithin(from, end []float64) {
	x := slices.Clone(end)
	for range maxHalvings {
		for i := range x {
			x[i] = (x[i] + from[i]) / 2
		}
		if now := l.updateMultipliers(x); now.violation == 0 && !math.IsNaN(now.total+l.Value(x)) {
			copy(from, x)
			return
		}
	}
}

// rounds runs the method of multipliers. With a weight of 0 for the objective, it stops at the first feasible point.
func (l *lagrangian) rounds(ctx context.Context, search *trustregion.Search, weight, stiffness float64) (
	_ diagnose.Verdict, feasible bool,
) {
	clear(l.Held)
	*l.weight, l.stiffness, l.sizes = weight, stiffness, nil
	c := course{last: shortfall{math.Inf(1), math.Inf(1)}}
	for range maxRounds {
		outcome := l.round(ctx, search, c.settled || weight == 0 && c.stagnant > 0)
		if outcome == diagnose.Runaway || outcome == diagnose.Pole {
			return outcome, true
		}
		now := l.updateMultipliers(search.X)
		switch feasible = now.violation <= roundingError; {
		case outcome == diagnose.Interrupted || math.IsNaN(now.total):
			return max(outcome, diagnose.Stuck), true
		case search.Steps >= search.MaxSteps && !c.settled:
			size := func(x []float64) float64 { return max(1, floats.Norm(x, math.Inf(1))) }
			if search.Steps > 1000 && size(search.X) > 100*size(search.Start) {
				return diagnose.Limit, true
			}
			return diagnose.OutOfSteps, true
		case c.settled && now.total <= roundingError, weight == 0 && feasible:
			return outcome, true
		case c.stagnant >= 4 && l.stiffness >= sharpStiffness && !feasible:
			return diagnose.Stuck, false
		}
		switch rate := c.note(now); {
		case c.settled && l.doubtful:
			l.stiffness = max(l.stiffness, sharpStiffness)
		case c.settled:
		case rate > 0.25 || rate > 1e-3 && l.stiffness < cheapStiffness:
			l.stiffness *= 10
		}
	}
	return diagnose.Stuck, feasible
}

// round minimises with the present multipliers. It examines the end if asked, or if it lies far out.
func (l *lagrangian) round(ctx context.Context, search *trustregion.Search, examine bool) diagnose.Verdict {
	l.rescale(search)
	l.setWidths()
	search.Reset(l.smooth, search.X)
	limit := search.MaxSteps
	search.MaxSteps = min(limit, search.Steps+runawaySteps)
	outcome := diagnose.Of(l.approach(ctx, search))
	if outcome == diagnose.Unjudged {
		outcome = diagnose.Of(search.Settle(ctx))
	}
	if search.MaxSteps = limit; outcome == diagnose.OutOfSteps {
		if l.isFarOut(search.X) {
			return diagnose.Runaway
		}
		outcome = diagnose.Of(search.Settle(ctx))
	}
	if outcome == diagnose.OutOfSteps || outcome == diagnose.Unjudged && (examine || l.isFarOut(search.X)) {
		outcome = diagnose.Minimize(ctx, search, l.facts)
	}
	if outcome == diagnose.Minimum && l.doubtful && l.stepsOverEnvelope(search) {
		outcome = diagnose.Minimize(ctx, search, l.facts)
	}
	if outcome != diagnose.Minimum && outcome != diagnose.Interrupted && l.isFarOut(search.X) {
		return diagnose.Runaway
	}
	return outcome
}

// stepsOverEnvelope looks along the axes for a lower point, which the envelope of a kink that opens downwards hides.
func (l *lagrangian) stepsOverEnvelope(search *trustregion.Search) bool {
	for k := range 2 * min(len(search.X), 64) {
		at := search.NewPoint()
		copy(at.X, search.X)
		at.X[k/2] += 1e-3 * search.Scale(k/2) * float64(1-k%2*2)
		if !search.Reaches(at) {
			continue
		}
		face := search.Face(at, k/2)
		face.MaxSteps = 12
		face.Settle(context.Background())
		if face.Value < search.Value-1e3*search.Noise() {
			search.StepTo(&face.Point)
			return true
		}
	}
	return false
}

func (l *lagrangian) isFarOut(x []float64) bool {
	for i, size := range l.sizes {
		if math.Abs(x[i]) > farOut*size {
			return true
		}
	}
	return false
}

// course follows the errors of the rounds.
type course struct {
	last     shortfall
	stagnant int  // rounds in a row that have not brought the constraints nearer to being met
	slow     int  // rounds that have failed to shrink an error that may be rounding
	settled  bool // the multipliers are as good as they will get
}

// note takes in the shortfall of a round, and returns the factor by which the error has changed.
func (c *course) note(now shortfall) (rate float64) {
	if c.stagnant++; now.violation < 0.9*c.last.violation || now.violation <= roundingError {
		c.stagnant = 0
	}
	if rate = now.total / c.last.total; now.total > roundingError {
		c.slow = 0
	} else if rate > 0.8 {
		c.slow++
	}
	c.settled, c.last = now.total <= exactError || now.total <= 1e-14 && c.slow > 0 || c.slow >= 3, now
	return rate
}
