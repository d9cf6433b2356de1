package graph

// Replace puts other nodes in place of some under roots.
func Replace(by map[ID]*Node, roots ...*Node) []*Node {
	return Transform(roots, Order(roots...), func(n *Node, args []*Node) *Node {
		if other, ok := by[n.ID]; ok {
			return other
		}
		return Rebuild(n, args)
	})
}
