package algebra

import (
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// normal returns the normal form of n, starting over when a finer angle turns up under a sine.
func (r *ring) normal(n *g.Node) term {
	for {
		r.anglesShrank = false
		t := r.of(n)
		if !r.anglesShrank || r.failed {
			return t
		}
		clear(r.forms)
	}
}

func (r *ring) of(n *g.Node) term {
	t, known := r.forms[n.ID]
	if known {
		return t
	}
	if !r.spend(len(n.Args)) {
		return integer(1)
	}
	t = r.open(n)
	if !r.failed {
		r.forms[n.ID] = t
	}
	return t
}

func (r *ring) open(n *g.Node) term {
	switch n.Op {
	case op.Number:
		return r.number(n)
	case op.Add:
		return r.add(xslices.Map(n.Args, r.of)...)
	case op.Mul:
		return r.mul(xslices.Map(n.Args, r.of)...)
	case op.Pow:
		return r.power(n)
	case op.Broadcast:
		return r.of(n.Args[0])
	}
	switch {
	case n.Op.IsLeaf() || r.depth == surface:
		return r.opaque(n)
	case !n.Op.IsElementwise():
		return r.array(n)
	}
	if t, ok := r.piecewise(n); ok {
		return t
	}
	if r.depth == transcendental && n.Op.IsUnary() {
		return r.function(n.Op, r.of(n.Args[0]))
	}
	return r.closedBox(n)
}

func (r *ring) number(n *g.Node) term {
	switch v := n.Value; {
	case !v.IsFinite():
		return r.fail()
	case !v.IsExact() && r.keepRounded:
		return r.mul(integer(int64(v.Sign())), r.opaque(g.Num(v.Abs())))
	default:
		return term{c: v.Rat()}
	}
}

func (r *ring) power(n *g.Node) term {
	base, by := n.Args[0], r.of(n.Args[1])
	if k, ok := exponentOf(by.c); ok && len(by.m) == 0 {
		return r.pow(r.of(base), k)
	}
	if r.depth == transcendental && r.hasPositiveBase(n) {
		return r.exp(r.mul(by, r.log(r.of(base))))
	}
	return r.closedBox(n)
}

// hasPositiveBase reports whether the base of a power is positive wherever that matters.
func (r *ring) hasPositiveBase(n *g.Node) bool {
	base := r.of(n.Args[0])
	signs := r.signsOfTerm(base)
	return (signs&Negative == 0 || r.isSeldomWhole(n.Args[1])) && (signs&Zero == 0 || r.isSeldomZero(base))
}

// closedBox returns n as an atom, with its arguments in a form that does not depend on how they were written.
func (r *ring) closedBox(n *g.Node) term {
	if r.depth == surface {
		return r.opaque(n)
	}
	args := make([]*g.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = r.canonical(r.of(arg))
		if !n.Op.IsElementwise() {
			args[i] = g.Broadcast(args[i], arg.Shape)
		}
	}
	if r.failed {
		return integer(1)
	}
	return r.opaque(g.Rebuild(n, args))
}

// opaque returns n as an atom. Below the surface a row is a vector, and an array of one entry a number.
func (r *ring) opaque(n *g.Node) term {
	switch one := g.Fixed(1); {
	case r.depth == surface:
	case n.Shape.Known() && n.Shape.Len() == 1:
		n = g.Item(n, 0)
	case n.Shape.Rank == 2 && n.Shape.Dims[0] == one:
		n = g.Reshape(n, g.Vector(n.Shape.Dims[1]))
	}
	if n.Op == op.Number && (n.Value.IsExact() || !n.Value.IsFinite() || !r.keepRounded) {
		return r.number(n)
	}
	return r.intern(atom{node: n}).term()
}

// canonical writes t with its brackets multiplied out, so that equal arguments make one atom.
func (r *ring) canonical(t term) *g.Node {
	if slices.ContainsFunc(t.m, func(p power) bool { return p.degree != 0 && max(p.k, -p.k) >= p.degree }) {
		above, below := t.fraction()
		if len(below.m) == 0 {
			return r.writeSum(r.expand(above))
		}
		t = r.div(r.termOf(r.expand(above)), r.termOf(r.expand(below)))
	}
	return r.write(t)
}
