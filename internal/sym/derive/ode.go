package derive

import (
	"context"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
)

// sharedDirections is the most entries of the arguments of an ODE that all get sensitivities, wanted or not.
// The derivatives by each of a few parameters then come from the same node.
const sharedDirections = 32

func pullODE(ctx context.Context, y, dy *g.Node, by []*g.Node) ([]*g.Node, error) {
	b := y.Open()
	seeds, isTimes := seedsOf(b, dy), b.Times().Same
	if i := slices.IndexFunc(by, isTimes); i >= 0 {
		others, err := pullODE(ctx, y, dy, slices.Delete(slices.Clone(by), i, i+1))
		if err != nil {
			return nil, err
		}
		return slices.Insert(others, i, pullTimes(b, y, seeds)), nil
	}
	steps := movingSteps(b, by)
	switches := xslices.Map(steps, switchOf)
	switch {
	case len(by) == 0:
		return nil, nil
	case len(b.Events) > 0 || slices.Contains(switches, nil):
		return nil, ErrJump
	}
	varied := slices.DeleteFunc(g.Vars(y), isTimes)
	if steps != nil {
		placed, err := placeJumps(ctx, b, steps)
		if err != nil {
			return nil, err
		}
		if placed != nil {
			return Pullback(ctx, placed.splitODE(b), dy, by)
		}
	}
	if g.TotalLen(varied) > sharedDirections || steps != nil {
		varied = by
	}
	s, err := newSensitivities(ctx, b, varied, switches)
	if err == nil && steps != nil {
		s.body.Events, err = events(ctx, b, steps, s.shifts)
	}
	if err != nil {
		return nil, err
	}
	return s.pull(by, seeds), nil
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

// events returns steps, and how much later each changes as its switch shifts, given the speed at which that moves.
func events(ctx context.Context, b g.Body, steps, shifts []*g.Node) ([]*g.Node, error) {
	speeds, err := pushForward(ctx, xslices.Map(steps, switchOf), b.Own, append(slices.Clip(b.Results), g.One))
	if err != nil {
		return nil, err
	}
	delays := make([]*g.Node, len(shifts))
	for i, shift := range shifts {
		delay := g.Where(g.Equal(shift, g.Zero), g.Zero, g.Neg(g.Div(shift, speeds[i%len(steps)])))
		delays[i] = g.Broadcast(delay, steps[i%len(steps)].Shape)
	}
	return []*g.Node{g.Flatten(steps...), g.Flatten(delays...)}, nil
}
