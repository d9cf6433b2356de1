package derive

import (
	"context"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maxLandmarks bounds the parts of one formula that are watched, each of which costs a derivative.
const maxLandmarks = 256

// Landmarks returns step functions of the number x that change where f may have a narrow peak, a pole, a kink or a
// jump. They are its staircases, and the signs of its sums, as only cancellation makes a small scale away from 0; of
// its switches and exponents; and of the derivatives of those, for a value that comes near to 0 and turns back.
func Landmarks(ctx context.Context, f, x *g.Node) (landmarks []*g.Node, err error) {
	depends, degrees := g.Dependents([]*g.Node{x}, f), analysis.DegreesIn([]*g.Node{x})
	seen := map[g.ID]bool{x.ID: true}
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return depends[n.ID] }, f) {
		parts := analysis.Switches(n, maxLandmarks)
		switch at := n.Op.Traits().Switch; {
		case at == op.AtWhole || at == op.AtHalf:
			landmarks = append(landmarks, n)
		case n.Op == op.Add:
			parts = []*g.Node{n}
		case n.Op == op.Exp || n.Op == op.Pow && !isWholeAndPositive(n.Args[1]):
			parts = n.Args
		}
		for _, part := range parts {
			if seen[part.ID] || degrees.Of(part) == analysis.Constant || part.HasBody() || len(seen) > maxLandmarks {
				continue
			}
			seen[part.ID], landmarks = true, append(landmarks, g.Apply(op.Sign, part))
			if degrees.Of(part) > analysis.Affine {
				derivative, err := Partial(ctx, part, x)
				if err != nil {
					return nil, err
				}
				landmarks = append(landmarks, g.Apply(op.Sign, derivative))
			}
		}
	}
	return landmarks, nil
}

func isWholeAndPositive(k *g.Node) bool {
	return k.Op == op.Number && k.Value.IsWhole() && k.IsPositive()
}

// Horizon returns how far time can move, in the direction 1 or -1, before any of formulas switches from one piece to
// another, or a linear part of it is 0, leaving out what depends on states. It is nil if there is none. For a switch
// that is linear between others it is exact, and otherwise it is short enough to close in on the switch from one side.
func Horizon(ctx context.Context, formulas, states []*g.Node, time, direction *g.Node) (*g.Node, error) {
	ofTime, ofStates := g.Dependents([]*g.Node{time}, formulas...), g.Dependents(states, formulas...)
	degrees := analysis.DegreesIn([]*g.Node{time})
	var distances []*g.Node
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return ofTime[n.ID] }, formulas...) {
		if ofStates[n.ID] {
			continue
		}
		switches, at := analysis.Switches(n, maxLandmarks), n.Op.Traits().Switch
		switch {
		case n.Op == op.Add && degrees.Of(n) == analysis.Affine: // as at the peak of exp(-(t - 5)^2/width)
			switches = []*g.Node{n}
		case at == op.AtWhole:
			switches = n.Args
		case at == op.AtHalf:
			switches = []*g.Node{g.Add(n.Args[0], g.Half)}
		}
		for _, s := range switches {
			d, err := distanceTo(ctx, s, time, direction, at == op.AtWhole || at == op.AtHalf)
			if err != nil {
				return nil, err
			}
			distances = append(distances, g.Reduce(op.Smallest, g.Where(g.Less(g.Zero, d), d, g.Inf(1)), g.All))
		}
	}
	if len(distances) == 0 {
		return nil, nil
	}
	return g.Apply(op.Min, distances...), nil
}

// distanceTo returns the time until s is 0, or a whole number. It is not positive if that time never comes.
func distanceTo(ctx context.Context, s, time, direction *g.Node, whole bool) (*g.Node, error) {
	derivative, err := Partial(ctx, s, time)
	if err != nil {
		return nil, err
	}
	curvature, err := Partial(ctx, derivative, time)
	if err != nil {
		return nil, err
	}
	speed := g.Mul(direction, derivative)
	abs := func(x *g.Node) *g.Node { return g.Apply(op.Abs, x) }
	switch {
	case curvature.IsZero() && whole:
		rising := g.Mul(g.Apply(op.Sign, speed), s)
		return g.Div(g.Sub(g.Add(g.Apply(op.Floor, rising), g.One), rising), abs(speed)), nil
	case curvature.IsZero():
		return g.Neg(g.Div(s, speed)), nil
	case whole:
		s = g.Sub(s, g.Apply(op.Round, s))
	}
	// Half the time that the derivative or the curvature would need. The last billionth is left to error control.
	const last = 1e-9
	squared := g.Apply(op.Min, g.Square(g.Div(s, speed)), abs(g.Div(g.Mul(g.Two, s), curvature)))
	return g.Apply(op.Max, g.Mul(g.Half, g.Sqrt(squared)), g.Mul(g.Float(last), abs(time))), nil
}
