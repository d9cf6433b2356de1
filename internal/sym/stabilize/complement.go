package stabilize

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// complement joins the constant of a sum with a term that nears it, as in 1 - erf(x), into a form that does not cancel.
func complement(sum *g.Node) *g.Node {
	k := slices.IndexFunc(sum.Args, func(t *g.Node) bool { return t.Op == op.Number })
	for i := 0; k >= 0 && i < len(sum.Args); i++ {
		constant := sum.Args[k].Value
		c, factors := g.Coefficient(sum.Args[i])
		if len(factors) != 1 || !constant.IsFinite() || c.Abs().Cmp(constant.Abs()) != 0 {
			continue
		}
		if joined := oneMinus(-c.Sign()*constant.Sign(), factors[0]); joined != nil {
			terms := slices.Clone(sum.Args)
			terms[i] = g.Mul(g.Num(constant), joined)
			return g.Broadcast(g.Add(slices.Delete(terms, k, k+1)...), sum.Shape)
		}
	}
	return sum
}

// oneMinus returns 1 - sign*f in a stable form, or nil if it has none.
func oneMinus(sign int, f *g.Node) *g.Node {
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
