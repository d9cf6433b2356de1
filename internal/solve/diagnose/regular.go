package diagnose

// By the theorem of Kantorovich, a minimum lies within two Newton steps of a point if the Hessian is positive definite
// there and changes little over that distance. The change is sampled: the Hessian must predict the gradient at many
// times the step, as it does not for x^3 near 0 or exp(-x) far out.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/trustregion"
)

const (
	// newtonReach is how many Newton steps away a minimum may lie: for x^p it is p - 1 of them.
	newtonReach = 16
	// mispredicted is the share of a move by which the Hessian may miss it. The theorem allows a half.
	mispredicted = 0.1
	// testShare is the share of the point's size at which the Hessian is tested first. The errors from rounding and
	// from the third derivatives are about equal at the cube root of the precision.
	testShare = 1e-6
)

// isRegular reports whether the point is a minimum at which the Hessian is positive definite.
func (e *examiner) isRegular(ctx context.Context) bool {
	if number.NotFinite(simd.Sum(e.G)) {
		return false
	}
	q, newton := e.Quadratic(), make([]float64, len(e.X))
	q.Factor(ctx, 0)
	if !q.Solve(ctx, newton, q.Gradient) {
		return false
	}
	step, size := 0.0, 0.0 // in the metric of the weights, where a length is the root of a value
	for i, w := range q.Weight {
		if !q.Pinned[i] {
			step, size = max(step, math.Sqrt(w)*math.Abs(newton[i])), max(size, math.Sqrt(w)*math.Abs(e.X[i]))
		}
	}
	if size == 0 && e.Value == 0 {
		size = testShare * math.Sqrt(simd.Min(q.Weight))
	}
	// The last two are for a function such as sin(x) far from 0, whose scale is not that of the point.
	for _, scale := range []float64{size, math.Sqrt(math.Abs(e.Value)), size / 1e4, size / 1e7} {
		if newtonReach*step < testShare*scale && e.curvatureHolds(ctx, q, newton, testShare*scale) {
			return true
		}
	}
	return false
}

// curvatureHolds moves each free entry by a distance, and reports whether the factored Hessian can tell the move from
// the change of the gradient.
func (e *examiner) curvatureHolds(ctx context.Context, q trustregion.Quadratic, newton []float64, distance float64,
) bool {
	there, told := e.NewPoint(), make([]float64, len(e.X))
	simd.Uniform(told, 2, 0)
	for i, x := range e.X {
		// The curvature of log(x) holds only over a share of x.
		room := math.Sqrt(testShare) * min(x-e.Domain.Lo[i], e.Domain.Hi[i]-x)
		if newtonReach*math.Abs(newton[i]) > room {
			return false
		}
		move := -min(room, distance*(1+told[i])/math.Sqrt(q.Weight[i])) // differences look the other way
		switch {
		case q.Pinned[i]:
			move = 0
		case x+move < e.Box.Lo[i] || x+move > e.Box.Hi[i]:
			move = -move
		}
		there.X[i] = x + move
	}
	if !e.Reaches(there) {
		return false
	}
	simd.Sub(there.G, there.G, e.G)
	if !q.Solve(ctx, told, there.G) {
		return false
	}
	for i, x := range e.X {
		if move := there.X[i] - x; !q.Pinned[i] && !(math.Abs(told[i]-move) < mispredicted*math.Abs(move)) {
			return false
		}
	}
	return true
}
