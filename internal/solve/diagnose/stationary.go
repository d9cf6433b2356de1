package diagnose

// A smooth point is stationary if the Newton step promises no more than rounding, or moves it by no more than the
// tolerance. Where the gradient jumps, that step means nothing: it is tiny all along the cusp of sqrt(abs(y - x^2)).
// There, as in the theorem of Poincaré and Miranda, each derivative that jumps must have the sign of its entry's move
// at the corners of a tiny box around the point. Such an entry is held as by a bound, and the others must be
// stationary. A kink that runs across the axes fails this test, so nothing is claimed of a point on it.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/trustregion"
)

const (
	// flatShare is the share of the weights below which curvature is flat: some thousand times the rounding of a
	// factorisation with as many rows.
	flatShare = 1e-10
	// cornerPairs is how many pairs of opposite corners are sampled. A slanting kink passes each half of the time.
	cornerPairs = 12
)

// stationarity reports whether the point is stationary. It returns the model there, factored, and sets the noise.
func (e *examiner) stationarity(ctx context.Context) (q trustregion.Quadratic, stationary bool) {
	e.gauge()
	q = e.Quadratic()
	strongest, diagonal := 0.0, q.Diagonal()
	for i := range diagonal {
		if number.NotFinite(q.Gradient[i]) || e.X[i] == e.nearestJump(i) && e.G[i] != 0 {
			q.Pin(i)
		}
		if q.Pinned[i] {
			diagonal[i] = 0
		}
		strongest = max(strongest, diagonal[i]*e.Scale(i)*e.Scale(i))
	}
	for i, w := range q.Weight { // curvature that is tiny beside that of other entries is flat too
		q.Weight[i] = max(w, flatShare/100*strongest/e.Scale(i)/e.Scale(i))
	}
	granularity, resolved := e.granularity(diagonal)
	e.noise += granularity
	decrement, small := e.newtonTest(ctx, q)
	withinResolution := 0.0
	for i, derivative := range q.Gradient {
		withinResolution += math.Abs(derivative) * e.resolution(i)
	}
	e.slack = min(decrement, withinResolution) + granularity
	if small && e.definite && resolved && number.IsFinite(simd.Sum(e.G)) {
		return q, true
	}
	if !e.pinKinks(q) {
		return q, false
	}
	_, small = e.newtonTest(ctx, q)
	return q, small
}

// granularity returns how much the rounding of the point adds to the value, by the curvature along the axes. It is 0,
// and the point is not resolved, if that curvature does not hold over its last digits, as for sin(x) at 1e20.
func (e *examiner) granularity(diagonal []float64) (_ float64, resolved bool) {
	const ulps, tried = 4, 1e7
	predicted := 0.0 // for a move by one unit in the last place
	for i, x := range e.X {
		predicted += diagonal[i] * (number.Epsilon * x) * (number.Epsilon * x)
	}
	at, moves := e.NewPoint(), make([]float64, len(e.X))
	resolved = tried*tried*predicted <= riseMargin*e.noise
	for k := 0; k < 4 && !resolved; k++ {
		simd.Uniform(moves, uint64(k/2), 0)
		for i, x := range e.X {
			at.X[i] = x * (1 + float64(1-k%2*2)*tried*number.Epsilon*(4*moves[i]-2))
		}
		resolved = e.Reaches(at) && math.Abs(at.Value-e.Value) > tried*tried*predicted/riseMargin
	}
	if !resolved {
		return 0, false
	}
	return ulps * ulps * predicted, true
}

// newtonTest returns what the Newton step promises, and whether that or the step is too small to matter.
// If the Hessian is not definite, as it may not be however near to the minimum of x^2*y^2, its diagonal stands in.
func (e *examiner) newtonTest(ctx context.Context, q trustregion.Quadratic) (decrement float64, small bool) {
	e.newton = make([]float64, len(e.X))
	q.Factor(ctx, flatShare)
	e.definite = q.Solve(ctx, e.newton, q.Gradient)
	step := slices.Clone(e.newton)
	if !e.definite {
		simd.Div(step, q.Gradient, q.Weight)
	}
	short := true
	for i, move := range step {
		short = short && math.Abs(move) <= e.resolution(i)
	}
	decrement = simd.Dot(step, q.Gradient)
	return decrement, short || decrement <= riseMargin*e.noise
}

// pinKinks pins the entries whose derivative jumps at the point, and reports whether it points away on all sides.
func (e *examiner) pinKinks(q trustregion.Quadratic) bool {
	const further = 16 // a smooth derivative changes by so much more, at so much further
	n := len(e.X)
	near, far, opposed := make([]float64, n), make([]float64, n), make([]bool, n)
	moves, corners := make([]float64, n), [2]*trustregion.Point{e.NewPoint(), e.NewPoint()}
	sample := func(k int, reach float64, changes []float64) {
		simd.Uniform(moves, uint64(k), 0)
		for i, u := range moves {
			move := reach * e.resolution(i) * math.Copysign(0.5+math.Abs(2*u-1), u-0.5)
			corners[0].X[i], corners[1].X[i] = e.X[i]+move, e.X[i]-move
		}
		for _, c := range corners {
			if !e.Reaches(c) {
				clear(c.G)
			}
			for i, derivative := range c.G {
				opposed[i] = opposed[i] || reach == 1 && derivative*(c.X[i]-e.X[i]) < 0
			}
		}
		for i := range changes {
			changes[i] = max(changes[i], math.Abs(corners[0].G[i]-corners[1].G[i]))
		}
	}
	for k := range cornerPairs {
		sample(k, 1, near)
		sample(k, further, far)
		if e.Costly && k == 1 {
			break
		}
	}
	for i := range n {
		isSmooth := far[i] > further/2*near[i] || near[i]*e.Scale(i) <= riseMargin*e.noise
		if number.IsFinite(e.G[i]) && (q.Pinned[i] || isSmooth) {
			continue
		}
		if opposed[i] {
			return false
		}
		q.Pin(i)
	}
	return true
}
