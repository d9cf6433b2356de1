package algebra

import (
	"math/big"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// SignsFor returns the signs that meet a need.
func SignsFor(need g.Need) Signs {
	switch need {
	case g.NeedPositive:
		return Positive
	case g.NeedNonNegative:
		return Positive | Zero
	case g.NeedNonZero:
		return Positive | Negative
	}
	return AnySign
}

// times returns the signs of a product.
func (s Signs) times(t Signs) Signs {
	product := (s | t) & Zero
	if s&t&^Zero != 0 {
		product |= Positive
	}
	if s&Positive != 0 && t&Negative != 0 || s&Negative != 0 && t&Positive != 0 {
		product |= Negative
	}
	return product
}

// plus returns the signs of a sum.
func (s Signs) plus(t Signs) Signs {
	if (s|t)&^Zero == Positive|Negative {
		return AnySign
	}
	return (s|t)&^Zero | s&t&Zero
}

// assumeGuards learns the signs of atoms from the guards that apply everywhere.
func (r *ring) assumeGuards() {
	r.attempt(proofBudget/4, func() {
		// A second round lets x > 0 tell the sign of y in an earlier x*y > 0.
		for _, guard := range slices.Repeat(r.domain.Guards, 2) {
			if r.alwaysApplies(guard) && guard.Need != g.NeedPresent {
				if t := r.factorise(r.of(guard.Arg)); !r.failed {
					r.assume(t, SignsFor(guard.Need))
				}
			}
		}
	})
	clear(r.forms)
	for _, a := range r.atoms {
		a.judged = false
	}
}

// alwaysApplies also accepts the guard on the base of a power, which lapses only where the exponent is whole.
func (r *ring) alwaysApplies(guard g.Guard) bool {
	when := guard.When
	return when == nil ||
		when.Op == op.NotEqual && when.Args[0].Same(g.Apply(op.Floor, when.Args[1])) && r.isSeldomWhole(when.Args[1])
}

func (r *ring) isSeldomWhole(n *g.Node) bool {
	if r.domain.AlmostEverywhere && n.HasVar() && !n.HasArray() && isSmooth(n) {
		return len(r.of(n).m) > 0
	}
	t := r.of(n)
	return len(t.m) == 0 && !t.c.IsInt()
}

func (r *ring) assume(t term, signs Signs) {
	const mostGuarded = 16
	if len(r.guarded) < mostGuarded {
		r.guarded = append(r.guarded, t.m...)
	}
	for _, p := range t.m {
		if signs&Zero == 0 || p.k < 0 {
			p.signs &^= Zero
		}
	}
	for _, p := range t.m {
		others := r.signsOfTerm(t.over(p.to(p.k)))
		if p.k%whole == 0 && !p.k.isEven() && (others == Positive || others == Negative) {
			p.signs &= signs.times(others)
		}
	}
}

func (r *ring) signsOfTerm(t term) Signs {
	signs := Signs(1) << (t.c.Sign() + 1)
	for _, p := range t.m {
		own := r.signsOf(p.atom)
		if p.k < 0 {
			own &^= Zero
		}
		if p.k%whole != 0 || p.k.isEven() {
			own = own&Zero | Positive
		}
		signs = signs.times(own)
	}
	return signs
}

func (r *ring) signsOf(a *atom) Signs {
	if a.judged {
		return a.signs
	}
	a.judged = true
	switch {
	case a.node.IsPositive():
		a.signs = Positive
		return a.signs
	case a.node.IsNonNegative():
		a.signs &^= Negative
	}
	switch a.kind {
	case sumAtom:
		sum := Zero
		for _, t := range a.value {
			sum = sum.plus(r.signsOfTerm(t))
		}
		a.signs &= sum
	case magnitudeAtom:
		a.signs &= r.signsOfTerm(a.arg)&Zero | Positive
	}
	if r.domain.Signs != nil && a.signs != Positive && a.signs != Negative {
		a.signs &= r.domain.Signs(a.node)
	}
	return a.signs
}

// isSeldomZero reports whether the zeros of t may be left out of a proof, as having no volume.
func (r *ring) isSeldomZero(t term) bool {
	return r.domain.AlmostEverywhere && !t.isZero() && !slices.ContainsFunc(t.m, func(p power) bool {
		switch {
		case r.signsOf(p.atom)&Zero == 0:
			return false
		case p.kind == signAtom || p.kind == magnitudeAtom:
			return !r.isSeldomZero(p.arg)
		case p.kind == sumAtom && hasOwnUnknown(p.value):
			return false
		}
		// An array such as A - A.T can be smooth and still have entries that are always 0.
		return !p.node.HasVar() || !isSmooth(p.node) || p.kind == sumAtom && p.node.HasArray()
	})
}

// hasOwnUnknown reports whether a smooth term of p has an unknown that the others lack, and so can move p off 0.
func hasOwnUnknown(p poly) bool {
	uses := map[g.ID]int{}
	unknowns := make([][]*g.Node, len(p))
	for i, t := range p {
		var nodes []*g.Node
		for _, each := range t.m {
			nodes = append(nodes, each.node)
		}
		for _, v := range g.Vars(nodes...) {
			uses[v.ID]++
		}
		if isSmooth(nodes...) {
			unknowns[i] = g.Vars(nodes...)
		}
	}
	return slices.ContainsFunc(slices.Concat(unknowns...), func(v *g.Node) bool { return uses[v.ID] == 1 })
}

// isSmooth reports whether formulas are free of all that can be constant on one part of space and not on another.
func isSmooth(nodes ...*g.Node) bool {
	return !slices.ContainsFunc(g.Order(nodes...), func(n *g.Node) bool {
		switch n.Op {
		case op.Data, op.Size, op.Diag, op.Scatter:
			return true
		case op.Pow:
			k := n.Args[1]
			return (k.Op != op.Number || !k.Value.IsWhole()) && !n.Args[0].IsPositive() && n.Args[0].Op != op.Var
		}
		return !n.Op.IsSmooth() || n.Op.Traits().Domain.Closed // asin(sin(x)) has kinks
	})
}

func (r *ring) sign(t term) term {
	sign := integer(int64(t.c.Sign()))
	for _, p := range t.m {
		own := r.signOfAtom(p.atom)
		if p.k.isEven() {
			own = r.mul(own, own)
		}
		sign = r.mul(sign, own)
	}
	return sign
}

func (r *ring) signOfAtom(a *atom) term {
	signs, seldomZero := r.signsOf(a), r.isSeldomZero(a.term())
	if seldomZero {
		signs &^= Zero
	}
	switch {
	case signs == Positive:
		return integer(1)
	case signs == Negative:
		return integer(-1)
	case a.kind == signAtom || a.kind == eyeAtom:
		return a.term()
	case a.kind == magnitudeAtom:
		return r.pow(r.sign(a.arg), 2*whole)
	}
	if byCases, ok := r.signByCases(a); ok {
		return byCases
	}
	sign := r.intern(atom{kind: signAtom, node: g.Apply(op.Sign, a.node), arg: a.term()})
	sign.degree, sign.value = 3*whole, (poly{sign.term()})
	if signs&Zero == 0 {
		sign.degree, sign.value, sign.threshold = 2*whole, poly{integer(1)}, r.thresholdOf(a)
	}
	return sign.term()
}

// magnitudeTo returns abs(t)^k.
func (r *ring) magnitudeTo(t term, k exponent) term {
	if t.isZero() {
		return r.pow(t, k)
	}
	product := integer(1)
	for _, p := range slices.Concat(r.primes(t.c), t.m) {
		raised, ok := exponentOf(new(big.Rat).Mul(p.k.rat(), k.rat()))
		if !ok {
			return r.fail()
		}
		product = r.mul(product, r.magnitudeOfAtom(p.atom, raised))
	}
	return product
}

func (r *ring) magnitudeOfAtom(a *atom, k exponent) term {
	signs, node := r.signsOf(a), g.Apply(op.Abs, a.node)
	switch {
	case signs&Negative == 0 || k.isEven():
		return a.to(k)
	case a.kind == signAtom:
		return a.to(2 * whole)
	case signs&Positive == 0:
		node = g.Neg(a.node)
		if a.kind == sumAtom {
			node = r.writeSum(a.value.negated())
		}
	}
	value := poly{r.mul(r.signOfAtom(a), a.term())}
	if signs&Positive == 0 {
		value = poly{a.term().neg()}
	}
	return r.intern(atom{kind: magnitudeAtom, node: node, arg: a.term(), degree: whole, value: value}).to(k)
}

// primes returns abs(c) as powers of its small prime factors and of what is left, in no order.
func (r *ring) primes(c *big.Rat) []power {
	const largestTried = 200
	var powers []power
	record := func(p *big.Int, k exponent) {
		value := new(big.Rat).SetInt(p)
		a := r.intern(atom{kind: primeAtom, node: r.writeNumber(value), degree: whole, value: poly{{c: value}}})
		powers = append(powers, power{a, k})
	}
	for i, part := range []*big.Int{c.Num(), c.Denom()} {
		rest, step := new(big.Int).Abs(part), whole*exponent(1-2*i)
		for p := big.NewInt(2); p.Int64() < largestTried && rest.BitLen() > 1; p = big.NewInt(p.Int64() + 1) {
			var k exponent
			for new(big.Int).Mod(rest, p).Sign() == 0 && r.spend(0) {
				rest.Quo(rest, p)
				k += step
			}
			if k != 0 {
				record(p, k)
			}
		}
		if rest.BitLen() > 1 {
			record(rest, step)
		}
	}
	return powers
}
