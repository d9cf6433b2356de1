package gradcheck

// The edits that the search tries. What they bring in comes from the derivative, from f and from the user's names.

import (
	"cmp"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// mostOperands bounds what one move brings to one site.
const mostOperands = 32

// material is what edits are made of.
type material struct {
	names, sizes, factors, terms, parts []*g.Node
}

func (q *inquiry) gather() (m material) {
	m.names = slices.Clone(q.f.Params())
	for _, name := range q.names {
		m.names = append(m.names, name.Var())
	}
	sizes := xslices.Map(q.sizes, func(name string) *g.Node { return g.Size(g.Dim{Name: name}) })
	m.names = append(m.names, sizes...)
	for _, size := range sizes {
		m.sizes = append(m.sizes, size, g.Div(g.One, size), g.Sqrt(size), g.Div(g.One, g.Sqrt(size)))
		for _, other := range sizes {
			m.sizes = append(m.sizes, g.Div(size, other))
		}
	}
	order := g.Order(slices.Concat(q.written.lines, q.derived.lines)...)
	for _, n := range slices.Backward(order[max(0, len(order)-4*mostSites):]) {
		if _, factors := g.Coefficient(n); n.Op == op.Mul {
			m.factors = slices.Concat(m.factors, factors, []*g.Node{g.Mul(factors...)})
		}
		for _, term := range g.Terms(n)[:min(len(n.Args), len(g.Terms(n)), mostOperands)] {
			if _, array := g.SplitScalar(term); n.Op == op.Add {
				m.terms = append(m.terms, withoutSign(term), array)
			}
		}
		m.parts = append(m.parts, n)
		if n.Op == op.Sign { // the derivative of relu has it for the mask
			m.parts = append(m.parts, g.Less(g.Zero, n.Args[0]))
		}
		for i := 0; n.Op == op.Scatter && i < min(len(n.Args), longestList); i++ {
			scalar, array := g.SplitScalar(n.Args[i])
			placed := g.Scatter(n.Shape, []*g.Node{array}, n.Places[i:i+1])
			m.terms, m.parts = append(m.terms, g.Mul(scalar, placed)), append(m.parts, placed)
		}
	}
	return m
}

// edits returns one edit like e for each of the first distinct operands that fit its site.
func edits(e edit, operands ...*g.Node) (all []edit) {
	seen := map[g.ID]bool{}
	for _, operand := range operands {
		_, fits := e.site.node.Shape.Join(operand.Shape)
		if e.action == replace {
			fits = !operand.Same(e.site.node)
		}
		if fits && !seen[operand.ID] && len(all) < mostOperands {
			seen[operand.ID], e.operand = true, operand
			all = append(all, e)
		}
	}
	return all
}

func only(wanted func(*site) bool, m move) move {
	return func(s *site) []edit {
		if wanted(s) {
			return m(s)
		}
		return nil
	}
}

// takesFactor reports whether a factor at the site is not the same as one at the site above.
func takesFactor(s *site) bool {
	return s.parent == nil || s.isTerm() || isLinear(s) || s.isUnder(op.Scatter) || s.isUnder(op.Softmax) ||
		s.parent.node.Op.IsUnary()
}

// isLinear reports whether a number that multiplies the site may as well stand outside its parent.
func isLinear(s *site) bool { return s.isUnder(op.MatMul) || s.isUnder(op.Outer) || s.isUnder(op.Sum) }

func negate(s *site) []edit {
	if s.isUnder(op.Mul) || s.node.IsZero() || s.isUnder(op.Pow) && s.node.Op == op.Number {
		return nil
	}
	return edits(edit{site: s}, g.Int(-1))
}

func dropTerm(s *site) []edit {
	if !s.isUnder(op.Add) {
		return nil
	}
	return edits(edit{site: s}, g.Zero)
}

// rescale tries a constant or a size. Inside a function no weight can be fitted, so the commonest are listed.
func (q *inquiry) rescale(s *site) []edit {
	if !takesFactor(s) || isLinear(s) {
		return nil
	}
	return slices.Concat(edits(edit{site: s, weighted: true}, append([]*g.Node{g.One}, q.material.sizes...)...),
		edits(edit{site: s}, g.Two, g.Half))
}

// refactor brings in a factor that the site lacks, or divides by one that it has.
func (q *inquiry) refactor(s *site) []edit {
	if !takesFactor(s) {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(g.Factors(s.node)), (*g.Node).IsClosed)
	var operands []*g.Node
	for _, l := range q.linksIn(s.script.meaning(s.node)) {
		operands = append(operands, q.used.Fold(l.derivative))
	}
	for _, f := range own[:len(own)*min(1, len(s.node.Args))] {
		operands = append(operands, g.Div(g.One, f))
	}
	if s.script == q.claimed {
		operands = slices.Concat(operands, q.unusedFactors(), q.material.factors)
	}
	for i := 0; i < len(q.material.names) && s.script == cmp.Or(q.claimed, q.derived); i++ {
		operands = append(operands, q.material.names[i], g.Div(g.One, q.material.names[i]))
	}
	return edits(edit{site: s, weighted: true}, slices.DeleteFunc(operands, func(f *g.Node) bool {
		return slices.ContainsFunc(own, f.Same) || !s.fits(f) || f.Shape.Rank < s.node.Shape.Rank && isLinear(s)
	})...)
}

// unusedFactors returns, for each product in the derivative, the part of it that the claim has nowhere.
func (q *inquiry) unusedFactors() (products []*g.Node) {
	used := map[g.ID]bool{}
	for _, s := range q.claimed.sites {
		used[s.node.ID] = used[s.node.ID] || s.parent == nil || s.isUnder(op.Mul)
	}
	for _, s := range q.derived.sites {
		if _, factors := g.Coefficient(s.node); s.node.Op == op.Mul {
			unused := slices.DeleteFunc(slices.Clone(factors), func(f *g.Node) bool { return used[f.ID] })
			products = append(products, g.Mul(unused...))
		}
	}
	return slices.DeleteFunc(products, (*g.Node).IsClosed)
}

// addTerm adds a term to a line, to a sum, or to what is a term of a sum in the derivative or in f.
func (q *inquiry) addTerm(s *site) []edit {
	if s.isUnder(op.Add) || s.node.Op == op.Number ||
		s.parent != nil && s.node.Op != op.Add && !slices.ContainsFunc(q.material.terms, s.node.Same) {
		return nil
	}
	terms := slices.DeleteFunc(slices.Clone(q.material.terms), func(t *g.Node) bool { return !s.fits(t) })
	return edits(edit{site: s, action: add, weighted: true}, terms...)
}

// transpose turns a square matrix, or the order of a product of two.
func transpose(s *site) []edit {
	n := s.node
	if !n.Shape.IsSquare() || s.isUnder(op.Transpose) {
		return nil
	}
	all := edits(edit{site: s, action: replace, kind: Transpose}, g.Transpose(n))
	if n.Op == op.MatMul && n.Args[0].Shape.IsSquare() {
		all = append(all, edits(edit{site: s, action: replace, kind: Swap}, g.MatMul(n.Args[1], n.Args[0]))...)
	}
	return all
}

// rename puts a name for another, or for a bracket.
func (q *inquiry) rename(s *site) []edit {
	if s.node.Op != op.Var && s.node.Op != op.Size && (s.node.Op != op.Add || !s.isUnder(op.Mul)) {
		return nil
	}
	names := slices.DeleteFunc(slices.Clone(q.material.names), func(name *g.Node) bool {
		return name.Shape != s.node.Shape && (s.parent == nil || !s.parent.node.Op.IsElementwise())
	})
	return edits(edit{site: s, action: replace, kind: Other}, names...)
}

// unsquare puts another name for one of the two that have merged into a square.
func (q *inquiry) unsquare(s *site) []edit {
	base, exponent := g.AsPower(s.node)
	if base.Op != op.Var || !exponent.Is(2) {
		return nil
	}
	names := slices.DeleteFunc(slices.Clone(q.material.names), func(name *g.Node) bool { return !s.fits(name) })
	products := xslices.Map(names, func(name *g.Node) *g.Node { return g.Mul(base, name) })
	return edits(edit{site: s, action: replace, kind: Other}, products...)
}

// exchange puts any part of the derivative or of f at the site, those that share an argument with it first.
func (q *inquiry) exchange(s *site) []edit {
	if !s.node.HasVar() || s.isWhole() && (s.node.HasArray() || s.node.Op.IsVariadic() || s.node.Op.IsLeaf()) {
		return nil
	}
	parts := slices.DeleteFunc(withShapeOf(s.node, q.material.parts), func(m *g.Node) bool { return !m.HasVar() })
	kin := slices.DeleteFunc(slices.Clone(parts), func(m *g.Node) bool {
		return !slices.ContainsFunc(append(m.Args[:len(m.Args):len(m.Args)], m), func(a *g.Node) bool {
			return a.HasVar() && (a.Same(s.node) || slices.ContainsFunc(s.node.Args, a.Same))
		})
	})
	parts = slices.Concat(kin, parts, withShapeOf(s.node, q.material.names))
	return edits(edit{site: s, action: replace, kind: Other, weighted: s.script == q.claimed}, parts...)
}

func withShapeOf(n *g.Node, nodes []*g.Node) []*g.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(m *g.Node) bool { return m.Shape != n.Shape })
}

// alter changes an operation into one that is easily taken for it.
func alter(s *site) []edit {
	var others []*g.Node
	switch n := s.node; {
	case n.Op == op.Number && s.isUnder(op.Pow):
		others = []*g.Node{g.Sub(n, g.One), g.Add(n, g.One), g.Mul(n, g.Two), g.Div(n, g.Two), g.Neg(n)}
	case n.Op == op.Less || n.Op == op.LessEq:
		others = []*g.Node{g.Apply(n.Op, n.Args[1], n.Args[0])}
	case n.HasVar() && (s.parent != nil || !n.Op.IsVariadic()):
		others = slices.Concat([]*g.Node{g.Square(n), g.Div(g.One, n)}, otherAxes(n))
		if n.Shape.Rank == 1 {
			others = append(others, g.Reversed(n))
		}
	}
	for i, f := range g.Factors(s.node) {
		if sum := reductionIn(f); s.node.Op == op.Mul && sum != nil && sum.Op == op.Sum { // a mean changes its count
			for _, other := range otherAxes(f) {
				mean := g.Mul(other, g.Count(sum.Args[0].Shape, sum.Axis), g.Div(g.One, countOf(other, sum.Args[0])))
				if factors := replaced(s.node.Args, i, mean); canJoin(factors) {
					others = append(others, g.Mul(factors...))
				}
			}
		}
	}
	return edits(edit{site: s, action: replace, kind: Other}, others...)
}

// countOf returns how many entries of x go into each entry of its sum along some axis.
func countOf(sum, x *g.Node) *g.Node {
	return g.Div(g.Count(x.Shape, g.All), g.Count(sum.Shape, g.All))
}

func canJoin(nodes []*g.Node) bool {
	shape, ok := g.Shape{}, true
	for i := 0; i < len(nodes) && ok; i++ {
		shape, ok = shape.Join(nodes[i].Shape)
	}
	return ok
}

// reductionIn returns the reduction of a matrix that n is, with or without keepdims, or nil.
func reductionIn(n *g.Node) *g.Node {
	if n.Op == op.Reshape {
		n = n.Args[0]
	}
	if n.Op.HasAxis() && n.Args[0].Shape.Rank == 2 {
		return n
	}
	return nil
}

// otherAxes returns a reduction of a matrix along each of its axes, lined up with the matrix or not.
func otherAxes(n *g.Node) (others []*g.Node) {
	r := reductionIn(n)
	for _, axis := range []g.Axis{g.Down, g.Across, g.All} {
		if r == nil {
			break
		}
		other := g.Reduce(r.Op, r.Args[0], axis)
		others = append(others, other)
		if other.Shape.Rank == 1 && axis == g.Across {
			others = append(others, g.AsColumn(other))
		}
	}
	return others
}
