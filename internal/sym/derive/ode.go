package derive

// The derivative s of the solution of y' = f(t, y, p) along a direction dp solves the sensitivity equation
//
//	s' = ∂f/∂y·s + ∂f/∂p·dp
//
// One larger system holds y and an s for each entry of the arguments, so all share its steps and its control of error.

import (
	"context"
	"fmt"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
)

const (
	// fewDirections is the most entries of arguments that all get sensitivities, wanted or not. The derivatives by
	// each of a few parameters then come from the same node.
	fewDirections = 32
	// maxSensitivities bounds the states times the entries that they are differentiated by.
	maxSensitivities = 1 << 18
)

func pullODE(ctx context.Context, b g.Body, y, dy *g.Node, by []*g.Node) ([]*g.Node, error) {
	time, in := b.Own[len(b.Results)], influenceIn(b)
	moving, err := movingJumps(ctx, b, time, by)
	if err != nil {
		return nil, err
	}
	if moving != nil {
		return Pullback(ctx, moving.splitODE(b), dy, by)
	}
	isTimes := b.Times().Same
	varied := slices.DeleteFunc(g.Vars(y), isTimes)
	if g.TotalLen(varied) > fewDirections {
		varied = slices.DeleteFunc(slices.Clone(by), isTimes)
	}
	s, err := newSensitivities(ctx, in, varied)
	if err != nil {
		return nil, err
	}
	seeds, results := seedsOf(b, dy), make([]*g.Node, len(by))
	for i, v := range by {
		if isTimes(v) {
			results[i] = pullTimes(b, y, seeds)
		} else {
			results[i] = s.pull(v, seeds)
		}
	}
	return results, nil
}

// pullTimes returns the adjoint of the times, by which the derivative of the solution is its rate.
func pullTimes(b g.Body, y *g.Node, seeds []*g.Node) *g.Node {
	times := b.Times()
	sequences := make([]*g.Node, len(b.Results), len(b.Own))
	for i := range sequences {
		sequences[i] = b.History(y, i)
	}
	rows := xslices.Map(b.States(), changeIn)
	sequences = append(sequences, times)
	for i, seed := range seeds {
		sequences = append(sequences, g.Reshape(seed, sequences[i].Shape))
	}
	return g.Along(times.Shape.Len(), slices.Concat(b.Own, rows), sequences, []*g.Node{dotAll(rows, b.Results)})[0]
}

// sensitivities are a system that holds another and its derivatives.
type sensitivities struct {
	body   g.Body
	node   *g.Node
	states map[g.ID][][]int // by variable, its entry and the first system's state: the state that is the derivative
}

func newSensitivities(ctx context.Context, in influence, varied []*g.Node) (*sensitivities, error) {
	b, count := in.body, len(in.body.Results)
	if size := g.TotalLen(b.States()) * g.TotalLen(varied); size > maxSensitivities {
		return nil, fmt.Errorf("the derivative of this ode needs %d more states, and the limit is %d",
			size, maxSensitivities)
	}
	vars := slices.Concat(b.States(), varied)
	changes := g.FreshLike(vars...)
	rates, err := pushForward(ctx, b.Results, vars, changes)
	if err != nil {
		return nil, err
	}
	s := &sensitivities{body: b, states: map[g.ID][][]int{}}
	all := &s.body
	all.Own, all.Given, all.Results = slices.Clone(b.States()), slices.Clone(b.Given[:count]), slices.Clone(b.Results)
	for k, v := range varied {
		given, moved := slices.IndexFunc(b.Given, v.Same), in.movedBy(varied[k:k+1])
		for entry := range v.Shape.Len() {
			values, starts := xslices.Map(vars, zerosLike), xslices.Map(b.States(), zerosLike)
			values[count+k] = unitLike(v, entry)
			if given == count { // a later start is a step back along the rates
				starts = xslices.Map(g.Put(b.Own, b.Given, b.Results...), g.Neg)
			} else if given >= 0 {
				starts[given] = values[count+k]
			}
			places := slices.Repeat([]int{-1}, count)
			for i, state := range b.States() {
				if moved[i] || given == count {
					places[i], values[i] = len(all.Own), changeIn(state)
					all.Own, all.Given = append(all.Own, values[i]), append(all.Given, starts[i])
				}
			}
			for i, rate := range g.Put(changes, values, rates...) {
				if places[i] >= 0 {
					all.Results = append(all.Results, rate)
				}
			}
			s.states[v.ID] = append(s.states[v.ID], places)
		}
	}
	all.Own, all.Given = append(all.Own, b.Own[count]), append(all.Given, b.Given[count:]...)
	s.node = all.Node()
	return s, ctx.Err()
}

// pull returns the adjoint of v, given those of the first system's states.
func (s *sensitivities) pull(v *g.Node, seeds []*g.Node) *g.Node {
	return g.Assemble(v.Shape, xslices.Map(s.states[v.ID], func(places []int) *g.Node {
		var terms []*g.Node
		for i, place := range places {
			if place >= 0 && !seeds[i].IsZero() {
				terms = append(terms, g.Dot(seeds[i], g.Reshape(s.body.History(s.node, place), seeds[i].Shape)))
			}
		}
		return g.Add(terms...)
	}))
}

// unitLike returns zeros in the shape of v, but for a 1 at one entry.
func unitLike(v *g.Node, entry int) *g.Node {
	if v.Shape.IsScalar() {
		return g.One
	}
	return g.Scatter(v.Shape, []*g.Node{g.One}, []g.Place{g.Entry(v.Shape, entry)})
}
