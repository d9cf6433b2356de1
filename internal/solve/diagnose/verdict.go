// Package diagnose says what kind of place a search has ended at, and where to start again if it is no minimum.
package diagnose

import "gdsh/internal/solve/trustregion"

// Verdict is what kind of place a search has ended at.
type Verdict = trustregion.Outcome

// The verdicts.
const (
	Stuck       = trustregion.Stuck       // no step goes down, yet there is no evidence of a minimum
	Minimum     = trustregion.Minimum     // a local minimum
	Plateau     = trustregion.Plateau     // the function is constant to rounding, but not in truth
	Limit       = trustregion.Limit       // it falls towards a limit as the variables grow
	Runaway     = trustregion.Runaway     // it was still falling when it or the variables grew too large to go on
	Pole        = trustregion.Pole        // it falls without limit towards a point where it is undefined
	Edge        = trustregion.Edge        // it falls towards a point where it is undefined
	OutOfSteps  = trustregion.OutOfSteps  // the search has taken all the steps it may
	Interrupted = trustregion.Interrupted // the context was cancelled
)
