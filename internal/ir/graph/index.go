package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// Index returns the part of x at place, whose positions must be in range and not negative.
func Index(x *Node, place Place) *Node {
	if place.isWhole(x.Shape) {
		return x
	}
	if every := uniform(x); every != nil {
		return Broadcast(every, place.Shape())
	}
	switch {
	case x.Op == op.Transpose:
		return Transpose(Index(x.Args[0], Place{place[1], place[0]}))
	case x.Op == op.Index && x.Places[0].Known() && place.Known():
		return Index(x.Args[0], x.Places[0].narrow(place))
	case x.Op != op.Var && place.Shape().IsScalar() && place.Known() && x.Shape.Known():
		if entry := oneEntry(x, place[0].Start.N, place[len(place)-1].Start.N); entry != nil {
			return entry
		}
	}
	return placed(op.Index, place.Shape(), []*Node{x}, []Place{place})
}

// Item returns the entry of x at a row-major offset. The shape of x must be known.
func Item(x *Node, offset int) *Node {
	if x.Shape.IsScalar() {
		return x
	}
	return Index(x, Entry(x.Shape, offset))
}

func placed(o op.Op, shape Shape, args []*Node, places []Place) *Node {
	n := &Node{Op: o, Shape: shape, Args: args, Detail: &Detail{Places: places}}
	var seed ID
	inOrder := o == op.Scatter && shape.Known() && len(places) == shape.Len()
	for i, place := range places {
		seed = seed.withPlace(place)
		if !place.Known() {
			n.facts |= hasSize
		}
		inOrder = inOrder && args[i].Shape.IsScalar() &&
			offsetIn(shape, place[0].Start.N, place[len(place)-1].Start.N) == i
	}
	if inOrder {
		n.facts |= literal
	}
	return seal(n, seed)
}

func (p Place) isWhole(of Shape) bool {
	return p[0].IsWhole(of.Dims[0]) && p[len(p)-1].IsWhole(of.Dims[len(p)-1])
}

// isReversal reports whether p takes all of each axis, forwards or backwards.
func (p Place) isReversal(of Shape) bool {
	for axis, span := range p {
		if size := of.Dims[axis]; !span.IsWhole(size) && (span.Step != -1 || span.Count != size) {
			return false
		}
	}
	return true
}

// narrow returns the place in the whole array of the part inner of the part p. Both must be known.
func (p Place) narrow(inner Place) Place {
	result := slices.Clone(p)
	for axis, outer := range p {
		if outer.Single {
			continue
		}
		span := inner[0]
		inner = inner[1:]
		switch {
		case span.Single:
			span = At(Fixed(outer.Position(span.Start.N)))
		case span.List == nil && outer.List == nil:
			span.Start, span.Step = Fixed(outer.Position(span.Start.N)), span.Step*outer.Step
		default:
			positions := make([]int, span.Count.N)
			for i := range positions {
				positions[i] = outer.Position(span.Position(i))
			}
			span = Listed(positions)
		}
		result[axis] = span
	}
	return result
}

// oneEntry returns x[row, col] without the rest of x, or nil. For a vector, row and col are both the position.
func oneEntry(x *Node, row, col int) *Node {
	offset := offsetIn(x.Shape, row, col)
	switch {
	case x.Op == op.Data:
		return Float(x.Array.Data[offset])
	case x.Op == op.Reshape:
		return Item(x.Args[0], offset)
	case x.Op == op.Scatter:
		return scatteredEntry(x, offset)
	case x.Op == op.Outer:
		return Mul(Item(x.Args[0], row), Item(x.Args[1], col))
	case x.Op == op.MatMul && x.Shape.Rank == 1 && isSmallLiteral(x.Args[1]) && x.Args[0].Op != op.MatMul:
		terms := make([]*Node, x.Args[1].Shape.Len())
		for k := range terms {
			terms[k] = Mul(Item(x.Args[0], row*len(terms)+k), Item(x.Args[1], k))
		}
		return Add(terms...)
	case x.Op == op.Diag && row == col:
		return Item(x.Args[0], row)
	case x.Op == op.Diag:
		return Zero
	case x.Op.IsElementwise() || x.Op == op.Broadcast:
		return elementwiseEntry(x, row, col, map[ID]*Node{})
	}
	return nil
}

// offsetIn returns the offset in shape of the entry that broadcasts to (row, col).
func offsetIn(shape Shape, row, col int) int {
	rows, cols := shape.Extent()
	if shape.Rank < 2 {
		return min(col, rows-1)
	}
	return min(row, rows-1)*cols + min(col, cols-1)
}

func elementwiseEntry(x *Node, row, col int, done map[ID]*Node) *Node {
	switch {
	case x.Op == op.Broadcast:
		return elementwiseEntry(x.Args[0], row, col, done)
	case x.Shape.IsScalar() || !x.Op.IsElementwise():
		return Item(x, offsetIn(x.Shape, row, col))
	case done[x.ID] == nil:
		done[x.ID] = Apply(x.Op, xslices.Map(x.Args, func(arg *Node) *Node {
			return elementwiseEntry(arg, row, col, done)
		})...)
	}
	return done[x.ID]
}
