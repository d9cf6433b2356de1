package local

// Kinks and constraints are both replaced by Moreau envelopes about a multiplier. With u = a - b,
//
//	max(a, b) = b + (the largest t*u for t in 0..1)   becomes   b + (the largest t*u - μ/2*(t - s)^2),
//
// which has a continuous slope t = clip(s + u/μ), lies below the original, and touches it wherever t = s.
// A constraint u ≤ 0 is the same with t in 0..inf, an equality with any t, and a norm with t in the unit ball.

import (
	"fmt"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// piece is one envelope. Its multiplier s and width μ are unknowns that the minimiser holds fixed.
type piece struct {
	u, s, width *graph.Node
	next        *graph.Node // t, the next value of s
	gap         *graph.Node // how far the envelope is from touching, where the change of s does not show that; or nil
	constraint  int         // the index of its comparison, or -1 for a kink
	isEquality  bool
}

// smoother builds envelopes, and keeps their pieces.
type smoother struct {
	pieces   []piece
	convex   bool // some kink can only raise the objective, so a minimum may well lie on it
	doubtful bool // some kink can lower it, and a wide envelope would hide that way down
	rough    bool // some kink or jump has no envelope
}

// unknown returns a new held unknown, under a name that no user can type.
func (m *smoother) unknown(kind string, shape graph.Shape) *graph.Node {
	return graph.Var(fmt.Sprintf("`%s%d", kind, len(m.pieces)), shape)
}

// middle returns the envelope where the slope t is not clipped.
func middle(u, s, width *graph.Node) *graph.Node {
	return graph.Add(graph.Mul(s, u), graph.Div(graph.Square(u), graph.Mul(graph.Two, width)))
}

// lowering returns μ/2*d^2.
func lowering(width, d *graph.Node) *graph.Node { return graph.Mul(graph.Half, width, graph.Square(d)) }

// penalty returns the term that stands for the constraint u ≤ 0 or u = 0.
func (m *smoother) penalty(u *graph.Node, isEquality bool, index int) *graph.Node {
	s, width := m.unknown("s", u.Shape), m.unknown("mu", u.Shape)
	t, term := graph.Add(s, graph.Div(u, width)), middle(u, s, width)
	if !isEquality {
		term = graph.Where(graph.LessEq(t, graph.Zero), graph.Neg(lowering(width, s)), term)
		t = graph.Apply(op.Max, t, graph.Zero)
	}
	m.pieces = append(m.pieces, piece{u: u, s: s, width: width, next: t, constraint: index, isEquality: isEquality})
	return graph.Sum(term)
}

// larger returns the envelope of max(a, b). Its multiplier runs from -1 to 1, so that 0 favours neither side.
func (m *smoother) larger(a, b *graph.Node) *graph.Node {
	u := graph.Mul(graph.Half, graph.Sub(a, b))
	u = graph.Broadcast(u, graph.JoinShapes(a, b))
	s, width, minusOne := m.unknown("s", u.Shape), m.unknown("mu", graph.Shape{}), graph.Int(-1)
	t := graph.Add(s, graph.Div(u, width))
	clipped := graph.Apply(op.Min, graph.One, graph.Apply(op.Max, t, minusOne))
	m.pieces = append(m.pieces, piece{u: u, s: s, width: width, next: clipped, constraint: -1})
	return graph.Where(graph.Less(graph.One, t), graph.Sub(a, lowering(width, graph.Sub(s, graph.One))),
		graph.Where(graph.Less(t, minusOne), graph.Sub(b, lowering(width, graph.Add(s, graph.One))),
			graph.Add(graph.Mul(graph.Half, graph.Add(a, b)), middle(u, s, width))))
}

// extreme returns the envelope of max(a, b) or of min(a, b).
func (m *smoother) extreme(isMax bool, a, b *graph.Node) *graph.Node {
	if isMax {
		return m.larger(a, b)
	}
	return graph.Neg(m.larger(graph.Neg(a), graph.Neg(b)))
}

// largest returns the envelope of the largest entry along an axis. Its multipliers are weights that sum to 1, and
// are kept near s by relative entropy instead of squares (Bertsekas, 1982), which gives it a closed form.
func (m *smoother) largest(u *graph.Node, axis graph.Axis) *graph.Node {
	s, width := m.unknown("s", u.Shape), m.unknown("mu", graph.Shape{})
	weights := graph.Add(s, graph.Float(leastWeight))
	exponents := graph.Add(graph.Div(u, width), graph.Log(weights))
	t := graph.Reduce(op.Softmax, exponents, axis)
	behind := graph.Sub(graph.KeepAxis(graph.Reduce(op.Largest, u, axis), axis), u)
	m.pieces = append(m.pieces, piece{u: u, s: s, width: width, next: t, gap: graph.Mul(t, behind), constraint: -1})
	total := graph.Log(graph.Reduce(op.Sum, weights, axis))
	return graph.Mul(width, graph.Sub(graph.Reduce(op.LogSumExp, exponents, axis), total))
}

// leastWeight lets an entry that has fallen behind catch up again.
const leastWeight = 1e-20

// normPart is a residual whose squares, summed along an axis unless it has the shape of the norm, add to a norm's.
type normPart struct {
	residual *graph.Node
	axis     graph.Axis
}

// normParts returns the parts of n if it is a norm, which is the root of squares alone.
func normParts(n *graph.Node) (parts []normPart) {
	if n.Op != op.Pow || !n.Args[1].Same(graph.Half) {
		return nil
	}
	for _, term := range graph.Terms(n.Args[0]) {
		var part normPart
		weight, inner := splitConstant(term)
		if inner.Op == op.Sum && weight.Shape.IsScalar() && term.Shape == n.Shape {
			part = normPart{asSquare(graph.Mul(weight, inner.Args[0])), inner.Axis}
		} else if r := asSquare(term); r != nil {
			part = normPart{graph.Broadcast(r, n.Shape), graph.All}
		}
		if part.residual == nil || !term.HasVar() {
			return nil
		}
		parts = append(parts, part)
	}
	return parts
}

// norm returns the envelope of a norm of the given shape.
func (m *smoother) norm(parts []normPart, shape graph.Shape) *graph.Node {
	total := func(p normPart, x *graph.Node) *graph.Node {
		if x.Shape == shape {
			return x
		}
		return graph.Reduce(op.Sum, x, p.axis)
	}
	first, width := len(m.pieces), m.unknown("mu", graph.Shape{})
	var shifted, inside, multipliers []*graph.Node
	for _, p := range parts {
		u, s := p.residual, m.unknown("s", p.residual.Shape)
		moved := graph.Add(u, graph.Mul(width, s))
		m.pieces = append(m.pieces, piece{u: u, s: s, width: width, next: moved, constraint: -1})
		shifted = append(shifted, total(p, graph.Square(moved)))
		inside = append(inside, total(p, middle(u, s, width)))
		multipliers = append(multipliers, total(p, graph.Square(s)))
	}
	squared := graph.Add(shifted...)
	outside := graph.Less(graph.Square(width), squared)
	length := graph.Sqrt(graph.Where(outside, squared, graph.Square(width)))
	for k, p := range parts {
		piece := &m.pieces[first+k]
		piece.next = graph.Div(piece.next, graph.KeepAxis(length, p.axis))
	}
	far := graph.Sub(length, graph.Mul(graph.Half, width, graph.Add(graph.One, graph.Add(multipliers...))))
	return graph.Where(outside, far, graph.Add(inside...))
}
