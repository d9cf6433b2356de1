package gradcheck

// A slip is named by undoing it. Each guess changes one place in the claim, or in the
// derivative, and holds if that change is just what lies between the two at several points.

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

type slip struct {
	kind     Kind
	text     string
	repaired *g.Node // the claim without the slip, if known
}

// inquiry is the search for the slip in one claim, or in one entry of it.
type inquiry struct {
	*exercise
	*sampler
	pt           *part
	variable     *g.Node     // the unknown, or its entry
	subject      string      // what to call the whole claim
	truth, claim *g.Node     // claim is nil for code
	missing      [][]float64 // truth - claim at each point
	floor        []float64   // the rounding in missing at each point
}

func (p *exercise) diagnose(pt *part, witness finding) []slip {
	if pt.hasWrongShape() {
		return []slip{p.wrongShape(pt)}
	}
	if witness.outcome == undefined {
		return []slip{undefinedSlip(pt, witness)}
	}
	q := &inquiry{exercise: p, sampler: newSampler(pt, witness), pt: pt, variable: pt.variable, subject: "the claim"}
	q.truth = g.ByInverse(pt.truth)[0] // as a claim would write it
	if pt.claim != nil {
		q.claim = g.UseSymmetry(g.ByInverse(pt.claim.Body())[0])
	}
	q.measure(func(all []float64) []float64 { return all })
	if slips := q.firstOf(q.wholeSign, q.swapped, q.wholeFactor, q.transposed, q.byEntry); slips != nil {
		return slips
	}
	return q.explain()
}

// explain tries the guesses from the plainest to the most far-fetched.
func (q *inquiry) explain() []slip {
	return q.firstOf(q.oneTerm, q.symmetricOnly, q.region, q.chainFactor, q.outerTerm, q.missingFactor, q.innerTerm,
		q.truthTermFactor, q.flippedPiece, q.innerChange, q.quotient, q.termByTerm, q.remainder)
}

func (q *inquiry) firstOf(guesses ...func() []slip) []slip {
	for _, guess := range guesses {
		if slips := guess(); slips != nil {
			return slips
		}
	}
	return nil
}

// measure finds what the claim lacks at each point. For code, pick takes the entries in question from the variable's.
func (q *inquiry) measure(pick func([]float64) []float64) {
	actual := q.of(q.truth)
	q.missing, q.floor = nil, make([]float64, len(q.points))
	byResidual := q.pt.residual != nil && q.points[0].isFaint() && q.variable == q.pt.variable
	if byResidual {
		q.missing = q.of(g.Neg(q.pt.residual))
	} else if q.claim != nil {
		q.missing = q.of(g.Sub(q.truth, q.claim))
	}
	for i, values := range actual {
		if !q.precise && !byResidual {
			q.floor[i] = 1e-12 * floats.Norm(values, math.Inf(1))
		}
		if point := q.points[i]; q.claim == nil {
			q.missing = append(q.missing, floats.SubTo(values, values, pick(point.in.runCode(q.pt, point.x))))
		}
	}
}

// multipleOf returns the c for which the claim lacks c*n, if there is one.
func (q *inquiry) multipleOf(n *g.Node) (float64, bool) { return ratio(q.missing, q.of(n), q.floor) }

func (q *inquiry) lacks(n *g.Node) bool {
	c, ok := q.multipleOf(n)
	return ok && isNear(c, 1)
}

// isRepair reports whether a changed claim is the derivative.
func (q *inquiry) isRepair(changed *g.Node) bool {
	return !changed.Same(q.claim) && q.lacks(g.Sub(changed, q.claim))
}

// isClaim reports whether a changed derivative is the claim.
func (q *inquiry) isClaim(changed *g.Node) bool {
	return !changed.Same(q.truth) && q.lacks(g.Sub(q.truth, changed))
}

// claimSites returns the places in the claim, which are none for code.
func (q *inquiry) claimSites() []*site {
	if q.claim == nil {
		return nil
	}
	return sitesOf(q.claim)
}

func brief(n *g.Node) string { return format.Brief(n) }

func found(kind Kind, repaired *g.Node, format string, args ...any) []slip {
	return []slip{{kind, fmt.Sprintf(format, args...), repaired}}
}

func (p *exercise) wrongShape(pt *part) slip {
	claim, want := pt.claim.Body(), pt.variable.Shape
	text := fmt.Sprintf("the claim is %s, but the derivative has the shape of %s, %s",
		claim.Shape.Kind(), pt.name(), want.Kind())
	if turned := g.Transpose(claim); turned.Shape == want {
		if p.domain(true).Equal(p.ctx, turned, pt.truth) {
			return slip{Transpose, text + "; its transpose is right", turned}
		}
		return slip{Transpose, text, nil}
	}
	for _, axis := range []g.Axis{g.Down, g.Across, g.All} {
		summed := g.Reduce(op.Sum, claim, axis)
		if summed.Shape == want && p.domain(true).Equal(p.ctx, summed, pt.truth) {
			return slip{Other, text + "; it is right once summed", summed}
		}
	}
	return slip{Other, text, nil}
}

func (q *inquiry) swapped() []slip {
	wrong := slices.DeleteFunc(q.claimed(), func(pt *part) bool { return pt.count(differs) == 0 })
	wrong = wrong[:min(len(wrong), longestList)]
	holds := func(pt, of *part) bool {
		if pt == of || pt.variable.Shape != of.variable.Shape {
			return false
		}
		c, ok := ratio(q.claimedBy(pt), q.of(of.truth), q.floor)
		return ok && isNear(c, 1)
	}
	for _, other := range wrong {
		if holds(q.pt, other) && slices.ContainsFunc(wrong, func(pt *part) bool { return holds(pt, q.pt) }) {
			return found(Swap, nil, "this is the derivative by %s: the entries are swapped", other.name())
		}
	}
	return nil
}

// claimedBy returns the values of the claim for any variable at each point.
func (q *inquiry) claimedBy(pt *part) [][]float64 {
	if pt.claim != nil {
		return q.of(pt.claim.Body())
	}
	values := make([][]float64, len(q.points))
	for i, point := range q.points {
		values[i] = point.in.runCode(pt, point.x)
	}
	return values
}

// wrongEntries returns the entries of an array of known size that are wrong at some point.
func (q *inquiry) wrongEntries() []int {
	var wrong []int
	for k := 0; q.missing != nil && len(q.sizes) == 0 && k < q.variable.Shape.Len(); k++ {
		for i, missing := range q.missing {
			if k < len(missing) && math.Abs(missing[k]) > 1e3*q.floor[i] {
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
	if len(wrong) == 0 || q.variable.Shape.IsScalar() {
		return nil
	}
	isListed := q.claim != nil && q.claim.Op == op.Scatter
	if !isListed && len(wrong) == q.variable.Shape.Len() {
		return nil
	}
	if !isListed && q.claim != nil {
		if slips := q.explain(); slips[0].kind != Other {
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
	var slips []slip
	for _, k := range wrong[:min(len(wrong), mostShown)] {
		entry := func(root, k int) *g.Node {
			if entries[root] == nil {
				return g.Item(roots[root], k)
			}
			return entries[root][k]
		}
		slips = append(slips, q.inEntry(k, wrong, entry))
	}
	return slips
}

// inEntry explains entry k, given the entries of the derivative (root 0) and of the claim (root 1).
func (q *inquiry) inEntry(k int, wrong []int, entry func(root, k int) *g.Node) slip {
	one := *q
	one.variable, one.subject, one.truth = g.Item(q.variable, k), "it", entry(0, k)
	if q.claim != nil {
		one.claim = entry(1, k)
	}
	one.measure(func(all []float64) []float64 { return all[k : k+1] })
	name := func(k int) string { return "entry " + format.Subscript(q.variable.Shape, k) }
	for _, other := range wrong[:min(len(wrong), longestList)] {
		if one.isClaim(entry(0, other)) {
			return slip{Swap, name(k) + " holds what belongs in " + name(other), nil}
		}
	}
	s := one.firstOf(one.wholeFactor, one.explain)[0]
	return slip{s.kind, "in " + name(k) + ", " + s.text, nil}
}

// remainder is the last resort: it shows the difference if that is short.
func (q *inquiry) remainder() []slip {
	const longest = 40
	if q.claim != nil && !q.isSpent() {
		excess, err := q.domain(false).Simplify(q.ctx, g.Sub(q.claim, q.truth))
		if err == nil && len(formulaText(excess)) <= min(longest, len(formulaText(q.truth))) {
			return found(Other, nil, "%s exceeds the derivative by %s", q.subject, brief(excess))
		}
	}
	return found(Other, nil, "no single slip explains the difference")
}
