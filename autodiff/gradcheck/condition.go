package gradcheck

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// premisesOf returns plain conditions on an array, each with a formula that makes any array meet it.
func premisesOf(v *g.Node) []variant {
	equation := func(left, right *g.Node) string { return brief(left) + " == " + brief(right) }
	size, axes := g.Apply(op.Abs, v), []g.Axis{g.All}
	if v.Shape.Rank == 2 {
		axes = []g.Axis{g.Across, g.Down, g.All}
	}
	var premises []variant
	for _, axis := range axes {
		total := func(x *g.Node) *g.Node { return g.KeepAxis(g.Reduce(op.Sum, x, axis), axis) }
		premises = append(premises,
			variant{equation(g.Reduce(op.Sum, v, axis), g.One), g.Div(size, total(size))},
			variant{equation(g.Reduce(op.Sum, v, axis), g.Zero), g.Sub(v, g.KeepAxis(g.Mean(v, axis), axis))},
			variant{equation(g.Reduce(op.Sum, g.Square(v), axis), g.One), g.Div(v, g.Sqrt(total(g.Square(v))))})
	}
	isPositive := g.Less(g.Zero, v)
	return append(premises,
		variant{brief(v) + "*" + equation(v, v), isPositive},
		variant{equation(g.Square(v), g.One), g.Sub(g.Mul(g.Two, isPositive), g.One)})
}

// holdsWith reports whether the claim is the derivative with a formula in place of the unknown v.
func (q *inquiry) holdsWith(v, formula *g.Node) bool {
	sides := g.Substitute(g.Binding{Values: map[string]*g.Node{v.Name: formula}}, q.truth, q.claim)
	truth := q.of(sides[0])
	_, _, isAnything := fit(truth, truth, q.floor)
	return isAnything && matches(truth, q.of(sides[1]), 1, q.floor)
}

// withCondition adds to slips a plain condition under which the claim is right as it stands, if there is one.
func (q *inquiry) withCondition(slips []slip) []slip {
	if q.claim == nil || q.precise {
		return slips
	}
	unknowns := slices.DeleteFunc(g.Vars(q.truth, q.claim), func(v *g.Node) bool { return v.Shape.IsScalar() })
	excuse := func(text string) []slip {
		return append(slices.DeleteFunc(slips, func(s slip) bool { return s.isVague }), slip{kind: Region, text: text})
	}
	for _, v := range unknowns {
		if v.Shape.IsSquare() && v.Structure == g.General && q.holdsWith(v, g.SymmetricPart(v)) {
			return excuse("the claim is right only if " + brief(v) + " is symmetric; if it is, declare it so with sym")
		}
		isData := !v.Same(q.pt.variable) && slices.ContainsFunc(g.Vars(q.output), v.Same)
		for _, p := range premisesOf(v) {
			if !isData || !q.holdsWith(v, p.formula) {
				continue
			}
			if !slips[0].isVague {
				slips[0].text += ", unless " + p.text
			}
			return excuse("the claim is right if " + p.text + "; if that holds, add assume=[" + p.text + "]")
		}
	}
	return slips
}
