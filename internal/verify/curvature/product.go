package curvature

import (
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// signOfConstants returns the way that the constant factors of n lean together, or 0.
func (p *prover) signOfConstants(n *g.Node) Sign {
	constants, _ := p.split(g.Factors(n))
	return p.span(g.Mul(constants...)).Sign()
}

func (p *prover) product(n *g.Node, want Sign) *step {
	constants, varying := p.split(n.Args)
	weight := p.span(g.Mul(constants...))
	if weight.Sign() == 0 {
		return nil
	}
	want *= weight.Sign()
	var s *step
	if len(varying) == 1 {
		s = p.prove(varying[0], want)
	} else {
		s = p.powerProduct(g.Mul(varying...), g.One, want)
	}
	if weight.Sign() < 0 && p.nameOf(n) == "f" {
		s = s.saying("f is a negative multiple of a %s function", want)
	}
	if !weight.NonZero {
		return s.blunted()
	}
	return s
}

// power proves a curvature of base^k.
func (p *prover) power(base, k *g.Node, want Sign) *step {
	switch {
	case p.varies(k) && p.span(base).IsPositive():
		return p.prove(g.Exp(g.Mul(k, g.Log(base))), want)
	case p.varies(k):
		return nil
	case !p.varies(base):
		return &step{}
	case base.Op == op.Prod || base.Op == op.Det:
		return p.meanPower(base, k, want)
	case k.Is(1):
		return p.prove(base, want)
	}
	values, exponent := p.span(base), p.span(k)
	strict := !exponent.Contains(0) && !exponent.Contains(1)
	name := outerName{formula: g.Pow(standInFor(base), k)}
	shape := func(x span) curve { return powerCurve(x, k, exponent) }
	if s := p.compose(name, shape, base, want, strict); s != nil {
		if !strict {
			return s.blunted()
		}
		return s
	}
	if values.Lo < 0 && (k.Op != op.Number || k.Value.IsWhole()) {
		return nil
	}
	return p.powerOfParts(base, k, want)
}

// standInFor returns the letter by which a reason calls the argument of a function.
func standInFor(x *g.Node) *g.Node {
	if x.Op == op.Var || isEntry(x) {
		return x
	}
	return g.Var("u", g.Shape{})
}

func powerCurve(x span, k *g.Node, exponent span) curve {
	whole := k.Op == op.Number && k.Value.IsWhole()
	switch {
	case whole && k.Value.Sign() > 0 && k.Value.IsEven():
		return curveOf(op.Abs, x)
	case whole && k.Value.Sign() > 0:
		return curveOf(op.Sinh, x)
	case whole && x.Hi <= 0 && k.Value.IsEven():
		return curve{Convex, 1}
	case whole && x.Hi <= 0:
		return curve{Concave, -1}
	case !(x.Lo >= 0) && (whole || k.Op != op.Number):
		return curve{}
	case exponent.Lo >= 1:
		return curve{Convex, 1}
	case exponent.Hi <= 0:
		return curve{Convex, -1}
	case exponent.Lo >= 0 && exponent.Hi <= 1:
		return curve{Concave, 1}
	}
	return curve{}
}

// powerOfParts proves a curvature of base^k, for a base that is not negative, by what the base is made of.
func (p *prover) powerOfParts(base, k *g.Node, want Sign) *step {
	if !p.spend(100) {
		return nil
	}
	switch base.Op {
	case op.Mul:
		return p.powerProduct(base, k, want)
	case op.Pow:
		if x, inner := base.Args[0], base.Args[1]; p.span(x).Lo >= 0 {
			return p.power(x, g.Mul(inner, k), want)
		} else if inner.Op == op.Number && inner.Value.IsEven() {
			return p.power(g.Apply(op.Abs, x), g.Mul(inner, k), want)
		}
	case op.Add, op.Sum:
		if s := p.norm(base, k, want); s != nil {
			return s
		}
		if exponent := p.span(k); want == Concave && exponent.IsPositive() && exponent.Hi <= 1 {
			if s := p.cone(base, k); s != nil {
				return s
			}
			if exponent.Hi < 0.5 {
				return p.cone(base, g.Half)
			}
		}
	}
	return p.byLogarithm(base, k, want)
}

// cone is Minkowski's inequality reversed. For k in (0, 1], if a^k is concave and b^k convex, then a ≥ b on a
// convex set, and (a - b)^k is concave there. So it is with x*y - z^2 for positive x and y, and k = 1/2.
func (p *prover) cone(difference, k *g.Node) *step {
	var above, below []*g.Node
	for _, term := range flatTerms(difference) {
		switch p.span(term).Sign() {
		case Convex:
			above = append(above, term)
		case Concave:
			below = append(below, g.Neg(term))
		default:
			return nil
		}
	}
	a, b := g.Add(above...), g.Add(below...)
	if len(above) == 0 || len(below) == 0 || p.power(a, k, Concave) == nil || p.power(b, k, Convex) == nil {
		return nil
	}
	return fact("%s is concave, since %s is concave and %s is convex", g.Pow(difference, k), g.Pow(a, k), g.Pow(b, k))
}

// norm is Minkowski's inequality: a sum to the power k is a 1/k-norm of its terms to that power. That is convex and
// increasing for k in (0, 1], and otherwise concave and increasing.
func (p *prover) norm(sum, k *g.Node, want Sign) *step {
	exponent := p.span(k)
	isNorm := exponent.IsPositive() && exponent.Hi <= 1
	if k.HasArray() || want == Convex && !isNorm || want == Concave && !(exponent.Lo >= 1 || exponent.Hi < 0) {
		return nil
	}
	s := every(sum.Args, func(term *g.Node) *step {
		if !(p.span(term).Lo >= 0) || exponent.Hi < 0 && !p.span(term).NonZero {
			return nil
		}
		return p.power(term, k, want)
	})
	if s == nil && want == Convex && exponent.Lo >= 0.5 && p.degree(sum) == analysis.Quadratic &&
		p.quadraticSign(sum).Lo >= 0 {
		return fact("%s is a quadratic that is never negative, so its square root is a norm of something affine", sum)
	}
	if s == nil {
		return nil
	}
	if k.Same(g.Half) && p.degree(sum) == analysis.Quadratic {
		return fact("%s is the length of an affine vector, which is convex", g.Pow(sum, k))
	}
	return s.blunted().saying("%s is %s of %s functions", g.Pow(sum, k), want.Pick("a norm", "a power mean"), want)
}

// A monomial is a sign times a product of powers whose bases are not negative.
type monomial struct {
	sign             Sign
	bases, exponents []*g.Node
}

// include multiplies m by n^k, and reports whether n could be given such a base.
func (p *prover) include(m *monomial, n, k *g.Node) bool {
	base, exponent := g.AsPower(n)
	sign := p.span(n).Sign()
	switch {
	case sign == 0 || !p.spend(20):
		return false
	case n.Op == op.Mul && !slices.ContainsFunc(n.Args, func(f *g.Node) bool { return p.span(f).Sign() == 0 }):
		return !slices.ContainsFunc(n.Args, func(f *g.Node) bool { return !p.include(m, f, k) })
	case n.Op == op.Pow && !p.varies(exponent) && p.span(base).Lo >= 0:
		rest := monomial{sign: Convex}
		ok := p.include(&rest, base, g.Mul(exponent, k))
		m.bases, m.exponents = append(m.bases, rest.bases...), append(m.exponents, rest.exponents...)
		return ok
	case n.Op == op.Pow && exponent.Op == op.Number && exponent.Value.IsWhole():
		n, k = g.Apply(op.Abs, base), g.Mul(exponent, k)
	default:
		n = sign.Orient(n)
	}
	m.sign *= sign
	if p.varies(n) {
		m.bases, m.exponents = append(m.bases, n), append(m.exponents, k)
	}
	return true
}

// powerProduct proves a curvature of product^k, for k = 1 or a product that is not negative.
func (p *prover) powerProduct(product, k *g.Node, want Sign) *step {
	m := monomial{sign: Convex}
	if !p.include(&m, product, k) || m.sign == Concave && !k.Is(1) {
		return nil
	}
	want *= m.sign
	if len(m.bases) == 1 && !m.bases[0].Same(product) {
		return p.power(m.bases[0], m.exponents[0], want).blunted()
	}
	if s := p.monomialRule(m, g.Pow(product, k), want); s != nil || m.sign == Concave {
		return s
	}
	return p.byLogarithm(product, k, want)
}

// monomialRule knows a weighted geometric mean to be concave, and u^(1+s) over one to the power s to be convex.
func (p *prover) monomialRule(m monomial, n *g.Node, want Sign) *step {
	var above, below, powersAbove, powersBelow []*g.Node
	for i, k := range m.exponents {
		switch p.span(k).Sign() {
		case Convex:
			above, powersAbove = append(above, m.bases[i]), append(powersAbove, k)
		case Concave:
			below, powersBelow = append(below, m.bases[i]), append(powersBelow, g.Neg(k))
		default:
			return nil
		}
	}
	switch {
	case want == Concave && len(below) == 0 && p.span(g.Sub(g.One, g.Add(powersAbove...))).Lo >= 0:
		return p.proveAll(above, Concave).blunted().
			saying("%s is concave, as a product of powers of concave factors whose exponents sum to at most 1", n)
	case want == Convex && len(above) == 0:
		return p.proveAll(below, Concave).blunted().
			saying("%s is convex, as a product of negative powers of concave factors", n)
	case want == Convex && len(above) == 1 && len(below) > 0:
		total := g.Add(powersBelow...)
		if p.power(above[0], g.Div(powersAbove[0], g.Add(g.One, total)), Convex) == nil {
			return nil
		}
		model := g.Div(g.Pow(g.Var("u", g.Shape{}), g.Add(g.One, total)), g.Pow(g.Var("v", g.Shape{}), total))
		return p.proveAll(below, Concave).blunted().
			saying("%s has the form %s, which is convex for a convex u ≥ 0 and a concave v > 0", n, model)
	}
	return nil
}

// meanPower proves a curvature of a power of a product of entries or of a determinant.
func (p *prover) meanPower(base, k *g.Node, want Sign) *step {
	x := base.Args[0]
	if want == Convex {
		return p.byLogarithm(base, k, want)
	}
	var factors *step
	var count *g.Node
	switch {
	case base.Op == op.Prod && p.span(x).Lo >= 0:
		factors, count = p.prove(x, Concave), g.Count(x.Shape, base.Axis)
	case base.Op == op.Det && p.degree(x) == analysis.Affine && p.isPositiveDefinite(x):
		factors, count = &step{}, g.Size(x.Shape.Dims[0])
	}
	if factors == nil || !(p.span(k).Lo >= 0 && p.span(g.Mul(k, count)).Hi <= 1) {
		return nil
	}
	return factors.blunted().saying("%s is a geometric mean to a power of at most 1, which is concave", g.Pow(base, k))
}
