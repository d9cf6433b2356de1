package derive

// The adjoint of a loop x[k+1] = F(x[k], row[k], p) is a loop over the same steps from the last to the first:
//
//	λ[k] = λ[k+1]·∂F/∂x + the adjoint of x[k] itself
//
// It adds up λ[k+1]·∂F/∂p as it goes, and leaves λ[k+1]·∂F/∂row behind at each step (Griewank and Walther,
// Evaluating Derivatives, 2008). It reads the states that its formulas need from the first loop's history.

import (
	"context"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A reversal is the adjoint loop of the loop forward, as it is put together.
type reversal struct {
	forward         g.Body
	back            g.Body
	rows, sequences []*g.Node
}

// Sensitivities need no history and run side by side, so they beat the adjoint loop, whose work is that of some
// fewDirections of them. They multiply with each order of derivative, hence the limit on states.
const fewDirections, fewStates = 4, 64

func pullLoop(ctx context.Context, y, dy *g.Node, by []*g.Node) ([]*g.Node, error) {
	b, varied := y.Open(), g.Vars(y)
	directions, sequences := g.TotalLen(varied), b.Given[len(b.Results):]
	if directions > fewDirections || len(b.Results)*(1+directions) > fewStates || len(g.Vars(sequences...)) > 0 ||
		isSteep(b) {
		return reverseLoop(ctx, b, y, dy, by)
	}
	s, err := newSensitivities(ctx, b, varied, nil)
	if err != nil {
		return nil, err
	}
	return s.pull(by, seedsOf(b, dy)), nil
}

func reverseLoop(ctx context.Context, b g.Body, y, dy *g.Node, by []*g.Node) ([]*g.Node, error) {
	r := reversal{forward: b, back: g.Body{Op: op.Iterate, Steps: b.Steps}}
	seeds, in := seedsOf(b, dy), influenceIn(b)
	moved, used := in.movedBy(by), in.leadingTo(xslices.Map(seeds, func(s *g.Node) bool { return !s.IsZero() }))
	var active []int
	for i := range b.Results {
		if moved[i] && used[i] {
			active = append(active, i)
		}
	}
	states := xslices.Pick(b.Own, active)
	adjoints := xslices.Map(states, changeIn)
	// Inside the loop, a start is known as its state and a sequence as its row.
	inside := slices.Clone(by)
	for i, v := range by {
		if k := slices.IndexFunc(b.Given, v.Same); k >= 0 {
			inside[i] = b.Own[k]
		}
	}
	pulled, err := Gradient(ctx, dotAll(xslices.Pick(b.Results, active), adjoints), slices.Concat(states, inside))
	if err != nil {
		return nil, err
	}
	for k, i := range active {
		r.addAdjoint(i, adjoints[k], pulled[k], seeds[i])
	}
	holders := make([]int, len(by)) // the state of the adjoint loop that has each result, or none
	for i, v := range inside {
		holders[i] = r.addResult(v, states, pulled[len(states)+i])
	}
	n := r.node(y)
	results := make([]*g.Node, len(by))
	for i, holder := range holders {
		switch {
		case holder == none:
			results[i] = g.ZerosLike(by[i])
		case r.back.Kept[holder]:
			results[i] = g.Reshape(r.reversed(r.back.History(n, holder), 1), by[i].Shape)
		default:
			results[i] = r.back.Last(n, holder)
		}
	}
	return results, nil
}

func (r *reversal) addState(state, start, next *g.Node, kept bool) int {
	b := &r.back
	b.Own, b.Given, b.Results = append(b.Own, state), append(b.Given, start), append(b.Results, next)
	b.Kept = append(b.Kept, kept)
	return len(b.Own) - 1
}

// addRow has row go backwards through the first of the values of sequence, one for each step.
func (r *reversal) addRow(row, sequence *g.Node) {
	r.rows, r.sequences = append(r.rows, row), append(r.sequences, r.reversed(sequence, 0))
}

// reversed returns as many values of sequence as there are steps, from first on, in reverse.
func (r *reversal) reversed(sequence *g.Node, first int) *g.Node {
	steps := r.forward.Steps
	return g.RowsOf(sequence, g.Span{Start: g.Fixed(first + steps - 1), Step: -1, Count: g.Fixed(steps)})
}

// addAdjoint adds λ for a state of the forward loop, whose own adjoint is seed.
func (r *reversal) addAdjoint(state int, adjoint, pulled, seed *g.Node) {
	if steps := r.forward.Steps; r.forward.Kept[state] {
		history := g.Reshape(seed, g.SequenceShape(steps+1, adjoint.Shape))
		seed = g.RowsOf(history, g.At(g.Fixed(steps)))
		if !history.IsZero() {
			row := g.Fresh("", adjoint.Shape)
			r.addRow(row, history)
			pulled = g.Add(pulled, row)
		}
	}
	r.addState(adjoint, g.Reshape(seed, adjoint.Shape), pulled, false)
}

// addResult returns the state that gathers the derivative by v, to which each step adds pulled, or none.
func (r *reversal) addResult(v *g.Node, active []*g.Node, pulled *g.Node) int {
	switch own := slices.IndexFunc(r.forward.Own, v.Same); {
	case 0 <= own && own < len(r.forward.Results):
		return slices.IndexFunc(active, v.Same)
	case pulled.IsZero():
		return none
	case own >= 0:
		return r.addState(changeIn(v), g.ZerosLike(v), pulled, true)
	}
	total := changeIn(v)
	return r.addState(total, g.ZerosLike(v), g.Add(total, pulled), false)
}

// node returns the adjoint loop of y, once it has been given the states and the rows of y that it reads.
func (r *reversal) node(y *g.Node) *g.Node {
	if len(r.back.Results) == 0 {
		return nil
	}
	b, reads := r.forward, g.Dependents(g.Vars(r.back.Results...))
	b.Kept = slices.Clone(b.Kept)
	for i, state := range b.States() {
		b.Kept[i] = b.Kept[i] || reads[state.ID]
	}
	y = g.Keeping(y, b.Kept)
	for i, v := range b.Own {
		if i >= len(b.Results) {
			r.addRow(v, b.Given[i])
		} else if reads[v.ID] {
			r.addRow(v, b.History(y, i))
		}
	}
	r.back.Own, r.back.Given = append(r.back.Own, r.rows...), append(r.back.Given, r.sequences...)
	return r.back.Node()
}
