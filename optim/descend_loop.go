package optim

// A long run on a small function goes on as one compiled loop, which becomes machine code. That computes no values:
// it notes the points that the history wants, and the values of those that are kept are filled in at the end.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/problem"
)

const (
	loopAfter = 1000    // steps, which take about as long as compiling the loop
	loopCost  = 1 << 10 // the most work in a gradient that leaves the rest of a step worth saving
)

func (s *swarm) mayLoop() bool {
	isLong := s.steps >= loopAfter && s.maxSteps >= 2*loopAfter
	return isLong && s.history != nil && s.cost <= loopCost && s.Method != Backtracking
}

// compileLoop returns the step with the formula of the gradient put in.
func (d *descent) compileLoop(ctx context.Context) (*vm.Loop, error) {
	f := d.objective.Function()
	parts, direction, err := d.derivatives(ctx, d.objective)
	if err != nil {
		return nil, err
	}
	w, offset := graph.Fresh("point", graph.Vector(graph.Fixed(d.n))), 0
	var pieces []*graph.Node
	for _, p := range f.Params() {
		entries := graph.Index(w, graph.Place{graph.Run(graph.Fixed(offset), graph.Fixed(p.Shape.Len()))})
		pieces, offset = append(pieces, graph.Reshape(entries, p.Shape)), offset+p.Shape.Len()
	}
	gradient := graph.Flatten(parts...)
	at := graph.Put(f.Params(), pieces, gradient, cmp.Or(direction, gradient), problem.Defined(f.Guards()))
	s := d.newStep(d.Method, w, at[0], at[1])
	stop := graph.Or(s.met, graph.Not(graph.And(graph.Less(graph.Zero, s.headroom), at[2])))
	return vm.CompileLoop(ctx, vm.Recurrence{States: s.states, Next: s.next, Stop: stop})
}

// loop takes the steps of a single run up to one that may end it, or until the context is cancelled.
func (s *swarm) loop(ctx context.Context) {
	if s.runner == nil {
		l, err := s.compileLoop(ctx)
		if err != nil {
			return // the steps go on one by one, and show any fault
		}
		s.runner = l.NewRunner()
	}
	width, firstNew := s.update.stateLen, s.steps
	state, latest := s.now[:width], slices.Clone(s.now[:s.n])
	note := func(trace []float64) {
		count := len(trace) / width
		for s.history.due(s.steps + count) {
			step := max(s.history.next, s.steps+1)
			s.history.record(step, trace[(step-s.steps-1)*width:][:s.n], math.NaN())
		}
		for k := max(0, count-2); k < count; k++ {
			copy(s.last, latest)
			copy(latest, trace[k*width:])
		}
		s.steps += count
	}
	s.observe(ctx, s.steps)
	for stopped := false; !stopped && s.steps < s.maxSteps; {
		steps := min(s.maxSteps-s.steps, 16*pollWork/s.cost)
		taken, _ := s.runner.Run(ctx, state, nil, steps, note) // if cancelled it takes fewer, and the caller looks
		stopped = taken < steps
		s.measure(ctx, s.full, s.now, s.given())
		s.report()
	}
	s.fillInValues(ctx, firstNew)
}

// fillInValues computes the values of the rows of the history after a step, and drops the rows that have none.
func (s *swarm) fillInValues(ctx context.Context, after int) {
	h, out := s.history, make([]float64, s.of.full.OutputLen())
	for i := range h.Len() {
		if h.steps[i] <= after {
			continue
		}
		s.measure(ctx, s.full, h.At(i), out)
		h.values[i] = out[s.n]
		if number.NotFinite(out[s.n]) {
			h.truncate(i)
			return
		}
		s.noteIfBest(h.steps[i], h.At(i), out[s.n])
	}
}
