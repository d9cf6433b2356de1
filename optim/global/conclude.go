package global

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
	"gdsh/optim"
)

// conclude puts the results of the parts together.
func conclude(ctx context.Context, f *graph.Function, searches []*search) *Result {
	r := &Result{At: make([]float64, f.Len()), Minimizers: [][]float64{make([]float64, f.Len())}}
	r.f, r.sense = f, searches[0].sense
	var bounds interval.Interval
	value := ball.Int(0)
	open, openGap := searches[0], 0.0 // the part with the widest gap
	for _, s := range searches {
		lower, best := s.lower(), s.best
		places, caveat := []point{best}, "other places may reach the value too"
		if gap := best.value.Hi - lower; gap > openGap {
			open, openGap = s, gap
		}
		if best.value.Hi-lower <= s.tolerance() && ctx.Err() == nil {
			places, caveat = s.places(ctx)
		}
		if len(places) > 0 {
			best = slices.MinFunc(places, func(a, b point) int {
				return cmp.Compare(float32(floats.Norm(a.at, 2)), float32(floats.Norm(b.at, 2)))
			})
		}
		s.spread(r.At, best.at)
		r.Message = cmp.Or(r.Message, caveat)
		r.addPlaces(s, places)
		r.Boxes += s.boxes
		bounds = bounds.Add(interval.Interval{Lo: lower, Hi: best.value.Hi})
		value = summing.Add(value, s.preciseValue(ctx, best))
	}
	r.Value, r.Lower = bounds.Hi, bounds.Lo
	if lo, hi := value.Bounds(); hi-lo <= bounds.Width() {
		r.Value = min(max(value.Float64(), bounds.Lo), bounds.Hi)
		if lo <= 0 && 0 <= hi && bounds.Contains(0) {
			r.Value = 0
		}
	}
	if isSharpened := value.Float64() > bounds.Hi; isSharpened && bounds.Contains(0) && bounds.Width() < 1e-30 {
		r.Value = 0
	}
	r.Lower = min(r.Lower, r.Value)
	slices.SortFunc(r.Minimizers, comparePlaces)
	r.judge(ctx, bounds, open)
	return r
}

const summing ball.Precision = 128

// preciseValue returns the value at p, without the rounding that its upper bound carries.
func (s *search) preciseValue(ctx context.Context, p point) ball.Ball {
	values, err := s.value.At(ctx, ball.Floats(p.at...), summing)
	if err != nil || !(p.value.Hi-values[0].Float64() <= s.tolerance()) {
		return ball.Float(p.value.Hi)
	}
	return values[0]
}

// comparePlaces orders points by their entries, leaving out the last digits, which are noise.
func comparePlaces(a, b []float64) int {
	const noise = 1e-12
	return slices.CompareFunc(a, b, func(x, y float64) int {
		if math.Abs(x-y) <= noise*max(math.Abs(x), math.Abs(y)) {
			return 0
		}
		return cmp.Compare(x, y)
	})
}

// spread writes a point of a part into a point of the whole.
func (p part) spread(whole, x []float64) {
	for i, entry := range p.entries {
		whole[entry] = x[i]
	}
}

// addPlaces combines each minimizer so far with each place of another part.
func (r *Result) addPlaces(s *search, places []point) {
	var combined [][]float64
	for i := range min(len(r.Minimizers)*len(places), MaxMinimizers) {
		x := slices.Clone(r.Minimizers[i/len(places)])
		s.spread(x, places[i%len(places)].at)
		combined = append(combined, x)
	}
	if len(r.Minimizers)*len(places) > MaxMinimizers {
		r.Message = fmt.Sprintf("more than %d places reach the value, and only that many are listed", MaxMinimizers)
	}
	r.Minimizers = combined
}

// judge sets the status from the certain bounds on the minimum.
func (r *Result) judge(ctx context.Context, bounds interval.Interval, open *search) {
	switch {
	case bounds.Width() <= open.goal()*max(1, math.Abs(r.Value)):
		if ctx.Err() != nil {
			r.Message = "interrupted before all places that reach the value were found"
		}
		r.Status, r.Complete = Proved, r.Message == ""
	case ctx.Err() != nil:
		r.Status, r.Message, r.Minimizers = Interrupted, "interrupted before the gap was closed", [][]float64{r.At}
	case r.Lower == -inf && open.seemsUnbounded(ctx):
		r.Status, r.Minimizers = Unbounded, nil
		r.Message = fmt.Sprintf("the function seems to %s without limit towards %s; keep the ranges clear of that",
			open.sense.Pick("fall", "rise"), open.describePoint(open.heading()))
	default:
		r.Status, r.Message, r.Minimizers = Undecided, open.whyOpen(), [][]float64{r.At}
	}
}

// withoutPoint is the result of a search that found no feasible point.
func (s *search) withoutPoint(ctx context.Context, f *graph.Function) *Result {
	r := &Result{Status: Undecided, Value: inf, Lower: s.lower(), Boxes: s.boxes, f: f, sense: s.sense}
	switch {
	case ctx.Err() != nil:
		r.Status, r.Message = Interrupted, "interrupted before a point was found that meets the constraints"
	case len(s.alive()) == 0:
		r.Status, r.Complete = Infeasible, true
		r.Message = "no point in the ranges meets all constraints and lies where the formulas are defined"
	default:
		r.Message = "no point was found that meets the constraints, nor a proof that there is none; " +
			"narrow the ranges or allow more effort"
	}
	return r
}

// localOnly returns the undecided result for a function that has no bounds, with the end of one local search.
func localOnly(ctx context.Context, f *graph.Function, options Options, sense ranges.Sign, why error) (*Result, error) {
	over := xslices.Map(ranges.Given(options.ExactOver, options.Over), func(side ranges.Exact) optim.Range {
		return optim.Range(side.Nearest())
	})
	local := optim.MinimizeOptions{Over: over, SubjectTo: options.SubjectTo}
	run, err := optim.Minimize(ctx, (*autodiff.Func)(f), local)
	if err != nil {
		return nil, err
	}
	r := &Result{Status: Undecided, Value: inf, Lower: -inf, Message: why.Error(), f: f, sense: sense}
	if run.Violation <= Feasibility {
		r.Value, r.At = run.Value, run.At
		r.Message += ", so this is only where one local search ended"
	}
	return r, nil
}
