package optim

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/minibatch"
	"gdsh/internal/solve/problem"
)

// batches is a loss compiled for stochastic steps.
type batches struct {
	*minibatch.Loss
	size   int
	fields map[int]*field // by the rows in a batch: the last of an epoch may be short
	plain  update         // by which the end of an epoch is judged

	// isLazy has the losses of batches stand in for the full loss until the last epoch is over.
	isLazy bool

	trial      *problem.Objective // on which a start is tried
	tried      []float64          // the last such start, whose loss the first epoch need not compute again
	triedValue float64
}

func (d *descent) newBatches(ctx context.Context, f *graph.Function) (*batches, error) {
	loss, err := minibatch.Split(ctx, f.Body())
	if err != nil {
		return nil, err
	}
	b := &batches{Loss: loss, size: min(d.Batch, loss.Rows), fields: map[int]*field{}, trial: d.objective}
	for _, rows := range []int{b.size, loss.Rows % b.size} {
		if rows == 0 {
			continue
		}
		// The guards speak of all rows, so they wait for the end of the epoch.
		estimate, batch := loss.Estimate(rows)
		unguarded := problem.New(ctx, graph.NewFunction(f.Params(), estimate, nil), batch...)
		if b.fields[rows], err = d.newField(ctx, unguarded, batch...); err != nil {
			return nil, err
		}
		// Only costly steps compute their loss anyway.
		if d.LazyHistory && !d.mayStopEarly() && len(f.Guards()) == 0 && rows == b.size && !b.fields[rows].isCheap() {
			b.isLazy, b.trial = true, unguarded
			b.Gather(unguarded.Held, firstRows(rows))
		}
	}
	b.plain, err = d.newUpdate(ctx, GradientDescent)
	return b, err
}

// mayStopEarly is false if epochs were asked for, and no rule for stopping.
func (d *descent) mayStopEarly() bool {
	return d.GTol != nil || d.eps > 0 && (d.Eps != nil || d.Epochs == 0)
}

func firstRows(count int) []int32 {
	rows := make([]int32, count)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// try returns the loss at a start.
func (b *batches) try(start []float64) float64 {
	b.tried, b.triedValue = slices.Clone(start), b.trial.Value(start)
	return b.triedValue
}

func (b *batches) perEpoch() int { return (b.Rows + b.size - 1) / b.size }

// runEpochs is stochastic descent for a swarm of one. Between epochs it notes the loss for the history, and holds the
// step that plain descent would take there to the rule for stopping, if there is one.
func (s *swarm) runEpochs(ctx context.Context) ending {
	b, whole := s.batches, s.machines
	bySize := map[int]*machines{}
	for rows, f := range b.fields {
		bySize[rows] = f.newMachines()
	}
	order, input := firstRows(b.Rows), make([]float64, b.size*b.Width())
	reviewer := b.plain.NewMachine()
	random := rand.New(rand.NewPCG(s.Seed, 0xba7c4))
	for epoch := 0; ; epoch++ {
		s.machines, s.batch = whole, nil
		why := s.review(ctx, reviewer, epoch)
		if why == running {
			s.epochLoss = 0
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			for rows := range slices.Chunk(order, b.size) {
				b.Gather(input, rows)
				s.machines, s.batch = bySize[len(rows)], input[:len(rows)*b.Width()]
				why = s.stepOnBatch(ctx, len(rows))
				if why != running || s.steps == s.maxSteps {
					break
				}
			}
		}
		if why != running {
			end := s.endingOf(ctx, 0, why)
			end.epochs = (s.steps + b.perEpoch() - 1) / b.perEpoch()
			if s.history != nil {
				s.history.stretch(b.perEpoch())
			}
			return end
		}
	}
}

// review returns why the run ends after so many epochs, if it does.
func (s *swarm) review(ctx context.Context, plain *vm.Machine, epochs int) reason {
	finished := epochs == s.Epochs && epochs > 0 || s.steps == s.maxSteps
	mayStop := s.mayStopEarly()
	if finished || mayStop {
		s.observe(ctx, epochs)
	} else {
		s.observeValue(ctx, epochs)
	}
	if mayStop || epochs > 0 {
		s.report()
	}
	switch {
	case ctx.Err() != nil:
		return cancelled
	case !finished && !mayStop && number.IsFinite(s.values()[0]):
		return running
	}
	in, out := slices.Clone(s.now[:s.n]), make([]float64, s.batches.plain.OutputLen())
	if s.Schedule != nil {
		in = append(in, float64(s.steps))
	}
	plain.Run(append(in, s.given()[:s.n+1]...), out)
	copy(s.next[s.update.stateLen:], out[s.batches.plain.stateLen:])
	why := s.reasonOf(0)
	if finished && (why == running || why == badRate) {
		return outOfSteps
	}
	return why
}

// observeValue is observe without the gradient, which would cost twice as much again. That of the last batch stands in
// for it in reports of progress.
func (s *swarm) observeValue(ctx context.Context, epochs int) {
	given := s.given()
	copy(given[:s.n], s.last[s.update.stateLen:])
	switch b := s.batches; {
	case epochs == 0 && slices.Equal(b.tried, s.now[:s.n]):
		s.values()[0] = b.triedValue
	case epochs > 0 && b.isLazy:
		s.values()[0] = s.epochLoss
	default:
		s.measure(ctx, s.value, s.now, s.values())
	}
	if value := given[s.n]; s.history != nil && number.IsFinite(value) {
		s.history.isEstimated = s.batches.isLazy
		s.history.record(epochs, s.now[:s.n], value)
		if epochs > 0 || !s.batches.isLazy { // the loss of one batch does not compare with that of all
			s.noteIfBest(s.steps, s.now[:s.n], value)
		}
	}
}

func (s *swarm) stepOnBatch(ctx context.Context, rows int) reason {
	s.measure(ctx, s.leanMachine(), s.now, s.given())
	if b := s.batches; rows == b.size { // a short batch may be too cheap to compute its loss
		s.epochLoss += s.values()[0] / float64(b.Rows/b.size)
	}
	s.propose(ctx)
	if ctx.Err() != nil {
		return cancelled
	}
	if why := s.reasonOf(0); why != running && why != metRule {
		return why
	}
	s.advance()
	return running
}

// stretch turns a history that counts epochs into one that counts their steps.
func (h *History) stretch(stepsPerEpoch int) {
	for i := range h.steps {
		h.steps[i] *= stepsPerEpoch
	}
}

// ComputeHistory puts the full loss in the rows of the history where [DescendOptions.LazyHistory] left an estimate.
func (d *Descent) ComputeHistory(ctx context.Context) error {
	if d.History.isEstimated {
		loss := problem.New(ctx, d.f)
		d.History.evaluate(ctx, loss, d.History.Len()-1)
		return cmp.Or(ctx.Err(), loss.Err())
	}
	return nil
}

// evaluate replaces the estimates in the first rows of h, and drops last rows that turn out to have no value.
func (h *History) evaluate(ctx context.Context, loss *problem.Objective, rows int) {
	if !h.isEstimated {
		return
	}
	for i := range rows {
		value := loss.Value(h.At(i))
		if ctx.Err() != nil {
			return
		}
		h.values[i] = value
	}
	h.isEstimated = false
	for h.Len() > 1 && number.NotFinite(h.values[h.Len()-1]) {
		h.truncate(h.Len() - 1)
	}
}
