package local

import (
	"context"
	"math"
	"sync"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

const (
	// preciseWork is the most operations in a gradient for which the value is worth having in high precision.
	preciseWork = 2000
	// preciseBits resolves far more than the square of float64's precision, which is all that a step can gain.
	preciseBits = 256
)

// factsOf returns what the formula of o can tell about a place where a search ends.
func factsOf(ctx context.Context, o *problem.Objective) diagnose.Facts {
	f := o.Function()
	tape := sync.OnceValue(func() *enclose.Tape {
		if o.Cost() > preciseWork {
			return nil
		}
		tape, _ := enclose.Compile(f.Params(), []*graph.Node{f.Body()}, nil) // without one, nothing is known
		return tape
	})
	return diagnose.Facts{
		Saturation: saturation(o, []*graph.Node{f.Body()}), NearestJump: nearestJump(ctx, f),
		IsNonNegative: f.Body().IsNonNegative(),
		Rise:          func(from, to []float64) (lo, hi float64) { return preciseRise(ctx, tape(), from, to) },
		IsLowest:      func(x []float64, box bounds.Box) bool { return isLowest(tape(), x, box) },
	}
}

// preciseRise bounds f(to) - f(from) in ball arithmetic. It has no answer for a formula with rounded data, whose last
// digits mean nothing.
func preciseRise(ctx context.Context, tape *enclose.Tape, from, to []float64) (lo, hi float64) {
	if tape != nil && tape.IsExact() {
		a, errA := tape.At(ctx, ball.Floats(from...), preciseBits)
		b, errB := tape.At(ctx, ball.Floats(to...), preciseBits)
		if errA == nil && errB == nil && a[0].IsReal() && b[0].IsReal() {
			return ball.Precision(preciseBits).Sub(b[0], a[0]).Bounds()
		}
	}
	return math.NaN(), math.NaN()
}

func isLowest(tape *enclose.Tape, x []float64, box bounds.Box) bool {
	if tape == nil {
		return false
	}
	evaluator, sides := tape.NewEvaluator(), xslices.Map(x, interval.Point)
	here := evaluator.Over(sides)[0].Hi
	for i := range sides {
		sides[i] = interval.Interval{Lo: box.Lo[i], Hi: box.Hi[i]}
	}
	return here <= evaluator.Over(sides)[0].Lo
}

// nearestJump returns the function that finds the nearest place where f may jump as one entry alone passes a number.
func nearestJump(ctx context.Context, f *graph.Function) func(i int, x float64) float64 {
	type jump struct{ at, period float64 } // the period of a staircase, or 0
	byEntry := sync.OnceValue(func() map[int][]jump {
		jumps, places := map[int][]jump{}, layoutOf(f.Params())
		for _, n := range graph.OrderWithin((*graph.Node).HasVar, f.Body()) {
			if !n.Op.IsStep() {
				continue
			}
			switches, stair := analysis.Switches(n, 1), 0.0
			if at := n.Op.Traits().Switch; at == op.AtWhole {
				switches, stair = n.Args, 1
			} else if at == op.AtHalf {
				switches, stair = []*graph.Node{graph.Add(n.Args[0], graph.Half)}, 1
			}
			for _, u := range switches {
				for _, l := range places.lines(ctx, u) {
					jumps[l.entry] = append(jumps[l.entry], jump{l.root, stair / l.slope})
				}
			}
		}
		return jumps
	})
	return func(i int, x float64) float64 {
		nearest := math.NaN()
		for _, j := range byEntry()[i] {
			if j.period != 0 {
				j.at += j.period * math.Round((x-j.at)/j.period)
			}
			if !(math.Abs(nearest-x) <= math.Abs(j.at-x)) {
				nearest = j.at
			}
		}
		return nearest
	}
}

// steepEnd says what a search has met that ended where the function is too steep to follow.
// Only a division or a logarithm can make that a pole.
func steepEnd(guards []graph.Guard) diagnose.Verdict {
	outcome := diagnose.Stuck
	for _, g := range guards {
		switch g.Need {
		case graph.NeedPositive, graph.NeedNonZero:
			return diagnose.Pole
		case graph.NeedNonNegative:
			outcome = diagnose.Edge
		case graph.NeedPresent:
		}
	}
	return outcome
}
