// Package diagnose says what kind of place a search has ended at, and where to start again if it is no minimum.
//
// A minimum needs evidence, which is of one of three kinds:
//
//   - Interval arithmetic proves that nothing around it is lower, or it is 0 to rounding and the function never less.
//   - It is regular: the Hessian is positive definite, and holds over many times the Newton step (regular.go).
//   - It is stationary to rounding (stationary.go), and the profile of the function rises or is level in truth along
//     every direction that the Hessian says nothing about (profile.go).
//
// A profile that falls gives a lower point, from which the search goes on. The other verdicts are read off the shapes
// of the profiles. No test compares a value or a gradient with a fixed number, so units do not matter.
package diagnose

import (
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/trustregion"
)

// Verdict is what kind of place a search has ended at.
type Verdict uint8

// The verdicts. Where there are grounds for several, the later one stands.
const (
	Unjudged    Verdict = iota // nobody has looked
	Minimum                    // a local minimum
	Stuck                      // no step goes down, yet there is no evidence of a minimum
	Saddle                     // the gradient vanishes, but lower points lie close by
	Jump                       // the function falls towards a jump, at which it is higher
	Plateau                    // it is constant to rounding, but not in truth
	Limit                      // it falls towards a limit as the variables grow
	Edge                       // it falls towards a point where it is undefined
	Pole                       // it does so without limit
	Runaway                    // it was still falling when it or the variables grew too large to go on
	OutOfSteps                 // the search has taken all the steps it may
	Interrupted                // the context was cancelled
)

// Of returns the verdict that follows from the test that stopped a search, with no look at the point.
func Of(outcome trustregion.Outcome) Verdict {
	switch outcome {
	case trustregion.Runaway:
		return Runaway
	case trustregion.OutOfSteps:
		return OutOfSteps
	case trustregion.Interrupted:
		return Interrupted
	}
	return Unjudged
}

// IsUnbounded reports whether v says that the function keeps falling, so that no minimum lies that way.
func (v Verdict) IsUnbounded() bool { return v == Limit || v == Runaway || v == Pole }

// Facts are what the formula knows and float64 values cannot show. Each function may be nil.
type Facts struct {
	// Saturation measures how far functions such as exp and tanh are into the tails where rounding makes them
	// constant, or loses them in a sum. It is 0 if none is.
	Saturation func(x []float64) float64
	// Rise returns bounds on f(to) - f(from) from arithmetic of high precision, or NaN if that is not to be had.
	Rise func(from, to []float64) (lo, hi float64)
	// IsLowest reports whether intervals prove that no point of a box is lower than x.
	IsLowest func(x []float64, box bounds.Box) bool
	// IsNonNegative says that the function is nowhere below 0, as a sum of squares is.
	IsNonNegative bool
	// NearestJump returns the place nearest to x at which entry i by itself may make the function jump, or NaN.
	NearestJump func(i int, x float64) float64
}
