package gradcheck

import (
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
)

// region finds a claim that is right on one side of a kink only, or everywhere but at the kink.
func (q *inquiry) region() []slip {
	roots := []*g.Node{q.output}
	if q.claim != nil {
		roots = append(roots, q.claim)
	}
	var kinks []*g.Node
	for _, n := range g.OrderWithin((*g.Node).HasVar, roots...) {
		kinks = append(kinks, analysis.Switches(n, mostFeatures)...)
		if n.Op == op.Pow && n.Args[1].Op == op.Number && n.Args[1].Value.IsEven() {
			kinks = append(kinks, n.Args[0]) // under a root, a square hides an abs
		}
	}
	kinks = append(kinks[:min(len(kinks), mostSites)], q.variable())
	for _, u := range kinks {
		if slips := q.sideOf(u); slips != nil {
			return slips
		}
	}
	for _, u := range kinks {
		if slips := q.arraySideOf(u); slips != nil {
			return slips
		}
	}
	if q.entry == whole && q.isRightInPart(roots) {
		return found(Region, "%s is right on part of the domain only", q.subject)
	}
	return nil
}

// isRightInPart reports whether the claim agrees at too many points for that to be chance or an error lost in rounding.
func (q *inquiry) isRightInPart(roots []*g.Node) bool {
	findings := q.pt.findings
	isPiecewise := func(n *g.Node) bool { return analysis.Switches(n, mostFeatures) != nil || jumps(n) }
	if !slices.ContainsFunc(g.Order(roots...), isPiecewise) {
		findings = findings[:min(len(findings), ordinaryPoints)]
		if q.claim == nil || q.precise {
			return false
		}
	}
	right := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.outcome != agrees })
	return len(right) > 3 && len(right) > len(findings)/5 && len(right) < len(findings)
}

// sideOf tests whether the sign of the number u tells where the claim is right.
func (q *inquiry) sideOf(u *g.Node) []slip {
	if !u.Shape.IsScalar() || !u.HasVar() || q.isSpent() {
		return nil
	}
	var right, wrong [3]int // by the sign of u
	routines := map[*instance]*problem.Routine{}
	for _, f := range q.pt.findings {
		if f.outcome != agrees && !f.isWitness() {
			continue
		}
		if routines[f.in] == nil {
			routines[f.in] = f.in.routine(g.Apply(op.Sign, u))
		}
		q.budget.Spend(int(routines[f.in].Cost()))
		if sign := routines[f.in].Run(f.x); len(sign) == 0 || number.NotFinite(sign[0]) {
			continue
		} else if f.isWitness() {
			wrong[int(sign[0])+1]++
		} else {
			right[int(sign[0])+1]++
		}
	}
	switch {
	case wrong[0]+wrong[2] == 0 && wrong[1] > 0 && q.claim != nil && slices.ContainsFunc(g.Order(q.claim), jumps):
		return found(Region, "%s is right except where %s", q.subject, q.named(condition(op.Equal, u)))
	case wrong[2] == 0 && right[2] > 1 && wrong[0] > right[0]:
		return q.onlyWhere(g.Neg(u))
	case wrong[0] == 0 && right[0] > 1 && wrong[2] > right[2]:
		return q.onlyWhere(u)
	}
	return nil
}

// onlyWhere says that the claim holds only where u is negative, and what is wrong elsewhere if that is plain.
func (q *inquiry) onlyWhere(u *g.Node) []slip {
	elsewhere := ""
	if q.isClaim(g.Where(g.Less(u, g.Zero), q.truth, g.Neg(q.truth))) {
		elsewhere = "; elsewhere it has the wrong sign"
	} else if term := q.omittedTerm(); term != nil {
		elsewhere = "; elsewhere it lacks the derivative of " + q.named(term)
	}
	return found(Region, "%s is right only for %s%s", q.subject, q.named(condition(op.Less, u)), elsewhere)
}

// arraySideOf tests whether the claim is the derivative of f with one branch taken in every entry of the array u.
func (q *inquiry) arraySideOf(u *g.Node) []slip {
	if u.Shape.IsScalar() {
		return nil
	}
	for _, side := range []*g.Node{g.One, g.Neg(g.One)} {
		oneSided := g.Rewrite([]*g.Node{q.truth}, func(n *g.Node) *g.Node {
			if n.Op == op.Sign && n.Args[0].Same(u) {
				return g.Broadcast(side, n.Shape)
			}
			return n
		})[0]
		if !q.isClaim(oneSided) {
			continue
		}
		mask := q.used.Fold(condition(op.Less, g.Mul(g.Neg(side), u)))
		region := found(Region, "%s is right only if %s in every entry", q.subject, brief(mask))
		return append(q.lostMask(u, mask), region...)
	}
	return nil
}

// lostMask says where a claim lacks the mask of a function of f that is flat on one side of u, if there is one.
func (q *inquiry) lostMask(u, mask *g.Node) []slip {
	masked := func(s *site) []edit { return edits(edit{site: s}, mask) }
	if slips := q.search(q.claimed, only(takesFactor, masked)); slips != nil {
		return slips
	}
	for _, n := range q.partsOfF() {
		if (n.Op == op.Max || n.Op == op.Min) && slices.ContainsFunc(n.Args, (*g.Node).IsClosed) &&
			slices.ContainsFunc(analysis.Switches(n, mostFeatures), u.Same) {
			return found(Factor, "the factor %s is missing (chain rule: the derivative of %s)", brief(mask), q.named(n))
		}
	}
	return nil
}

// condition writes u < 0 or u == 0 as a person would, with the constant and the negative terms on the other side.
func condition(o op.Op, u *g.Node) *g.Node {
	terms := g.Terms(u)
	if c, factors := g.Coefficient(u); c.Is(-1) && len(factors) == 1 {
		terms = g.Terms(g.Opposite(factors[0]))
	}
	var left, right []*g.Node
	for _, t := range terms {
		if g.IsNegated(t) {
			right = append(right, g.Neg(t))
		} else {
			left = append(left, t)
		}
	}
	if sum := g.Add(left...); len(right) == 0 && len(left) > 1 { // x + 1 < 0 is x < -1
		constant := g.Add(slices.DeleteFunc(slices.Clone(left), (*g.Node).HasVar)...)
		return g.Apply(o, g.Sub(sum, constant), g.Neg(constant))
	}
	return g.Apply(o, g.Add(left...), g.Add(right...))
}

// undefinedSlip names the operation of the claim that fails at the witness.
func undefinedSlip(pt *part, witness finding) slip {
	if pt.claim == nil {
		return slip{kind: Region, text: "the claim is NaN or infinite where f has a derivative"}
	}
	for _, guard := range pt.claim.Guards() {
		holds := witness.in.routine(problem.Defined([]g.Guard{guard})).Run(witness.x)
		if !slices.Equal(holds, []float64{0}) {
			continue
		}
		if !guard.Arg.HasVar() || guard.Need == g.NeedPresent {
			return slip{kind: Other, text: guard.Text + " has no value"}
		}
		fails := [...]op.Op{g.NeedPositive: op.LessEq, g.NeedNonNegative: op.Less, g.NeedNonZero: op.Equal}[guard.Need]
		where := brief(condition(fails, guard.Arg))
		text := guard.Text + " is undefined where " + where + ", though f has a derivative there"
		return slip{kind: Region, text: text}
	}
	return slip{kind: Region, text: "the claim is undefined where f has a derivative"}
}
