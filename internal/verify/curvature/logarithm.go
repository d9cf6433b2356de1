package curvature

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

func (p *prover) logarithm(n *g.Node, want Sign) *step {
	if s := p.unary(n, want); s != nil {
		return s
	}
	x := n.Args[0]
	if n.Op == op.Log1p {
		x = g.Add(g.One, x)
	}
	return p.logOfParts(x, want)
}

// byLogarithm proves base^k convex by showing that its logarithm is.
func (p *prover) byLogarithm(base, k *g.Node, want Sign) *step {
	sign := p.span(k).Sign()
	if want != Convex || sign == 0 {
		return nil
	}
	return p.logOf(base, sign).blunted().saying("the logarithm of %s is convex, and so it is itself", g.Pow(base, k))
}

// logOf proves a curvature of log(x), for an x that is positive throughout the region.
func (p *prover) logOf(x *g.Node, want Sign) *step {
	switch {
	case !p.varies(x) && p.span(x).Lo >= 0: // a weight of 0 does no harm in a sum
		return &step{}
	case !p.span(x).IsPositive():
		return nil
	}
	return p.prove(g.Log(x), want)
}

// logOfParts proves a curvature of log(x) by what x is made of.
func (p *prover) logOfParts(x *g.Node, want Sign) *step {
	logOf := func(part *g.Node) *step { return p.logOf(part, want) }
	switch x.Op {
	case op.Mul, op.Prod:
		return every(x.Args, logOf).saying("the logarithm of %s is the sum of those of its factors", x)
	case op.Pow:
		if p.span(x.Args[0]).IsPositive() {
			return p.prove(g.Mul(x.Args[1], g.Log(x.Args[0])), want)
		}
	case op.Add, op.Sum, op.MatMul:
		if want == Convex {
			return every(x.Args, p.logConvexTerm).blunted().saying("%s is a log-sum-exp, which is convex", g.Log(x))
		}
		return p.cone(x, g.Half).saying("log is concave and increasing")
	case op.Max, op.Largest:
		if want == Convex {
			return every(x.Args, logOf).blunted()
		}
	case op.Broadcast, op.Reshape, op.Transpose, op.Index:
		return logOf(x.Args[0]).blunted()
	case op.Cosh, op.Gamma: // their logarithms have the shapes that they have
		shape := func(values span) curve { return curveOf(x.Op, values) }
		return p.compose(outerName{formula: g.Log(g.Apply(x.Op, standInFor(x.Args[0])))}, shape, x.Args[0], want, true)
	}
	return nil
}

// logConvexTerm is logOf for a term of a sum, whose constant factors may be 0.
func (p *prover) logConvexTerm(term *g.Node) *step {
	if constants, varying := p.split(g.Factors(term)); len(varying) > 0 && p.span(g.Mul(constants...)).Lo >= 0 {
		term = g.Mul(varying...)
	}
	return p.logOf(term, Convex)
}
