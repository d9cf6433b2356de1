package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// States returns the states of an Iterate or an ODE.
func (b Body) States() []*Node { return b.Own[:len(b.Results)] }

// Times returns the vector of the times at which an ODE is solved.
func (b Body) Times() *Node { return b.Given[len(b.Own)] }

// points returns how many values a history has.
func (b Body) points() int {
	if b.Op == op.ODE {
		return b.Times().Shape.Len()
	}
	return b.Steps + 1
}

// IsKept reports whether the value of the node has the whole history of a state.
func (b Body) IsKept(state int) bool { return b.Op == op.ODE || b.Kept[state] }

// Offset returns where the entries of a state start in the value of the node.
func (b Body) Offset(state int) (offset int) {
	for i, v := range b.Own[:state] {
		if b.IsKept(i) {
			offset += b.points() * v.Shape.Len()
		} else {
			offset += v.Shape.Len()
		}
	}
	return offset
}

// StateOf returns the state among whose entries, in the value of the node, span lies, and the span among those.
func (b Body) StateOf(span Span) (state int, within Span, ok bool) {
	if span.List != nil || span.Count.N == 0 {
		return 0, span, false
	}
	first, last := span.Position(0), span.Position(span.Count.N-1)
	for b.Offset(state+1) <= first {
		state++
	}
	span.Start.N -= b.Offset(state)
	return state, span, b.Offset(state) <= last && last < b.Offset(state+1)
}

// SequenceShape returns the shape of count values of a known shape: a vector of numbers, or a row for each array.
func SequenceShape(count int, of Shape) Shape {
	if of.IsScalar() {
		return Vector(Fixed(count))
	}
	return Matrix(Fixed(count), Fixed(of.Len()))
}

// RowsOf returns the part of a vector or a matrix that span picks along its first axis.
func RowsOf(x *Node, span Span) *Node {
	return Index(x, Place{span, Whole(x.Shape.Dims[1])}[:x.Shape.Rank])
}

// History returns the sequence of the values of a kept state, given n, the node of b.
func (b Body) History(n *Node, state int) *Node {
	return entriesFrom(n, b.Offset(state), SequenceShape(b.points(), b.Own[state].Shape))
}

// Last returns the last value of a state, given n, the node of b.
func (b Body) Last(n *Node, state int) *Node {
	shape := b.Own[state].Shape
	return entriesFrom(n, b.Offset(state+1)-shape.Len(), shape)
}

func entriesFrom(vector *Node, offset int, shape Shape) *Node {
	return Reshape(Index(vector, Place{Run(Fixed(offset), Fixed(shape.Len()))}), shape)
}

// Merged returns b with one state for those that start alike and move alike, and what became of each state. It
// takes states with equal starts for equal until their formulas tell them apart, as in minimising an automaton.
func (b Body) Merged() (merged Body, became []int) {
	states := b.States()
	// withID takes its two sides alike, so a key must never be the ID of a node.
	keys := xslices.Map(b.Given[:len(states)], func(start *Node) ID { return start.ID.with(0) })
	var firsts []int // of each class
	var results []*Node
	for count := -1; count != len(firsts); {
		var classes keyIndex
		count, firsts, became = len(firsts), nil, make([]int, len(states))
		for i, key := range keys {
			class, seen := classes.slot(key.withShape(states[i].Shape))
			if !seen {
				firsts = append(firsts, i)
			}
			became[i] = class
		}
		results = Put(states, xslices.Pick(states, xslices.Pick(firsts, became)), b.Results...)
		for i, result := range results {
			keys[i] = keys[i].withID(result.ID)
		}
	}
	merged = b
	merged.Results = xslices.Pick(results, firsts)
	merged.Own = append(xslices.Pick(b.Own, firsts), b.Own[len(states):]...)
	merged.Given = append(xslices.Pick(b.Given, firsts), b.Given[len(states):]...)
	if b.Op == op.Iterate {
		merged.Kept = make([]bool, len(firsts))
		for i, kept := range b.Kept {
			merged.Kept[became[i]] = merged.Kept[became[i]] || kept
		}
	}
	return merged, became
}

// Keeping returns the Iterate n with other states kept.
func Keeping(n *Node, kept []bool) *Node {
	inner := *n.Inner
	inner.Kept = kept
	return inner.sealed().apply(n.Args)
}

// Along returns, for each of formulas, the sequence of its values as vars go through their sequences of count values.
func Along(count int, vars, sequences, formulas []*Node) []*Node {
	b := Body{
		Op: op.Iterate, Own: slices.Concat(FreshLike(formulas...), vars), Results: formulas,
		Steps: count, Kept: slices.Repeat([]bool{true}, len(formulas)),
	}
	for _, f := range formulas {
		b.Given = append(b.Given, ZerosLike(f))
	}
	b.Given = append(b.Given, sequences...)
	n, values := b.Node(), make([]*Node, len(formulas))
	for i := range values {
		values[i] = RowsOf(b.History(n, i), Run(Fixed(1), Fixed(count)))
	}
	return values
}
