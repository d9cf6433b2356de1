package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// Sum returns the sum of all entries of x.
func Sum(x *Node) *Node { return Reduce(op.Sum, x, All) }

// Dot returns the sum of the products of the entries of a and b.
func Dot(a, b *Node) *Node { return Sum(Mul(a, b)) }

// Mean returns the average of x along axis.
func Mean(x *Node, axis Axis) *Node { return Div(Reduce(op.Sum, x, axis), Count(x.Shape, axis)) }

// Reduce returns o, an operation that has an axis, of x.
func Reduce(o op.Op, x *Node, axis Axis) *Node {
	if x.Shape.Rank < 2 {
		axis = All
	}
	switch {
	case x.Shape.IsScalar() && o == op.Softmax:
		return One
	case x.Shape.IsScalar() && (o == op.ArgMax || o == op.ArgMin):
		return Zero
	case x.Shape.IsScalar():
		return x
	case o == op.Sum:
		if simpler := simplerSum(x, axis); simpler != nil {
			return simpler
		}
	}
	shape := x.Shape.Without(axis)
	if o == op.Softmax {
		shape = x.Shape
	}
	return seal(&Node{Op: o, Axis: axis, Shape: shape, Args: []*Node{x}}, ID{})
}

// KeepAxis gives the result of a reduction along axis the shape that lines it up with what was reduced.
func KeepAxis(reduced *Node, axis Axis) *Node {
	if axis == Across {
		return AsColumn(reduced)
	}
	return reduced
}

// SumTo undoes broadcasting: it sums x down to shape.
func SumTo(x *Node, shape Shape) *Node {
	switch {
	case x.Shape == shape:
		return x
	case shape.Known() && shape.Len() == 1:
		return Reshape(Sum(x), shape)
	case shape.Rank == 2 && shape.Dims[1] != x.Shape.Dims[1]:
		return Reshape(Reduce(op.Sum, x, Across), shape)
	}
	return Reshape(Reduce(op.Sum, x, Down), shape)
}

func simplerSum(x *Node, axis Axis) *Node {
	if Count(x.Shape, axis).Is(0) {
		return Broadcast(Zero, x.Shape.Without(axis))
	}
	if scalar, rest := SplitScalar(x); !scalar.Is(1) {
		return Mul(scalar, Reduce(op.Sum, rest, axis))
	}
	switch {
	case x.Op == op.Broadcast && x.Args[0].Is(1):
		return Broadcast(Count(x.Shape, axis), x.Shape.Without(axis))
	case x.Op == op.Add && !slices.ContainsFunc(x.Args, func(t *Node) bool { return !IsNegated(t) }):
		return Neg(Reduce(op.Sum, Opposite(x), axis))
	case axis != All:
		return simplerAxisSum(x, axis)
	case x.Op == op.Transpose || x.Op == op.Reshape || x.Op == op.Sum || x.Op == op.Diag:
		return Sum(x.Args[0])
	case x.Op == op.Scatter:
		return Add(xslices.Map(x.Args, Sum)...)
	}
	return nil
}

func simplerAxisSum(x *Node, axis Axis) *Node {
	switch {
	case x.Shape.Dims[axis] == Fixed(1):
		return Reshape(x, x.Shape.Without(axis))
	case x.Op == op.Transpose:
		return Reduce(op.Sum, x.Args[0], 1-axis)
	case x.Op == op.Diag:
		return x.Args[0]
	case x.Op == op.Outer:
		return Mul(Sum(x.Args[axis]), x.Args[1-axis])
	case x.Op == op.Softmax && x.Axis == axis:
		return Broadcast(One, x.Shape.Without(axis))
	}
	return nil
}
