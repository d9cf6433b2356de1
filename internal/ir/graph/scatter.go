package graph

import (
	"slices"

	"gdsh/internal/ir/op"
)

// Scatter returns zeros of the given shape with each piece added at its place. A piece broadcasts to its place.
func Scatter(shape Shape, pieces []*Node, places []Place) *Node {
	var index keyIndex
	var terms [][]*Node
	var distinct []Place
	for i, piece := range pieces {
		if piece.IsZero() {
			continue
		}
		if slot, seen := index.slot(ID{}.withPlace(places[i])); seen {
			terms[slot] = append(terms[slot], piece)
		} else {
			terms, distinct = append(terms, []*Node{piece}), append(distinct, places[i])
		}
	}
	args := make([]*Node, len(distinct))
	for i, place := range distinct {
		args[i] = Broadcast(Add(terms[i]...), place.Shape())
	}
	switch {
	case len(args) == 0:
		return Broadcast(Zero, shape)
	case len(args) == 1 && distinct[0].isWhole(shape):
		return args[0]
	case len(args) == 1 && distinct[0].isReversal(shape): // a reversal undoes itself
		return Index(args[0], distinct[0])
	}
	return placed(op.Scatter, shape, args, distinct)
}

// IsListOfScalars reports whether n is a Scatter that sets single entries at known, and so distinct, places.
func (n *Node) IsListOfScalars() bool {
	return n.Op == op.Scatter && !slices.ContainsFunc(n.Places, func(p Place) bool {
		return !p.Shape().IsScalar() || !p.Known()
	})
}

// Assemble returns the array of a known shape with these scalar entries, in row-major order.
func Assemble(shape Shape, entries []*Node) *Node {
	if shape.IsScalar() {
		return entries[0]
	}
	var pieces []*Node
	var places []Place
	for i, entry := range entries {
		if !entry.IsZero() {
			pieces, places = append(pieces, entry), append(places, Entry(shape, i))
		}
	}
	if len(pieces) == 0 {
		return Broadcast(Zero, shape)
	}
	return placed(op.Scatter, shape, pieces, places)
}

// Stack returns the vector of the given numbers, or the matrix with the given vectors as rows.
func Stack(items ...*Node) *Node {
	count := Fixed(len(items))
	if len(items) == 0 || items[0].Shape.IsScalar() {
		return Assemble(Vector(count), items)
	}
	width := items[0].Shape.Dims[0]
	var pieces []*Node
	var places []Place
	for i, item := range items {
		row := At(Fixed(i))
		if item.Op != op.Scatter {
			pieces, places = append(pieces, item), append(places, Place{row, Whole(width)})
			continue
		}
		for k, piece := range item.Args {
			pieces, places = append(pieces, piece), append(places, Place{row, item.Places[k][0]})
		}
	}
	return Scatter(Matrix(count, width), pieces, places)
}

// Flatten returns the entries of all parts, whose shapes must be known, as one vector.
func Flatten(parts ...*Node) *Node {
	pieces, places := make([]*Node, len(parts)), make([]Place, len(parts))
	offset := 0
	for i, part := range parts {
		count := Fixed(part.Shape.Len())
		pieces[i], places[i] = part, Place{At(Fixed(offset))}
		if !part.Shape.IsScalar() {
			pieces[i], places[i] = Reshape(part, Vector(count)), Place{Run(Fixed(offset), count)}
		}
		offset += count.N
	}
	return Scatter(Vector(Fixed(offset)), pieces, places)
}

// scatteredEntry returns the entry of a Scatter at offset, or nil if finding it would cost too much.
func scatteredEntry(x *Node, offset int) *Node {
	const longestSearch = 1 << 12
	switch {
	case x.facts&literal != 0:
		return x.Args[offset]
	case len(x.Args) > longestSearch:
		return nil
	}
	want := Entry(x.Shape, offset)
	var terms []*Node
	for i, place := range x.Places {
		var inner Place
		found := true
		for axis, span := range place {
			if span.List != nil || !span.Known() {
				return nil
			}
			distance := want[axis].Start.N - span.Start.N
			k := distance / span.Step
			found = found && distance%span.Step == 0 && 0 <= k && k < span.Count.N
			if found && !span.Single {
				inner = append(inner, At(Fixed(k)))
			}
		}
		switch {
		case found && inner == nil:
			terms = append(terms, x.Args[i])
		case found:
			terms = append(terms, Index(x.Args[i], inner))
		}
	}
	return Add(terms...)
}
