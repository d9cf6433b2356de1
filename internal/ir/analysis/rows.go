package analysis

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// KeepsRows reports whether each row of the array n comes from the same row of its [RowArguments].
func KeepsRows(n *graph.Node) bool {
	if n.Shape.Rank == 0 || len(n.Args) == 0 {
		return false
	}
	if ode, _ := historyOf(n); ode != nil {
		return true
	}
	switch first := n.Args[0].Shape; n.Op {
	case op.Broadcast, op.Outer:
		return true
	case op.MatMul:
		return first.Rank == 2
	case op.Reshape:
		return n.Shape.Dims[0] == first.Dims[0]
	case op.Index:
		return n.Places[0][0].IsWhole(first.Dims[0])
	case op.Scatter:
		return !slices.ContainsFunc(n.Places, func(p graph.Place) bool { return !p[0].IsWhole(n.Shape.Dims[0]) })
	}
	return n.IsEntrywise() || n.Op.HasAxis() && n.Axis == graph.Across
}

// RowArguments returns what n, which keeps rows, reads a row of for each of its own.
func RowArguments(n *graph.Node) []*graph.Node {
	if ode, _ := historyOf(n); ode != nil {
		return []*graph.Node{ode.Open().Times()}
	}
	var byRows []*graph.Node
	for i, arg := range n.Args {
		if readsByRows(n, i) {
			byRows = append(byRows, arg)
		}
	}
	return byRows
}

func readsByRows(n *graph.Node, i int) bool {
	switch arg := n.Args[i]; {
	case n.Op == op.MatMul, n.Op == op.Outer:
		return i == 0
	case n.Op == op.Broadcast, n.IsEntrywise():
		return arg.Shape.Rank == n.Shape.Rank && arg.Shape.Dims[0] == n.Shape.Dims[0]
	}
	return true
}

// OnOtherRows returns the function that rebuilds an array from other rows. It goes down through the nodes that follow
// accepts, which must keep rows and have arguments that give them, and replaces each array that it stops at, once.
func OnOtherRows(
	follow func(*graph.Node) bool, replace func(source *graph.Node) *graph.Node,
) func(*graph.Node) *graph.Node {
	done := map[graph.ID]*graph.Node{}
	var rebuilt func(n *graph.Node) *graph.Node
	rebuilt = func(n *graph.Node) *graph.Node {
		switch {
		case done[n.ID] != nil:
		case follow(n):
			done[n.ID] = withRowArguments(n, rebuilt)
		default:
			done[n.ID] = replace(n)
		}
		return done[n.ID]
	}
	return rebuilt
}

func withRowArguments(n *graph.Node, other func(*graph.Node) *graph.Node) *graph.Node {
	if ode, state := historyOf(n); ode != nil {
		b := ode.Open()
		b.Given[len(b.Own)] = other(b.Times())
		return solvedAt(b, state)
	}
	args := slices.Clone(n.Args)
	for i, arg := range args {
		if readsByRows(n, i) {
			args[i] = other(arg)
		}
	}
	shape := n.Shape
	shape.Dims[0] = args[0].Shape.Dims[0]
	resized := func(p graph.Place) graph.Place { return append(graph.Place{graph.Whole(shape.Dims[0])}, p[1:]...) }
	switch n.Op {
	case op.Broadcast:
		return graph.Broadcast(args[0], shape)
	case op.Reshape:
		return graph.Reshape(args[0], shape)
	case op.Index:
		return graph.Index(args[0], resized(n.Places[0]))
	case op.Scatter:
		return graph.Scatter(shape, args, xslices.Map(n.Places, resized))
	}
	return graph.Rebuild(n, args)
}

// historyOf returns the differential equation and the state of it that n is at each time, or nil.
func historyOf(n *graph.Node) (ode *graph.Node, state int) {
	ode = n
	if n.Op == op.Index {
		ode = n.Args[0]
	}
	if ode.Op != op.ODE {
		return nil, 0
	}
	b := ode.Inner.Body
	b.Given = ode.Args
	for state, v := range b.States() {
		if v.Shape.IsScalar() && b.History(ode, state).Same(n) {
			return ode, state
		}
	}
	return nil, 0
}

// solvedAt returns a state of a differential equation at its times, which may be one number.
func solvedAt(b graph.Body, state int) *graph.Node {
	times := b.Times()
	b.Given[len(b.Own)] = graph.Flatten(times)
	if times.Shape.IsScalar() {
		return b.Last(b.Node(), state)
	}
	return b.History(b.Node(), state)
}
