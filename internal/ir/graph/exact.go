package graph

import (
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// Exactly returns the rational that x is, on which arithmetic rounds no further. What is not finite stays rounded.
func Exactly(x float64) *Node {
	if !number.IsFinite(x) {
		return Float(x)
	}
	return Num(number.Rat(number.Float(x).Rat()))
}

// ExactNumber returns a rounded number [Exactly], and any other node as it is.
func ExactNumber(n *Node) *Node {
	if n.Op == op.Number && !n.IsExact() {
		return Exactly(n.Value.Float64())
	}
	return n
}

// ExactData returns a Data node as an array of its entries, each taken [Exactly].
func ExactData(data *Node) *Node { return Assemble(data.Shape, xslices.Map(data.Array.Data, Exactly)) }
