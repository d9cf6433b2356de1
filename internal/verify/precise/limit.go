package precise

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// The two distances, as powers of 2, from which a limit is taken. Both are far below what float64 can resolve.
const farBits, nearBits = -1200, -1500

// Limit returns the limit of f as its parameters go to 0, if f is defined but not smooth there and has one.
// It is the value that all the approaches within the domain agree on: two lines, from either end and at two distances.
func Limit(ctx context.Context, f *graph.Function) (entries []float64, ok bool) {
	if !isSmall(f) {
		return nil, false
	}
	tape, err := enclose.Compile(f.Params(), []*graph.Node{f.Body(), graph.One}, f.Guards())
	if err != nil {
		return nil, false
	}
	ranges, count := tape.NewEvaluator().Over(make([]interval.Interval, f.Len())), f.Body().Shape.Len()
	isRough := func(r interval.Range) bool { return r.Grade < interval.Smooth }
	if ranges[count].Grade < interval.Defined || !slices.ContainsFunc(ranges, isRough) {
		return nil, false
	}
	all := xslices.Indexes(count)
	for _, direction := range directions(f.Len()) {
		far := settle(ctx, tape, shifted(direction, farBits), all)
		near := settle(ctx, tape, shifted(direction, nearBits), all)
		if near[count].IsUndefined() {
			continue
		}
		limits := make([]float64, count)
		for i := range limits {
			limits[i] = limitOf(far[i], near[i])
		}
		if entries == nil {
			entries = limits
		}
		if !slices.EqualFunc(entries, limits, areClose) {
			return nil, false
		}
	}
	return entries, entries != nil
}

// limitOf returns where values at the two distances are heading: to the same number, or down to 0. Else it is NaN.
func limitOf(far, near ball.Ball) float64 {
	switch {
	case agree(far, near) && !math.IsInf(near.Float64(), 0):
		return settledValue(near)
	case firstPrecision.Sub(far.Abs(), near.Abs().Shift(1)).IsPositive():
		return 0
	}
	return math.NaN()
}

func shifted(direction []float64, bits int) []ball.Ball {
	return xslices.Map(direction, func(x float64) ball.Ball { return ball.Float(x).Shift(bits) })
}

// directions returns both ends of two lines through 0 whose entries all differ in size.
func directions(dimension int) (all [][]float64) {
	for _, alternation := range []float64{1, -1}[:min(dimension, 2)] {
		for _, end := range []float64{1, -1} {
			direction := make([]float64, dimension)
			for i := range direction {
				direction[i] = end * math.Pow(alternation, float64(i)) * scattered(i)
			}
			all = append(all, direction)
		}
	}
	return all
}
