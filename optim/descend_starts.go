package optim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/xslices"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
)

// MaxStarts is the most starts of one descent.
const MaxStarts = 1_000_000

const (
	maxStartEntries = 50_000_000 // of all starts together
	maxPlaces       = 1000       // in the table of minima

	swarmEntries         = 1 << 14 // keeps the arrays of a swarm in cache
	leastRuns, swarmRuns = 16, 640
	minSwarms            = 8 // to keep several cores busy
)

// Place is where some of the runs from many starts ended.
type Place struct {
	At     []float64 // of the lowest of them
	Value  float64
	Count  int
	Status Status      // Converged if it is a minimum
	Starts [][]float64 // from which it was reached
}

// outcome is one of many runs.
type outcome struct {
	*ending
	start []float64
	value float64
	rank  float64 // the value, or +Inf if the run failed
}

// fromMany runs from many random starts. It then repeats the best run, so that only one history is ever kept.
func (d *descent) fromMany(ctx context.Context, starts *problem.Starts) (*Descent, error) {
	switch {
	case starts.IsFixed():
		return nil, errors.New("from gives one point, so all starts would be the same; give ranges, as in from=-3..3")
	case d.Starts*d.n > maxStartEntries:
		return nil, fmt.Errorf("%d starts of %d entries are too many; the limit is %d starts",
			d.Starts, d.n, maxStartEntries/d.n)
	}
	all, moved := make([]float64, d.Starts*d.n), false
	for start := range slices.Chunk(all, d.n) {
		outside, err := starts.Next(ctx, start)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		moved = moved || outside
	}
	outcomes := ranked(d.runSwarms(ctx, all))
	places, strays := d.placesOf(ctx, outcomes)
	best := outcomes[0]
	result, err := d.from(ctx, best.start)
	if err != nil {
		return nil, err
	}
	if result.Status == Interrupted && best.value < result.Value {
		best.reason = cancelled
		d.conclude(ctx, result, best.start, *best.ending)
	}
	result.Starts, result.Minima, result.Strays, result.StartMoved = len(outcomes), places, strays, moved
	return result, nil
}

// ranked returns the outcomes lowest first, and those that tie in their order. Most tie, which makes sorting the
// ranks alone far quicker than a stable sort.
func ranked(outcomes []*outcome) []*outcome {
	ranks := xslices.Map(outcomes, func(o *outcome) float64 { return o.rank })
	slices.Sort(ranks)
	sorted, ties := make([]*outcome, len(outcomes)), make([]int, len(outcomes))
	for _, o := range outcomes {
		first, _ := slices.BinarySearch(ranks, o.rank)
		sorted[first+ties[first]] = o
		ties[first]++
	}
	return sorted
}

func newOutcome(start []float64, end *ending, value float64) *outcome {
	o := &outcome{ending: end, start: start, value: value, rank: value}
	if end.reason == blewUp || end.reason == notFinite || math.IsNaN(value) {
		o.rank = math.Inf(1)
	}
	return o
}

// runSwarms shares the starts out among the cores, in swarms whose size does not depend on how many there are.
// After cancellation it returns only the runs that were begun.
func (d *descent) runSwarms(ctx context.Context, starts []float64) []*outcome {
	size := min(swarmRuns, swarmEntries/d.n, pollWork/d.field.full.Cost(), max(leastRuns, d.Starts/minSwarms))
	if d.batches != nil || size < 1 {
		size = 1
	}
	outcomes := make([]*outcome, d.Starts)
	objectives := make([]*problem.Objective, runtime.GOMAXPROCS(0))
	parallel.Each(len(objectives), (d.Starts+size-1)/size, func(worker, swarm int) {
		if swarm > 0 && ctx.Err() != nil {
			return
		}
		if objectives[worker] == nil {
			objectives[worker] = d.objective.Clone()
		}
		progress := d.Progress
		if worker > 0 {
			progress = nil
		}
		first := swarm * size
		mine := starts[first*d.n : min(first+size, d.Starts)*d.n]
		ends := d.walk(ctx, mine, nil, progress)
		for i := range ends {
			outcomes[first+i] = newOutcome(mine[i*d.n:][:d.n], &ends[i], objectives[worker].Value(ends[i].at))
		}
	})
	return slices.DeleteFunc(outcomes, func(o *outcome) bool { return o == nil })
}

// placesOf groups runs, which come lowest first, by where they ended. Those that failed or are still on their way
// are strays, of which it returns the starts.
func (d *descent) placesOf(ctx context.Context, outcomes []*outcome) (reached []Place, strays [][]float64) {
	var places []Place
	var stopped []bool
	var nears []float64
	for _, o := range outcomes {
		if math.IsInf(o.rank, 1) || ctx.Err() != nil {
			strays = append(strays, o.start)
			continue
		}
		i := 0
		for i < len(places) && !d.sharesBasin(places[i].At, nears[i], o) {
			i++
		}
		if i == len(places) && i < maxPlaces {
			places = append(places, Place{At: o.at, Value: o.value})
			stopped, nears = append(stopped, false), append(nears, diagnose.Nearness(o.at))
		}
		if i < len(places) {
			places[i].Count++
			places[i].Starts, stopped[i] = xslices.Push(places[i].Starts, o.start), stopped[i] || o.reason == metRule
		} else {
			strays = append(strays, o.start)
		}
	}
	for i, p := range places {
		p.Status = d.judge(ctx, d.placeAt(p.At, nil, 0), stopped[i]).status()
		if p.Status == Converged || stopped[i] && ctx.Err() == nil {
			reached = append(reached, p)
		} else {
			strays = append(strays, p.Starts...)
		}
	}
	return reached, strays
}

// sharesBasin reports whether a run ended near a lower place, with no hill between them.
func (d *descent) sharesBasin(place []float64, near float64, o *outcome) bool {
	if math.Abs(place[0]-o.at[0]) > 2*near { // settles most pairs
		return false
	}
	distance := floats.Distance(place, o.at, 2)
	if distance > 2*near || distance < 1e-6*near {
		return distance <= near
	}
	between := make([]float64, d.n)
	for _, t := range []float64{0.382, 0.618} {
		simd.Combine(between, t, place, 1-t, o.at)
		if !(d.objective.Value(between) <= o.value+1e-12*math.Abs(o.value)) {
			return false
		}
	}
	return true
}
