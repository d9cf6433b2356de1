package derive

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// The functions here add the parts of an adjoint the way a textbook would.

// joinBranches turns terms that branch on one condition into one branch. It overwrites them.
func joinBranches(terms []*g.Node) []*g.Node {
	joined := terms[:0]
	position := map[g.ID]int{}
	for _, t := range nestBranches(terms) {
		if t.Op != op.Where {
			joined = append(joined, t)
			continue
		}
		condition := t.Args[0]
		i, seen := position[condition.ID]
		if !seen || joined[i].Op != op.Where || !joined[i].Args[0].Same(condition) {
			position[condition.ID], joined = len(joined), append(joined, t)
			continue
		}
		joined[i] = g.Where(condition, g.Add(joined[i].Args[1], t.Args[1]), g.Add(joined[i].Args[2], t.Args[2]))
	}
	return joined
}

// nestBranches turns the terms of "p and q" and of "p and not q" into one term of p that branches on q.
func nestBranches(terms []*g.Node) []*g.Node {
	const few = 8
	isInner := func(t *g.Node) bool { return t.Op == op.Where && t.Args[0].Op == op.And && t.Args[2].IsZero() }
	for i := len(terms) - 1; i > 0 && len(terms) <= few; i-- {
		a, b := terms[i-1], terms[i]
		if !isInner(a) || !isInner(b) {
			continue
		}
		if p, q := a.Args[0].Args[0], a.Args[0].Args[1]; g.And(p, g.Not(q)).Same(b.Args[0]) {
			terms = slices.Replace(terms, i-1, i+1, g.Where(p, g.Where(q, a.Args[1], b.Args[1]), g.Zero))
		}
	}
	return terms
}

// withoutDoubleMinus turns -(-a - b) into a + b.
func withoutDoubleMinus(term *g.Node) *g.Node {
	c, factors := g.Coefficient(term)
	if c.Is(-1) && len(factors) == 1 && factors[0].Op == op.Add && g.IsNegated(factors[0].Args[0]) {
		return g.Opposite(factors[0])
	}
	return term
}

// timesPartial returns dy*partial. An exponential that a term of dy is divided by is multiplied in,
// which leaves the gradient of a softmax loss that was written out by hand in its usual form.
func timesPartial(dy, partial *g.Node) *g.Node {
	product := g.Mul(dy, partial)
	if partial.Op == op.Sign && slices.ContainsFunc(g.Factors(product), g.Square(partial).Same) {
		return g.Div(product, g.Square(partial)) // it is 1 on both sides of the kink, and so in the limit
	}
	if partial.Op != op.Exp {
		return product
	}
	cancels := func(f *g.Node) bool { return f.Op == op.Add && len(f.Args) == 2 && hasFactor(f.Args, over(partial)) }
	if i := slices.IndexFunc(g.Factors(product), cancels); i >= 0 {
		return g.Add(g.Distribute(product, i)...)
	}
	return product
}

// joinTransposes turns A@x + A.T@x into (A + A.T)@x, and X@A + X@A.T likewise.
func joinTransposes(terms []*g.Node) []*g.Node {
	const few = 8
	for i := 1; i < min(len(terms), few); i++ {
		if terms[i].Shape.IsScalar() {
			continue
		}
		scaleA, a := g.SplitScalar(terms[i-1])
		scaleB, b := g.SplitScalar(terms[i])
		if a.Op != op.MatMul || b.Op != op.MatMul || !scaleA.Same(scaleB) {
			continue
		}
		for side, square := range a.Args {
			if a.Args[1-side].Same(b.Args[1-side]) && g.Transpose(square).Same(b.Args[side]) {
				args := slices.Clone(a.Args)
				args[side] = g.Add(square, b.Args[side])
				return slices.Replace(terms, i-1, i+1, g.Mul(scaleA, g.MatMul(args[0], args[1])))
			}
		}
	}
	return terms
}

// joinSigmoids turns (1 - y)*sigmoid(z) - y*sigmoid(-z), the derivative of a cross-entropy, into sigmoid(z) - y.
func joinSigmoids(first, second *g.Node) []*g.Node {
	isSigmoid := func(f *g.Node) bool { return f.Op == op.Sigmoid }
	i, j := slices.IndexFunc(g.Factors(first), isSigmoid), slices.IndexFunc(g.Factors(second), isSigmoid)
	if i < 0 || j < 0 {
		return []*g.Node{first, second}
	}
	rising, falling := g.Factors(first)[i], g.Factors(second)[j]
	a, b := g.Div(first, rising), g.Div(second, falling)
	if g.IsNegated(g.Terms(rising.Args[0])[0]) {
		rising, falling, a, b = falling, rising, b, a
	}
	scaleA, restA := g.SplitScalar(a)
	scaleB, restB := g.SplitScalar(b)
	if g.Neg(scaleA).Same(scaleB) {
		restB = g.Neg(restB)
	} else if !scaleA.Same(scaleB) {
		return []*g.Node{first, second}
	}
	weight, _ := g.SplitScalar(g.Sub(restA, restB))
	if !g.Add(rising.Args[0], falling.Args[0]).IsZero() || !g.Sub(g.Sub(restA, restB), weight).IsZero() {
		return []*g.Node{first, second}
	}
	return []*g.Node{g.Mul(scaleA, weight, rising), b}
}

// addFactored adds arrays, with a scalar factor that all have up to sign taken outside: (p - y)/m.
func addFactored(terms []*g.Node) *g.Node {
	if len(terms) < 2 {
		return g.Add(terms...)
	}
	var common *g.Node
	rests := make([]*g.Node, len(terms))
	for i, t := range terms {
		scale, rest := g.SplitScalar(t)
		if g.IsNegated(scale) {
			scale, rest = g.Neg(scale), g.Neg(rest)
		}
		if common != nil && !common.Same(scale) {
			return g.Add(terms...)
		}
		common, rests[i] = scale, rest
	}
	if len(rests) == 2 && g.IsNegated(rests[0]) {
		slices.Reverse(rests)
	}
	return g.Mul(common, g.Add(rests...))
}
