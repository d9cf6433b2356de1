package quadrature

import (
	"cmp"
	"math"
	"slices"
)

// maxCuts bounds the changes of landmarks that are looked for. An integrand with more is left to bisection.
const maxCuts = 1 << 12

// cuts returns low, high and the changes of the landmarks between them, in order. A range is cut at 0 too.
func (in *integration) cuts(low, high float64) []float64 {
	var inner []float64
	if low < 0 && 0 < high {
		inner = append(inner, 0)
	}
	if in.Landmarks != nil {
		inner = append(inner, in.changes(grid(low, high))...)
	}
	slices.Sort(inner)
	apart := func(a, b float64) bool { return b-a > max(64*epsilon*min(math.Abs(a), math.Abs(b)), underflow) }
	cuts := []float64{low}
	for _, x := range inner {
		if apart(cuts[len(cuts)-1], x) && apart(x, high) {
			cuts = append(cuts, x)
		}
	}
	return append(cuts, high)
}

// grid returns finite points from low to high, in order: evenly spaced, at all scales toward an infinite end, and 0.
func grid(low, high float64) (points []float64) {
	const even, octaves = 32, 128
	a, b := low, high
	if math.IsInf(low, 0) {
		a = min(0, high) - max(1, math.Abs(min(0, high)))
	}
	if math.IsInf(high, 0) {
		b = max(0, low) + max(1, math.Abs(max(0, low)))
	}
	points = make([]float64, 0, even+2)
	for i := range even + 1 {
		share := float64(i) / even
		points = append(points, a*(1-share)+b*share)
	}
	for k := 1; k <= octaves && (a != low || b != high); k++ {
		for _, x := range [...]float64{math.Ldexp(a, k), math.Ldexp(b, k)} {
			if (x < a || x > b) && low < x && x < high {
				points = append(points, x)
			}
		}
	}
	if low < 0 && 0 < high {
		points = append(points, 0)
	}
	slices.Sort(points)
	return slices.Compact(points)
}

// changes returns where a landmark changes, as far as the points of grid show. Those nearest to 0 are found first.
func (in *integration) changes(grid []float64) (found []float64) {
	values := slices.Clone(in.Landmarks(grid[0]))
	count := len(values)
	values = slices.Grow(values, count*len(grid))
	for _, x := range grid[1:] {
		values = append(values, in.Landmarks(x)...)
	}
	var search func(landmark int, near, far mark)
	search = func(landmark int, near, far mark) {
		if cmp.Compare(near.value, far.value) == 0 || len(found) == maxCuts || !in.budget.Spend(in.Cost) {
			return
		}
		// Halving the count of numbers between two of one sign reaches neighbours in 63 steps at any scale.
		bits := (math.Float64bits(math.Abs(near.x)) + math.Float64bits(math.Abs(far.x))) / 2
		x := math.Copysign(math.Float64frombits(bits), far.x)
		switch {
		case x != near.x:
			middle := mark{x, in.Landmarks(x)[landmark]}
			search(landmark, near, middle)
			search(landmark, middle, far)
		case near.value == 0 || near.x == 0:
			found = append(found, near.x)
		default:
			found = append(found, far.x)
		}
	}
	origin, _ := slices.BinarySearch(grid, 0)
	origin = min(origin, len(grid)-1)
	for distance := 1; distance < len(grid); distance++ {
		for _, direction := range [...]int{1, -1} {
			far := origin + direction*distance
			for k := 0; 0 <= far && far < len(grid) && k < count; k++ {
				near := far - direction
				search(k, mark{grid[near], values[near*count+k]}, mark{grid[far], values[far*count+k]})
			}
		}
	}
	return found
}

// A mark is the value of a landmark at a point.
type mark struct{ x, value float64 }
