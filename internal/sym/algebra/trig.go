package algebra

import (
	"math/big"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// largestMultiple is the largest k for which sin(k*u) is written in terms of sin(u) and cos(u).
const largestMultiple = 24

// rotation is the sine and cosine of one angle.
type rotation struct{ sin, cos term }

func (r *ring) compose(a, b rotation) rotation {
	return rotation{
		sin: r.add(r.mul(a.sin, b.cos), r.mul(a.cos, b.sin)),
		cos: r.sub(r.mul(a.cos, b.cos), r.mul(a.sin, b.sin)),
	}
}

// rotation applies the addition formulas to the terms of an angle, and to multiples of each.
func (r *ring) rotation(angle term) rotation {
	turn := rotation{integer(0), integer(1)}
	for _, t := range r.spread(angle) {
		step, count := r.step(term{new(big.Rat).Abs(t.c), t.m})
		if t.isNegated() {
			step.sin = step.sin.neg()
		}
		for range count {
			turn = r.compose(turn, step)
		}
	}
	return turn
}

// step returns a rotation that, taken count times, turns by an angle of one term with a positive coefficient.
func (r *ring) step(angle term) (step rotation, count int64) {
	base := r.write(angle.m.term())
	if base.Op == op.Pi {
		if twelfths := new(big.Rat).Mul(angle.c, big.NewRat(12, 1)); twelfths.IsInt() {
			return r.twelfthOfPi(), new(big.Int).Mod(twelfths.Num(), big.NewInt(24)).Int64()
		}
	}
	if count, ok := smallMultiple(angle.c, big.NewRat(1, 1)); ok && (base.Op == op.Asin || base.Op == op.Atan) {
		return r.inverseRotation(base), count
	}
	unit := r.unitAngle(base.ID, angle.c)
	count, _ = smallMultiple(angle.c, unit)
	arg := r.write(term{unit, angle.m})
	sin := r.opaque(g.Apply(op.Sin, arg))
	cos := r.opaque(g.Apply(op.Cos, arg))
	if a := cos.m.lone(opaqueAtom); a != nil && a.degree == 0 && sin.m.lone(opaqueAtom) != nil && !r.failed {
		a.degree, a.value = 2*whole, collect([]term{integer(1), sin.times(sin).neg()})
		r.aliases[r.writeSum(a.value.negated()).ID] = a.to(2 * whole).neg()
	}
	return rotation{sin, cos}, count
}

// unitAngle returns a divisor of c that also divides the other multiples of the same base, if a fair one exists.
func (r *ring) unitAngle(base g.ID, c *big.Rat) *big.Rat {
	unit := r.angles[base]
	if unit == nil {
		r.angles[base] = c
		return c
	}
	finer := new(big.Rat).Quo(unit, new(big.Rat).SetInt(new(big.Rat).Quo(c, unit).Denom()))
	_, coversOld := smallMultiple(unit, finer)
	if _, coversNew := smallMultiple(c, finer); !coversOld || !coversNew {
		return c
	}
	r.angles[base], r.anglesShrank = finer, r.anglesShrank || finer.Cmp(unit) != 0
	return finer
}

func smallMultiple(c, unit *big.Rat) (int64, bool) {
	count := new(big.Rat).Quo(c, unit)
	return count.Num().Int64(), count.IsInt() && count.Cmp(big.NewRat(largestMultiple, 1)) <= 0
}

func (r *ring) twelfthOfPi() rotation {
	root6, root2 := r.pow(integer(6), whole/2), r.pow(integer(2), whole/2)
	return rotation{r.mul(oneOver(4), r.sub(root6, root2)), r.mul(oneOver(4), r.add(root6, root2))}
}

// inverseRotation returns the rotation by asin(u) or atan(u).
func (r *ring) inverseRotation(angle *g.Node) rotation {
	u := r.of(angle.Args[0])
	if angle.Op == op.Asin {
		return rotation{u, r.pow(r.sub(integer(1), r.mul(u, u)), whole/2)}
	}
	cos := r.pow(r.add(integer(1), r.mul(u, u)), -whole/2)
	return rotation{r.mul(u, cos), cos}
}
