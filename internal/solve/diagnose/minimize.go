package diagnose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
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
		case escapes == maxEscapes:
			verdict = Stuck
		default:
			verdict, escapes = e.examine(ctx), escapes+1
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
}

// gauge finds out how well values near the point can be told apart.
func (e *examiner) gauge() {
	e.noise, e.precise = e.Noise(), false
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

// examine judges the point at which the search has settled, or moves it to a lower one and leaves that unjudged.
func (e *examiner) examine(ctx context.Context) Verdict {
	if number.NotFinite(e.Value) {
		return Stuck
	}
	e.landOnZero(64 * number.Epsilon)
	regular := e.isRegular(ctx)
	if regular && !e.Rough {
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
	for _, l := range e.lines(ctx, q) {
		sides := [2]profile{}
		for k, sign := range []float64{-1, 1} {
			sides[k] = e.walk(ctx, l, sign)
			if sides[k].lowest != nil {
				return Of(e.StepTo(sides[k].lowest))
			}
		}
		verdict = max(verdict, e.read(ctx, l, sides[0], sides[1]), e.read(ctx, l, sides[1], sides[0]))
	}
	return verdict
}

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

// resolution returns the distance to which entry i is located.
func (e *examiner) resolution(i int) float64 { return tolerance * e.Size(i) }

// A line is a direction from the point, along which the function is looked at.
type line struct {
	direction []float64 // nil for an axis
	axis      int
}

// lines returns the Newton direction or one of negative curvature, the way that the search came, random directions
// in which the Hessian is flat, and the axes that move the function least.
func (e *examiner) lines(ctx context.Context, q trustregion.Quadratic) []line {
	n := len(e.X)
	axes, flats := min(n, maxAxes), min(max(maxAxes/n, 2), 2*n, 8)
	if e.Costly {
		axes, flats = min(n, 2), 1
	}
	var lines []line
	add := func(d []float64) {
		isParallel := func(l line) bool { return e.areParallel(l.direction, d) }
		if n > 1 && number.IsFinite(simd.Sum(d)) && e.pivotOf(d) >= 0 && !slices.ContainsFunc(lines, isParallel) {
			lines = append(lines, line{direction: d})
		}
	}
	newton := make([]float64, n)
	q.Solve(ctx, newton, q.Gradient)
	add(newton)
	add(e.wayFrom(e.Start))
	for k := range flats {
		add(e.flatDirection(ctx, q, k))
	}
	strengths, order := make([]float64, n), make([]int, n)
	for i := range order {
		order[i] = i
		if strength := (q.Weight[i]*e.Scale(i) + math.Abs(e.G[i])) * e.Scale(i); !q.Pinned[i] || e.isOnBound(i) {
			strengths[i] = strength
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(strengths[i], strengths[j]) })
	for _, i := range order[:axes] {
		lines = append(lines, line{axis: i})
	}
	return lines
}

func (e *examiner) wayFrom(from []float64) []float64 {
	d := make([]float64, len(e.X))
	simd.Sub(d, e.X, from)
	return d
}

func (e *examiner) isOnBound(i int) bool { return e.X[i] == e.Box.Lo[i] || e.X[i] == e.Box.Hi[i] }

// areParallel reports whether two directions differ by no more than the tolerance, once scaled alike.
func (e *examiner) areParallel(u, v []float64) bool {
	pivot := e.pivotOf(u)
	for i := range u {
		if !(math.Abs(u[i]/u[pivot]-v[i]/v[pivot])*e.Scale(pivot) <= tolerance*e.Scale(i)) {
			return false
		}
	}
	return true
}

// pivotOf returns the entry that d moves by the largest share of its scale, or -1 if it moves none.
func (e *examiner) pivotOf(d []float64) int {
	pivot, largest := -1, 0.0
	for i, move := range d {
		if share := math.Abs(move) / e.Scale(i); share > largest {
			pivot, largest = i, share
		}
	}
	return pivot
}

// flatDirection returns a random direction from which inverse iteration has removed the curved parts. It keeps those
// along entries with an infinite derivative, since -x^0.3*y^0.7 is 0 along both axes. Every other one leads away
// from the bounds.
func (e *examiner) flatDirection(ctx context.Context, q trustregion.Quadratic, k int) []float64 {
	random, image := make([]float64, len(e.X)), make([]float64, len(e.X))
	simd.Uniform(random, uint64(3+k), 0)
	for i, u := range random {
		random[i] = (u - 0.5) / math.Sqrt(q.Weight[i])
		if number.NotFinite(e.G[i]) {
			random[i] = (u - 0.5) * e.Scale(i)
		}
		if k%2 == 0 && e.isOnBound(i) {
			random[i] = math.Copysign(random[i], e.Box.Hi[i]-math.Nextafter(e.X[i], math.Inf(1)))
		}
	}
	d, next := slices.Clone(random), make([]float64, len(e.X))
	for range 2 {
		for i, w := range q.Weight {
			image[i] = flatShare * w * d[i]
		}
		if !q.Solve(ctx, next, image) {
			break
		}
		copy(d, next)
	}
	for i, pinned := range q.Pinned {
		if number.NotFinite(e.G[i]) {
			d[i] = random[i]
		} else if pinned {
			d[i] = 0
		}
	}
	return d
}
