package graph

import "gdsh/internal/ir/op"

// Lanes turns a formula for one item into the formula for many at once, as JAX's vmap does.
// A number becomes a vector with an entry for each item, and a vector a matrix with a row for each.
type Lanes struct {
	Count Dim
	wide  Table[*Node] // for each node seen, the array that it became, or nil if it is the same for all items
}

// Stand returns an unknown that stands for each entry, or each row, of items.
func (l *Lanes) Stand(items *Node) *Node {
	var shape Shape
	if items.Shape.Rank == 2 {
		shape = Vector(items.Shape.Dims[1])
	}
	item := Fresh("", shape)
	l.wide.Set(item.ID, items)
	return item
}

// Widen returns n for all items, or nil if it is the same for all. It fails if a matrix differs between items,
// or an argument of an operation that has no form for many.
func (l *Lanes) Widen(n *Node) (wide *Node, ok bool) {
	isNew := func(m *Node) bool {
		_, seen := l.wide.Get(m.ID)
		return m.HasVar() && !seen
	}
	for _, m := range OrderWithin(isNew, n) {
		args, differs := make([]*Node, len(m.Args)), false
		for i, arg := range m.Args {
			args[i], _ = l.wide.Get(arg.ID)
			differs = differs || args[i] != nil
		}
		var made *Node
		if differs {
			made = l.widened(m, args)
			if made == nil {
				return nil, false
			}
		}
		l.wide.Set(m.ID, made)
	}
	wide, _ = l.wide.Get(n.ID)
	return wide, true
}

// ShapeFor returns the shape of many items of the given one.
func (l *Lanes) ShapeFor(item Shape) Shape {
	if item.IsScalar() {
		return Vector(l.Count)
	}
	return Matrix(l.Count, item.Dims[0])
}

// widened returns the operation of n for all items, given those of its arguments that differ between them.
func (l *Lanes) widened(n *Node, args []*Node) *Node {
	shape, all := l.ShapeFor(n.Shape), Whole(l.Count)
	switch {
	case n.Shape.Rank == 2:
		return nil
	case n.Op.IsElementwise() || n.Op == op.Broadcast:
		for i, arg := range n.Args {
			switch {
			case args[i] == nil:
				args[i] = arg
			case arg.Shape.Rank < n.Shape.Rank:
				args[i] = AsColumn(args[i])
			}
		}
		return Broadcast(construct(n, shape, args, nil), shape)
	case n.Op.HasAxis():
		return Reduce(n.Op, args[0], Across)
	case n.Op == op.Index:
		return Index(args[0], Place{all, n.Places[0][0]})
	case n.Op == op.MatMul:
		return MatMul(args[1], Transpose(n.Args[0]))
	case n.Op == op.Solve:
		return Transpose(Solve(n.Args[0], Transpose(args[1])))
	case n.Op == op.Scatter:
		places := make([]Place, len(args))
		for i, arg := range n.Args {
			places[i] = Place{all, n.Places[i][0]}
			if args[i] == nil {
				args[i] = arg
			}
		}
		return Scatter(shape, args, places)
	}
	return nil
}
