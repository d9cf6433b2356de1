// Package algebra proves formulas equal and rewrites them, in exact arithmetic.
//
// A formula is brought to a rational number times powers of atoms. An atom is an
// unknown, a function that no identity opens, a matrix product, or a polynomial
// in earlier atoms. Products therefore stay factored; a sum takes out what its
// terms share and multiplies out the rest. An atom may have a relation, such as
// cos² = 1 - sin², that keeps its powers low. Every step holds wherever the
// formula is defined, so a result of 0 is a proof. Any other result proves nothing.
package algebra

import (
	"context"
	"slices"

	g "gdsh/internal/ir/graph"
)

// Signs is a set of signs.
type Signs uint8

// The signs, to be joined with |.
const (
	Negative Signs = 1 << iota
	Zero
	Positive

	AnySign = Negative | Zero | Positive
)

// Domain says where a statement must hold. The zero value is wherever the formulas are defined.
type Domain struct {
	// Guards hold throughout the domain.
	Guards []g.Guard
	// Signs, if set, returns the signs that the entries of a formula may take in the domain.
	Signs func(*g.Node) Signs
	// AlmostEverywhere leaves out kinks and other sets of no volume, so that sign(x)^2 is 1.
	AlmostEverywhere bool
}

const (
	// proofBudget is the work of one attempt at a proof, in products of two terms: some tens of milliseconds.
	proofBudget = 150_000
	// entryLimit is the largest formula of arrays that is also tried entry by entry.
	entryLimit = 3000
)

// IsZero reports whether n is proved to be 0 wherever it is defined in d. False means not known.
func (d Domain) IsZero(ctx context.Context, n *g.Node) bool {
	if n.IsZero() || d.allZero(ctx, n) {
		return true
	}
	if !n.HasArray() {
		return false
	}
	entries, err := g.Entries(entryLimit, n)
	return err == nil && d.allZero(ctx, entries[0]...)
}

// Equal reports whether a and b, of one shape, are proved equal wherever both are defined in d.
func (d Domain) Equal(ctx context.Context, a, b *g.Node) bool {
	return a.Same(b) || d.IsZero(ctx, g.Sub(a, b))
}

func (d Domain) allZero(ctx context.Context, nodes ...*g.Node) bool {
	return slices.ContainsFunc([]depth{structural, transcendental}, func(depth depth) bool {
		r := newRing(ctx, d, depth, nodes...)
		return !slices.ContainsFunc(nodes, func(n *g.Node) bool { return !r.vanishes(r.normal(n)) })
	})
}

// vanishes reports whether t is 0, perhaps only once its factors with signs in them are multiplied out.
func (r *ring) vanishes(t term) bool {
	switches, rest := t.m.split(power.canAnnul)
	terms := r.expand(term{t.c, switches})
	for i, each := range terms {
		terms[i] = r.mul(each, rest.term())
	}
	return len(collect(terms)) == 0 && !r.failed
}

// Implies reports whether a guard is proved to hold wherever its argument is defined in d.
func (d Domain) Implies(ctx context.Context, guard g.Guard) bool {
	allowed := SignsFor(guard.Need)
	return slices.ContainsFunc([]depth{surface, transcendental}, func(depth depth) bool {
		r := newRing(ctx, d, depth, guard.Arg)
		t := r.factorise(r.normal(guard.Arg))
		signs := r.signsOfTerm(t)
		if r.isSeldomZero(t) {
			signs &^= Zero
		}
		return signs&^allowed == 0 && !r.failed
	})
}

// Fraction is a formula over one denominator. Both parts are products, with common factors
// cancelled and repeated ones pulled out; the denominator is not 0 where the formula is defined.
// Either may have a smaller shape than the formula, to which it broadcasts.
type Fraction struct{ Numerator, Denominator *g.Node }

// Fractions returns n as a fraction in up to two ways: with its functions as they are, and with
// them opened by every known identity (sigmoid and cosh as exponentials, one angle for all sines).
// A way that takes too much work is left out.
func (d Domain) Fractions(ctx context.Context, n *g.Node) []Fraction {
	var fractions []Fraction
	for _, depth := range []depth{surface, transcendental} {
		r := newRing(ctx, d, depth, n)
		t := r.factorise(r.normal(n))
		if r.failed {
			continue
		}
		above, below := t.fraction()
		f := Fraction{r.write(above), r.write(below)}
		if len(fractions) == 0 || !f.Numerator.Same(fractions[0].Numerator) {
			fractions = append(fractions, f)
		}
	}
	return fractions
}

// Unsettled returns the guards that neither d nor the others among them are proved to imply.
// Each has its argument simplified, and a product that must not be 0 is split into its factors.
func (d Domain) Unsettled(ctx context.Context, guards []g.Guard) []g.Guard {
	var open []g.Guard
	for _, guard := range guards {
		args := []*g.Node{guard.Arg}
		if guard.Need == g.NeedPresent || !guard.Arg.HasVar() {
			continue
		}
		if guard.Need == g.NeedNonZero && guard.Arg.Shape.IsScalar() {
			if factors := d.Factors(ctx, false, guard.Arg); factors != nil {
				args = factors[0]
			}
		}
		for _, arg := range args {
			if simpler, err := d.Simplify(ctx, arg); err == nil && !arg.HasArray() {
				arg = simpler
			}
			open = append(open, g.Guard{Need: guard.Need, Arg: arg, When: guard.When})
		}
	}
	for i, guard := range open {
		excludesZero := func(other g.Guard) bool {
			return other.Need == g.NeedNonZero && other.When == nil &&
				(other.Arg.Same(guard.Arg) || other.Arg.Same(g.Opposite(guard.Arg)))
		}
		if guard.Need == g.NeedNonNegative && slices.ContainsFunc(open, excludesZero) {
			open[i].Need = g.NeedPositive
		}
	}
	for i := len(open) - 1; i >= 0; i-- {
		guard, others := open[i], slices.Concat(open[:i], open[i+1:])
		known := d
		known.Guards = slices.Concat(d.Guards, others)
		isStated := func(other g.Guard) bool {
			return other.Arg.Same(guard.Arg) && SignsFor(other.Need)&^SignsFor(guard.Need) == 0 &&
				(other.When == nil || guard.When != nil && other.When.Same(guard.When))
		}
		if slices.ContainsFunc(known.Guards, isStated) || known.Implies(ctx, guard) {
			open = others
		}
	}
	return open
}
