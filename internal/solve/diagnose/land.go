package diagnose

import (
	"math"
	"slices"
)

// land moves each entry to its target, unless the function is higher there or no lower and steeper.
func (e *examiner) land(target func(i int, x float64) float64) {
	to := e.NewPoint()
	for i, x := range e.X {
		to.X[i] = target(i, x)
	}
	if slices.Equal(to.X, e.X) || !e.Reaches(to) || to.Value > e.Value {
		return
	}
	if to.Value < e.Value || !(e.GradientLength(to.G) > e.GradientLength(e.G)) {
		e.ShiftTo(to)
	}
}

// landOnZero clears the entries that have shrunk to a share of their largest size, which steps never quite do.
func (e *examiner) landOnZero(share float64) {
	e.land(func(i int, x float64) float64 {
		if math.Abs(x) <= share*e.Peak(i) {
			return 0
		}
		return x
	})
}

// landOnJumps puts entries on the jumps that they are next to, where a minimum is if the lower piece owns its end.
func (e *examiner) landOnJumps() {
	e.land(func(i int, x float64) float64 {
		if at := e.nearestJump(i); math.Abs(at-x) <= e.resolution(i) {
			return at
		}
		return x
	})
}

// isBesideHigherJump reports whether the gradient leads to a jump that is within reach, yet could not be landed on.
func (e *examiner) isBesideHigherJump() bool {
	for i, x := range e.X {
		if move := e.nearestJump(i) - x; math.Abs(move) <= e.resolution(i) && move*e.G[i] < 0 {
			at := e.NewPoint()
			copy(at.X, e.X)
			at.X[i] = e.nearestJump(i)
			if e.Reaches(at) && at.Value-e.Value > riseMargin*e.noise {
				return true
			}
		}
	}
	return false
}

func (e *examiner) nearestJump(i int) float64 {
	if e.NearestJump == nil {
		return math.NaN()
	}
	return e.NearestJump(i, e.X[i])
}
