package isolate

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// invert turns the values that the cases give part into values of its argument, and reports whether it could.
func (s *Step) invert(part *g.Node, depends map[g.ID]bool) bool {
	var cases []Case
	for _, c := range s.Cases {
		arg, values, guards := part, []*g.Node{c.Value}, []g.Guard(nil)
		switch {
		case part.Op == op.Var:
		case part.Op.IsUnary():
			arg = part.Args[0]
			values, guards = preimages(part.Op, c.Value)
		case part.Op != op.Pow || depends[part.Args[0].ID] && depends[part.Args[1].ID]:
			return false
		case depends[part.Args[0].ID]:
			arg = part.Args[0]
			values, guards, s.Assumed = bases(arg, part.Args[1], c.Value)
		default:
			arg = part.Args[1]
			log := g.Log(part.Args[0])
			values, guards = []*g.Node{g.Div(g.Log(c.Value), log)}, positive(c.Value)
			s.Assumed = append(positive(part.Args[0]), nonZero(g.Sub(part.Args[0], g.One))...)
		}
		if values == nil {
			return false
		}
		for _, value := range values {
			cases = append(cases, Case{arg, value, slices.Concat(c.Guards, guards)})
		}
	}
	s.Cases = cases
	return true
}

// inverses pairs the functions that undo each other, and whose ranges are the domains of their partners.
var inverses = [][2]op.Op{{op.Exp, op.Log}, {op.Expm1, op.Log1p}, {op.Sinh, op.Asinh}, {op.Tanh, op.Atanh}}

// preimages returns all u for which o(u) is v, and where they exist. It returns nil if they have no closed form.
func preimages(o op.Op, v *g.Node) ([]*g.Node, []g.Guard) {
	for _, pair := range inverses {
		if i := slices.Index(pair[:], o); i >= 0 {
			return []*g.Node{g.Apply(pair[1-i], v)}, g.DomainOf(pair[1-i], "", v).Guards()
		}
	}
	quarterTurn := g.Mul(g.Half, g.Pi)
	switch o {
	case op.Log2:
		return []*g.Node{g.Pow(g.Two, v)}, nil
	case op.Log10:
		return []*g.Node{g.Pow(g.Int(10), v)}, nil
	case op.Cbrt:
		return []*g.Node{g.Pow(v, g.Int(3))}, nil
	case op.Sigmoid:
		return []*g.Node{g.Log(g.Div(v, g.Sub(g.One, v)))}, append(positive(v), positive(g.Sub(g.One, v))...)
	case op.Softplus:
		return []*g.Node{g.Log(g.Apply(op.Expm1, v))}, positive(v)
	case op.Cosh:
		return bothSigns(g.Apply(op.Acosh, v)), nonNegative(g.Sub(v, g.One))
	case op.Acosh:
		return []*g.Node{g.Apply(op.Cosh, v)}, nonNegative(v)
	case op.Atan:
		return []*g.Node{g.Apply(op.Tan, v)}, positive(g.Sub(quarterTurn, g.Apply(op.Abs, v)))
	case op.Asin:
		return []*g.Node{g.Apply(op.Sin, v)}, nonNegative(g.Sub(quarterTurn, g.Apply(op.Abs, v)))
	case op.Acos:
		return []*g.Node{g.Apply(op.Cos, v)}, append(nonNegative(v), nonNegative(g.Sub(g.Pi, v))...)
	}
	return nil, nil
}

func bothSigns(n *g.Node) []*g.Node { return []*g.Node{g.Neg(n), n} }

// bases returns all values of base for which base^k is v, where they exist, and what that assumes.
func bases(base, k, v *g.Node) (values []*g.Node, guards, assumed []g.Guard) {
	reciprocal := g.Div(g.One, k)
	root := g.Pow(v, reciprocal)
	if k.Op != op.Number {
		return []*g.Node{root}, positive(v), append(nonZero(k), positive(base)...)
	}
	if k.Value.Sign() < 0 {
		guards = nonZero(v)
	}
	switch {
	case k.Is(-1) || v.IsZero():
		return []*g.Node{root}, guards, nil
	case k.Is(3):
		return []*g.Node{g.Apply(op.Cbrt, v)}, nil, nil
	case k.Value.IsEven():
		return bothSigns(root), append(guards, nonNegative(v)...), nil
	case k.Value.IsWhole():
		return []*g.Node{g.Mul(g.Apply(op.Sign, v), g.Pow(g.Apply(op.Abs, v), reciprocal))}, guards, nil
	}
	return []*g.Node{root}, append(guards, nonNegative(v)...), nil
}
