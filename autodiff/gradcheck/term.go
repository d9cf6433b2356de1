package gradcheck

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// outerTerm finds a whole term that is dropped or extra.
func (q *inquiry) outerTerm() []slip {
	if slips := q.omission(); slips != nil {
		return slips
	}
	return q.term((*site).isOuterTerm)
}

// innerTerm finds a term that is dropped or extra within brackets.
func (q *inquiry) innerTerm() []slip { return q.term(func(s *site) bool { return !s.isOuterTerm() }) }

func (q *inquiry) term(wanted func(*site) bool) []slip {
	within := func(s *site, word string) string {
		if s.isOuterTerm() {
			return ""
		}
		return word + brief(s.parent.node)
	}
	for _, s := range q.claimSites() {
		if s.isUnder(op.Add) && wanted(s) && q.isRepair(s.put(g.Zero)) {
			return found(Term, s.put(g.Zero), "the term %s does not belong%s", brief(s.node), within(s, " in "))
		}
	}
	for _, s := range sitesOf(q.truth) {
		if s.isUnder(op.Add) && wanted(s) && q.isClaim(s.put(g.Zero)) {
			return found(Term, nil, "the term %s is missing%s", brief(s.node), within(s, " from "))
		}
	}
	return nil
}

// termByTerm pairs the terms of the two sums, for a claim with several slips.
func (q *inquiry) termByTerm() []slip {
	const mostTerms, mostSlips = 12, 4
	if q.claim == nil {
		return nil
	}
	all := allTerms(q.claim)
	claimed, wanted := without(all, allTerms(q.truth)), without(allTerms(q.truth), all)
	if len(claimed) > mostTerms || len(wanted) > mostTerms {
		return nil
	}
	values := map[*g.Node][][]float64{}
	for _, t := range slices.Concat(claimed, wanted) {
		values[t] = q.of(g.Broadcast(t, q.truth.Shape))
	}
	var slips []slip
	var extra []*g.Node
	for _, t := range claimed {
		var c float64
		i := slices.IndexFunc(wanted, func(w *g.Node) (ok bool) {
			c, ok = ratio(values[w], values[t], q.floor)
			return ok
		})
		if i < 0 {
			extra = append(extra, t)
			continue
		}
		wanted = slices.Delete(wanted, i, i+1)
		if !isNear(c, 1) {
			slips = append(slips, q.factorSlip(brief(withoutSign(t)), q.constant(c), t, nil)...)
		}
	}
	if len(extra) == len(all) {
		return nil
	}
	slips = append(slips, q.unpaired(g.Add(extra...), g.Add(wanted...))...)
	if len(slips) > mostSlips {
		return nil
	}
	return slips
}

// allTerms also opens the long sums that stay nested.
func allTerms(n *g.Node) []*g.Node {
	if n.Op != op.Add {
		return []*g.Node{n}
	}
	var terms []*g.Node
	isSum := func(m *g.Node) bool { return m.Op == op.Add }
	for _, sum := range g.OrderWithin(isSum, n) {
		terms = append(terms, slices.DeleteFunc(slices.Clone(sum.Args), isSum)...)
	}
	return terms
}

func without(nodes, others []*g.Node) []*g.Node {
	isOther := make(map[g.ID]bool, len(others))
	for _, n := range others {
		isOther[n.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n *g.Node) bool { return isOther[n.ID] })
}

// unpaired describes the terms left over in the claim and in the derivative.
func (q *inquiry) unpaired(extra, missing *g.Node) []slip {
	switch {
	case q.domain(true).Equal(q.ctx, extra, missing):
		return nil
	case extra.IsZero():
		return found(Term, nil, "%s is missing", brief(missing))
	case missing.IsZero():
		return found(Term, nil, "%s does not belong", brief(extra))
	}
	return found(Other, nil, "%s should be %s", brief(extra), brief(missing))
}
