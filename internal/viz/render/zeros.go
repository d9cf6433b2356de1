package render

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/ir/number"
)

// TraceZeros returns the curves on which f is 0 as one line, broken by NaN. They are found where f changes its sign
// on a grid, so a curve that f only touches is missed.
func TraceZeros(ctx context.Context, f Surface, x, y Range, samples int) (xs, ys []float64, err error) {
	sampled, err := SampleGrid(ctx, f, x, y, samples)
	if err != nil {
		return nil, nil, err
	}
	g, gap := sampled.Grid, point{math.NaN(), math.NaN()}
	var from, to, between []point
	for _, chain := range chains(g.links(0)) {
		for _, e := range chain {
			from, to = append(from, g.sample(e.from)), append(to, g.sample(e.to))
			between = append(between, g.crossing(e, 0))
		}
		from, to, between = append(from, gap), append(to, gap), append(between, gap)
	}
	if g.Sampled == 0 { // or f is too costly for a closer look
		between = bisectZeros(f, from, to)
	}
	xs, ys = unzip(between)
	return xs, ys, ctx.Err()
}

// FindZeros returns the places where f passes through 0 between the samples of its curve.
func FindZeros(f Func, curve Layer) []float64 {
	var from, to []point
	for i := 1; i < len(curve.X); i++ {
		if a, b := curve.Y[i-1], curve.Y[i]; number.IsFinite(a-b) && (a < 0) != (b < 0) {
			from, to = append(from, point{x: curve.X[i-1]}), append(to, point{x: curve.X[i]})
		}
	}
	xs, _ := unzip(bisectZeros(func(xs, _, zs []float64) { f(xs, zs) }, from, to))
	return slices.DeleteFunc(xs, math.IsNaN)
}

// bisectZeros closes in on the change of sign between each pair of points, which it overwrites. Where the step in f
// does not shrink, that is a pole or a jump, and it gives NaN.
func bisectZeros(f Surface, from, to []point) []point {
	const rounds = 8 // from a cell of the grid to far less than a pixel
	at := func(points []point) []float64 {
		xs, ys := unzip(points)
		zs := make([]float64, len(points))
		f(xs, ys, zs)
		return zs
	}
	atFrom, atTo := at(from), at(to)
	first := floats.SubTo(make([]float64, len(from)), atTo, atFrom)
	middles := make([]point, len(from))
	for range rounds {
		for i := range middles {
			middles[i] = from[i].toward(to[i], 0.5)
		}
		for i, z := range at(middles) {
			if (z < 0) == (atFrom[i] < 0) {
				from[i], atFrom[i] = middles[i], z
			} else {
				to[i], atTo[i] = middles[i], z
			}
		}
	}
	for i := range middles {
		if !(math.Abs(atTo[i]-atFrom[i]) <= math.Abs(first[i])/2) {
			middles[i] = point{math.NaN(), math.NaN()}
		}
	}
	return middles
}
