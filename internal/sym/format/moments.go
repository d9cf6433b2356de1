package format

// A graph has sums only. The means, variances and standard deviations that they make up are found again here.

import (
	"cmp"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A summation is the sum of x along an axis, which its shape may keep.
type summation struct {
	x     *g.Node
	axis  g.Axis
	shape g.Shape
}

func asSum(n *g.Node) (summation, bool) {
	sum := n
	if keepsAxis(n) {
		sum = n.Args[0]
	}
	if sum.Op != op.Sum {
		return summation{}, false
	}
	return summation{sum.Args[0], sum.Axis, n.Shape}, true
}

// keepsAxis reports whether n is a reduction with keepdims.
func keepsAxis(n *g.Node) bool {
	if n.Op != op.Reshape || n.Shape.Rank != 2 {
		return false
	}
	x := n.Args[0]
	return x.Op.HasAxis() && x.Shape.Rank == 1 && x.Axis != g.All && n.Shape.Dims[x.Axis] == g.Fixed(1)
}

func (s summation) of(x *g.Node) *g.Node {
	return g.Reshape(g.Reduce(op.Sum, g.Broadcast(x, s.x.Shape), s.axis), s.shape)
}

func (s summation) count() *g.Node { return g.Count(s.x.Shape, s.axis) }

// split returns the factors of a term that can stand outside the sum, and the others.
func (s summation) split(term *g.Node) (constant, varying *g.Node) {
	constant, varying = g.One, g.One
	for _, f := range g.Factors(term) {
		joined, _ := s.shape.Join(f.Shape)
		if f.Shape.IsScalar() || joined == s.shape && (s.axis == g.Down || s.shape.Rank == 2) {
			constant = g.Mul(constant, f)
		} else {
			varying = g.Mul(varying, f)
		}
	}
	return constant, varying
}

func (s summation) withoutConstants() *g.Node {
	constant, varying := s.split(s.x)
	return g.Mul(constant, s.of(varying))
}

// deviating returns x if n is x less its mean along an axis, and otherwise nil.
func deviating(n *g.Node, axis g.Axis) *g.Node {
	if n.Op != op.Add || n.Shape.IsScalar() || n.Shape.Rank == 1 && axis != g.All {
		return nil
	}
	last := len(n.Args) - 1
	if !slices.ContainsFunc(g.Factors(n.Args[last]), func(f *g.Node) bool { _, ok := asSum(f); return ok }) {
		return nil
	}
	x, mean := g.Add(n.Args[:last]...), g.Neg(n.Args[last])
	if x.Shape != n.Shape {
		return nil
	}
	if own := g.KeepAxis(g.Mean(x, axis), axis); own.Same(mean) || axis == g.Down && g.AsRow(own).Same(mean) {
		return x
	}
	return nil
}

// spreading returns x if s adds the squares of x less its mean, and otherwise nil.
func (s summation) spreading() *g.Node {
	if base, exponent := g.AsPower(s.x); exponent.Is(2) {
		return deviating(base, s.axis)
	}
	return nil
}

// meanIn returns a sum among the factors of the product n that n divides by its count, and the other factors.
func (w *writer) meanIn(n *g.Node) (s summation, rest *g.Node) {
	for _, f := range g.Factors(n) {
		s, ok := asSum(lineUp(n, f))
		if _, shared := w.named[f.ID]; !ok || shared {
			continue
		}
		count, factors := g.Coefficient(s.count())
		c, _ := g.Coefficient(n)
		isUndivided := func(size *g.Node) bool { return timesIn(n, size) > -1 }
		if slices.ContainsFunc(factors, isUndivided) || !count.Is(1) && (count.Is(2) || !c.Abs().Mul(count).Is(1)) ||
			s.count().Is(1) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(g.Factors(n)), f.Same)
		return s, g.Mul(append(others, s.count())...)
	}
	return s, nil
}

// withMean returns the factors of the product n, with a mean or a variance in place of a sum and its count.
func (w *writer) withMean(n *g.Node) []*g.Node {
	s, rest := w.meanIn(n)
	if rest == nil {
		return n.Args
	}
	name, x := "mean", s.x
	if spread := s.spreading(); spread != nil {
		name, x = "var", spread
	}
	return append(slices.Clone(g.Factors(rest)), w.standIn(w.moment(name, x, s).text, n.Shape))
}

// deviation returns the text of the root of n if n is a variance.
func (w *writer) deviation(n *g.Node) (phrase, bool) {
	if _, shared := w.named[n.ID]; shared || n.Op != op.Mul {
		return phrase{}, false
	}
	if s, rest := w.meanIn(n); rest != nil && rest.Is(1) && s.spreading() != nil {
		return w.moment("std", s.spreading(), s), true
	}
	return phrase{}, false
}

func (w *writer) moment(name string, x *g.Node, s summation) phrase {
	return w.call(name, []*g.Node{x}, axisOptions(s.axis, s.shape.Rank == 2)...)
}

// Textbook returns a derivative without the sums of deviations from a mean, which are 0, and with the standard
// deviation outside the bracket. That leaves a normalisation's as (dy - mean(dy) - xh*mean(dy*xh))/s.
func Textbook(derivative *g.Node) *g.Node {
	tidied := false
	return g.Rewrite([]*g.Node{derivative}, func(n *g.Node) *g.Node {
		if s, ok := asSum(n); ok {
			if shorter := s.withoutDeviations(); shorter != nil {
				tidied = true
				return shorter
			}
		}
		if n.Op == op.Add && tidied {
			return overCommonRoot(n)
		}
		return n
	})[0]
}

// withoutDeviations returns the sum without its terms that are deviations, or nil if it has none.
func (s summation) withoutDeviations() *g.Node {
	if deviating(s.x, s.axis) != nil {
		return g.Broadcast(g.Zero, s.shape)
	}
	var kept []*g.Node
	for _, term := range g.Terms(s.x) {
		if _, varying := s.split(term); varying.Shape != s.x.Shape || deviating(varying, s.axis) == nil {
			kept = append(kept, term)
		}
	}
	if len(kept) == len(g.Terms(s.x)) {
		return nil
	}
	for i, term := range kept {
		constant, varying := s.split(term)
		kept[i] = g.Mul(constant, s.of(varying))
	}
	return g.Broadcast(g.Add(kept...), s.shape)
}

// overCommonRoot takes a root that divides every term of a sum outside, and puts the shortest terms first.
func overCommonRoot(sum *g.Node) *g.Node {
	for _, f := range g.Factors(sum.Args[0]) {
		base, exponent := g.AsPower(f)
		if !g.IsDivisor(f) || exponent.Value.IsWhole() {
			continue
		}
		root := g.Sqrt(base)
		if slices.ContainsFunc(sum.Args, func(term *g.Node) bool { return timesIn(term, root) > -1 }) {
			continue
		}
		terms, length := make([]*g.Node, len(sum.Args)), lengths{}
		for i, term := range sum.Args {
			terms[i] = g.Mul(term, root)
		}
		slices.SortStableFunc(terms, func(a, b *g.Node) int { return cmp.Compare(length.of(a), length.of(b)) })
		return g.Div(g.Add(terms...), root)
	}
	return sum
}
