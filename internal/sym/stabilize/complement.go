package stabilize

import (
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// complement joins the constant of a sum with a term that nears it, as in 1 - erf(x), into a form that does not cancel.
func complement(sum *g.Node) *g.Node {
	k := slices.IndexFunc(sum.Args, func(t *g.Node) bool { return t.Op == op.Number })
	for i := 0; sum.Op == op.Add && k >= 0 && i < len(sum.Args); i++ {
		constant := sum.Args[k].Value
		c, factors := g.Coefficient(sum.Args[i])
		var joined *g.Node
		switch {
		case len(factors) != 1 || !constant.IsFinite():
		case c.Abs().Cmp(constant.Abs()) == 0:
			joined = oneMinus(-c.Sign()*constant.Sign(), factors[0])
		case factors[0].Op == op.Erfc && c.Add(c).Add(constant).Is(0):
			joined = g.Mul(g.Half, g.Apply(op.Erfc, g.Neg(factors[0].Args[0])))
		}
		if joined != nil {
			terms := slices.Clone(sum.Args)
			terms[i] = g.Mul(g.Num(constant), joined)
			return g.Broadcast(g.Add(slices.Delete(terms, k, k+1)...), sum.Shape)
		}
	}
	return sum
}

// fromOne returns 1 - f term by term, so that a 1 among them cancels.
func fromOne(f *g.Node) *g.Node {
	return complement(g.Add(append(xslices.Map(g.Terms(f), g.Neg), g.One)...))
}

// otherTail returns 1 - f if f is a distribution function, as in a p-value, and else nil.
func otherTail(f *g.Node) *g.Node {
	switch f.Op {
	case op.GammaInc:
		return g.Apply(op.GammaIncC, f.Args...)
	case op.GammaIncC:
		return g.Apply(op.GammaInc, f.Args...)
	case op.BetaInc:
		// The mirror image rounds 1 - x, and the plain form 1 - f. The smaller of x and that tail loses more.
		x, tail := f.Args[2], g.Sub(g.One, f)
		return g.Where(g.Less(tail, x), g.Apply(op.BetaInc, f.Args[1], f.Args[0], g.Sub(g.One, x)), tail)
	case op.Add:
		if slices.ContainsFunc(f.Args, g.One.Same) {
			return fromOne(f)
		}
	case op.Where: // which parts the support from what lies outside it, or one tail from the other
		if f.HasFragile() {
			return g.Where(f.Args[0], fromOne(f.Args[1]), fromOne(f.Args[2]))
		}
	}
	return nil
}

// oneMinus returns 1 - sign*f in a stable form, or nil if it has none.
func oneMinus(sign int, f *g.Node) *g.Node {
	if other := otherTail(f); other != nil && sign > 0 {
		return other
	}
	f, exponent := g.AsPower(f)
	if !f.Op.IsUnary() {
		return nil
	}
	u := f.Args[0]
	switch plain := exponent.Is(1); {
	case plain && f.Op == op.Erf:
		return g.Apply(op.Erfc, g.Mul(g.Int(sign), u))
	case plain && f.Op == op.Tanh:
		return g.Mul(g.Two, g.Apply(op.Sigmoid, g.Mul(g.Int(-2*sign), u)))
	case plain && f.Op == op.Expm1 && sign < 0:
		return g.Exp(u)
	case sign < 0:
	case plain && f.Op == op.Sigmoid:
		return g.Apply(op.Sigmoid, g.Opposite(u))
	case plain && f.Op == op.Exp:
		return g.Neg(g.Apply(op.Expm1, u))
	case plain && f.Op == op.Cos:
		return g.Mul(g.Two, g.Square(g.Apply(op.Sin, g.Div(u, g.Two))))
	case exponent.Is(2) && f.Op == op.Tanh:
		return g.Pow(g.Apply(op.Cosh, u), g.Int(-2))
	}
	return nil
}
