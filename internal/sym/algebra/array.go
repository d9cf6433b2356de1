package algebra

// Arrays are terms too: their atoms multiply entry by entry, and broadcast. A vector lies along
// a row, and its flip along a column, so outer(u, v) is flip(u)*v and diag(v) is eye*v.

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// array returns the normal form of an operation that is not elementwise.
func (r *ring) array(n *g.Node) term {
	x := n.Args[0]
	switch n.Op {
	case op.Transpose:
		return r.flip(r.of(x))
	case op.Reshape:
		return r.reshape(n)
	case op.Outer:
		return r.mul(r.flip(r.of(x)), r.of(n.Args[1]))
	case op.Diag:
		return r.mul(r.eye(x.Shape.Dims[0]), r.of(x))
	case op.Diagonal:
		return r.linear(r.of(x), r.diagonal)
	case op.MatMul:
		return r.apply(r.of(x), x.Shape.Dims[1], n.Args[1])
	case op.Solve:
		return r.apply(r.inverse(r.of(x), x.Shape), x.Shape.Dims[1], n.Args[1])
	case op.Inv:
		return r.inverse(r.of(x), x.Shape)
	case op.Det:
		return r.det(r.of(x), x.Shape)
	case op.LogDet:
		return r.log(r.det(r.of(x), x.Shape))
	case op.Cofactors:
		return r.of(g.ByInverse(n)[0])
	case op.Sum:
		return r.sum(r.of(x), x.Shape, n.Axis)
	case op.Softmax:
		return r.of(g.Div(g.Exp(x), g.KeepAxis(g.Reduce(op.Sum, g.Exp(x), n.Axis), n.Axis)))
	case op.LogSumExp:
		return r.log(r.of(g.Reduce(op.Sum, g.Exp(x), n.Axis)))
	case op.Index:
		return r.index(n)
	case op.Scatter:
		pieces := make([]term, len(n.Args))
		for i, piece := range n.Args {
			pieces[i] = r.moved(piece, func(m *g.Node) *g.Node {
				return g.Scatter(n.Shape, []*g.Node{m}, n.Places[i:i+1])
			})
		}
		return r.add(pieces...)
	}
	return r.closedBox(n)
}

func isRow(s g.Shape) bool { return s.Rank == 1 || s.Rank == 2 && s.Dims[0] == g.Fixed(1) }

func (p power) isScalar() bool { return p.node.Shape.IsScalar() }

func (p power) isRow() bool { return isRow(p.node.Shape) }

func (p power) isColumn() bool { return p.node.Shape.IsColumn() }

func (r *ring) reshape(n *g.Node) term {
	switch from, to := n.Args[0].Shape, n.Shape; {
	case isRow(from) && isRow(to):
		return r.of(n.Args[0])
	case isRow(from) && to.IsColumn(), from.IsColumn() && isRow(to):
		return r.flip(r.of(n.Args[0]))
	}
	return r.moved(n.Args[0], func(m *g.Node) *g.Node { return g.Reshape(m, n.Shape) })
}

func (r *ring) index(n *g.Node) term {
	x, place := n.Args[0], n.Places[0]
	if x.Op == op.Var && x.Structure != g.General && n.Shape.IsScalar() && place[0].Start.N > place[1].Start.N {
		place = g.Place{place[1], place[0]}
	}
	if x.Op.IsElementwise() {
		args := make([]*g.Node, len(x.Args))
		for i, arg := range x.Args {
			args[i] = g.Index(g.Broadcast(arg, x.Shape), place)
		}
		return r.of(g.Rebuild(x, args))
	}
	return r.moved(x, func(m *g.Node) *g.Node { return g.Index(m, place) })
}

// moved applies an operation that only moves entries to each term of x.
func (r *ring) moved(x *g.Node, move func(*g.Node) *g.Node) term {
	return r.linear(r.of(x), func(m monomial) term { return r.opaque(move(g.Broadcast(r.write(m.term()), x.Shape))) })
}

// linear extends a linear operation from monomials of arrays to any term.
func (r *ring) linear(t term, operation func(monomial) term) term {
	outside, inside := t.m.split(power.isScalar)
	var images []term
	for _, each := range r.spread(inside.term()) {
		if scalars, arrays := each.m.split(power.isScalar); !r.failed {
			images = append(images, r.mul(term{each.c, scalars}, operation(arrays)))
		}
	}
	return r.mul(term{t.c, outside}, r.add(images...))
}

// flip transposes a matrix, and turns a vector into a column and back.
func (r *ring) flip(t term) term {
	scalars, arrays := t.m.split(power.isScalar)
	flipped := term{t.c, scalars}
	for _, p := range arrays {
		if p.flipped == nil {
			own := r.flipAtom(p.atom)
			if r.failed {
				return flipped
			}
			p.flipped = &own
		}
		flipped = r.mul(flipped, r.pow(*p.flipped, p.k))
	}
	return flipped
}

func (r *ring) flipAtom(a *atom) term {
	n := a.node
	switch {
	case a.kind == eyeAtom || n.Op == op.Var && n.Structure != g.General:
		return a.term()
	case a.kind == inverseAtom:
		return r.inverse(r.flip(a.arg), n.Shape)
	case a.kind == productAtom && len(a.product.right) > 0:
		p := a.product
		return r.contract(r.mul(r.flip(p.right.term()), p.weight.term()), p.inner, r.flip(p.left.term()))
	case n.Op.IsElementwise():
		args := make([]*g.Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = flipNode(arg)
		}
		return r.of(g.Rebuild(n, args))
	}
	flipped := r.opaque(flipNode(n))
	if twin := flipped.m.lone(opaqueAtom); twin != nil && flipped.isMonic() {
		original := a.term()
		twin.flipped = &original
	}
	return flipped
}

func flipNode(n *g.Node) *g.Node {
	switch {
	case n.Shape.Rank == 1:
		return g.AsColumn(n)
	case n.Shape.IsColumn():
		return g.Reshape(n, g.Vector(n.Shape.Dims[0]))
	}
	return g.Transpose(n)
}

func (r *ring) eye(size g.Dim) term {
	if size == g.Fixed(1) {
		return integer(1)
	}
	eye := r.intern(atom{kind: eyeAtom, node: g.Eye(size)})
	eye.degree, eye.value = 2*whole, poly{eye.term()}
	return eye.term()
}

// diagonal returns the vector of the entries (i, i) of m.
func (r *ring) diagonal(m monomial) term {
	diagonal := integer(1)
	for _, p := range m {
		var own term
		switch {
		case p.kind == eyeAtom:
			continue
		case p.isScalar() || p.isRow():
			own = p.term()
		case p.isColumn():
			own = r.flip(p.term())
		case p.kind == productAtom:
			entries := r.mul(p.product.left.term(), p.product.weight.term(), r.flip(p.product.right.term()))
			own = r.flip(r.contract(entries, p.product.inner, integer(1)))
		default:
			own = r.opaque(g.Diagonal(p.node))
		}
		diagonal = r.mul(diagonal, r.pow(own, p.k))
	}
	return diagonal
}

func (r *ring) sum(t term, shape g.Shape, axis g.Axis) term {
	one := integer(1)
	switch {
	case shape.Rank == 1:
		return r.contract(t, shape.Dims[0], one)
	case axis == g.Down:
		return r.contract(one, shape.Dims[0], t)
	case axis == g.Across:
		return r.flip(r.contract(t, shape.Dims[1], one))
	}
	return r.contract(one, shape.Dims[0], r.contract(t, shape.Dims[1], one))
}
