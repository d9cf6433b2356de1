package graph

import (
	"math"

	"gdsh/internal/ir/op"
)

// And returns the condition that both hold.
func And(a, b *Node) *Node { return Apply(op.And, a, b) }

// Or returns the condition that either holds.
func Or(a, b *Node) *Node { return Apply(op.Or, a, b) }

// Not returns the condition that a is 0.
func Not(a *Node) *Node { return Apply(op.Not, a) }

// Less returns the condition a < b.
func Less(a, b *Node) *Node { return Apply(op.Less, a, b) }

// LessEq returns the condition a <= b.
func LessEq(a, b *Node) *Node { return Apply(op.LessEq, a, b) }

// Equal returns the condition a == b.
func Equal(a, b *Node) *Node { return Apply(op.Equal, a, b) }

// NotEqual returns the condition a != b.
func NotEqual(a, b *Node) *Node { return Apply(op.NotEqual, a, b) }

// IsNaN returns the condition that a is not a number.
func IsNaN(a *Node) *Node { return Apply(op.IsNaN, a) }

func simplerCondition(o op.Op, args []*Node) *Node {
	switch o {
	case op.Not:
		return simplerNot(args[0])
	case op.IsNaN:
		if x := args[0]; x.Op == op.Number {
			return Bool(math.IsNaN(x.Value.Float64()))
		}
		return nil
	case op.And, op.Or:
		return simplerConnective(o, args[0], args[1])
	}
	a, b := args[0], args[1]
	switch {
	case a.Same(b) && o == op.Equal:
		return Not(IsNaN(a))
	case a.Same(b) && o == op.NotEqual:
		return IsNaN(a)
	}
	if a.Op == op.Number && b.Op == op.Number && a.Value.IsExact() && b.Value.IsExact() {
		return Float(o.Binary()(float64(a.Value.Cmp(b.Value)), 0))
	}
	x, xKnown := quickValue(a)
	y, yKnown := quickValue(b)
	if xKnown && yKnown && (a.Op == op.Number && b.Op == op.Number || clearlyDiffer(x, y)) {
		return Float(o.Binary()(x.Value, y.Value))
	}
	return nil
}

func simplerNot(a *Node) *Node {
	switch a.Op {
	case op.Number:
		return Bool(a.Is(0))
	case op.Not:
		return asCondition(a.Args[0])
	case op.Equal:
		return NotEqual(a.Args[0], a.Args[1])
	case op.NotEqual:
		return Equal(a.Args[0], a.Args[1])
	}
	return nil
}

func simplerConnective(o op.Op, a, b *Node) *Node {
	if b.Op == op.Number {
		a, b = b, a
	}
	switch {
	case a.Op == op.Number && a.Is(0) == (o == op.And):
		return Bool(o == op.Or)
	case a.Op == op.Number || a.Same(b):
		return asCondition(b)
	case a.Op == op.Not && a.Args[0].Same(b), b.Op == op.Not && b.Args[0].Same(a):
		return Bool(o == op.Or)
	}
	return nil
}

// asCondition returns 1 where n is not 0, and 0 elsewhere.
func asCondition(n *Node) *Node {
	if n.Op.IsCondition() {
		return n
	}
	return NotEqual(n, Zero)
}

func simplerWhere(condition, a, b *Node) *Node {
	switch {
	case condition.Is(0):
		return b
	case condition.Op == op.Number || a.Same(b):
		return a
	case condition.Op == op.Not:
		return Where(condition.Args[0], b, a)
	case a.Op == op.Where && a.Args[0].Same(condition):
		return Where(condition, a.Args[1], b)
	case b.Op == op.Where && b.Args[0].Same(condition):
		return Where(condition, a, b.Args[2])
	}
	return nil
}
