package local

// A loss that sums over very many rows is first minimised over a small share of them, which costs about one pass over
// the data. That lands close to the minimum and gives a Hessian good to a few percent, so that a few passes finish the
// job. The sample only proposes a step: the end is reached, and tested, on all rows.

import (
	"context"
	"math/rand/v2"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/minibatch"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

const (
	sampleStride    = 48   // one row in so many is drawn
	leastSample     = 2000 // rows
	rowsPerVariable = 100  // in the sample, at least
	sampleSteps     = 200
)

// sampleOf returns f as estimated from a sample of its rows, or nil if it has too few.
func sampleOf(ctx context.Context, f *graph.Function) *graph.Function {
	loss, err := minibatch.Split(ctx, f.Body())
	if err != nil || loss.Rows/sampleStride < max(leastSample, rowsPerVariable*f.Len()) {
		return nil
	}
	// One random row from each stretch, since data may be sorted or periodic.
	rows, random := make([]int32, loss.Rows/sampleStride), rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		rows[i] = int32(i*sampleStride + random.IntN(sampleStride))
	}
	estimate, batch := loss.Estimate(len(rows))
	entries := make([]float64, len(rows)*loss.Width())
	loss.Gather(entries, rows)
	var arrays []*graph.Node
	for _, unknown := range batch {
		arrays, entries = append(arrays, graph.Data(unknown.Shape.Array(entries), "")), entries[unknown.Shape.Len():]
	}
	return graph.NewFunction(f.Params(), graph.Put(batch, arrays, estimate)[0], nil)
}

// startFromSample returns a search that has taken one step, to the minimum over a sample; or nil if that is no gain.
func (s *Solver) startFromSample(ctx context.Context, a Attempt, options trustregion.Options) *trustregion.Search {
	if !options.Costly || s.method != Automatic {
		return nil
	}
	f := s.sample()
	if f == nil {
		return nil
	}
	sample, err := newSmooth(ctx, problem.New(ctx, f), Automatic)
	if err != nil {
		return nil
	}
	brief := trustregion.Options{Box: s.Box, Domain: s.domain, MaxSteps: sampleSteps, LeastGain: 1e-5}
	rough := trustregion.New(sample, a.From, brief)
	if sample.approach(ctx, rough) != trustregion.Settled || rough.Settle(ctx) != trustregion.Settled ||
		!rough.IsNearMinimum(ctx) {
		return nil
	}
	search := trustregion.New(s.plain, rough.X, options)
	if !(search.Value < a.Value) || s.exact.CrossesPole(a.From, rough.X) {
		return nil
	}
	search.Adopt(rough)
	search.Steps++
	if a.Observe != nil {
		a.Observe(search.X, search.Value, search.G)
	}
	return search
}
