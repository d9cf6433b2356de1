package graph

import (
	"slices"

	"gdsh/internal/ir/op"
)

// build returns the node as given, with no rewriting.
func build(o op.Op, shape Shape, args ...*Node) *Node {
	return seal(&Node{Op: o, Shape: shape, Args: args}, ID{})
}

// seal gives n its ID and facts. The seed stands for what is in its Detail.
func seal(n *Node, seed ID) *Node {
	id := seed.with(uint64(n.Op) | uint64(uint8(n.Axis))<<8 | uint64(n.Shape.Rank)<<16).withShape(n.Shape)
	if n.Op.IsVariadic() {
		id = id.withID(unordered(n.Args))
	} else {
		for _, arg := range n.Args {
			id = id.withID(arg.ID)
		}
	}
	n.ID = id
	for _, arg := range n.Args {
		n.facts |= arg.facts & inherited
		n.depth = max(n.depth, arg.depth+1)
	}
	if !n.Shape.IsScalar() {
		n.facts |= hasArray
	}
	if !n.Shape.Known() {
		n.facts |= hasSize
	}
	if isFragile(n) {
		n.facts |= hasFragile
	}
	n.facts |= signOf(n)
	return n
}

func isFragile(n *Node) bool {
	return n.Op.Traits().Fragile || n.Op == op.Pow && (n.Args[1].Op != op.Number || !n.Args[1].Value.IsWhole())
}

// unordered returns a hash of nodes that ignores their order. For one node it is that node's ID.
func unordered(nodes []*Node) ID {
	var sum ID
	for _, n := range nodes {
		sum = sum.plus(n.ID)
	}
	return sum
}

const signs = positive | nonNegative

// signOf returns what the form of n shows of its sign.
func signOf(n *Node) facts {
	every, some := signs, facts(0)
	for _, arg := range n.Args {
		every &= arg.facts
		some |= arg.facts & signs
	}
	switch n.Op {
	case op.Abs:
		return every | nonNegative
	case op.Add:
		if every&nonNegative != 0 {
			return some
		}
	case op.Max:
		return some
	case op.Pow:
		return signOfPower(n.Args[0], n.Args[1])
	case op.Where:
		return n.Args[1].facts & n.Args[2].facts & signs
	case op.Det:
		if a := n.Args[0]; a.Op == op.Var && a.Structure == PositiveDefinite {
			return signs
		}
	}
	switch n.Op.Traits().Sign {
	case op.Positive:
		return signs
	case op.NonNegative:
		return nonNegative
	case op.KeepsSign:
		return every
	case op.KeepsNonNegative:
		return every & nonNegative
	}
	return 0
}

func signOfPower(base, exponent *Node) facts {
	if exponent.Op != op.Number {
		return base.facts & signs
	}
	k := exponent.Value
	switch {
	case !base.IsNonNegative() && k.IsWhole() && !k.IsEven():
		return 0
	case base.IsPositive() || k.Sign() < 0:
		return signs
	}
	return nonNegative
}

// JoinShapes returns the shape that all of nodes broadcast to.
func JoinShapes(nodes ...*Node) Shape {
	var shape Shape
	for _, n := range nodes {
		if n.Shape != shape && !n.Shape.IsScalar() {
			shape, _ = shape.Join(n.Shape)
		}
	}
	return shape
}

// unbroadcast returns nodes without their Broadcast, which elementwise operations imply.
func unbroadcast(nodes []*Node) []*Node {
	if !slices.ContainsFunc(nodes, func(n *Node) bool { return n.Op == op.Broadcast }) {
		return nodes
	}
	bare := slices.Clone(nodes)
	for i, n := range bare {
		if n.Op == op.Broadcast {
			bare[i] = n.Args[0]
		}
	}
	return bare
}

// keyIndex numbers IDs in the order of their first appearance. Most sums and products are too short to repay a map.
type keyIndex struct {
	few   [8]ID
	count int
	many  Table[int]
}

func (k *keyIndex) find(id ID) (int, bool) {
	if i := slices.Index(k.few[:min(k.count, len(k.few))], id); i >= 0 {
		return i, true
	}
	return k.many.Get(id)
}

// slot returns the number of id, and whether it was seen before.
func (k *keyIndex) slot(id ID) (int, bool) {
	if i, ok := k.find(id); ok {
		return i, true
	}
	if k.count < len(k.few) {
		k.few[k.count] = id
	} else {
		k.many.Set(id, k.count)
	}
	k.count++
	return k.count - 1, false
}
