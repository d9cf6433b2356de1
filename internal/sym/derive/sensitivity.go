package derive

// The derivative s of the states along a direction dp follows the same rule as they do, linearised:
//
//	s' or the next s = ∂f/∂y·s + ∂f/∂p·dp
//
// One larger loop or system holds the states and an s for each entry of the arguments, so all share its steps.

import (
	"context"
	"fmt"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maxSensitivities bounds the states times the entries that they are differentiated by.
const maxSensitivities = 1 << 18

// sensitivities are a loop or a system of differential equations that holds another and its derivatives.
type sensitivities struct {
	of, body g.Body
	// states has, by variable, then its entry, then the state of the first body, the state that is the derivative.
	states map[g.ID][][]int

	vars, changes []*g.Node // the first body's states and the varied, and how far each moves
	pushed        []*g.Node // how far the results move with them, and then the switches
	shifts        []*g.Node // of the switches, along each direction
}

// none is the state of a derivative that is zero.
const none = -1

// newSensitivities returns b with its derivatives by varied, and notes how those shift the formulas switches.
func newSensitivities(ctx context.Context, b g.Body, varied, switches []*g.Node) (*sensitivities, error) {
	if size := g.TotalLen(b.States()) * g.TotalLen(varied); size > maxSensitivities {
		return nil, fmt.Errorf("the derivative of this %v needs %d more states, and the limit is %d",
			b.Op, size, maxSensitivities)
	}
	in, count := influenceIn(b), len(b.Results)
	s := &sensitivities{of: b, body: b, states: map[g.ID][][]int{}, vars: slices.Concat(b.States(), varied)}
	s.changes = g.FreshLike(s.vars...)
	var err error
	s.pushed, err = pushForward(ctx, slices.Concat(b.Results, switches), s.vars, s.changes)
	if err != nil {
		return nil, err
	}
	if isSteep(b) {
		s.spareZeros()
	}
	all := &s.body
	all.Own, all.Given, all.Results = slices.Clone(b.States()), slices.Clone(b.Given[:count]), slices.Clone(b.Results)
	all.Kept = make([]bool, len(b.Kept))
	for k, v := range varied {
		moved := in.movedBy(varied[k : k+1])
		if len(switches) > 0 { // events need every state in every direction
			moved = slices.Repeat([]bool{true}, count)
		}
		for entry := range v.Shape.Len() {
			s.states[v.ID] = append(s.states[v.ID], s.addDirection(count+k, entry, moved))
		}
	}
	all.Own, all.Given = append(all.Own, b.Own[count:]...), append(all.Given, b.Given[count:]...)
	return s, ctx.Err()
}

// isSteep reports whether the formulas of b may have an infinite derivative in its own variables.
func isSteep(b g.Body) bool {
	inside := g.Dependents(b.Own, b.Results...)
	isSteep := func(n *g.Node) bool { return inside[n.ID] && Steepness(n) != nil }
	return slices.ContainsFunc(g.Order(b.Results...), isSteep)
}

// spareZeros keeps an infinite derivative, as that of sqrt(y) where y starts at 0, from states that have not moved.
func (s *sensitivities) spareZeros() {
	changes := s.changes[:len(s.of.Results)]
	moved := g.Reduce(op.Largest, g.NotEqual(g.Flatten(changes...), g.Zero), g.All)
	for i, direct := range g.Put(changes, xslices.Map(changes, g.ZerosLike), s.pushed...) {
		s.pushed[i] = g.Where(moved, s.pushed[i], direct)
	}
}

// addDirection adds the derivatives, by one entry of one of s.vars, of the states that it moves, and returns them.
func (s *sensitivities) addDirection(variable, entry int, moved []bool) (states []int) {
	b, all, count := s.of, &s.body, len(s.of.Results)
	changes, starts := xslices.Map(s.vars, g.ZerosLike), xslices.Map(b.States(), g.ZerosLike)
	changes[variable] = g.UnitLike(s.vars[variable], entry)
	switch given := slices.IndexFunc(b.Given, s.vars[variable].Same); {
	case given == count: // a later start is a step back along the rates
		starts = xslices.Map(g.Put(b.Own, b.Given, b.Results...), g.Neg)
	case given >= 0:
		starts[given] = changes[variable]
	}
	states = slices.Repeat([]int{none}, count)
	for i, state := range b.States() {
		if moved[i] {
			states[i], changes[i] = len(all.Own), changeIn(state)
			all.Own, all.Given = append(all.Own, changes[i]), append(all.Given, starts[i])
		}
	}
	along := g.Put(s.changes, changes, s.pushed...)
	for i, result := range along[:count] {
		if moved[i] {
			all.Results = append(all.Results, result)
		}
		if moved[i] && b.Op == op.Iterate {
			all.Kept = append(all.Kept, b.Kept[i])
		}
	}
	s.shifts = append(s.shifts, along[count:]...)
	return states
}

// pull returns the adjoints of vars, given those of the first body's states.
func (s *sensitivities) pull(vars, seeds []*g.Node) []*g.Node {
	// At second order, half of the states are the derivatives of the others in the opposite order.
	b, became := s.body, func(state int) int { return state }
	if len(b.Events) == 0 {
		merged, states := b.Merged()
		b, became = merged, func(state int) int { return states[state] }
	}
	node := b.Node()
	return xslices.Map(vars, func(v *g.Node) *g.Node {
		return g.Assemble(v.Shape, xslices.Map(s.states[v.ID], func(states []int) *g.Node {
			var terms []*g.Node
			for i, state := range states {
				if state != none {
					count := seeds[i].Shape.Len() // which may be only the last of a history
					entries := g.Run(g.Fixed(b.Offset(became(state)+1)-count), g.Fixed(count))
					terms = append(terms, weighted(seeds[i], g.Index(node, g.Place{entries})))
				}
			}
			return g.Add(terms...)
		}))
	})
}

// weighted is the dot product of two vectors, which reads only the entries that a Scatter of weights has.
func weighted(weights, x *g.Node) *g.Node {
	switch {
	case weights.Shape.Len() == 1:
		return g.Mul(g.Item(weights, 0), g.Item(x, 0))
	case weights.Op != op.Scatter:
		return g.Dot(weights, x)
	}
	return dotAll(weights.Args, xslices.Map(weights.Places, func(p g.Place) *g.Node { return g.Index(x, p) }))
}
