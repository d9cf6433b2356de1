package algebra

import (
	"math/big"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// function returns o(u) in terms of exponentials, logarithms and sines where it can.
func (r *ring) function(o op.Op, u term) term {
	one, half := integer(1), oneOver(2)
	switch o {
	case op.Exp:
		return r.exp(u)
	case op.Expm1:
		return r.sub(r.exp(u), one)
	case op.Sigmoid:
		return r.div(one, r.add(one, r.exp(u.neg())))
	case op.Softplus:
		return r.log(r.add(one, r.exp(u)))
	case op.Sinh:
		return r.mul(half, r.sub(r.exp(u), r.exp(u.neg())))
	case op.Cosh:
		return r.mul(half, r.add(r.exp(u), r.exp(u.neg())))
	case op.Tanh:
		return r.div(r.function(op.Sinh, u), r.function(op.Cosh, u))
	case op.Log:
		return r.log(u)
	case op.Log2:
		return r.div(r.log(u), r.log(integer(2)))
	case op.Log10:
		return r.div(r.log(u), r.log(integer(10)))
	case op.Log1p:
		return r.log(r.add(one, u))
	case op.Asinh:
		positive := r.add(u, r.pow(r.add(r.mul(u, u), one), whole/2))
		if !r.failed {
			r.assume(positive, Positive)
		}
		return r.log(positive)
	case op.Acosh:
		return r.log(r.add(u, r.pow(r.sub(r.mul(u, u), one), whole/2)))
	case op.Atanh:
		return r.mul(half, r.log(r.div(r.add(one, u), r.sub(one, u))))
	case op.Sin:
		return r.rotation(u).sin
	case op.Cos:
		return r.rotation(u).cos
	case op.Tan:
		turn := r.rotation(u)
		return r.div(turn.sin, turn.cos)
	case op.Acos:
		return r.sub(r.mul(half, r.opaque(g.Pi)), r.function(op.Asin, u))
	case op.Erfc:
		return r.sub(one, r.function(op.Erf, u))
	case op.Erfcx:
		return r.mul(r.exp(r.mul(u, u)), r.function(op.Erfc, u))
	}
	if o.Traits().Parity == op.Odd && u.isNegated() {
		return r.function(o, u.neg()).neg()
	}
	return r.opaque(g.Apply(o, r.canonical(u)))
}

// exp makes an atom of the exponential of each monomial of u.
func (r *ring) exp(u term) term {
	product := integer(1)
	for _, t := range r.spread(u) {
		arg := t.m.term()
		k, ok := exponentOf(t.c)
		if !ok {
			arg, k = term{new(big.Rat).Abs(t.c), t.m}, whole*exponent(t.c.Sign())
		}
		if log := t.m.lone(logAtom); log != nil && ok {
			product = r.mul(product, r.magnitudeTo(log.arg, k))
		} else {
			product = r.mul(product, r.intern(atom{kind: expAtom, node: g.Exp(r.write(arg)), arg: arg}).to(k))
		}
	}
	return product
}

// log returns the logarithm of abs(u) as a sum over its factors.
func (r *ring) log(u term) term {
	if u.isZero() {
		return r.fail()
	}
	u = r.factorise(u)
	var terms []term
	for _, p := range slices.Concat(r.primes(u.c), u.m) {
		terms = append(terms, r.mul(term{c: p.k.rat()}, r.logOfAtom(p.atom)))
	}
	return r.add(terms...)
}

func (r *ring) logOfAtom(a *atom) term {
	switch a.kind {
	case expAtom:
		return a.arg
	case signAtom:
		return integer(0)
	case magnitudeAtom:
		return r.log(a.arg)
	}
	size := r.magnitudeOfAtom(a, whole).m[0].node
	return r.intern(atom{kind: logAtom, node: g.Log(size), arg: a.term()}).term()
}
