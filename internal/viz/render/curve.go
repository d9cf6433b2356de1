package render

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
)

// A curve is sampled evenly, then every step that rises visibly is bisected, towards its steeper half. Where the
// function is continuous the rise soon shrinks; one that does not is a jump or a pole, and the line is broken there.
// The same bisection finds the edges of the domain. Last, the highest and lowest samples are magnified: a narrow
// peak flattens out, and the y range then holds it, while a pole stays sharp and is cut off.

// A Func sets ys[i] to the value at xs[i], or to NaN where there is none.
type Func func(xs, ys []float64)

const (
	evenSamples   = 801
	fewestSamples = 33
	fullRounds    = 3  // of bisection that follow both halves
	allRounds     = 44 // enough to come within rounding of a jump
	batchSize     = 256
)

// A sampler evaluates a function in batches until its context ends, and remembers every sample.
type sampler struct {
	ctx     context.Context
	f       Func
	samples []point
}

func (s *sampler) sample(xs []float64) []point {
	ys := make([]float64, len(xs))
	for i := 0; i < len(xs) && s.ctx.Err() == nil; i += batchSize {
		end := min(i+batchSize, len(xs))
		s.f(xs[i:end], ys[i:end])
	}
	points := make([]point, len(xs))
	for i, x := range xs {
		points[i] = point{x, ys[i]}
	}
	s.samples = append(s.samples, points...)
	return points
}

// SampleCurve returns a Line of f over a range, broken at jumps and poles, with a Focus that poles do not stretch.
// With logX, samples are spread for a logarithmic x axis. If f is too costly for the few thousand samples
// that this takes, it is just sampled evenly. The only error is that of ctx.
func SampleCurve(ctx context.Context, f Func, over Range, logX bool, samples int) (Layer, error) {
	over = over.opened()
	xs := over.spaced(max(fewestSamples, min(samples, evenSamples)))
	if logX && over.Lo > 0 {
		for i, power := range (Range{log10(over.Lo), log10(over.Hi)}).spaced(len(xs)) {
			xs[i] = clamp(math.Pow(10, power), over.Lo, over.Hi)
		}
	}
	s := &sampler{ctx: ctx, f: f}
	even := s.sample(xs)
	layer := Layer{Continuous: true}
	var breaks []float64
	if _, ys := unzip(even); samples >= 3*evenSamples && slices.ContainsFunc(ys, number.IsFinite) {
		layer.Focus, breaks = s.focus(even, sortFinite(ys))
		breaks = append(breaks, s.findBreaks(even, layer.Focus.opened().half()/100)...)
	}
	for _, x := range breaks {
		s.samples = append(s.samples, point{x, math.NaN()})
	}
	// A break at x comes just after the sample at x.
	slices.SortStableFunc(s.samples, func(a, b point) int { return cmp.Compare(a.x, b.x) })
	layer.X, layer.Y = unzip(slices.Compact(s.samples))
	return layer, ctx.Err()
}

func unzip(points []point) (xs, ys []float64) {
	xs, ys = make([]float64, len(points)), make([]float64, len(points))
	for i, p := range points {
		xs[i], ys[i] = p.x, p.y
	}
	return xs, ys
}

// focus returns the y range worth showing, and the places of the poles that it cuts off.
func (s *sampler) focus(even []point, ys sorted) (focus Range, poles []float64) {
	bulk := Range{ys.quantile(0.05), ys.quantile(0.95)}
	fence := bulk.opened().Widened(0.25)
	reach := func(extreme, sign, limit float64) float64 {
		i := slices.IndexFunc(even, func(p point) bool { return p.y == extreme })
		near := Range{even[max(i-1, 0)].x, even[min(i+1, len(even)-1)].x}
		top := s.climb(near, even[i], sign)
		if number.IsFinite(top.y) && s.sharpness(near, top) <= max(fence.half(), math.Abs(top.y-ys.quantile(0.5)))/100 {
			return top.y
		}
		poles = append(poles, top.x)
		return sign * min(sign*extreme, sign*limit)
	}
	focus.Lo, focus.Hi = reach(ys[0], -1, fence.Lo), reach(ys[len(ys)-1], 1, fence.Hi)
	return focus, poles
}

// climb closes in on the greatest value of sign*f near top.
func (s *sampler) climb(near Range, top point, sign float64) point {
	for range 10 {
		for _, p := range s.sample(near.spaced(17)) {
			if sign*p.y > sign*top.y {
				top = p
			}
		}
		step := near.half() / 8
		near = Range{max(near.Lo, top.x-step), min(near.Hi, top.x+step)}
	}
	return top
}

// sharpness is how much the curve changes a tiny way from top, on its gentler side. Only at a pole is it large.
func (s *sampler) sharpness(near Range, top point) float64 {
	least, tiny := math.Inf(1), near.half()*1e-5
	for _, p := range s.sample([]float64{max(near.Lo, top.x-tiny), min(near.Hi, top.x+tiny)}) {
		if change := math.Abs(p.y - top.y); p.x != top.x && change < least {
			least = change
		}
	}
	return least
}

// A step is the stretch of a curve between two samples.
type step struct {
	from, to point
	floor    float64 // a rise below this needs no closer look
}

// rise is infinite at an edge of the domain and 0 outside it.
func (s step) rise() float64 {
	switch {
	case number.IsFinite(s.from.y) != number.IsFinite(s.to.y):
		return math.Inf(1)
	case !number.IsFinite(s.from.y):
		return 0
	}
	return math.Abs(s.to.y - s.from.y)
}

func (s step) smooth() bool { return s.rise() <= s.floor }

// findBreaks returns the x after which each jump of more than visible comes.
func (s *sampler) findBreaks(even []point, visible float64) []float64 {
	steps := make([]step, len(even)-1)
	for i := range steps {
		steps[i] = step{even[i], even[i+1], visible}
	}
	for round := range allRounds {
		steps = s.bisect(slices.DeleteFunc(steps, step.smooth), round)
	}
	var breaks []float64
	for _, st := range steps {
		if !st.smooth() && number.IsFinite(st.from.y) && number.IsFinite(st.to.y) {
			breaks = append(breaks, st.from.x)
		}
	}
	return breaks
}

func (s *sampler) bisect(steps []step, round int) []step {
	xs := make([]float64, len(steps))
	for i, st := range steps {
		xs[i] = st.from.x/2 + st.to.x/2
	}
	var halves []step
	for i, middle := range s.sample(xs) {
		st := steps[i]
		if round == fullRounds && number.IsFinite(st.rise()) {
			st.floor = max(st.floor, st.rise()/50)
		}
		left, right := step{st.from, middle, st.floor}, step{middle, st.to, st.floor}
		switch {
		case round < fullRounds:
			halves = append(halves, left, right)
		case left.rise() >= right.rise():
			halves = append(halves, left)
		default:
			halves = append(halves, right)
		}
	}
	return halves
}
