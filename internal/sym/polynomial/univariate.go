package polynomial

import (
	"math/big"
	"slices"
)

// univariate holds whole coefficients, from the constant up to one that is not 0.
type univariate []*big.Int

// integral returns a positive multiple of a polynomial, with whole coefficients that share no factor.
func integral(coefficients []*big.Rat) univariate {
	common := big.NewInt(1)
	for _, c := range coefficients {
		shared := new(big.Int).GCD(nil, nil, common, c.Denom())
		common.Mul(common, shared.Quo(c.Denom(), shared))
	}
	p := make(univariate, len(coefficients))
	for i, c := range coefficients {
		p[i] = new(big.Int).Quo(common, c.Denom())
		p[i].Mul(p[i], c.Num())
	}
	return p.primitive()
}

// primitive drops leading zeros and divides by the common factor, in place.
func (p univariate) primitive() univariate {
	for len(p) > 0 && p[len(p)-1].Sign() == 0 {
		p = p[:len(p)-1]
	}
	content := new(big.Int)
	for _, c := range p {
		content.GCD(nil, nil, content, c)
	}
	for _, c := range p {
		c.Quo(c, content)
	}
	return p
}

func (p univariate) mapped(f func(i int, to, c *big.Int) *big.Int) univariate {
	result := make(univariate, len(p))
	for i, c := range p {
		result[i] = f(i, new(big.Int), c)
	}
	return result
}

func (p univariate) clone() univariate {
	return p.mapped(func(_ int, to, c *big.Int) *big.Int { return to.Set(c) })
}

func (p univariate) derivative() univariate {
	return p[1:].mapped(func(i int, to, c *big.Int) *big.Int { return to.Mul(c, big.NewInt(int64(i+1))) })
}

// divide returns the quotient and the remainder of a multiple of p by d.
func (a arithmetic) divide(p, d univariate) (quotient, remainder univariate) {
	lead, product := d[len(d)-1], new(big.Int)
	p = p.clone()
	for len(p) >= len(d) && a.Spend(len(p)*(1+len(lead.Bits())*len(p[len(p)-1].Bits())/32)) {
		top := p[len(p)-1]
		p = p[:len(p)-1]
		for _, c := range slices.Concat(p, quotient) {
			c.Mul(c, lead)
		}
		for i, c := range p[len(p)+1-len(d):] {
			c.Sub(c, product.Mul(top, d[i]))
		}
		quotient = slices.Insert(quotient, 0, top)
	}
	return quotient.primitive(), p.primitive()
}

func (a arithmetic) gcd(p, q univariate) univariate {
	if areCoprime(p, q) {
		return univariate{big.NewInt(1)}
	}
	for len(q) > 0 && !a.failed() {
		_, remainder := a.divide(p, q)
		p, q = q, remainder
	}
	return p
}

// areCoprime runs Euclid's algorithm modulo a prime, where it is quick. A common factor would show there too.
func areCoprime(p, q univariate) bool {
	const prime = 1<<31 - 1
	residues := func(p univariate) []int64 {
		r := make([]int64, len(p))
		for i, c := range p {
			r[i] = new(big.Int).Mod(c, big.NewInt(prime)).Int64()
		}
		return r
	}
	u, v := residues(p), residues(q)
	if u[len(u)-1] == 0 {
		return false
	}
	for len(v) > 0 {
		switch lead, top := v[len(v)-1], len(u)-1; {
		case lead == 0:
			v = v[:len(v)-1]
		case len(u) < len(v):
			u, v = v, u
		default:
			for i := range top {
				u[i] = u[i] * lead % prime
				if k := i - (len(u) - len(v)); k >= 0 {
					u[i] = (u[i] - u[top]*v[k]) % prime
				}
			}
			u = u[:top]
		}
	}
	return len(u) == 1
}

func (a arithmetic) withoutRepeats(p univariate) univariate {
	if len(p) < 2 {
		return p
	}
	quotient, _ := a.divide(p, a.gcd(p, p.derivative()))
	return quotient
}

// at returns p(x/2^shift) times 2^(shift*degree).
func (a arithmetic) at(p univariate, x *big.Int, shift uint) *big.Int {
	sum, scaled := new(big.Int), new(big.Int)
	for i, c := range slices.Backward(p) {
		sum.Mul(sum, x).Add(sum, scaled.Lsh(c, shift*uint(len(p)-1-i)))
	}
	a.Spend(1 + len(p)*(16+len(sum.Bits())*len(x.Bits()))/64)
	return sum
}

// realRoot is the only root of its polynomial strictly between lo/2^shift and (lo+1)/2^shift, or else the former.
type realRoot struct {
	lo      *big.Int
	shift   uint
	isExact bool
}

// signAfter returns the sign of p, which has no repeated root, just above x/2^shift.
func (a arithmetic) signAfter(p univariate, x *big.Int, shift uint) int {
	if sign := a.at(p, x, shift).Sign(); sign != 0 {
		return sign
	}
	return a.at(p.derivative(), x, shift).Sign()
}

// refine halves the interval of a root of f so many times.
func (a arithmetic) refine(f univariate, t *realRoot, bits int) {
	below := a.signAfter(f, t.lo, t.shift)
	for i := 0; i < bits && !t.isExact; i++ {
		t.lo.Lsh(t.lo, 1)
		t.shift++
		middle := new(big.Int).Add(t.lo, big.NewInt(1))
		if sign := a.at(f, middle, t.shift).Sign(); sign != -below {
			t.lo, t.isExact = middle, sign == 0
		}
	}
}

// isRootOf reports whether a divisor of the polynomial of t is 0 at t, so that it changes its sign there.
func (a arithmetic) isRootOf(divisor univariate, t *realRoot) bool {
	hi := new(big.Int).Add(t.lo, big.NewInt(1))
	beforeHi := a.at(divisor, hi, t.shift).Sign()
	if beforeHi == 0 {
		beforeHi = -a.signAfter(divisor, hi, t.shift)
	}
	return a.signAfter(divisor, t.lo, t.shift) != beforeHi
}

// isolate returns the real roots of f, which has no repeated one, by bisection and Descartes's rule of signs
// (Collins and Akritas, 1976).
func (a arithmetic) isolate(f univariate) []*realRoot {
	degree, size := len(f)-1, 0 // all roots are under 2^size, by Fujiwara's bound
	for i, c := range f[:degree] {
		size = max(size, (c.BitLen()-f[degree].BitLen()+1)/(degree-i)+2)
	}
	var roots []*realRoot
	// p on 0..1 is f on lo..lo+1 in units of 2^-shift.
	var search func(p univariate, lo *big.Int, shift int)
	search = func(p univariate, lo *big.Int, shift int) {
		if p[0].Sign() == 0 {
			exact := &realRoot{new(big.Int).Lsh(lo, uint(max(-shift, 0))), uint(max(shift, 0)), true}
			roots, p = append(roots, exact), p[1:]
		}
		reversed := slices.Clone(p)
		slices.Reverse(reversed)
		switch changes := a.shifted(reversed).signChanges(); {
		case changes == 0 || a.failed():
		case changes == 1 && shift >= 0:
			roots = append(roots, &realRoot{lo: lo, shift: uint(shift)})
		default:
			left := p.mapped(func(i int, to, c *big.Int) *big.Int { return to.Lsh(c, uint(len(p)-1-i)) })
			twice := new(big.Int).Lsh(lo, 1)
			next := new(big.Int).Add(twice, big.NewInt(1))
			search(left, twice, shift+1)
			search(a.shifted(left), next, shift+1)
		}
	}
	above := f.mapped(func(i int, to, c *big.Int) *big.Int { return to.Lsh(c, uint(size*i)) })
	search(a.shifted(above.mirrored()).mirrored(), big.NewInt(-1), -size)
	search(above, new(big.Int), -size)
	return roots
}

// mirrored returns p(-x).
func (p univariate) mirrored() univariate {
	return p.mapped(func(i int, to, c *big.Int) *big.Int { return to.Mul(c, big.NewInt(int64(1-i%2*2))) })
}

// shifted returns p(x + 1).
func (a arithmetic) shifted(p univariate) univariate {
	p = p.clone()
	for i := range p {
		for j := len(p) - 2; j >= i; j-- {
			p[j].Add(p[j], p[j+1])
		}
	}
	a.Spend(len(p) + len(p)*len(p)*(16+len(p[0].Bits()))/256)
	return p
}

func (p univariate) signChanges() (changes int) {
	last := 0
	for _, c := range p {
		if c.Sign()*last < 0 {
			changes++
		}
		if c.Sign() != 0 {
			last = c.Sign()
		}
	}
	return changes
}
