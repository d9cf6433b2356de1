package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// Order returns the distinct nodes under roots, arguments before their uses and from left to right.
func Order(roots ...*Node) []*Node { return List(roots...).Nodes }

// OrderWithin is Order, but leaves out each node that within rejects, and does not look under it.
func OrderWithin(within func(*Node) bool, roots ...*Node) []*Node {
	return ListWithin(within, roots...).Nodes
}

// Vars returns the unknowns under roots in the order in which they are written.
func Vars(roots ...*Node) []*Node {
	return slices.DeleteFunc(OrderWithin((*Node).HasVar, roots...), func(n *Node) bool { return n.Op != op.Var })
}

// Dependents returns the IDs of the nodes under roots that depend on any of vars, and of vars themselves.
func Dependents(vars []*Node, roots ...*Node) map[ID]bool {
	depends := make(map[ID]bool, len(vars))
	for _, v := range vars {
		depends[v.ID] = true
	}
	for _, n := range OrderWithin((*Node).HasVar, roots...) {
		if slices.ContainsFunc(n.Args, func(arg *Node) bool { return depends[arg.ID] }) {
			depends[n.ID] = true
		}
	}
	return depends
}

// Rebuild returns the operation of n on other arguments, simplified anew.
func Rebuild(n *Node, args []*Node) *Node {
	if slices.Equal(args, n.Args) {
		return n
	}
	var places []Place
	if n.Detail != nil {
		places = n.Places
	}
	return construct(n, n.Shape, args, places)
}

// construct applies the operation of n. Only operations that cannot infer a shape use the one given.
func construct(n *Node, shape Shape, args []*Node, places []Place) *Node {
	switch {
	case n.Op.IsElementwise():
		return Apply(n.Op, args...)
	case n.Op.HasAxis():
		return Reduce(n.Op, args[0], n.Axis)
	case n.Op.HasBody():
		return n.Inner.apply(args)
	}
	switch n.Op {
	case op.Broadcast:
		return Broadcast(args[0], shape)
	case op.Reshape:
		return Reshape(args[0], shape)
	case op.Transpose:
		return Transpose(args[0])
	case op.Index:
		return Index(args[0], places[0])
	case op.Scatter:
		return Scatter(shape, args, places)
	case op.Diag:
		return Diag(args[0])
	case op.Diagonal:
		return Diagonal(args[0])
	case op.MatMul:
		return MatMul(args[0], args[1])
	case op.Outer:
		return Outer(args[0], args[1])
	case op.Inv:
		return Inv(args[0])
	case op.Det:
		return Det(args[0])
	case op.LogDet:
		return Log(Det(args[0]))
	case op.Solve:
		return Solve(args[0], args[1])
	case op.Cofactors:
		return Cofactors(args[0], args[1:]...)
	case op.Cholesky, op.CumSum, op.ArgSort, op.SortBy:
		return build(n.Op, args[0].Shape, args...)
	}
	return n
}

// Rewrite rebuilds roots from the leaves up, passing each rebuilt node through rule.
func Rewrite(roots []*Node, rule func(*Node) *Node) []*Node {
	return Transform(roots, Order(roots...), func(n *Node, args []*Node) *Node { return rule(Rebuild(n, args)) })
}

// Transform replaces each node of order, which is as Order gives it, by replace(node, its replaced arguments),
// and returns what became of roots.
func Transform(roots, order []*Node, replace func(n *Node, args []*Node) *Node) []*Node {
	var changed Table[*Node]
	current := func(n *Node) *Node {
		if m, ok := changed.Get(n.ID); ok {
			return m
		}
		return n
	}
	for _, n := range order {
		args := n.Args
		if changed.Len() > 0 && slices.ContainsFunc(args, func(arg *Node) bool { return current(arg) != arg }) {
			args = xslices.Map(args, current)
		}
		if m := replace(n, args); m != n {
			changed.Set(n.ID, m)
		}
	}
	return xslices.Map(roots, current)
}
