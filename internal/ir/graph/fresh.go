package graph

import (
	"sync/atomic"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// What the IDs of unknowns that are not known by name start from.
const freshTag, positionTag = 1 << 62, 1 << 63

var freshCount atomic.Uint64

// Fresh returns an unknown that differs from every other, whatever their names. The label is only for printing.
func Fresh(label string, shape Shape) *Node { return unnamed(label, shape, freshTag|freshCount.Add(1)) }

// FreshLike returns a fresh unknown for each of nodes, with its shape and any name that it has.
func FreshLike(nodes ...*Node) []*Node {
	return xslices.Map(nodes, func(n *Node) *Node {
		if n.Op == op.Var {
			return Fresh(n.Name, n.Shape)
		}
		return Fresh("", n.Shape)
	})
}

func unnamed(label string, shape Shape, identity uint64) *Node {
	return newLeaf(op.Var, shape, hasVar, Detail{Name: label}, ID{}.with(identity))
}

// Put returns roots with each of parts replaced by its value, all at once.
// A value has the shape of its part, unless only entrywise operations use it.
func Put(parts, values []*Node, roots ...*Node) []*Node {
	by := make(map[ID]*Node, len(parts))
	for i, part := range parts {
		by[part.ID] = values[i]
	}
	return Replace(by, roots...)
}

// ZerosLike returns zeros in the shape of n.
func ZerosLike(n *Node) *Node { return Broadcast(Zero, n.Shape) }

// UnitLike returns zeros in the known shape of n, but for a 1 at a row-major offset.
func UnitLike(n *Node, offset int) *Node {
	if n.Shape.IsScalar() {
		return One
	}
	return Scatter(n.Shape, []*Node{One}, []Place{Entry(n.Shape, offset)})
}
