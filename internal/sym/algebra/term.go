package algebra

import (
	"cmp"
	"math/big"
	"slices"
)

// exponent is a rational in fixed point, so that halves, thirds and short decimals add exactly as integers.
type exponent int64

const (
	whole       exponent = 1 << 6 * 9 * 125 * 7 * 11 * 13
	maxExponent          = whole << 24
)

// exponentOf returns q as an exponent, if it is one.
func exponentOf(q *big.Rat) (exponent, bool) {
	scaled := new(big.Rat).Mul(q, big.NewRat(int64(whole), 1))
	k := exponent(scaled.Num().Int64())
	return k, scaled.IsInt() && scaled.Num().IsInt64() && -maxExponent <= k && k <= maxExponent
}

func (k exponent) rat() *big.Rat { return big.NewRat(int64(k), int64(whole)) }

func (k exponent) isEven() bool { return k%(2*whole) == 0 }

type power struct {
	*atom
	k exponent
}

// monomial is a product of powers of distinct atoms, oldest atom first. It is never changed once made.
type monomial []power

// merge returns the monomial in which each atom has the exponent join(that in m, that in n).
func (m monomial) merge(n monomial, join func(a, b exponent) exponent) monomial {
	merged := make(monomial, 0, len(m)+len(n))
	for len(m) > 0 || len(n) > 0 {
		var p power
		switch {
		case len(n) == 0 || len(m) > 0 && m[0].index < n[0].index:
			p, m = power{m[0].atom, join(m[0].k, 0)}, m[1:]
		case len(m) == 0 || n[0].index < m[0].index:
			p, n = power{n[0].atom, join(0, n[0].k)}, n[1:]
		default:
			p, m, n = power{m[0].atom, join(m[0].k, n[0].k)}, m[1:], n[1:]
		}
		if p.k != 0 {
			merged = append(merged, p)
		}
	}
	return merged
}

func (m monomial) times(n monomial) monomial {
	return m.merge(n, func(a, b exponent) exponent { return a + b })
}

func (m monomial) over(n monomial) monomial {
	return m.merge(n, func(a, b exponent) exponent { return a - b })
}

// compare orders monomials as a dictionary does, by the exponent of the oldest atom first.
func (m monomial) compare(n monomial) int {
	for i := 0; ; i++ {
		switch {
		case i == len(m) && i == len(n):
			return 0
		case i == len(n) || i < len(m) && m[i].index < n[i].index:
			return cmp.Compare(m[i].k, 0)
		case i == len(m) || n[i].index < m[i].index:
			return cmp.Compare(0, n[i].k)
		case m[i].k != n[i].k:
			return cmp.Compare(m[i].k, n[i].k)
		}
	}
}

func (m monomial) degreeIn(a *atom) exponent {
	if i := slices.IndexFunc(m, func(p power) bool { return p.atom == a }); i >= 0 {
		return m[i].k
	}
	return 0
}

// split returns the powers that pick accepts, and the others.
func (m monomial) split(pick func(power) bool) (picked, rest monomial) {
	for _, p := range m {
		if pick(p) {
			picked = append(picked, p)
		} else {
			rest = append(rest, p)
		}
	}
	return picked, rest
}

// lone returns the atom that m consists of, if it is of the given kind, and nil otherwise.
func (m monomial) lone(kind kind) *atom {
	if len(m) == 1 && m[0].k == whole && m[0].kind == kind {
		return m[0].atom
	}
	return nil
}

func (p power) isBelow() bool { return p.k < 0 }

// term is a number times a monomial: the normal form of a formula.
// An atom with a negative exponent is not 0, and one with a fractional exponent is not negative.
type term struct {
	c *big.Rat
	m monomial
}

func integer(k int64) term { return term{c: big.NewRat(k, 1)} }

func oneOver(k int64) term { return term{c: big.NewRat(1, k)} }

func (m monomial) term() term { return term{big.NewRat(1, 1), m} }

func (a *atom) to(k exponent) term {
	if k == 0 {
		return integer(1)
	}
	return monomial{{a, k}}.term()
}

func (a *atom) term() term { return a.to(whole) }

func (t term) isZero() bool { return t.c.Sign() == 0 }

func (t term) isMonic() bool { return t.c.IsInt() && t.c.Num().IsInt64() && t.c.Num().Int64() == 1 }

func (t term) neg() term { return term{new(big.Rat).Neg(t.c), t.m} }

// times multiplies without regard to the relations of atoms.
func (t term) times(u term) term {
	c := new(big.Rat)
	if t.c.IsInt() && u.c.IsInt() {
		c.Num().Mul(t.c.Num(), u.c.Num()) // spares the search for a common divisor
	} else {
		c.Mul(t.c, u.c)
	}
	return term{c, t.m.times(u.m)}
}

func (t term) over(u term) term { return term{new(big.Rat).Quo(t.c, u.c), t.m.over(u.m)} }

// fraction returns the two terms with no negative exponent whose quotient is t.
func (t term) fraction() (above, below term) {
	negative, positive := t.m.split(power.isBelow)
	return term{t.c, positive}, monomial{}.over(negative).term()
}
