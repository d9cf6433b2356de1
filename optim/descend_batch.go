package optim

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/minibatch"
	"gdsh/internal/solve/problem"
)

// batches is a loss compiled for stochastic steps.
type batches struct {
	*minibatch.Loss
	size   int
	fields map[int]*field // by the rows in a batch: the last of an epoch may be short
}

func newBatches(ctx context.Context, f *graph.Function, size int, searches bool) (*batches, error) {
	loss, err := minibatch.Split(ctx, f.Body())
	if err != nil {
		return nil, err
	}
	b := &batches{Loss: loss, size: min(size, loss.Rows), fields: map[int]*field{}}
	for _, rows := range []int{b.size, loss.Rows % b.size} {
		if rows == 0 {
			continue
		}
		// The guards speak of all rows, so they wait for the end of the epoch.
		estimate, batch := loss.Estimate(rows)
		unguarded := problem.New(ctx, graph.NewFunction(f.Params(), estimate, nil), batch...)
		if b.fields[rows], err = newField(ctx, unguarded, searches, batch...); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *batches) perEpoch() int { return (b.Rows + b.size - 1) / b.size }

// runEpochs is stochastic descent for a swarm of one. Between epochs it computes the full loss for the history,
// and holds the step that plain descent would take there to the rule for stopping.
func (s *swarm) runEpochs(ctx context.Context) ending {
	b, whole := s.batches, s.gauges
	bySize := map[int]*gauges{}
	for rows, f := range b.fields {
		bySize[rows] = f.newGauges()
	}
	order, input := make([]int32, b.Rows), make([]float64, s.n+b.size*b.Width())
	for i := range order {
		order[i] = int32(i)
	}
	random := rand.New(rand.NewPCG(s.Seed, 0xba7c4))
	for epoch := 0; ; epoch++ {
		s.gauges, s.batch = whole, nil
		why := s.review(ctx, epoch)
		if why == running {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			for rows := range slices.Chunk(order, b.size) {
				b.Gather(input[s.n:], rows)
				s.gauges, s.batch = bySize[len(rows)], input
				if why = s.stepOnBatch(ctx); why != running || s.steps == s.maxSteps {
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
func (s *swarm) review(ctx context.Context, epochs int) reason {
	s.observe(ctx, epochs, true)
	if ctx.Err() != nil {
		return cancelled
	}
	gradientDescent{}.step(ctx, s)
	s.project()
	why := s.reasonOf(0)
	if why == running && epochs == s.Epochs && epochs > 0 {
		return outOfSteps
	}
	return why
}

func (s *swarm) stepOnBatch(ctx context.Context) reason {
	s.measure(ctx, s.slopeMachine(), s.x, s.out)
	s.propose(ctx)
	switch square := simd.Dot(s.next, s.next); {
	case ctx.Err() != nil:
		return cancelled
	case math.IsNaN(square):
		return notFinite
	case square >= hugeSquare:
		return blewUp
	}
	s.last, s.x, s.next = s.x, s.next, s.last
	s.steps++
	return running
}

// stretch turns a history that counts epochs into one that counts their steps.
func (h *History) stretch(stepsPerEpoch int) {
	for i := range h.steps {
		h.steps[i] *= stepsPerEpoch
	}
}
