package algebra

import (
	"context"
	"math/big"
	"slices"

	"gdsh/internal/base/budget"
	g "gdsh/internal/ir/graph"
)

// depth is how much of a formula a ring looks into. What it does not open is an atom.
type depth int

const (
	surface        depth = iota // sums, products and constant powers
	structural                  // and matrix products, sums over entries, abs, max and conditions
	transcendental              // and exponentials, logarithms and sines
)

type kind uint8

const (
	opaqueAtom    kind = iota
	sumAtom            // the polynomial value
	primeAtom          // a whole number under a root
	signAtom           // sign(arg)
	magnitudeAtom      // abs(arg) under a root
	expAtom            // exp(arg)
	logAtom            // log(abs(arg))
	eyeAtom
	productAtom // a matrix product
	inverseAtom // inv(arg)
)

type atom struct {
	index int // the order of creation
	kind  kind
	node  *g.Node
	arg   term

	// The relation atom^degree = value, if degree is not 0. The value has no younger atom.
	degree exponent
	value  poly

	hasSwitch bool       // it is a sign or an identity matrix, or a polynomial in one
	threshold *threshold // of a sign that is never 0
	product   *product   // of a productAtom
	flipped   *term      // the transpose, once known

	signs  Signs
	judged bool // signs has taken in all that is known
}

type atomKey struct {
	kind kind
	id   g.ID
}

// ring holds the atoms of one computation. Once it has failed, its results mean nothing.
type ring struct {
	domain Domain
	depth  depth
	budget *budget.Budget
	failed bool

	atoms   map[atomKey]*atom
	forms   map[g.ID]term
	guarded monomial      // the factors of the guards, in no order
	aliases map[g.ID]term // polynomials and sums over entries that are known by another form

	angles       map[g.ID]*big.Rat // for each monomial, the multiple of it in which sines are written
	anglesShrank bool

	keepRounded bool // rounded numbers are atoms, so that they do not come out as long fractions
	decimals    bool // numbers are written with a point where they can be
}

func newRing(ctx context.Context, domain Domain, depth depth, roots ...*g.Node) *ring {
	r := &ring{
		domain: domain, depth: depth, budget: budget.New(ctx, proofBudget),
		atoms: map[atomKey]*atom{}, forms: map[g.ID]term{}, aliases: map[g.ID]term{}, angles: map[g.ID]*big.Rat{},
	}
	for _, v := range g.Vars(roots...) {
		r.opaque(v) // results keep the order in which the unknowns were written
	}
	r.assumeGuards()
	return r
}

// spend takes work from the budget and reports whether the computation may go on.
func (r *ring) spend(work int) bool {
	r.failed = !r.budget.Spend(work+1) || r.failed
	return !r.failed
}

// attempt runs a step on a part of the budget and reports whether it finished. If not, the ring stays usable.
func (r *ring) attempt(work int, step func()) bool {
	if r.failed {
		return false
	}
	finished := r.budget.Attempt(work, step) && !r.failed
	r.failed = r.budget.Err() != nil
	return finished
}

// fail gives the computation up.
func (r *ring) fail() term {
	r.failed = true
	return integer(1)
}

// intern returns the ring's atom for a.
func (r *ring) intern(a atom) *atom {
	key := atomKey{a.kind, a.node.ID}
	if known := r.atoms[key]; known != nil {
		return known
	}
	a.index, a.signs = len(r.atoms), AnySign
	a.hasSwitch = a.kind == signAtom || a.kind == eyeAtom ||
		a.kind == sumAtom && slices.ContainsFunc(a.value.atoms(), func(b *atom) bool { return b.hasSwitch })
	if !r.failed {
		r.atoms[key] = &a
	}
	return &a
}

func (r *ring) mul(factors ...term) term {
	product := factors[0]
	for _, f := range factors[1:] {
		if !r.spend(poly{product, f}.weight()) {
			return integer(1)
		}
		product = product.times(f)
	}
	return r.settle(product)
}

func (r *ring) div(a, b term) term { return r.mul(a, r.pow(b, -whole)) }

// settle applies the relations that keep a term a term.
func (r *ring) settle(t term) term {
	if t.isZero() {
		return term{c: t.c}
	}
	for _, p := range t.m {
		switch {
		case p.k > maxExponent || p.k < -maxExponent:
			return r.fail()
		case p.kind == signAtom && p.k < 0:
			return r.mul(t, p.to(-2*p.k))
		case p.kind == signAtom && p.k == 2*whole && t.m.degreeIn(p.arg.m[0].atom) != 0:
			return r.mul(t, p.to(-p.k))
		case len(p.value) == 1 && (p.k < 0 || p.k >= p.degree):
			count := (p.k - (p.k%p.degree+p.degree)%p.degree) / p.degree
			return r.mul(t.over(p.to(count*p.degree)), r.pow(p.value[0], count*whole))
		}
	}
	return t
}

// pow returns t^k for a whole k, and abs(t)^k otherwise.
func (r *ring) pow(t term, k exponent) term {
	switch {
	case k == 0 || r.failed:
		return integer(1)
	case t.isZero() && k < 0:
		return r.fail()
	case t.isZero() || k == whole:
		return t
	case k%whole != 0:
		return r.magnitudeTo(r.factorise(t), k)
	}
	count := max(k, -k) / whole
	if !r.spend(int(count) * (t.c.Num().BitLen() + t.c.Denom().BitLen() - 2) / 8) {
		return integer(1)
	}
	raise := func(x *big.Int) *big.Int { return new(big.Int).Exp(x, big.NewInt(int64(count)), nil) }
	result := term{new(big.Rat).SetFrac(raise(t.c.Num()), raise(t.c.Denom())), slices.Clone(t.m)}
	if k < 0 {
		result.c.Inv(result.c)
	}
	for i, p := range t.m {
		if max(p.k, -p.k) > maxExponent/count {
			return r.fail()
		}
		result.m[i].k = p.k * (k / whole)
	}
	return r.settle(result)
}

func (r *ring) sub(a, b term) term { return r.add(a, b.neg()) }

// add takes out what the terms share, multiplies out the rest, and cancels it against the denominator.
func (r *ring) add(terms ...term) term {
	terms = collect(slices.Clone(terms))
	switch {
	case len(terms) == 0:
		return integer(0)
	case len(terms) == 1 || !r.spend(poly(terms).weight()):
		return terms[0]
	}
	_, common := commonMonomial(terms).split(power.canAnnul)
	for i, t := range terms {
		terms[i].m = t.m.over(common)
	}
	sum := r.expand(terms...)
	for _, p := range common {
		for k := p.k; k < 0 && p.kind == sumAtom; k += whole {
			var quotient poly
			if !r.attempt(factorBudget, func() { quotient = r.quotient(sum, p.value) }) || quotient == nil {
				break
			}
			sum, common = quotient, common.times(p.term().m)
		}
	}
	return r.mul(common.term(), r.termOf(sum))
}

// canAnnul reports whether p times something other than 0 can be 0, as (1 + sign(x))*(1 - sign(x)) is.
// Such a factor is multiplied out, since taking it outside a sum would hide that.
func (p power) canAnnul() bool { return p.k > 0 && p.hasSwitch }

func (p power) isReducible() bool { return p.degree != 0 && p.k >= p.degree }

// expand returns the sum of terms with every relation applied, and so with all brackets multiplied out.
func (r *ring) expand(terms ...term) poly {
	var expanded []term
	for _, t := range terms {
		if !slices.ContainsFunc(t.m, power.isReducible) || r.failed {
			expanded = append(expanded, r.orderSigns(r.settle(t))...)
			continue
		}
		// Whole products are formed before looking at their terms, so that like terms merge early.
		reducible, rest := t.m.split(power.isReducible)
		product := poly{{t.c, rest}}
		for _, p := range reducible {
			product = r.times(product, poly{p.to(p.k % p.degree)})
			for count := p.k / p.degree; count > 0 && !r.failed; count-- {
				product = r.times(product, p.value)
			}
		}
		expanded = append(expanded, r.expand(product...)...)
	}
	return collect(expanded)
}

// termOf returns a polynomial as a term, with an atom for what is left beside its common factor.
func (r *ring) termOf(p poly) term {
	if len(p) == 0 {
		return integer(0)
	}
	if len(p) == 1 || !r.spend(4*p.weight()) {
		return r.settle(p[0])
	}
	content, rest := p.primitive()
	node := r.writeSum(rest)
	if alias, known := r.aliases[node.ID]; known {
		return r.mul(content, alias)
	}
	return r.mul(content, r.intern(atom{kind: sumAtom, node: node, degree: whole, value: rest}).term())
}

// spread returns t as a sum of terms with no bracket above the line, each reduced by its
// denominator as in partial fractions. Linear operations then see the same terms however t was grouped.
func (r *ring) spread(t term) poly {
	var spread []term
	below, rest := t.m.split(power.isBelow)
	numerator := r.expand(term{t.c, rest})
	for _, p := range slices.Clone(below) {
		for k := p.k; k <= -whole && p.kind == sumAtom && len(numerator) > 0 && !r.failed; k += whole {
			quotient, remainder := r.divide(numerator, p.value, false)
			spread = append(spread, r.times(remainder, poly{below.term()})...)
			numerator, below = quotient, below.times(p.term().m)
		}
	}
	spread = append(spread, r.times(numerator, poly{below.term()})...)
	for i, each := range spread {
		spread[i] = r.settle(each)
	}
	return collect(spread)
}
