package algebra

import (
	"math/big"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// piecewise writes abs, max, min, conditions and where as polynomials in signs.
func (r *ring) piecewise(n *g.Node) (term, bool) {
	arg := func(i int) term { return r.of(n.Args[i]) }
	switch n.Op {
	case op.Abs:
		return r.magnitudeTo(arg(0), whole), true
	case op.Sign:
		return r.sign(arg(0)), true
	case op.Cbrt:
		return r.mul(r.sign(arg(0)), r.magnitudeTo(arg(0), whole/3)), true
	case op.Max, op.Min:
		if len(n.Args) > 2 {
			break
		}
		gap := r.magnitudeTo(r.sub(arg(0), arg(1)), whole)
		if n.Op == op.Min {
			gap = gap.neg()
		}
		return r.mul(oneOver(2), r.add(arg(0), arg(1), gap)), true
	case op.Less:
		return r.isPositive(r.sub(arg(1), arg(0))), true
	case op.LessEq:
		return r.not(r.isPositive(r.sub(arg(0), arg(1)))), true
	case op.Equal:
		return r.not(r.isNonZero(r.sub(arg(0), arg(1)))), true
	case op.NotEqual:
		return r.isNonZero(r.sub(arg(0), arg(1))), true
	case op.Not:
		return r.not(r.truth(n.Args[0])), true
	case op.And:
		return r.mul(r.truth(n.Args[0]), r.truth(n.Args[1])), true
	case op.Or:
		return r.not(r.mul(r.not(r.truth(n.Args[0])), r.not(r.truth(n.Args[1])))), true
	case op.Where:
		return r.where(n)
	}
	return term{}, false
}

func (r *ring) where(n *g.Node) (term, bool) {
	switch taken := r.truth(n.Args[0]); {
	case taken.isZero():
		return r.of(n.Args[2]), true
	case len(taken.m) == 0:
		return r.of(n.Args[1]), true
	case r.isTotal(n.Args[1:]...):
		return r.add(r.mul(taken, r.of(n.Args[1])), r.mul(r.not(taken), r.of(n.Args[2]))), true
	}
	return term{}, false
}

// isTotal reports whether the normal forms of branches have values even where the branches are not taken,
// so that multiplying them by 0 gives 0.
func (r *ring) isTotal(branches ...*g.Node) bool {
	return !slices.ContainsFunc(g.Order(branches...), func(n *g.Node) bool {
		switch n.Op {
		case op.Pow:
			k := n.Args[1]
			if k.Op == op.Number && k.Value.Sign() > 0 && (k.Value.IsWhole() || r.domain.AlmostEverywhere) {
				return false
			}
		case op.Log, op.Log2, op.Log10:
		case op.Log1p, op.Tan, op.Asin, op.Acos, op.Acosh, op.Atanh, op.Gamma, op.Lgamma, op.Polygamma,
			op.Inv, op.Solve, op.LogDet:
			return !r.domain.AlmostEverywhere || !isSmooth(n.Args...)
		default:
			return false
		}
		base := r.of(n.Args[0])
		return r.signsOfTerm(base) != Positive && !r.isSeldomZero(base)
	})
}

func (r *ring) not(condition term) term { return r.sub(integer(1), condition) }

func (r *ring) isNonZero(t term) term { return r.pow(r.sign(t), 2*whole) }

func (r *ring) isPositive(t term) term { return r.mul(oneOver(2), r.add(r.isNonZero(t), r.sign(t))) }

func (r *ring) truth(n *g.Node) term {
	if n.Op.IsCondition() {
		return r.of(n)
	}
	return r.isNonZero(r.of(n))
}

// signByCases returns the sign of a polynomial in a sign s by trying both values of s.
func (r *ring) signByCases(a *atom) (term, bool) {
	if a.kind != sumAtom {
		return term{}, false
	}
	atoms := a.value.atoms()
	i := slices.IndexFunc(atoms, func(b *atom) bool { return b.threshold != nil })
	if i < 0 {
		return term{}, false
	}
	s := atoms[i]
	var cases []term
	for _, value := range []term{integer(1), integer(-1)} {
		terms := slices.Clone(a.value)
		for k, t := range terms {
			if t.m.degreeIn(s) != 0 {
				terms[k] = t.over(s.term()).times(value)
			}
		}
		holds := r.mul(oneOver(2), r.add(integer(1), s.term().times(value)))
		cases = append(cases, r.mul(holds, r.sign(r.add(terms...))))
	}
	return r.add(cases...), true
}

// threshold says that a sign is that of u - at, for the u that has this ID.
type threshold struct {
	u  g.ID
	at *big.Rat
}

func (r *ring) thresholdOf(a *atom) *threshold {
	if a.kind != sumAtom || len(a.value[len(a.value)-1].m) > 0 {
		return &threshold{a.node.ID, new(big.Rat)}
	}
	last := len(a.value) - 1
	content, rest := a.value[:last].primitive()
	u := r.writeSum(r.times(rest, poly{content.m.term()}))
	return &threshold{u.ID, new(big.Rat).Quo(a.value[last].neg().c, content.c)}
}

// orderSigns removes each product of sign(u - a) and sign(u - b) from t. If a < b
// the first cannot be -1 while the second is 1, so their product is 1 - first + second.
func (r *ring) orderSigns(t term) poly {
	for _, low := range t.m {
		for i := 0; low.threshold != nil && i < len(t.m) && !r.failed; i++ {
			high := t.m[i]
			if a, b := low.threshold, high.threshold; b != nil && a.u == b.u && a.at.Cmp(b.at) < 0 {
				rest := t.over(low.term()).over(high.term())
				r.spend(len(t.m))
				return r.expand(rest, rest.times(low.term()).neg(), rest.times(high.term()))
			}
		}
	}
	return poly{t}
}
