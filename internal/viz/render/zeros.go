package render

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/number"
)

// A zero is found where f changes its sign, or where |f| has a valley that reaches down to 0: there the difference of
// |f| across a short step changes its sign.

// valleySteps is how many such steps make one between samples.
const valleySteps = 16

// TraceZeros returns the curves on which f is 0 as one line, broken by NaN.
func TraceZeros(ctx context.Context, f Surface, x, y Range, samples int) (xs, ys []float64, err error) {
	line, g, err := traceSignChanges(ctx, f, x, y, samples)
	if err != nil || samples/4 < fineSide*fineSide { // f is too costly to look for valleys
		xs, ys = unzip(line)
		return xs, ys, err
	}
	// Each direction misses the valleys where they run along it.
	dx, dy := 2*x.half()/float64(valleySteps*g.Cols), 2*y.half()/float64(valleySteps*g.rows())
	for _, step := range []point{{x: dx}, {y: dy}} {
		valleys, _, err := traceSignChanges(ctx, f.across(step), x, y, samples/4)
		if err != nil {
			return nil, nil, err
		}
		line = append(line, f.whereTouching(valleys, step)...)
	}
	xs, ys = unzip(line)
	return xs, ys, ctx.Err()
}

var nowhere = point{math.NaN(), math.NaN()}

func traceSignChanges(ctx context.Context, f Surface, x, y Range, samples int) ([]point, *Grid, error) {
	sampled, err := SampleGrid(ctx, f, x, y, samples)
	if err != nil {
		return nil, nil, err
	}
	g := sampled.Grid
	var from, to, between []point
	for _, chain := range chains(g.links(0)) {
		for _, e := range chain {
			from, to = append(from, g.sample(e.from)), append(to, g.sample(e.to))
			between = append(between, g.crossing(e, 0))
		}
		from, to, between = append(from, nowhere), append(to, nowhere), append(between, nowhere)
	}
	if g.Sampled == 0 { // or f is too costly for a closer look
		between = bisectZeros(f, from, to)
	}
	return between, g, ctx.Err()
}

// FindZeros returns the places in a range where f is 0. With logX, it looks as closely in each decade.
func FindZeros(ctx context.Context, f Func, over Range, logX bool, samples int) ([]float64, error) {
	x := scale{log: logX && over.Lo > 0}
	x.span = x.warpRange(over.opened())
	along := Surface(func(places, _, values []float64) { f(xslices.Map(places, x.value), values) })
	step := point{x: 1.0 / (valleySteps * evenSamples)}
	crossings, err := findSignChanges(ctx, along, samples/2)
	valleys, valleysErr := findSignChanges(ctx, along.across(step), samples/4)
	places, _ := unzip(append(crossings, along.whereTouching(valleys, step)...))
	return slices.DeleteFunc(xslices.Map(places, x.value), math.IsNaN), cmp.Or(err, valleysErr)
}

// findSignChanges looks along the x axis from 0 to 1.
func findSignChanges(ctx context.Context, f Surface, samples int) ([]point, error) {
	onAxis := func(xs, values []float64) { f(xs, make([]float64, len(xs)), values) }
	curve, err := SampleCurve(ctx, onAxis, Range{0, 1}, false, samples)
	var from, to []point
	for i := 1; i < len(curve.X); i++ {
		if a, b := curve.Y[i-1], curve.Y[i]; number.IsFinite(a-b) && (a < 0) != (b < 0) {
			from, to = append(from, point{x: curve.X[i-1]}), append(to, point{x: curve.X[i]})
		}
	}
	return bisectZeros(f, from, to), err
}

// at returns the values at some points, each moved by an offset.
func (f Surface) at(points []point, offset point) []float64 {
	xs, ys := unzip(points)
	floats.AddConst(offset.x, xs)
	floats.AddConst(offset.y, ys)
	zs := make([]float64, len(points))
	f(xs, ys, zs)
	return zs
}

// across returns the difference of |f| from a step behind each point to a step ahead.
func (f Surface) across(step point) Surface {
	return func(xs, ys, zs []float64) {
		points := make([]point, len(xs))
		for i := range points {
			points[i] = point{xs[i], ys[i]}
		}
		behind := f.at(points, point{-step.x, -step.y})
		for i, ahead := range f.at(points, step) {
			zs[i] = math.Abs(ahead) - math.Abs(behind[i])
		}
	}
}

// whereTouching keeps the points at which f is far nearer 0 than a step away, and has one sign on both sides.
func (f Surface) whereTouching(points []point, step point) []point {
	const depth = 8 // bisection ends within a thirty-second of a step, which leaves room for a valley as sharp as |x|
	behind, ahead := f.at(points, point{-step.x, -step.y}), f.at(points, step)
	for i, z := range f.at(points, point{}) {
		if (behind[i] < 0) != (ahead[i] < 0) || !(depth*math.Abs(z) < math.Abs(ahead[i])) {
			points[i] = nowhere
		}
	}
	return points
}

// bisectZeros closes in on the change of sign between each pair of points, which it overwrites. Where the step in f
// does not shrink, that is a pole or a jump, and it gives NaN.
func bisectZeros(f Surface, from, to []point) []point {
	const rounds = 8 // from a cell of the grid to far less than a pixel
	atFrom, atTo := f.at(from, point{}), f.at(to, point{})
	first := floats.SubTo(make([]float64, len(from)), atTo, atFrom)
	middles := make([]point, len(from))
	for range rounds {
		for i := range middles {
			middles[i] = from[i].toward(to[i], 0.5)
		}
		for i, z := range f.at(middles, point{}) {
			if (z < 0) == (atFrom[i] < 0) {
				from[i], atFrom[i] = middles[i], z
			} else {
				to[i], atTo[i] = middles[i], z
			}
		}
	}
	for i := range middles {
		middles[i] = from[i].toward(to[i], 0.5)
		if !(math.Abs(atTo[i]-atFrom[i]) <= math.Abs(first[i])/2) {
			middles[i] = nowhere
		}
	}
	return middles
}
