package gradcheck

import (
	"math"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// wrongEntries returns the entries of an array of known size that are wrong at some point.
func (q *inquiry) wrongEntries() []int {
	var wrong []int
	for k := 0; len(q.sizes) == 0 && k < q.truth.Shape.Len(); k++ {
		for i, missing := range q.missing {
			if k < len(missing) && math.Abs(missing[k]) > unclearSlacks*q.floor[i] {
				wrong = append(wrong, k)
				break
			}
		}
	}
	return wrong
}

// byEntry explains an array entry by entry, if it was written so or some of its entries are right.
func (q *inquiry) byEntry() []slip {
	const mostShown, entryLimit = 3, 20_000
	wrong := q.wrongEntries()
	isListed := q.claim != nil && q.claim.Op == op.Scatter && q.claim.IsListOfScalars()
	if len(wrong) == 0 || q.truth.Shape.IsScalar() || !isListed && len(wrong) == q.truth.Shape.Len() {
		return nil
	}
	var slips []slip
	if !isListed {
		q.budget.Attempt(guessBudget/2, func() { slips = q.explain() })
		if !slips[0].isVague {
			return slips
		}
	}
	roots := []*g.Node{q.truth}
	if q.claim != nil {
		roots = append(roots, q.claim)
	}
	entries, err := g.Entries(entryLimit, roots...)
	if err != nil || !q.truth.IsExact() { // written out, data would fill the hints with numbers
		entries = make([][]*g.Node, len(roots))
	}
	entry := func(root, k int) *g.Node {
		if entries[root] == nil {
			return g.Item(roots[root], k)
		}
		return entries[root][k]
	}
	slips = nil
	for _, k := range wrong[:min(len(wrong), mostShown)] {
		q.budget.Attempt(guessBudget/2/mostShown, func() { slips = append(slips, q.inEntry(k, wrong, entry)) })
	}
	return slips
}

// inEntry explains entry k, given the entries of the derivative (root 0) and of the claim (root 1).
func (q *inquiry) inEntry(k int, wrong []int, entry func(root, k int) *g.Node) slip {
	one := *q
	one.entry, one.subject, one.truth = k, "it", entry(0, k)
	if q.claim != nil {
		one.claim = entry(1, k)
		one.claimed = q.newScript(one.claim, q.written)
	}
	one.measure()
	name := func(k int) string { return "entry " + format.Subscript(q.truth.Shape, k) }
	for _, other := range wrong[:min(len(wrong), longestList)] {
		if one.isClaim(entry(0, other)) {
			return slip{kind: Swap, text: name(k) + " holds what belongs in " + name(other)}
		}
	}
	s := one.firstOf(one.wholeFactor, one.explain)[0]
	s.text, s.repaired = "in "+name(k)+", "+s.text, nil
	return s
}

// variable returns the unknown that the derivative in question is by, or its entry.
func (q *inquiry) variable() *g.Node {
	if v := q.pt.variable; q.entry != whole && !v.Shape.IsScalar() {
		return g.Item(v, q.entry%v.Shape.Len())
	}
	return q.pt.variable
}
