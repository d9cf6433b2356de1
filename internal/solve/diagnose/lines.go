package diagnose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/trustregion"
)

// A line is a direction from the point, along which the function is looked at.
type line struct {
	direction []float64 // nil for an axis
	axis      int
}

// lines returns the Newton direction or one of negative curvature, the way that the search came, random directions
// in which the Hessian is flat, and the axes that move the function least.
func (e *examiner) lines(ctx context.Context, q trustregion.Quadratic, stationary bool) []line {
	n := len(e.X)
	axes, flats := min(n, maxAxes), min(max(maxAxes/n, 2), 2*n, 8)
	if e.Costly {
		axes, flats = min(n, 2), 1
	}
	// With so many variables a walk is dear, and one that the Hessian vouches for is left out.
	trusted := n > maxAxes && stationary && e.definite && !e.Piecewise
	var lines []line
	add := func(d []float64) {
		isParallel := func(l line) bool { return e.areParallel(l.direction, d) }
		if n > 1 && number.IsFinite(simd.Sum(d)) && e.pivotOf(d) >= 0 && !slices.ContainsFunc(lines, isParallel) {
			lines = append(lines, line{direction: d})
		}
	}
	add(e.newton)
	if way := e.wayFrom(e.Start); !trusted || !isCurved(q, way) {
		add(way)
	}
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
		if !trusted || e.isOnBound(i) || !(strengths[i] > testShare*strengths[order[n-1]]) {
			lines = append(lines, line{axis: i})
		}
	}
	return lines
}

// isCurved reports whether the function curves plainly upwards along d.
func isCurved(q trustregion.Quadratic, d []float64) bool {
	image := make([]float64, len(d))
	q.Times(image, d)
	curvature := simd.Dot(d, image)
	simd.Binary(op.Mul)(image, d, q.Weight)
	return curvature > testShare*simd.Dot(d, image)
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
