package interior

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// A residual is judged against its magnitude: what it would be if none of its terms cancelled. That is the
// componentwise backward error of Oettli and Prager (1964), which no choice of units changes. A residual passes if
// rounding explains it, or if it is small both against its magnitude and in absolute terms.

const (
	rounding    = 32 * epsilon // of a magnitude
	feasibility = 1e-11        // of the magnitude of a constraint
	optimality  = 1e-9         // of that of an entry of the gradient, or of the objective
	absolute    = 1e-8         // Ipopt's tolerance
	leastSize   = 1e-4         // a variable or multiplier counts as this large at least, where its terms all vanish
)

// tolerances has a number for the objective, each constraint and each entry of the gradient of the Lagrangian.
type tolerances struct {
	objective             float64
	constraints, gradient []float64
}

func (t *tolerances) clear() {
	t.objective = 0
	clear(t.constraints)
	clear(t.gradient)
}

// size returns the largest variable over what the data suggest.
func (s *solver) size() float64 { return simd.MaxAbs(s.w[:s.n]) / s.units.reach }

// measureNoise finds the errors that rounding explains at the iterate.
func (s *solver) measureNoise() {
	for j := range s.sizes {
		s.sizes[j] = math.Abs(s.w[j])
	}
	s.noise.objective = rounding * s.Magnitudes(s.sizes, 1, s.y, s.noise.constraints, s.noise.gradient)
	simd.Affine(s.noise.constraints, s.noise.constraints, rounding, 0)
	s.poolCones(s.noise.constraints)
	// Far beyond the size of the data, rounding would excuse the whole gradient of a function that is still falling.
	simd.Affine(s.noise.gradient, s.noise.gradient, rounding*min(1, 1/(leastSize*s.size())), 0)
}

// measureAllowance finds the largest residuals that pass at the iterate.
func (s *solver) measureAllowance() {
	s.measureNoise()
	unit := min(1, s.units.objective)
	if s.phase != nil { // its objective, and so its multipliers, are that much larger
		unit = penalty
	}
	for j, size := range s.sizes {
		s.sizes[j] = max(size, leastSize)
	}
	for i, y := range s.y {
		s.weights[i] = max(math.Abs(y), leastSize*unit)
		if s.Relations[i] == AtMost && y == 0 && s.c[i] < -leastSize { // it is known to have no part in the gradient
			s.weights[i] = 0
		}
	}
	a := &s.allowed
	a.objective = s.Magnitudes(s.sizes, 1, s.weights, a.constraints, a.gradient)
	a.objective = max(s.noise.objective, min(optimality*max(a.objective, leastSize*unit), absolute))
	credible := min(1, 1/(nearlyFeasible*s.size())) // far enough out, rounding hides any conflict
	for i, magnitude := range a.constraints {
		small := min(feasibility*magnitude, absolute*min(1, s.units.constraints[i]))
		a.constraints[i] = max(credible*s.noise.constraints[i], small)
	}
	s.poolCones(a.constraints)
	// Towards a pole the curvature grows without limit, and its noise would excuse anything. Only at a cusp of the
	// constraints, where the multipliers grow without limit, is that all the precision there is.
	steepest := s.steepest()
	isCusp := simd.MaxAbs(s.y) > steepest/nearlyFeasible
	for j, magnitude := range a.gradient {
		noise := s.noise.gradient[j]
		if !isCusp {
			noise = min(noise, nearlyFeasible*steepest)
		}
		a.gradient[j] = max(noise, min(optimality*magnitude, absolute*steepest))
	}
}

// steepest returns the largest finite entry of the objective's gradient, and at least 1.
func (s *solver) steepest() float64 {
	steepest := 1.0
	if size := simd.MaxAbs(s.g); number.IsFinite(size) {
		return max(steepest, size)
	}
	for _, entry := range s.g {
		steepest = max(steepest, finiteSize(entry))
	}
	return steepest
}

// outweighs reports whether multipliers make a constraint pull on a variable so many times as hard as the objective
// does on any. Constraints that depend on each other have such multipliers, whose pulls cancel.
func (s *solver) outweighs(multipliers []float64, times float64) bool {
	limit := times * s.steepest()
	for i, y := range multipliers {
		cols, values := s.jacobian.Row(i)
		for k, j := range cols {
			if finiteSize(y*values[k]) > limit && s.Lo[j] < s.w[j] && s.w[j] < s.Hi[j] {
				return true
			}
		}
	}
	return false
}

// violation returns by how much constraint i is missed. That of a cone is its head's.
func (s *solver) violation(i int) float64 {
	switch s.Relations[i] {
	case Equal:
		return math.Abs(s.c[i])
	case Head:
		k, _ := slices.BinarySearchFunc(s.cones, i, func(c cone, i int) int { return c.first - i })
		return tailLength(s.cones[k].of(s.c)) - s.c[i]
	case Tail:
		return 0
	}
	return s.c[i]
}

// isFeasible reports whether the iterate meets the constraints. It leaves s.allowed up to date.
func (s *solver) isFeasible() bool {
	s.measureAllowance()
	for i, allowed := range s.allowed.constraints {
		if !(s.violation(i) <= allowed) {
			return false
		}
	}
	return !math.IsNaN(s.value)
}

// isRoughlyFeasible reports whether no constraint is missed by more than a share of its magnitude, or of 1.
func (s *solver) isRoughlyFeasible(share float64) bool { return s.isFeasibleTo(share, 1, s.relaxed) }

func (s *solver) isFeasibleTo(share, leastMagnitude, slack float64) bool {
	s.measureNoise()
	for i, noise := range s.noise.constraints {
		if !(s.violation(i) <= share*max(noise/rounding, leastMagnitude)+slack) {
			return false
		}
	}
	return true
}

// clearances returns how far each variable can move without making a plain difference to a constraint. However tiny
// a is in a*b == 1, it is not near its bound of 0.
func (s *solver) clearances() []float64 {
	const plain = 0.1 / rounding // times the noise
	clearances := s.scratch[:s.n]
	simd.Fill(clearances, math.Inf(1))
	for i, relation := range s.Relations {
		if relation == AtMost && s.y[i] == 0 || s.phase != nil {
			continue
		}
		difference := max(plain*s.noise.constraints[i], leastSize*s.units.constraints[i])
		cols, values := s.jacobian.Row(i)
		for k, j := range cols {
			clearances[j] = min(clearances[j], difference/finiteSize(values[k]))
		}
	}
	return clearances
}

// isOptimal reports whether x and y meet the first-order conditions. What is left of the gradient must press against
// a bound. What each bound and inequality could still gain must be negligible, and so must what a violation gains.
func (s *solver) isOptimal() bool {
	if !s.isFeasible() || s.outweighs(s.y, hugeMultiplier) {
		return false
	}
	s.computeResiduals()
	if s.gainsByGrowth() {
		return false
	}
	clearances := s.clearances()
	for j, r := range s.stationarity[:s.n] {
		distance := s.w[j] - s.Lo[j]
		if r < 0 {
			distance = s.Hi[j] - s.w[j]
		}
		isNear := distance <= min(leastSize*max(1, math.Abs(s.w[j])), clearances[j])
		isElastic := s.phase != nil && j >= s.phase.outer.n // all is linear in it, so the product is its whole gain
		presses := distance == 0 || (isNear || isElastic) && math.Abs(r)*distance <= s.allowed.objective
		if !(math.Abs(r) <= s.allowed.gradient[j]) && !presses {
			return false
		}
	}
	for i, y := range s.y {
		isSlack := -s.c[i] > s.allowed.constraints[i]
		if s.Relations[i] == AtMost && (y < 0 || isSlack && -y*s.c[i] > s.allowed.objective) {
			return false
		}
		if math.Abs(y)*(s.violation(i)-s.noise.constraints[i]) > s.allowed.objective/leastSize {
			return false
		}
	}
	for _, c := range s.cones {
		y := c.of(s.y)
		gap := -simd.Dot(y, c.of(s.c)) + y[0]*s.allowed.constraints[c.first]
		if tailLength(y) > -y[0]*(1+optimality) || gap > s.allowed.objective {
			return false
		}
	}
	return true
}
