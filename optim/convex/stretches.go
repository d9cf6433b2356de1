package convex

import (
	"cmp"
	"math"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/verify/curvature"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/probe"
	"gdsh/internal/verify/ranges"
	"gdsh/optim"
)

const (
	mostStretches = 8
	scanPoints    = 2000
	// stretchDigits is how closely the end of a stretch is given.
	stretchDigits = 6
	// proofWorkPerNode is what a brief proof costs, in the operations of a search.
	proofWorkPerNode = 500_000
)

// A reading is the derivative and curvature of a function of one variable at a point.
type reading struct {
	x, derivative float64
	state         state
}

type state int

const (
	bad        state = iota // undefined or curving down
	good                    // curving up or straight
	overflowed              // float64 cannot tell, or the budget is spent
)

// stretches returns the ranges nearest 0 on which a function of one variable is convex, and whether there seem to
// be more. A scan in float64 proposes them, and only those that are then proved are given.
func (s *search) stretches() (proved []optim.Range, more bool) {
	s.work = budget.New(s.ctx, thoroughWork)
	if !s.affordsHessian() {
		return nil, false
	}
	candidates := s.scan()
	slices.SortStableFunc(candidates, func(a, b interval.Interval) int { return cmp.Compare(a.Mig(), b.Mig()) })
	for _, c := range candidates[:min(len(candidates), mostStretches)] {
		if r, ok := s.proveStretch(c); ok {
			proved = append(proved, r)
		}
	}
	slices.SortFunc(proved, func(a, b optim.Range) int { return cmp.Compare(a.Lo, b.Lo) })
	return proved, len(proved) > 0 && len(candidates) > len(proved)
}

func (s *search) read(x float64) reading {
	if !s.spend(s.objective.HessianCost()) {
		return reading{x: x, state: overflowed}
	}
	at, derivative := []float64{x}, []float64{0}
	value, second := s.objective.Gradient(at, derivative), s.objective.Hessian(at)
	switch {
	case second == nil || second[0] < 0 || math.IsNaN(value) && s.objective.BrokenGuard(at) != nil:
		return reading{x, derivative[0], bad}
	case math.IsNaN(value+second[0]) || second[0] == 0 && derivative[0] == 0 && math.Abs(x) > 20:
		return reading{x, derivative[0], overflowed}
	}
	return reading{x, derivative[0], good}
}

// joins reports whether the function seems convex from one reading to the next.
func joins(a, b reading) bool {
	if a.x > b.x {
		a, b = b, a
	}
	return a.state == good && b.state == good && !(a.derivative-b.derivative > 1e-12*math.Abs(a.derivative))
}

// grid returns points of the range in order: evenly spread nearby, at all scales, and around the landmarks.
func (s *search) grid() []float64 {
	lo, hi := s.window(0, 2)
	xs := []float64{s.box.Lo[0], s.box.Hi[0], s.witness.A[0], s.witness.B[0], (s.witness.A[0] + s.witness.B[0]) / 2}
	for i := range scanPoints {
		xs = append(xs, lo+(hi-lo)*(float64(i)+0.5)/scanPoints)
	}
	for _, l := range append(s.landmarks(), landmark{at: s.centre}) {
		for distance := 1e-5; distance < 1e9; distance *= 1.1 {
			xs = append(xs, l.at[0]-distance, l.at[0]+distance)
		}
		if math.IsNaN(s.objective.Value(l.at)) {
			xs = append(xs, l.at[0])
		}
	}
	xs = slices.DeleteFunc(xs, func(x float64) bool { return x < s.box.Lo[0] || x > s.box.Hi[0] || math.IsInf(x, 0) })
	slices.Sort(xs)
	return slices.Compact(xs)
}

// scan returns the runs of the grid along which the function seems convex. The outermost reach to the bounds.
func (s *search) scan() []interval.Interval {
	var readings []reading
	for _, x := range s.grid() {
		if r := s.read(x); r.state != overflowed && s.ctx.Err() == nil {
			readings = append(readings, r)
		}
	}
	var runs []interval.Interval
	for first, last := 0, 0; first < len(readings); first = last + 1 {
		for last = first; last+1 < len(readings) && joins(readings[last], readings[last+1]); {
			last++
		}
		if last == first {
			continue
		}
		run := interval.Interval{Lo: s.box.Lo[0], Hi: s.box.Hi[0]}
		if first > 0 {
			run.Lo = s.lastGood(readings[first], readings[first-1].x)
		}
		if last+1 < len(readings) {
			run.Hi = s.lastGood(readings[last], readings[last+1].x)
		}
		runs = append(runs, run)
	}
	return runs
}

// lastGood bisects for the end of the run that holds inside.
func (s *search) lastGood(inside reading, outside float64) float64 {
	for range 50 {
		if r := s.read(inside.x/2 + outside/2); joins(inside, r) {
			inside = r
		} else {
			outside = r.x
		}
	}
	return inside.x
}

// proveStretch rounds the ends of a run, to the nearest if the result can be proved convex and otherwise inward.
func (s *search) proveStretch(run interval.Interval) (optim.Range, bool) {
	lows, highs := s.endsNear(run.Lo, 1), s.endsNear(run.Hi, -1)
	for _, lo := range lows {
		for _, hi := range highs {
			question := curvature.Question{Function: s.f, Over: [][]ranges.Exact{{ranges.Decimals(lo, hi)}}}
			if lo < hi && s.spend(float64(proofWorkPerNode*s.nodes)) &&
				question.Holds(s.ctx, curvature.Convex, curvature.Brief) {
				return optim.Range{Lo: lo, Hi: hi}, true
			}
		}
	}
	return optim.Range{}, false
}

func (s *search) endsNear(x, inward float64) []float64 {
	if x == s.box.Lo[0] || x == s.box.Hi[0] {
		return []float64{x}
	}
	if math.Abs(x) < 1e-7 {
		return []float64{0, inward * 1e-6}
	}
	places := stretchDigits - 1 - int(math.Floor(math.Log10(math.Abs(x))))
	nearest := probe.ToPlaces(x, places)
	inner := probe.ToPlaces(nearest+inward*math.Pow10(-places), places)
	if (x-nearest)*inward > 1e-10*math.Abs(x) {
		return []float64{inner}
	}
	return []float64{nearest, inner}
}
