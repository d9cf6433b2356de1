package gradcheck

import (
	"math"
	"math/big"
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/probe"
)

// The lengths past which the formula around a slip, and the sum that lacks a term, are not quoted.
const longContext, longSum = 24, 40

// describe puts into words an edit that accounts for the claim's error.
func (q *inquiry) describe(e edit) slip {
	s := slip{kind: e.kind}
	inClaim, at := e.site.script == q.claimed, e.site
	switch {
	case e.action == replace && e.kind == Transpose && at.isWhole():
		s.text = q.subject + " is the transpose of the derivative"
	case e.action == replace:
		s.text = q.replacement(e)
	case e.action == add:
		s.kind, s.text = Term, termText(e.operand, inClaim, at)
		s.length = longContext * rank(at.node.Op != op.Add) // a term is rather lost from a sum that is there
	case e.operand.IsZero():
		s.kind, s.text = Term, termText(at.node, !inClaim, at.parent)
	case at.node.Op == op.Number && e.operand.Op == op.Number && !e.operand.Is(-1) && at.parent != nil && inClaim:
		s.kind = Factor
		s.text = whereabouts(at, false) + "the constant " + brief(at.node) + " should be " + brief(e.result())
	case inClaim:
		s = q.factorSlip(q.nameOf(at), e.operand, at.node)
	default:
		s = q.factorSlip(q.nameOf(at), g.Div(g.One, e.operand), at.node)
	}
	if inClaim {
		s.repaired = at.put(e.result())
	}
	s.length += len(s.text)
	return s
}

// lineName returns the name that the line of a site defines, or "" for the last line.
func lineName(s *site) string {
	if s.line() == len(s.script.names) {
		return ""
	}
	return brief(g.Var(s.script.names[s.line()], g.Shape{}))
}

// whereabouts says where a site is: in which definition, and if it needs more, in what formula.
func whereabouts(s *site, needsMore bool) string {
	name, around := lineName(s), ""
	if s.everywhere {
		return "throughout the claim, "
	}
	above := s.parent
	if above != nil && above.node.Same(g.Neg(s.node)) {
		above = above.parent
	}
	if needsMore && above != nil && isShort(above.node, longContext) && isShort(s.node, longContext/2) {
		around = brief(above.node)
	}
	switch {
	case name != "" && around != "" && above.parent != nil:
		return "in " + name + ", at " + around + ", "
	case name != "":
		return "in " + name + ", "
	case around != "":
		return "in " + around + ", "
	}
	return ""
}

// nameOf returns the subject of a sentence about a site.
func (q *inquiry) nameOf(s *site) string {
	switch {
	case s.isWhole():
		return q.subject
	case s.parent == nil:
		return lineName(s)
	case s.script != q.claimed && s.isTerm():
		return whereabouts(s, false) + "the term " + brief(withoutSign(s.node))
	}
	return whereabouts(s, !s.isOuterTerm()) + brief(withoutSign(s.node))
}

func (q *inquiry) replacement(e edit) string {
	s, before, after := e.site, e.site.node, e.operand
	if before.Op == op.Number && s.isUnder(op.Pow) && s.index == 1 {
		before, after = s.parent.node, g.Pow(s.parent.node.Args[0], after)
	}
	place := whereabouts(s, before.Op.IsLeaf())
	switch {
	case s.script != q.claimed:
		return place + q.subject + " has " + brief(after) + " in place of " + brief(before)
	case before.Shape.Rank == 1 && after.Same(g.Reversed(before)) && s.isWhole():
		return q.subject + " is in reverse order"
	case s.parent == nil && !s.isWhole() && e.kind != Swap:
		return lineName(s) + " should be " + brief(after)
	case e.kind == Swap:
		return place + brief(before) + " is in the wrong order: it should be " + brief(after)
	}
	return place + brief(before) + " should be " + brief(after)
}

// termText says that a term is missing from the sum at a site, or else does not belong there.
func termText(term *g.Node, isMissing bool, sum *site) string {
	fault, preposition := "does not belong", " in "
	if isMissing {
		fault, preposition = "is missing", " from "
	}
	switch name := lineName(sum); {
	case sum.isOuterTerm() && name != "":
		return "the term " + brief(term) + " " + fault + preposition + name
	case sum.isOuterTerm():
		return "the term " + brief(term) + " " + fault
	case !isShort(sum.node, longSum):
		return whereabouts(sum, false) + "the term " + brief(term) + " " + fault + preposition + "the bracket"
	}
	return whereabouts(sum, sum.node.Op.IsLeaf()) + "the term " + brief(term) + " " + fault + preposition +
		brief(sum.node)
}

// factorSlip says that what is called name, and is the formula part, must be multiplied by factor.
func (q *inquiry) factorSlip(name string, factor, part *g.Node) slip {
	source, inverse := q.source(q.derived.meaning(factor), q.derived.meaning(part)), g.Div(g.One, factor)
	isAbsent := func(f *g.Node) bool { return !slices.ContainsFunc(g.Factors(part), f.Same) }
	isExtra := len(brief(factor)) > len(brief(inverse)) &&
		(!slices.ContainsFunc(g.Factors(inverse), isAbsent) ||
			q.claim == nil && !slices.ContainsFunc(g.Factors(part), factor.Same) && inverse.HasVar())
	s := slip{kind: Factor, text: name + " lacks a factor of " + brief(factor) + source}
	switch {
	case factor.Is(-1):
		s.kind, s.text = Sign, name+" has the wrong sign"+source
	case source == "" && isExtra:
		s.text = name + " has an extra factor of " + brief(inverse)
	}
	if source != "" { // a slip with a known cause comes first
		s.length = -len(source) - longContext
	}
	return s
}

// withoutSign returns a term without its leading minus.
func withoutSign(n *g.Node) *g.Node {
	if g.IsNegated(n) {
		return g.Neg(n)
	}
	return n
}

func brief(n *g.Node) string { return format.Brief(n) }

// isShort reports whether the text of n fits a length with nothing left out.
func isShort(n *g.Node, length int) bool {
	text := brief(n)
	return len(text) <= length && !strings.Contains(text, "...")
}

// named returns the text of a formula in the unknowns of f, by the user's names.
func (p *exercise) named(n *g.Node) string { return brief(p.used.Fold(n)) }

// constant returns c, which is open by a part doubt of itself, as a short fraction or as one times a constant of
// the derivative, such as log(2). Failing that it returns c rounded if that may be, and otherwise nil.
func (q *inquiry) constant(c, doubt float64, mayRound bool) *g.Node {
	tolerance := max(1e-9, 4*doubt)
	if fraction := shortFraction(c, tolerance); fraction != nil {
		return fraction
	}
	for _, n := range g.Order(q.truth, q.output) {
		if !n.IsClosed() || n.HasArray() || n.Op == op.Number {
			continue
		}
		for _, named := range []*g.Node{n, g.Div(g.One, n)} {
			if fraction := shortFraction(c/g.Value(named), tolerance); fraction != nil {
				return g.Mul(fraction, named)
			}
		}
	}
	if !mayRound || len(q.points)*q.entries() < 2 { // one number is a multiple of any other
		return nil
	}
	return g.Float(probe.ToDigits(c, int(math.Ceil(-math.Log10(tolerance/4)))))
}

// shortFraction returns x as a ratio of small whole numbers or as a decimal of a few digits, or nil.
// The looser the tolerance, the fewer it tries, lest one fit by chance.
func shortFraction(x, tolerance float64) *g.Node {
	const largestDenominator, chance = 24, 0.1
	isWhole := func(y float64) bool {
		return math.Abs(y)*tolerance < chance && math.Abs(y-math.Round(y)) < tolerance*math.Abs(y)
	}
	for k := 1.0; k <= largestDenominator && (k == 1 || k*k*tolerance < chance); k++ {
		switch {
		case isWhole(k * x):
			return g.Num(number.Rat(big.NewRat(int64(math.Round(k*x)), int64(k))))
		case isWhole(k/x) && (k == 1 || math.Abs(x) > 1e-3):
			return g.Num(number.Rat(big.NewRat(int64(k), int64(math.Round(k/x)))))
		}
	}
	digits := min(4, int(math.Log10(chance/tolerance))-1)
	if short := probe.ToDigits(x, max(digits, 1)); digits > 0 && math.Abs(short-x) < tolerance*math.Abs(x) {
		return g.Num(number.Decimal(short))
	}
	return nil
}
