package diagnose

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/solve/trustregion"
)

const (
	// tolerance is the share of its size to which an entry of a minimum that is not regular is located.
	// It is about the root of the precision, which is the most that values can tell.
	tolerance = 1e-9
	// The rounding of a value is only sampled, so a difference must be so many times that to count. Being wrong about
	// a fall costs a step and being wrong about a rise a verdict, so a rise is held to more.
	fallMargin, riseMargin = 8, 1e3

	// A search that takes more steps than this is creeping along a bent valley.
	legSteps, legStepsPerEntry = 200, 20

	maxEscapes = 40 // lower points found by one call
	maxAxes    = 64 // that are walked
)

// Minimize takes the steps of a search until it has reached a minimum, or it is plain why it reaches none.
func Minimize(ctx context.Context, s *trustregion.Search, facts Facts) Verdict {
	e := &examiner{Search: s, Facts: facts}
	verdict := Unjudged
	for escapes := 0; verdict == Unjudged; {
		from := slices.Clone(s.X)
		outcome := s.SettleWithin(ctx, legSteps+legStepsPerEntry*len(from))
		switch {
		case outcome == trustregion.OutOfSteps && !s.IsOutOfSteps():
			verdict = e.leap(ctx, from)
		case outcome != trustregion.Settled:
			verdict = Of(outcome)
		default:
			verdict, escapes = e.examine(ctx, escapes < maxEscapes), escapes+1
		}
		if verdict == Unjudged && s.IsOutOfSteps() {
			verdict = OutOfSteps
		}
	}
	if ctx.Err() != nil {
		return Interrupted
	}
	return verdict
}

// An examiner looks at the neighbourhood of the point of a search.
type examiner struct {
	*trustregion.Search
	Facts
	precise bool    // Rise has answers
	noise   float64 // of the value
	slack   float64 // what rounding the point and stopping the search may have left to gain

	newton   []float64 // the Newton step or, if the Hessian is not definite, a direction that shows so
	definite bool      // it is, but for flat directions
}

// gauge finds out how well values near the point can be told apart.
func (e *examiner) gauge() {
	const subnormal = 0x1p-1022 // below which numbers lose their digits
	e.noise, e.slack, e.precise = max(e.Noise(), subnormal), 0, false
	if e.Rise != nil {
		lo, hi := e.Rise(e.X, e.X)
		e.precise = lo <= hi
	}
}

// leap follows the profile on, the way that an unfinished search has come from a point, and steps to its lowest point.
// The verdict is Limit if the profile falls for at least as far again, and then stays level.
func (e *examiner) leap(ctx context.Context, from []float64) Verdict {
	e.gauge()
	p := e.walk(ctx, line{direction: e.wayFrom(from)}, 1)
	if p.lowest == nil {
		return Unjudged
	}
	endless := p.shape == level && !e.Piecewise && p.lowest.X[p.pivot]/e.X[p.pivot] > 2
	if verdict := Of(e.StepTo(p.lowest)); verdict != Unjudged || !endless {
		return verdict
	}
	return Limit
}

// examine judges the point at which the search has settled. If it finds a lower one and may move there, it does so
// and leaves that unjudged.
func (e *examiner) examine(ctx context.Context, mayMove bool) Verdict {
	if number.NotFinite(e.Value) {
		return Stuck
	}
	e.landOnZero(64 * number.Epsilon)
	regular := e.isRegular(ctx)
	if regular && !e.Piecewise {
		return Minimum
	}
	if !regular {
		if sharper := e.GiveUpDifferences(); sharper {
			return Unjudged
		}
		e.landOnZero(math.Pow(number.Epsilon, 0.25)) // values locate the minimum of x^4 no better
	}
	e.landOnJumps()
	q, stationary := e.stationarity(ctx)
	verdict := Stuck
	if e.isBesideHigherJump() {
		verdict = Jump
	} else if regular || stationary {
		verdict = Minimum
	}
	for _, l := range e.lines(ctx, q, stationary) {
		sides := [2]profile{}
		for k, sign := range []float64{-1, 1} {
			sides[k] = e.walk(ctx, l, sign)
			if sides[k].lowest != nil && mayMove {
				return Of(e.StepTo(sides[k].lowest))
			}
		}
		verdict = max(verdict, e.read(ctx, l, sides[0], sides[1]), e.read(ctx, l, sides[1], sides[0]))
	}
	if verdict == Stuck && e.isAtZero() || (verdict == Stuck || verdict == Edge) && e.isProved() {
		return Minimum
	}
	return verdict
}

// isAtZero reports whether a function that is never negative is 0 to rounding, and not by underflow.
func (e *examiner) isAtZero() bool {
	return e.IsNonNegative && e.Value <= fallMargin*e.noise && (e.Saturation == nil || e.Saturation(e.X) == 0)
}

func (e *examiner) isProved() bool {
	around := e.Box.Clone()
	for i, x := range e.X {
		around.Lo[i], around.Hi[i] = max(around.Lo[i], x-e.resolution(i)), min(around.Hi[i], x+e.resolution(i))
	}
	return e.IsLowest != nil && e.IsLowest(e.X, around)
}

// resolution returns the distance to which entry i is located.
func (e *examiner) resolution(i int) float64 { return tolerance * e.Size(i) }
