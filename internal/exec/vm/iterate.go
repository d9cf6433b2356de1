package vm

import (
	"context"
	"slices"

	"gdsh/internal/ir/graph"
)

// iteration is the routine of an Iterate.
type iteration struct {
	body *graph.Inner
	loop *Loop
	// For each state, its entries and where they start in the result.
	sizes, offsets []int
}

// compileIterate compiles body, with a test that stops it unless that is nil.
func compileIterate(ctx context.Context, body *graph.Inner, stop *graph.Node) (*iteration, error) {
	it, states := &iteration{body: body}, body.States()
	for i, state := range states {
		it.sizes, it.offsets = append(it.sizes, state.Shape.Len()), append(it.offsets, body.Offset(i))
	}
	var err error
	it.loop, err = CompileLoop(ctx, Recurrence{
		States: states, Next: body.Results, Stop: stop, Fixed: body.Inputs,
		rows: body.Own[len(states):], traced: body.Kept,
	})
	return it, err
}

func (it *iteration) cost(int) int { return it.body.Steps * it.loop.Cost() }

func (it *iteration) newCall() call {
	r := it.loop.NewRunner()
	return func(ctx context.Context, out []float64, args []window) error {
		it.run(ctx, r, out, args)
		return ctx.Err()
	}
}

// results are where the states go: each from its offset on, step after step if it is kept.
type results struct {
	data    []float64
	offsets []int
}

// run returns how many steps it took.
func (it *iteration) run(ctx context.Context, r *Runner, out []float64, args []window) (taken int) {
	to := results{out, it.offsets}
	pack(r.states(), args[:len(it.sizes)])
	taken = it.takeSteps(ctx, r, to, args, 0, it.body.Steps)
	it.record(to, denseWindow(r.states(), it.loop.stateLen), 0, false)
	return taken
}

// takeSteps moves the states of r, which are those before step first, and records them before and after each step.
// It returns how many it took.
func (it *iteration) takeSteps(ctx context.Context, r *Runner, to results, args []window, first, steps int) int {
	b, l, taken := it.body, it.loop, 0
	if !l.stops && r.instance == nil { // the work is known, so there is no need to wait and see
		r.untilHot -= (b.Steps - first) * l.Cost()
	}
	pack(r.fixed(), args[len(b.Own):])
	r.machine.watch(ctx)
	it.record(to, denseWindow(r.states(), l.stateLen), 0, true)
	for stopped := false; taken < steps && !stopped && ctx.Err() == nil; {
		rows := window{data: r.rows, rows: min(steps-taken, l.batch), layout: l.layout(l.rowLen)}
		for _, sequence := range args[len(b.Results):len(b.Own)] {
			sequence.offset, rows.cols = sequence.index(first+taken, 0), sequence.cols
			copyWindow(rows, sequence)
			rows.offset = rows.index(0, rows.cols)
		}
		n := r.advance(rows.rows)
		it.record(to, window{r.trace, n, l.stateLen, l.layout(l.stateLen)}, taken+1, true)
		taken, stopped = taken+n, n < rows.rows
	}
	return taken
}

// record copies the states of some steps to the results from row first on: those that are kept, or the others.
func (it *iteration) record(to results, trace window, first int, kept bool) {
	for i, size := range it.sizes {
		if it.body.Kept[i] == kept {
			copyWindow(window{to.data, trace.rows, size, layout{to.offsets[i] + first*size, size, 1}}, trace)
		}
		trace.offset = trace.index(0, size)
	}
}

// copyWindow fills dst from the first rows and columns of src, along its longer side.
func copyWindow(dst, src window) {
	if dst.rows > dst.cols {
		dst, src = dst.transposed(), src.transposed()
	}
	for i := range dst.rows {
		copyEvery(dst.data, dst.index(i, 0), dst.colStride, src.data, src.index(i, 0), src.colStride, dst.cols)
	}
}

// copyEvery copies count numbers that lie at regular strides.
func copyEvery(dst []float64, to, dstStride int, src []float64, from, srcStride, count int) {
	switch {
	case count == 0:
	case dstStride == 1 && srcStride == 1:
		copy(dst[to:][:count], src[from:])
	case dstStride == 1:
		copyStrided(dst[to:][:count], src, from, srcStride)
	default:
		for range count {
			dst[to] = src[from]
			to, from = to+dstStride, from+srcStride
		}
	}
}

// StepsUntil returns how many steps the Iterate b takes before until, a number in its own variables, is other than 0.
// All else in them must be known.
func StepsUntil(ctx context.Context, b graph.Body, until *graph.Node) (int, error) {
	if b.Steps == 0 {
		return 0, nil
	}
	// As the next value of one more state, the test is closed together with the rest.
	states := len(b.Results)
	b.Own = slices.Insert(slices.Clone(b.Own), states, graph.Fresh("", graph.Shape{}))
	b.Given = slices.Insert(slices.Clone(b.Given), states, graph.Zero)
	b.Results, b.Kept = append(slices.Clip(b.Results), until), make([]bool, states+1)
	n := b.Node()
	it, err := compileIterate(ctx, n.Inner, n.Inner.Results[states])
	if err != nil {
		return 0, err
	}
	args := make([]window, len(n.Args))
	for i, arg := range n.Args {
		entries, err := Evaluate(ctx, arg)
		if err != nil {
			return 0, err
		}
		args[i] = window{entries.Data, entries.Rows, entries.Cols, layout{0, entries.Cols, 1}}
	}
	return it.run(ctx, it.loop.NewRunner(), make([]float64, n.Shape.Len()), args), ctx.Err()
}
