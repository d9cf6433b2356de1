package gradcheck

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// wrongShape tells of a claim that has not the shape of the derivative, and what gives it that if algebra can show it.
func (q *inquiry) wrongShape() []slip {
	claim, want := q.claim, q.pt.shape
	if q.supplied != nil {
		want = q.instances[0].binding.Shape(want)
	}
	s := slip{kind: Other, text: "the claim is " + claim.Shape.Kind() + ", but the derivative "}
	if q.isJacobian() {
		s.text += "is " + want.Kind()
	} else {
		s.text += "has the shape of " + q.pt.name() + ", " + want.Kind()
	}
	if g.Transpose(claim).Shape == want {
		s.kind = Transpose
	}
	for _, m := range reshapings(claim) {
		if m.formula.Shape == q.pt.shape && q.isProvedEqual(m.formula, q.truth) {
			s.text, s.repaired = s.text+"; "+m.text, q.repair(m.formula)
			break
		}
	}
	return []slip{s}
}

// A variant is a formula made from another, and the words for it.
type variant struct {
	text    string
	formula *g.Node
}

func reshapings(claim *g.Node) []variant {
	over := map[g.Axis]string{g.Down: "with axis=0", g.Across: "with axis=1", g.All: "over all entries"}
	all := []variant{{"its transpose is right", g.Transpose(claim)}}
	if claim.Shape.Rank == 1 {
		all = append(all, variant{"it is the diagonal of that", g.Diag(claim)})
	}
	for _, axis := range []g.Axis{g.All, g.Down, g.Across} {
		summed := g.Reduce(op.Sum, claim, axis)
		if scalar, sum := g.SplitScalar(claim); reductionIn(sum) != nil {
			other := g.Mul(scalar, g.Reduce(reductionIn(sum).Op, reductionIn(sum).Args[0], axis))
			all = append(all, variant{"it should be reduced " + over[axis], other})
		}
		all = append(all, variant{"it is right once summed " + over[axis], summed})
	}
	return all
}
