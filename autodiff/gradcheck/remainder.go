package gradcheck

import (
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// The last resorts, for an error that no one edit accounts for.

// quotient finds a factor that only shows once the derivative is divided by the claim.
func (q *inquiry) quotient() []slip {
	if q.claim == nil || q.claim.HasArray() || q.claim.IsZero() || q.isSpent() {
		return nil
	}
	factor, err := q.domain(false).Simplify(q.ctx, g.Div(q.truth, q.claim))
	if err != nil {
		return nil
	}
	// A factor with sums above and below the line says no more than the two formulas do.
	varying := slices.DeleteFunc(slices.Clone(g.Factors(factor)), (*g.Node).IsClosed)
	if len(varying) != 1 || 2*len(brief(factor)) > len(brief(q.truth))+len(brief(q.claim)) ||
		varying[0].Op == op.Add && slices.ContainsFunc(g.Order(factor), g.IsDivisor) {
		return nil
	}
	multiplied := func(s *site) []edit { return edits(edit{site: s}, q.used.Fold(factor)) }
	return q.search(q.claimed, only((*site).isWhole, multiplied))
}

// remainder shows the difference if that is short.
func (q *inquiry) remainder() []slip {
	text := "no single slip explains the difference"
	if gap := q.points[0].visibility(); q.claim == nil && gap < math.Pow10(-leastDigits) {
		text = q.subject + " is off by " + number.Rounded(gap, 2) + " of its value; if that is rounding, give tol="
	}
	if q.claim != nil && q.ctx.Err() == nil {
		excess, err := q.domain(false).Simplify(q.ctx, g.Sub(q.claim, q.truth))
		if err == nil && len(formulaText(q.used.Fold(excess))) <= min(longSum, len(formulaText(q.truth))) {
			text = q.subject + " exceeds the derivative by " + q.named(excess)
		}
	}
	return []slip{{kind: Other, text: text, isVague: true}}
}

// plainTerms is termByTerm if that finds only signs, factors and whole terms.
func (q *inquiry) plainTerms() []slip {
	slips := q.termByTerm()
	if slices.ContainsFunc(slips, func(s slip) bool { return s.kind == Other }) {
		return nil
	}
	return slips
}

// termByTerm pairs the terms of the two sums, for a claim with several slips.
func (q *inquiry) termByTerm() []slip {
	const mostTerms, mostSlips = 12, 4
	if q.claim == nil {
		return nil
	}
	all := allTerms(q.claim)
	claimed, wanted := without(all, allTerms(q.derived.formula)), without(allTerms(q.derived.formula), all)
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
		var factor *g.Node
		i := slices.IndexFunc(wanted, func(w *g.Node) bool {
			if c, doubt, ok := fit(values[w], values[t], q.floor); ok {
				factor = q.constant(c, doubt, true)
			}
			return factor != nil
		})
		if i < 0 {
			extra = append(extra, t)
			continue
		}
		wanted = slices.Delete(wanted, i, i+1)
		if !factor.Is(1) {
			slips = append(slips, q.factorSlip(q.named(withoutSign(t)), factor, t))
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
		return found(Term, "%s is missing", q.named(missing))
	case missing.IsZero():
		return found(Term, "%s does not belong", q.named(extra))
	}
	return found(Other, "%s should be %s", q.named(extra), q.named(missing))
}
