package gradcheck

// The guesses here look at f itself, and so can name the rule of differentiation that was missed.

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// derivative returns the derivative of the number n by the variable in question, or 0 if it has no short one.
func (q *inquiry) derivative(n *g.Node) *g.Node {
	v := q.pt.variable
	gradient, err := derive.Gradient(q.ctx, n, []*g.Node{v})
	switch {
	case err != nil:
		return g.Zero
	case q.entry != whole:
		return g.Item(gradient[0], q.entry%v.Shape.Len())
	}
	return g.UseSymmetry(g.ByInverse(gradient[0])[0])
}

// partsOfF returns the first nodes of f that vary.
func (q *inquiry) partsOfF() []*g.Node {
	order := g.OrderWithin((*g.Node).HasVar, q.output)
	return order[:min(len(order), 4*mostSites)]
}

// link is the inner part of a function in f, and its derivative, which the chain rule multiplies by.
type link struct{ inner, derivative *g.Node }

// linksIn returns the links whose inner parts occur in n.
func (q *inquiry) linksIn(n *g.Node) []link {
	if !q.variable().Shape.IsScalar() {
		return nil
	}
	var links []link
	order := g.Order(n)
	if !q.budget.Spend(compileCost * len(order)) {
		return nil
	}
	for _, outer := range q.partsOfF() {
		for _, inner := range outer.Args {
			isFunction := outer.Op.IsUnary() || outer.Op == op.Pow
			isShown := inner.Shape.IsScalar() && slices.ContainsFunc(order, inner.Same)
			if isFunction && isShown && len(links) < longestList {
				if derivative := q.derivative(inner); !derivative.IsZero() && !derivative.Is(1) {
					links = append(links, link{inner, derivative})
				}
			}
		}
	}
	return links
}

// source says where a factor that part lacks comes from: the chain rule, or a mean.
func (q *inquiry) source(factor, part *g.Node) string {
	for _, l := range q.linksIn(part) {
		if matches(q.of(l.derivative), q.of(factor), 1, make([]float64, len(q.points))) {
			return " (chain rule: the derivative of " + q.named(l.inner) + ")"
		}
	}
	for _, n := range q.partsOfF() {
		switch {
		case n.Op == op.Sum && n.Axis == g.All && isMeanFactor(factor, n.Args[0].Shape):
			return " (f takes a mean, and this is the derivative of the sum)"
		case n.Op.IsUnary() && factor.HasVar() && q.isDerivativeOf(n, factor):
			return " (chain rule: the derivative of " + n.Op.String() + ")"
		}
	}
	return ""
}

func isMeanFactor(factor *g.Node, summed g.Shape) bool {
	return slices.ContainsFunc([]*g.Node{g.Size(summed.Dims[0]), g.Count(summed, g.All)}, func(count *g.Node) bool {
		return !count.Is(2) && g.Mul(factor, count).Is(1)
	})
}

// isDerivativeOf reports whether factor is the derivative of the function n by its argument.
func (q *inquiry) isDerivativeOf(n, factor *g.Node) bool {
	u := g.Var("u", g.Shape{})
	derivative, err := derive.Partial(q.ctx, g.Apply(n.Op, u), u)
	return err == nil && g.Replace(map[g.ID]*g.Node{u.ID: n.Args[0]}, derivative)[0].Same(factor)
}

// termsOfF returns the terms of f, each with the constant factors of the brackets around it.
// The first is all of f, and only a plain gradient has more.
func (q *inquiry) termsOfF() []*g.Node {
	if !q.isGradient() {
		return []*g.Node{g.Zero}
	}
	var terms []*g.Node
	for _, s := range sitesUnder(&site{node: q.f.Body()}) {
		if s.parent != nil && !s.isUnder(op.Add) || !s.isOuterTerm() {
			continue
		}
		term := s.node
		for above := s.parent; above != nil; above = above.parent {
			if above.node.Op == op.Mul {
				term = g.Mul(append(slices.DeleteFunc(slices.Clone(above.node.Args), (*g.Node).HasVar), term)...)
			}
		}
		terms = append(terms, term)
	}
	return terms
}

// omittedTerm returns a term of f whose derivative the claim leaves out, or nil.
func (q *inquiry) omittedTerm() *g.Node {
	for _, term := range q.termsOfF()[1:] {
		if derivative := q.derivative(term); !derivative.IsZero() && q.lacks(derivative) {
			return term
		}
	}
	return nil
}

// pieces yields the derivative of each term of f, and then the terms of its product rules, each with its source.
func (q *inquiry) pieces(yield func(piece *g.Node, source string) bool) {
	terms := q.termsOfF()
	for _, term := range terms[1:] {
		if d := q.derivative(term); !d.IsZero() && !yield(d, "the derivative of "+q.named(term)) {
			return
		}
	}
	for _, term := range terms {
		for i, f := range g.Factors(term) {
			others := g.Mul(slices.Delete(slices.Clone(g.Factors(term)), i, i+1)...)
			piece := g.Mul(others, q.derivative(f))
			if !piece.IsZero() && !q.derivative(others).IsZero() &&
				!yield(piece, "product rule: "+q.named(others)+" times the derivative of "+q.named(f)) {
				return
			}
		}
	}
}

// omission finds a term of f that was not differentiated, or a term of the product rule that was dropped.
func (q *inquiry) omission() []slip { return q.lackedPiece(g.One, Term, "is missing") }

// flippedPiece finds such a term with the wrong sign, even if the claim has merged it with others.
func (q *inquiry) flippedPiece() []slip { return q.lackedPiece(g.Two, Sign, "has the wrong sign") }

func (q *inquiry) lackedPiece(times *g.Node, kind Kind, fault string) []slip {
	for piece, source := range q.pieces {
		if lacked := g.Mul(times, piece); q.lacks(lacked) {
			slips := found(kind, "the term %s %s (%s)", q.named(q.tidy(piece)), fault, source)
			if q.claim != nil {
				slips[0].repaired = q.repair(g.Add(q.claim, lacked))
			}
			return slips
		}
	}
	return nil
}
