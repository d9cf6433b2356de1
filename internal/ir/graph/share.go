package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// ShareLoops returns roots with each loop read from the largest one that has all its states too, as the loop of a
// derivative has those of its function.
func ShareLoops(roots []*Node) []*Node {
	order := OrderWithin((*Node).HasBody, roots...)
	loops := slices.DeleteFunc(slices.Clone(order), func(n *Node) bool {
		return n.Op != op.Iterate || slices.ContainsFunc(n.Args, (*Node).HasBody)
	})
	if len(loops) < 2 {
		return roots
	}
	largest := slices.MaxFunc(loops, func(a, b *Node) int { return len(a.Inner.Results) - len(b.Inner.Results) })
	host, places := largest.Open(), map[ID][]int{}
	for _, loop := range loops {
		if joined, states := host.hosting(loop.Open()); states != nil {
			host, places[loop.ID] = joined, states
		}
	}
	if len(places) < 2 {
		return roots
	}
	node := host.Node()
	// entries returns where the entries that a guest has for one of its states start in the host.
	entries := func(guest *Node, state int) (first, count int) {
		count = guest.Inner.Offset(state+1) - guest.Inner.Offset(state)
		return host.Offset(places[guest.ID][state]+1) - count, count
	}
	return Transform(roots, order, func(n *Node, args []*Node) *Node {
		if places[n.ID] != nil {
			return Flatten(xslices.Map(xslices.Indexes(len(n.Inner.Results)), func(state int) *Node {
				first, count := entries(n, state)
				return Index(node, Place{Run(Fixed(first), Fixed(count))})
			})...)
		}
		if n.Op == op.Index && places[n.Args[0].ID] != nil {
			if state, span, ok := n.Args[0].Inner.StateOf(n.Places[0][0]); ok {
				first, _ := entries(n.Args[0], state)
				span.Start.N += first
				return Index(node, Place{span})
			}
		}
		return Rebuild(n, args)
	})
}

// hosting returns the loop b, keeping what guest keeps too, and which of its states each of guest's is.
// Those are nil unless it has them all.
func (b Body) hosting(guest Body) (joined Body, states []int) {
	count, rows := len(b.Results), len(guest.Results)
	results := guest.Results
	for i, sequence := range guest.Given[rows:] {
		k := slices.IndexFunc(b.Given[count:], sequence.Same)
		if k < 0 || b.Own[count+k].Shape != guest.Own[rows+i].Shape {
			return b, nil
		}
		results = Put(guest.Own[rows+i:][:1], b.Own[count+k:][:1], results...)
	}
	both := b
	both.Own = slices.Concat(b.States(), guest.States(), b.Own[count:])
	both.Given = slices.Concat(b.Given[:count], guest.Given[:rows], b.Given[count:])
	both.Results, both.Kept = slices.Concat(b.Results, results), slices.Concat(b.Kept, guest.Kept)
	joined, became := both.Merged()
	if guest.Steps != b.Steps || len(joined.Results) != count || became[count-1] != count-1 {
		return b, nil
	}
	return joined, became[count:]
}
