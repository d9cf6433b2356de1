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
	q := e.Quadratic()
	q.Factor(ctx, 0)
	size := 0.0 // in the metric of the weights, where a length is the root of a value
	for i, w := range q.Weight {
		if !q.Pinned[i] {
			size = max(size, math.Sqrt(w)*math.Abs(e.X[i]))
		}
	}
	if size == 0 && e.Value == 0 {
		size = testShare * math.Sqrt(simd.Min(q.Weight))
	}
	// The last two are for a function such as sin(x) far from 0, whose scale is not that of the point.
	for _, scale := range []float64{size, math.Sqrt(math.Abs(e.Value)), size / 1e4, size / 1e7} {
		if e.curvatureHolds(ctx, q, testShare*scale) {
			return true
		}
	}
	return false
}

// curvatureHolds moves each free entry by a distance, and reports whether that is far beyond the Newton step and the
// factored Hessian can tell the move from the change of the gradient.
func (e *examiner) curvatureHolds(ctx context.Context, q trustregion.Quadratic, distance float64) bool {
	n := len(e.X)
	reach, harmless := make([]float64, n), distance
	for i, x := range e.X {
		// The curvature of log(x) holds only over a share of x.
		reach[i] = math.Sqrt(testShare) * min(x-e.Domain.Lo[i], e.Domain.Hi[i]-x)
		if !q.Pinned[i] {
			harmless = min(harmless, math.Sqrt(q.Weight[i])*reach[i])
		}
	}
	harmless *= mispredicted / newtonReach
	there, move, found := e.NewPoint(), make([]float64, n), make([]float64, n)
	if !(distance > 0) || !q.SolveWithin(ctx, found, q.Gradient, harmless) {
		return false
	}
	simd.Uniform(move, 2, 0)
	for i, x := range e.X {
		along := distance / math.Sqrt(q.Weight[i])
		if newtonReach*math.Abs(found[i]) > min(along, reach[i]) {
			return false
		}
		by := -min(reach[i], along*(1+move[i])) // differences look the other way
		switch {
		case q.Pinned[i]:
			by = 0
		case x+by < e.Box.Lo[i] || x+by > e.Box.Hi[i]:
			by = -by
		}
		there.X[i] = x + by
	}
	if !e.Reaches(there) {
		return false
	}
	simd.Sub(move, there.X, e.X)
	q.Times(found, move)
	simd.Sub(there.G, there.G, e.G)
	simd.Sub(there.G, there.G, found)
	if !q.SolveWithin(ctx, found, there.G, harmless) {
		return false
	}
	for i, missed := range found {
		if !q.Pinned[i] && !(math.Abs(missed) < mispredicted*math.Abs(move[i])) {
			return false
		}
	}
	return true
}
