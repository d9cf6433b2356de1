package curvature

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// quadraticForm decides a polynomial of degree two by its Hessian, which is constant.
func (p *prover) quadraticForm(n *g.Node, want Sign) *step {
	vars := p.unknownsOf(n)
	hessian := p.constantHessian(want.Orient(n), vars)
	if hessian == nil {
		return nil
	}
	d := p.numericDefiniteness(hessian.matrix)
	if d == unproved {
		return nil
	}
	kind := want.Pick("positive ", "negative ") + d.String()
	s := fact("%s is quadratic, and its Hessian is %s", p.nameOf(n), kind)
	if side := hessian.matrix.Shape.Dims[0].N; side <= 3 && hessian.matrix.IsExact() {
		if entries := exactEntries(want.Orient(hessian.matrix)); side == 1 && entries != nil {
			s = fact("%s has the constant second derivative %s", p.nameOf(n), entries[0])
		} else if entries != nil {
			written := g.Assemble(hessian.matrix.Shape, entries)
			s = fact("%s is quadratic, and its Hessian %s is %s", p.nameOf(n), written, kind)
		}
	}
	if d == definite {
		s.pins = vars
	}
	return s
}

// unknownsOf returns the variables of n, or the entries of them that occur if it uses no array whole.
func (p *prover) unknownsOf(n *g.Node) []*g.Node {
	var entries []*g.Node
	usesWhole := false
	g.OrderWithin(func(m *g.Node) bool {
		isUnknown := p.varies(m) && (m.Op == op.Var || isEntry(m))
		if isUnknown && !slices.ContainsFunc(entries, m.Same) {
			entries, usesWhole = append(entries, m), usesWhole || !m.Shape.IsScalar()
		}
		return p.varies(m) && !isUnknown && len(entries) <= largestMatrix
	}, n)
	if usesWhole || len(entries) > largestMatrix {
		return p.variablesOf(n)
	}
	return entries
}

// A form is a quadratic in variables of its own.
type form struct {
	body   *g.Node
	vars   []*g.Node
	matrix *g.Node
}

// constantHessian returns the scalar quadratic n with its Hessian by unknowns, or nil unless that is all numbers.
func (p *prover) constantHessian(n *g.Node, unknowns []*g.Node) *form {
	side := 0
	for _, v := range unknowns {
		side += v.Shape.Len()
	}
	if !n.Shape.IsScalar() || side == 0 || side > largestMatrix || !p.spend(100*side*side) {
		return nil
	}
	f := &form{vars: slices.Clone(unknowns)}
	renamed := map[g.ID]*g.Node{}
	for i, v := range unknowns {
		if v.Op != op.Var {
			f.vars[i] = g.Fresh(brief(v), g.Shape{})
			renamed[v.ID] = f.vars[i]
		}
	}
	f.body = g.Replace(renamed, n)[0]
	if f.body.HasSymbolicSize() {
		return nil
	}
	matrix, err := derive.Hessian(p.ctx, f.body, f.vars)
	f.matrix = matrix
	if err != nil || !matrix.IsClosed() {
		return nil
	}
	return f
}

// quadraticSign returns what the quadratic n is for all values of the variables: positive, not negative or anything.
func (p *prover) quadraticSign(n *g.Node) span {
	if d, _ := p.dotProduct(n); d != unproved {
		return span{Interval: ranges.From(0)}
	}
	anything := span{Interval: interval.Entire()}
	f := p.constantHessian(n, p.unknownsOf(n))
	if f == nil {
		return anything
	}
	// With t^2 times n at x/t, the linear and constant terms join the form.
	t := g.Fresh("t", g.Shape{})
	gradient, err := derive.Gradient(p.ctx, f.body, f.vars)
	if err != nil {
		return anything
	}
	atOrigin := g.Put(f.vars, xslices.Map(f.vars, g.ZerosLike), f.body, g.Flatten(gradient...))
	offset, linear := atOrigin[0], g.Dot(atOrigin[1], g.Flatten(f.vars...))
	whole := g.Add(f.body, g.Mul(g.Sub(t, g.One), linear), g.Mul(g.Sub(g.Square(t), g.One), offset))
	matrix, err := derive.Hessian(p.ctx, whole, append(f.vars, t))
	if err != nil || !matrix.IsClosed() {
		return anything
	}
	if d := p.numericDefiniteness(matrix); d != unproved {
		return span{Interval: ranges.From(0), NonZero: d == definite}
	}
	return anything
}

// dotProduct reads n as u'Mu for an affine u, and returns what is known of M, and u.
func (p *prover) dotProduct(n *g.Node) (definiteness, *g.Node) {
	if n.Op != op.Sum || n.Axis != g.All || n.Args[0].Op != op.Mul || len(n.Args[0].Args) != 2 {
		return unproved, nil
	}
	a, b := n.Args[0].Args[0], n.Args[0].Args[1]
	for _, pair := range [][2]*g.Node{{a, b}, {b, a}} {
		if u := pair[0]; u.Shape == pair[1].Shape && p.degree(u) <= analysis.Affine {
			if d := p.pairing(u, pair[1]); d != unproved {
				return d, u
			}
		}
	}
	return unproved, nil
}

// pairing returns what is known of a constant M for which v is Mu, or of inv(M) for an affine M.
func (p *prover) pairing(u, v *g.Node) definiteness {
	if v.Same(u) {
		return definite
	}
	if weights, varying := p.split(g.Factors(v)); v.Op == op.Mul && len(varying) == 1 && varying[0].Same(u) {
		return definitenessOf(p.span(g.Mul(weights...)))
	}
	if v.Op != op.MatMul && v.Op != op.Solve {
		return unproved
	}
	m, rest := v.Args[0], v.Args[1]
	if v.Op == op.Solve {
		m = g.Inv(m)
	}
	switch {
	case rest.Same(u) && !p.varies(m):
		return p.definiteness(m)
	case rest.Same(u):
		if m.Op == op.Transpose {
			m = m.Args[0]
		}
		if m.Op == op.Inv && p.degree(m.Args[0]) == analysis.Affine && p.isPositiveDefinite(m.Args[0]) {
			return semidefinite
		}
	case !p.varies(m):
		return min(semidefinite, p.pairing(g.MatMul(g.Transpose(m), u), rest))
	case m.Same(u) && !p.varies(rest): // the rows of u each go through one form
		return p.definiteness(rest)
	}
	return unproved
}

// reduction handles a sum of entries.
func (p *prover) reduction(n *g.Node, want Sign) *step {
	if d, u := p.dotProduct(n); d != unproved && want == Convex {
		s := fact("%s is a quadratic form with a positive semidefinite matrix", p.nameOf(n))
		if p.degree(n) > analysis.Quadratic {
			s = fact("%s has the form x@inv(P)@x, which is convex in x and a positive definite P", p.nameOf(n))
		} else if d == definite {
			s = fact("%s is a quadratic form with a positive definite matrix", p.nameOf(n))
			s.pins = []*g.Node{u}
		}
		return s
	}
	return p.prove(n.Args[0], want)
}
