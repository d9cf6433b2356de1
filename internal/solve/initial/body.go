package initial

// Loops, differential equations, roots and integrals are not computed for a guess. What they hold is aimed at where it
// has the size of the response, and a rate at where it changes that in a share of the time that the data spans.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// withoutImplicit returns model with a formula of about the same size in place of each root and integral.
func withoutImplicit(model, typical *graph.Node) *graph.Node {
	if !model.HasBody() {
		return model
	}
	return graph.Rewrite([]*graph.Node{model}, func(n *graph.Node) *graph.Node {
		if n.Op != op.Root && n.Op != op.Integrate || !n.HasVar() {
			return n
		}
		b := n.Open()
		at := func(x *graph.Node) *graph.Node { return graph.Put(b.Own, []*graph.Node{x}, b.Results...)[0] }
		isUsable := func(x *graph.Node) bool { return x.Op != op.Number || number.IsFinite(graph.Value(x)) }
		switch first, second := b.Given[0], b.Given[1]; {
		case n.Op == op.Root && isUsable(first):
			return graph.Add(first, at(first))
		case n.Op == op.Root:
			return graph.Add(typical, at(typical))
		case isUsable(first) && isUsable(second):
			return graph.Mul(graph.Sub(second, first), at(graph.Mul(graph.Half, graph.Add(first, second))))
		}
		return at(graph.One)
	})[0]
}

// part is a formula within a loop or a differential equation, with the sizes between which it is to be aimed.
type part struct {
	formula     *graph.Node
	least, most float64
}

// partsOf returns the starts of the states of n, and the terms by which they change where all have a typical size.
func partsOf(ctx context.Context, n *graph.Node, typical float64) (parts []part, err error) {
	b, span := n.Open(), 1.0
	own := make([]*graph.Node, len(b.Own))
	for i, v := range b.Own {
		own[i] = graph.Broadcast(graph.Float(typical), v.Shape)
	}
	least, most := 0.01, 1.0
	if b.Op == op.ODE && b.Times().IsClosed() {
		times, err := vm.Evaluate(ctx, b.Times())
		if err != nil {
			return nil, err
		}
		span = cmp.Or(slices.Max(times.Data)-min(0, slices.Min(times.Data)), 1)
		own[len(own)-1], least, most = graph.Float(span/2), 0.3, 30
	}
	for i, change := range b.Results {
		parts = append(parts, part{b.Given[i], typical / 100, 2 * typical})
		for _, term := range graph.Terms(change) {
			// Without its sign, a term asks for positive parameters.
			c, factors := graph.Coefficient(term)
			size := graph.Mul(append(slices.Clone(factors), graph.Float(math.Abs(c.Float64())))...)
			parts = append(parts, part{withStates(size, b.Own, own), least * typical / span, most * typical / span})
		}
	}
	return parts, nil
}

// withStates puts in values that differ a little, so that a difference of two states does not vanish.
func withStates(formula *graph.Node, states, values []*graph.Node) *graph.Node {
	apart := make([]*graph.Node, len(values))
	for i, value := range values {
		apart[i] = graph.Mul(graph.Float(1+float64(i)/2), value)
	}
	return graph.Put(states, apart, formula)[0]
}
