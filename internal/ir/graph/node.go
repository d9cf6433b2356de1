// Package graph represents formulas as immutable graphs of array operations.
//
// Constructors simplify as they build, and never change a value where the
// formula is defined; what they forget of its domain is kept in a [Domain].
// They keep terms and factors in the order given, and expect shapes that fit:
// the evaluator checks the user's.
//
// Equal subgraphs are recognised by [ID], so there is no table of nodes, and
// graphs may be built and read from many goroutines.
package graph

import (
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// Node is one operation applied to its arguments. Its fields are read-only.
//
// A Mul has at most one Number among its arguments, and has it first; an Add
// has at most one too. Only a long sum or product is nested in one of its own
// kind, which keeps the cost of building a chain of them linear.
type Node struct {
	Op    op.Op
	Axis  Axis // when Op.HasAxis
	facts facts
	depth int32
	ID    ID
	Shape Shape
	Args  []*Node

	*Detail // of leaves, Index, Scatter and nodes with a body; otherwise nil
}

// Detail is what some operations need beside their arguments.
type Detail struct {
	Value     number.Number // Number
	Name      string        // Var and Size; for Data, the text that gives it, if any
	Structure Structure     // Var
	Array     *array.Array  // Data
	Places    []Place       // Index and Scatter: one per argument
	Inner     *Inner        // when Op.HasBody
}

// Structure is what is declared of a matrix unknown.
type Structure uint8

// The structures, each stronger than the one before.
const (
	General Structure = iota
	Symmetric
	PositiveDefinite
)

// facts are what a node knows of itself without a walk.
type facts uint16

const (
	hasVar facts = 1 << iota
	hasSize
	hasArray
	hasFloat
	hasStructure
	hasFragile
	hasBody
	positive
	nonNegative
	literal // a Scatter with one scalar argument per entry, in order

	inherited = hasVar | hasSize | hasArray | hasFloat | hasStructure | hasFragile | hasBody
)

// Depth returns the most operations on a way from n down to a leaf.
func (n *Node) Depth() int { return int(n.depth) }

// HasVar reports whether n depends on any unknown.
func (n *Node) HasVar() bool { return n.facts&hasVar != 0 }

// HasSymbolicSize reports whether n or anything under it has a size that is not known.
func (n *Node) HasSymbolicSize() bool { return n.facts&hasSize != 0 }

// IsClosed reports whether n can be computed as it is.
func (n *Node) IsClosed() bool { return n.facts&(hasVar|hasSize) == 0 }

// HasArray reports whether n or anything under it is a vector or a matrix, or has a body.
func (n *Node) HasArray() bool { return n.facts&hasArray != 0 }

// HasFragile reports whether n or anything under it is apt to overflow, to cancel or to meet 0*inf: an operation
// with that trait, or a power whose exponent is not a whole number.
func (n *Node) HasFragile() bool { return n.facts&hasFragile != 0 }

// IsExact reports whether n is free of data and of rounded numbers.
func (n *Node) IsExact() bool { return n.facts&hasFloat == 0 }

// IsPositive reports whether the form of n shows every entry above zero wherever it is defined.
func (n *Node) IsPositive() bool { return n.facts&positive != 0 }

// IsNonNegative reports whether the form of n shows no entry below zero wherever it is defined.
func (n *Node) IsNonNegative() bool { return n.facts&nonNegative != 0 }

// Same reports whether n and m are the same formula, up to the order of terms and factors.
func (n *Node) Same(m *Node) bool { return n.ID == m.ID }

// IsVarNamed reports whether n is the unknown of that name.
func (n *Node) IsVarNamed(name string) bool { return n.Op == op.Var && n.Name == name }

// Is reports whether n is the number k.
func (n *Node) Is(k int64) bool { return n.Op == op.Number && n.Value.Is(k) }

// IsZero reports whether n is 0 or an array of zeros, by its form.
func (n *Node) IsZero() bool { return n.Is(0) || n.Op == op.Broadcast && n.Args[0].Is(0) }
