package graph

import (
	"math"
	"reflect"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// Constants that most formulas use.
var (
	Zero = Int(0)
	One  = Int(1)
	Two  = Int(2)
	Half = Num(number.Ratio(1, 2))
	Pi   = build(op.Pi, Shape{})
	E    = build(op.Exp, Shape{}, One)

	minusOne = Int(-1)
)

// leaf lets a node and its detail share one allocation.
type leaf struct {
	node   Node
	detail Detail
}

func newLeaf(o op.Op, shape Shape, known facts, detail Detail, seed ID) *Node {
	l := &leaf{detail: detail}
	l.node = Node{Op: o, Shape: shape, facts: known, Detail: &l.detail}
	return seal(&l.node, seed)
}

// Num returns the constant v.
func Num(v number.Number) *Node {
	if k, whole := v.Int(); whole && v.IsExact() && 0 <= k-leastSmall && k-leastSmall < len(smallInts) {
		return smallInts[k-leastSmall]
	}
	return newNum(v)
}

// smallInts holds the constants from leastSmall up, which nearly all exponents and coefficients are.
var smallInts = func() (nodes [48]*Node) {
	for i := range nodes {
		nodes[i] = newNum(number.Int(int64(i + leastSmall)))
	}
	return nodes
}()

const leastSmall = -16

func newNum(v number.Number) *Node {
	var known facts
	switch {
	case v.Sign() > 0:
		known = signs
	case v.Is(0):
		known = nonNegative
	}
	seed := ID{}.withFloat(v.Float64())
	switch p, q, small := v.Terms(); {
	case !v.IsExact():
		known |= hasFloat
	case small:
		seed = seed.withFloat(p).withFloat(q)
	default:
		seed = seed.withInt(v.Rat().Num()).withInt(v.Rat().Denom())
	}
	return newLeaf(op.Number, Shape{}, known, Detail{Value: v}, seed)
}

// Int returns the exact constant k.
func Int(k int) *Node { return Num(number.Int(int64(k))) }

// Float returns a constant that came from data or from a computation. It counts as rounded unless it is whole.
func Float(x float64) *Node {
	if k, whole := number.Float(x).Int(); whole {
		return Int(k)
	}
	return Num(number.Float(x))
}

// Bool returns 1 for true and 0 for false.
func Bool(b bool) *Node {
	if b {
		return One
	}
	return Zero
}

// Inf returns the infinity of the given sign.
func Inf(sign int) *Node { return Float(math.Inf(sign)) }

// Var returns the unknown of that name.
func Var(name string, shape Shape) *Node { return StructuredVar(name, shape, General) }

// StructuredVar returns an unknown that may be declared symmetric or positive definite.
func StructuredVar(name string, shape Shape, structure Structure) *Node {
	known := hasVar
	if structure != General {
		known |= hasStructure
	}
	return newLeaf(op.Var, shape, known, Detail{Name: name, Structure: structure}, ID{}.withText(name))
}

// Size returns d as a number.
func Size(d Dim) *Node {
	if d.Known() {
		return Int(d.N)
	}
	return Add(newLeaf(op.Size, Shape{}, hasSize|signs, Detail{Name: d.Name}, ID{}.withText(d.Name)), Int(d.N))
}

// Count returns how many entries of an array of the given shape each reduction along axis takes in.
func Count(shape Shape, axis Axis) *Node {
	if axis != All {
		return Size(shape.Dims[axis])
	}
	count := One
	for _, d := range shape.Dims[:shape.Rank] {
		count = Mul(count, Size(d))
	}
	return count
}

// ShapeOf returns the shape of a.
func ShapeOf(a *array.Array) Shape {
	switch a.Rank {
	case 1:
		return Vector(Fixed(a.Rows))
	case 2:
		return Matrix(Fixed(a.Rows), Fixed(a.Cols))
	}
	return Shape{}
}

// Array returns the array of the known shape s that refers to the first of entries.
func (s Shape) Array(entries []float64) *array.Array {
	rows, cols := s.Extent()
	return &array.Array{Rank: s.Rank, Rows: rows, Cols: cols, Data: entries[:rows*cols]}
}

// Data returns a node that refers to a, and prints as name unless that is empty.
// Nodes that refer to the same memory in the same shape are the same, whatever their names.
func Data(a *array.Array, name string) *Node {
	if a.Rank == 0 {
		return Float(a.Data[0])
	}
	address := uint64(reflect.ValueOf(a.Data).Pointer())
	return newLeaf(op.Data, ShapeOf(a), hasFloat, Detail{Name: name, Array: a}, ID{}.with(address))
}

// Constants returns a vector of data that, unlike one from [Data], is the same node as any other with its entries.
func Constants(entries []float64) *Node {
	var id ID
	for _, x := range entries {
		id = id.withFloat(x)
	}
	a := array.Vector(entries)
	return newLeaf(op.Data, ShapeOf(a), hasFloat, Detail{Array: a}, id)
}
