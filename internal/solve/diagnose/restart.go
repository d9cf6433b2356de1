package diagnose

// A search can lose its way where a minimum exists: on a plateau where exp has underflowed, or in a valley that leads
// to infinity. It is then tried from other starts, and the first of those to reach a better minimum takes its place.
// A minimum is never traded for a point that is none.

import (
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"
)

// An End is where a search stopped.
type End struct {
	Verdict Verdict
	Value   float64
}

// IsLost reports whether another start may lead to a better minimum. None will if the function has fallen to a value
// that no problem with sane units has, or towards a pole, an edge or a jump that any search would meet again.
func (e End) IsLost() bool {
	switch e.Verdict {
	case Stuck, Plateau, Limit, OutOfSteps:
		return true
	case Runaway:
		return e.Value > -1e30
	}
	return false
}

// Replaces reports whether e is a better answer than a search that was lost. It must be a minimum, and lower; or as low
// if the other search only failed to finish. One that is as low as a limit is just another point on the way there.
func (e End) Replaces(lost End) bool {
	margin := tolerance * math.Abs(lost.Value)
	if lost.Verdict == Stuck || lost.Verdict == OutOfSteps {
		margin = -margin
	}
	return e.Verdict == Minimum && e.Value < lost.Value-margin
}

// NearerStarts yields the start at a tenth, a hundredth and a thousandth of its size. Towards 0, the arguments of
// exp and its kin come back from their tails.
func NearerStarts(start []float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		for _, share := range []float64{0.1, 0.01, 0.001} {
			if !yield(floats.ScaleTo(make([]float64, len(start)), share, start)) {
				return
			}
		}
	}
}
