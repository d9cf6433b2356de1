package algebra

import (
	"slices"

	g "gdsh/internal/ir/graph"
)

// product is the array whose entry (i, j) is the sum over k of left(i, k)*weight(k)*right(k, j).
// With no right it is a vector. Chains nest to the right, so left is never a product alone.
type product struct {
	left, weight, right monomial
	inner               g.Dim
}

// apply returns a@b for a matrix a with inner columns.
func (r *ring) apply(a term, inner g.Dim, b *g.Node) term {
	if b.Shape.Rank == 1 {
		return r.flip(r.contract(a, inner, r.flip(r.of(b))))
	}
	return r.contract(a, inner, r.of(b))
}

// contract returns the sum over k of a(i, k)*b(k, j). What does not depend on k comes outside.
func (r *ring) contract(a term, inner g.Dim, b term) term {
	outsideA, insideA := a.m.split(power.isColumn)
	outsideB, insideB := b.m.split(power.isRow)
	sum := r.linear(term{a.c, insideA}, func(a monomial) term {
		return r.linear(term{b.c, insideB}, func(b monomial) term {
			columnsA, a := a.split(power.isColumn)
			rowsA, left := a.split(power.isRow)
			rowsB, b := b.split(power.isRow)
			columnsB, right := b.split(power.isColumn)
			weight := r.mul(rowsA.term(), r.flip(columnsB.term()))
			inside := r.linear(weight, func(w monomial) term { return r.chain(product{left, w, right, inner}) })
			return r.onDiagonal(r.mul(columnsA.term(), rowsB.term(), inside))
		})
	})
	return r.onDiagonal(r.mul(outsideA.term(), outsideB.term(), sum))
}

func (m monomial) eye() *atom {
	if i := slices.IndexFunc(m, func(p power) bool { return p.kind == eyeAtom }); i >= 0 {
		return m[i].atom
	}
	return nil
}

// onDiagonal writes a term that has the identity as a factor as the identity times a vector.
func (r *ring) onDiagonal(t term) term {
	if eye := t.m.eye(); eye != nil {
		return r.mul(term{c: t.c}, eye.term(), r.diagonal(t.m))
	}
	return t
}

// chain returns the normal form of p, as a column if it has no right.
func (r *ring) chain(p product) term {
	left, weight, right := p.left.term(), p.weight.term(), p.right.term()
	switch {
	case !r.spend(8):
		return integer(1)
	case p.left.eye() != nil:
		return r.mul(r.flip(r.mul(weight, r.diagonal(p.left))), right)
	case p.right.eye() != nil:
		return r.mul(left, weight, r.diagonal(p.right))
	case len(p.left) == 0 && len(p.right) == 0:
		return r.total(vector{p.weight, p.inner})
	case len(p.left) == 0:
		return r.flip(r.contract(r.mul(r.flip(right), weight), p.inner, integer(1)))
	}
	if nested := p.left.lone(productAtom); nested != nil {
		q := nested.product
		tail := r.contract(r.mul(q.right.term(), weight), p.inner, right)
		return r.contract(r.mul(q.left.term(), q.weight.term()), q.inner, tail)
	}
	if rest, ok := r.cancelInverse(p); ok {
		return rest
	}
	weights := g.Broadcast(r.write(weight), g.Vector(p.inner))
	if len(p.right) == 0 {
		return r.flip(r.intern(atom{kind: productAtom, node: g.MatMul(r.write(left), weights), product: &p}).term())
	}
	node := g.MatMul(r.write(left), g.MatMul(g.Diag(weights), r.write(right)))
	return r.intern(atom{kind: productAtom, node: node, product: &p}).term()
}

// cancelInverse returns what is left of a chain that starts with a matrix and its inverse.
func (r *ring) cancelInverse(p product) (term, bool) {
	undoes := func(a, b monomial) bool {
		inverse := a.lone(inverseAtom)
		return inverse != nil && inverse.arg.isMonic() && inverse.arg.m.compare(b) == 0
	}
	cancels := func(next monomial) bool { return undoes(p.left, next) || undoes(next, p.left) }
	if len(p.weight) == 0 && cancels(p.right) {
		return r.eye(p.inner), true
	}
	if next := p.weight.times(p.right).lone(productAtom); next != nil && cancels(next.product.left) {
		return r.mul(r.flip(next.product.weight.term()), next.product.right.term()), true
	}
	return term{}, false
}

// vector is a monomial of vectors with their length.
type vector struct {
	entries monomial
	length  g.Dim
}

// total returns the sum of the entries of v. One sum has many forms, as dot(x, A@y) is dot(A.T@x, y)
// and a trace is cyclic, so all that can be reached are given the atom of the first.
func (r *ring) total(v vector) term {
	const mostForms = 48
	forms := []vector{v}
	var sums []*g.Node
	for i := 0; i < len(forms) && len(sums) < mostForms && !r.failed; i++ {
		if len(forms[i].entries) == 0 {
			return r.of(g.Size(forms[i].length))
		}
		sum := g.Sum(r.write(forms[i].entries.term()))
		if known, ok := r.aliases[sum.ID]; ok {
			return known
		}
		if !slices.ContainsFunc(sums, sum.Same) {
			sums, forms = append(sums, sum), append(forms, r.regroupings(forms[i])...)
		}
	}
	if r.failed {
		return integer(1)
	}
	total := r.opaque(sums[0])
	for _, sum := range sums {
		r.aliases[sum.ID] = total
	}
	return total
}

// regroupings returns other vectors with the same sum as v, by changing the order of summation.
func (r *ring) regroupings(v vector) []vector {
	var forms []vector
	keep := func(rowSums term, length g.Dim) {
		if t := r.flip(rowSums); t.isMonic() && !slices.ContainsFunc(t.m, power.isScalar) {
			forms = append(forms, vector{t.m, length})
		}
	}
	for _, p := range v.entries {
		if p.kind != productAtom || p.k != whole {
			continue
		}
		q, one := p.product, integer(1)
		matrix := r.mul(r.flip(v.entries.term().over(p.term())), q.left.term(), q.weight.term())
		keep(r.contract(r.flip(matrix), v.length, one), q.inner)
		for _, f := range q.left {
			if f.kind == productAtom && f.k == whole {
				moved := r.contract(matrix.over(f.term()), q.inner, r.flip(f.product.right.term()))
				moved = r.mul(f.product.left.term(), f.product.weight.term(), moved)
				keep(r.contract(moved, f.product.inner, one), v.length)
			}
		}
	}
	return forms
}

// squareFactors returns the two square matrices whose product t is, if it is one.
func squareFactors(m monomial, shape g.Shape) (left, right term, ok bool) {
	a := m.lone(productAtom)
	if a == nil || a.node.Shape != shape || a.product.inner != shape.Dims[0] || len(a.product.weight) > 0 {
		return term{}, term{}, false
	}
	return a.product.left.term(), a.product.right.term(), true
}

func (r *ring) inverse(t term, shape g.Shape) term {
	scalars, arrays := t.m.split(power.isScalar)
	scale := r.pow(term{t.c, scalars}, -whole)
	if a := arrays.lone(inverseAtom); a != nil {
		return r.mul(scale, a.arg)
	}
	if shape.Dims[0] == g.Fixed(1) {
		return scale
	}
	if eye := arrays.eye(); eye != nil {
		return r.mul(scale, eye.term(), r.pow(r.diagonal(arrays), -whole))
	}
	if left, right, ok := squareFactors(arrays, shape); ok {
		return r.mul(scale, r.contract(r.inverse(right, shape), shape.Dims[0], r.inverse(left, shape)))
	}
	node := g.Inv(g.Broadcast(r.canonical(arrays.term()), shape))
	return r.mul(scale, r.intern(atom{kind: inverseAtom, node: node, arg: arrays.term()}).term())
}

func (r *ring) det(t term, shape g.Shape) term {
	if a := t.m.lone(inverseAtom); a != nil && t.isMonic() {
		return r.pow(r.det(a.arg, shape), -whole)
	}
	if left, right, ok := squareFactors(t.m, shape); ok && t.isMonic() {
		return r.mul(r.det(left, shape), r.det(right, shape))
	}
	transposed := g.Det(g.Broadcast(r.canonical(r.flip(t)), shape))
	if known := r.atoms[atomKey{opaqueAtom, transposed.ID}]; known != nil {
		return known.term()
	}
	return r.opaque(g.Det(g.Broadcast(r.canonical(t), shape)))
}
