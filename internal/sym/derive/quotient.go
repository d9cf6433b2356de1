package derive

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// asQuotient writes d, the derivative of a short quotient f, over one denominator as the quotient rule has it.
// The sweep gives u'/v - u*v'/v^2, which hides what cancels.
func asQuotient(f, d *g.Node) *g.Node {
	const short = 60
	if f.Op != op.Mul || d.Op != op.Add || len(d.Args) > 4 || d.HasArray() || len(g.Order(d)) > short {
		return d
	}
	common := g.One
	for _, factor := range f.Args {
		base, k := g.AsPower(factor)
		if lower := g.Pow(base, g.Sub(k, g.One)); g.IsDivisor(factor) && hasFactor(d.Args, lower) {
			common = g.Mul(common, lower)
		}
	}
	if common.Is(1) || slices.ContainsFunc(g.Order(common), soonOverflows) {
		return d
	}
	var terms, opened []*g.Node
	for _, t := range d.Args {
		t = g.Div(t, common)
		if slices.ContainsFunc(g.Factors(t), g.IsDivisor) {
			return d // a fraction of fractions reads worse
		}
		terms, opened = append(terms, t), append(opened, distributed(t)...)
	}
	numerator := g.Add(terms...)
	if collected := g.Add(opened...); len(g.Terms(collected)) < len(opened) {
		numerator = collected
	}
	return g.Mul(numerator, common)
}

func soonOverflows(n *g.Node) bool { return n.Op == op.Exp || n.Op == op.Sinh || n.Op == op.Cosh }

func hasFactor(terms []*g.Node, factor *g.Node) bool {
	return slices.ContainsFunc(terms, func(t *g.Node) bool { return slices.ContainsFunc(g.Factors(t), factor.Same) })
}

// distributed returns the terms of a product with its first bracket multiplied out.
func distributed(product *g.Node) []*g.Node {
	if i := slices.IndexFunc(g.Factors(product), func(f *g.Node) bool { return f.Op == op.Add }); i >= 0 {
		return g.Distribute(product, i)
	}
	return []*g.Node{product}
}
