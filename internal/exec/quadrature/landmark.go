package quadrature

import (
	"math"
	"slices"
)

// maxCuts bounds the zeros of landmarks that are looked for. An integrand with more is left to bisection.
const maxCuts = 1 << 10

// cuts returns low, high and the zeros of the landmarks between them, in order. The whole line is cut at 0 too.
func (in *integration) cuts(low, high float64) []float64 {
	var inner []float64
	if low < 0 && 0 < high {
		inner = append(inner, 0)
	}
	if in.Landmarks != nil {
		inner = append(inner, in.zeros(grid(low, high))...)
	}
	slices.Sort(inner)
	apart := func(a, b float64) bool { return b-a > 64*epsilon*min(math.Abs(a), math.Abs(b)) }
	cuts := []float64{low}
	for _, x := range inner {
		if apart(cuts[len(cuts)-1], x) && apart(x, high) {
			cuts = append(cuts, x)
		}
	}
	return append(cuts, high)
}

// grid returns finite points from low to high, in order: evenly spaced, and at all scales toward an infinite end.
func grid(low, high float64) (points []float64) {
	const even, octaves = 32, 128
	a, b := low, high
	if math.IsInf(low, 0) {
		a = min(0, high) - max(1, math.Abs(min(0, high)))
	}
	if math.IsInf(high, 0) {
		b = max(0, low) + max(1, math.Abs(max(0, low)))
	}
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
	slices.Sort(points)
	return points
}

// zeros returns where a landmark is 0 on the grid or changes sign between two of its points.
func (in *integration) zeros(grid []float64) (zeros []float64) {
	before := slices.Clone(in.Landmarks(grid[0]))
	after := make([]float64, len(before))
	for i, x := range grid[1:] {
		copy(after, in.Landmarks(x))
		for k, value := range after {
			switch {
			case len(zeros) == maxCuts || !in.budget.Spend(in.Cost):
				return zeros
			case value == 0 && before[k] != 0:
				zeros = append(zeros, x)
			case value < 0 && before[k] > 0, value > 0 && before[k] < 0:
				zeros = append(zeros, in.bisect(k, [2]float64{grid[i], x}, [2]float64{before[k], value}))
			}
		}
		before, after = after, before
	}
	return zeros
}

// bisect narrows a change of sign of a landmark to two neighbouring numbers, and returns the nearer to its zero.
func (in *integration) bisect(landmark int, ends, values [2]float64) float64 {
	if ends[0] < 0 && 0 < ends[1] && in.Landmarks(0)[landmark] == 0 {
		return 0
	}
	for {
		middle := ends[0]/2 + ends[1]/2
		if middle == ends[0] || middle == ends[1] || !in.budget.Spend(in.Cost) {
			break
		}
		value, side := in.Landmarks(middle)[landmark], 1
		if (value < 0) == (values[0] < 0) {
			side = 0
		}
		ends[side], values[side] = middle, value
	}
	if math.Abs(values[0]) < math.Abs(values[1]) {
		return ends[0]
	}
	return ends[1]
}
