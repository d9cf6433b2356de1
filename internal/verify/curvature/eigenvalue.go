package curvature

import (
	"container/heap"
	"context"
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// largestEigenvalue encloses the largest eigenvalue of every symmetric n×n matrix in a. By Weyl's inequality it is
// within the norm of the radii of that of the middle, which is computed in float64 and then confirmed from above by
// a test of definiteness. Gershgorin's discs serve where they are better, as they are for unbounded entries.
func largestEigenvalue(ctx context.Context, a []interval.Interval, n int) interval.Interval {
	bounds := interval.Interval{Lo: math.Inf(-1), Hi: math.Inf(-1)}
	middle, radius, size := make([]float64, n*n), 0.0, 0.0
	for i := range n {
		disc, radii := interval.Point(a[i*n+i].Hi), interval.Point(0)
		for j, entry := range a[i*n : (i+1)*n] {
			if j != i {
				disc = disc.Add(interval.Point(entry.Mag()))
			}
			middle[i*n+j] = a[min(i, j)*n+max(i, j)].Mid()
			radii = radii.Add(interval.Point(entry.Sub(interval.Point(middle[i*n+j])).Mag()))
			size = max(size, entry.Mag())
		}
		bounds.Lo, bounds.Hi, radius = max(bounds.Lo, a[i*n+i].Lo), max(bounds.Hi, disc.Hi), max(radius, radii.Hi)
	}
	if bounds.IsEmpty() {
		return interval.Entire()
	}
	if n == 1 || bounds.IsPoint() || !(1e-100 < size && size < 1e100) || ctx.Err() != nil {
		return bounds
	}
	values := dense.Eigenvalues(ctx, dense.Square(slices.Clone(middle), n))
	if values == nil {
		return bounds
	}
	// The margin covers what the Cholesky factor of the test loses, which is about n² roundings.
	margin := float64(n*(n+2)) * 0x1p-48 * max(values[n-1], -values[0])
	bounds.Lo = max(bounds.Lo, values[n-1]-radius-margin)
	shift := values[n-1] + margin
	above := interval.Point(shift).Add(interval.Point(radius)).Hi
	if above < bounds.Hi && exceedsAll(ctx, shift, middle, n) {
		bounds.Hi = above
	}
	return bounds
}

// exceedsAll reports whether shift is above all eigenvalues of a. By Rump (Verification of positive definiteness,
// 2006), a matrix is definite if Cholesky's method runs through in float64 with (n+1)·ε times its trace taken off
// the diagonal. Four times that is taken here, which also covers forming the diagonal, and underflow at these sizes.
func exceedsAll(ctx context.Context, shift float64, a []float64, n int) bool {
	shifted, trace := dense.Square(make([]float64, n*n), n), 0.0
	for i := range n {
		trace += math.Abs(shift) + math.Abs(a[i*n+i])
	}
	for i := range n {
		shifted.Set(i, i, shift-a[i*n+i]-4*float64(n+1)*number.Epsilon*trace)
		for j := range i {
			shifted.Set(i, j, -a[i*n+j])
		}
	}
	return new(dense.Cholesky).Factor(ctx, shifted)
}

// extreme encloses the greatest (Convex) or the least (Concave) eigenvalue of the Hessian of a piece. It is
// Moore and Skelboe's method: the box with the highest bound is split, until a point comes close to that bound.
func (c *piece) extreme(side Sign) interval.Interval {
	n := len(c.vars)
	var hessian []*g.Node
	for _, derivative := range c.gradient {
		row, err := derive.Gradient(c.ctx, side.Orient(derivative), c.vars)
		if err != nil || !c.spend(50*sizeOf(row...)) {
			return interval.Entire()
		}
		hessian = append(hessian, row...)
	}
	largest := largestEigenvalue(c.ctx, spansOf(c.region, hessian), n)
	if s := c.newSurvey(hessian, n <= mostPivots); s != nil && len(s.whole) > 0 {
		search := eigenSearch{survey: s, n: n, seen: math.Inf(-1), hessian: hessian}
		largest = narrowed(largest, search.run())
	}
	if n == 1 && largest.Hi > 0 && largest.Lo <= 0 && c.isNonNegative(g.Opposite(hessian[0]), 0) {
		largest.Hi = 0
	}
	return largest.Mul(interval.Point(float64(side)))
}

type eigenSearch struct {
	*survey
	n       int
	hessian []*g.Node
	far     []*enclose.Evaluator // one for each entry, made when first needed
	pending candidates
	seen    float64 // the largest eigenvalue at a point
	size    float64 // the largest entry at a point
}

func (s *eigenSearch) run() interval.Interval {
	const aim = 0.002 // the bounds of several terms add up, and must stay within 1%
	s.cost += 30*s.n*s.n*s.n + 100
	s.add(s.whole, math.Inf(1))
	for work := 0; len(s.pending) > 0; work += 2 * s.cost {
		top := s.pending[0]
		bounds := interval.Interval{Lo: s.seen, Hi: max(s.seen, top.bound)}
		if isWithin(bounds, aim, s.size) || work > workInSpace/2 || top.halves[0] == nil || !s.spend(2*s.cost) {
			return bounds
		}
		heap.Pop(&s.pending)
		s.add(top.halves[0], top.bound)
		s.add(top.halves[1], top.bound)
	}
	return interval.Entire() // no box meets the domain
}

func (s *eigenSearch) add(b box, inherited float64) {
	meets, centered := s.Look(b)
	if !meets {
		return
	}
	if centered {
		s.seen = max(s.seen, largestEigenvalue(s.ctx, s.AtCenter, s.n).Lo)
		for _, entry := range s.AtCenter {
			s.size = max(s.size, entry.Mig())
		}
	}
	c := candidate{bound: min(inherited, largestEigenvalue(s.ctx, s.entriesOver(b), s.n).Hi), order: len(s.pending)}
	if lower, upper := s.Halves(b); !slices.Equal(lower, b) && !slices.Equal(upper, b) {
		c.halves = [2]box{lower, upper}
	}
	heap.Push(&s.pending, c)
}

// entriesOver returns the Hessian over the box last looked at, with its leading terms used where that is unbounded.
func (s *eigenSearch) entriesOver(b box) []interval.Interval {
	entries := slices.Clone(s.Values)
	if b.IsBounded() {
		return entries
	}
	for k := len(s.far); k < len(entries); k++ {
		tape, err := enclose.Compile(g.Vars(s.hessian...), s.hessian[k:k+1], nil)
		if err != nil {
			return entries
		}
		s.far = append(s.far, tape.NewEvaluator())
	}
	for k, evaluator := range s.far {
		evaluator.Over(b)
		entries[k] = narrowed(entries[k], evaluator.Far(b, 0))
	}
	return entries
}

// A candidate is a box that may hold the largest eigenvalue. Its halves are nil if it cannot be split.
type candidate struct {
	bound  float64
	order  int
	halves [2]box
}

// candidates is a heap with the highest bound on top.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	return c[i].bound > c[j].bound || c[i].bound == c[j].bound && c[i].order < c[j].order
}

func (c *candidates) Pop() any {
	*c = (*c)[:len(*c)-1]
	return nil
}
