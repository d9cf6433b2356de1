package gradcheck

// A slip is named by undoing it: see search.go. This file says in which order the guesses are tried.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

type slip struct {
	kind     Kind
	text     string
	length   int       // of two slips that both explain an error, the shorter is told
	isVague  bool      // it names no cause
	repaired []*g.Node // the lines of the claim's script without the slip, if known
}

// inquiry is the search for the slip in one claim, or in one entry of it.
type inquiry struct {
	*exercise
	*sampler
	pt           *part
	entry        int         // the one in question, or whole
	subject      string      // what to call the claim
	truth, claim *g.Node     // claim is nil unless it is a formula
	missing      [][]float64 // truth - claim at each point
	floor        []float64   // the rounding in missing at each point

	written, derived, claimed *script // f, truth and claim
	material                  material
}

const whole = -1

// diagnose returns the slips in the claim for a part, and that claim in the user's names if it is a formula.
func (p *exercise) diagnose(pt *part, witness finding) ([]slip, *script) {
	q := &inquiry{exercise: p, pt: pt, entry: whole, subject: "the claim", truth: pt.truth}
	q.written = p.newScript(g.UseSymmetry(p.output), nil)
	if pt.claim != nil {
		q.claim = g.UseSymmetry(pt.claim.Body())
		q.claimed = p.newScript(q.claim, q.written)
	}
	switch {
	case pt.hasWrongShape():
		return q.wrongShape(), q.claimed
	case witness.outcome == undefined:
		return []slip{undefinedSlip(pt, witness)}, q.claimed
	}
	q.sampler = newSampler(pt, witness)
	q.measure()
	wholeSign := q.inEither(only((*site).isWhole, negate))
	slips := q.firstOf(wholeSign, q.swapped, q.wholeFactor, q.inEither(transpose), q.byEntry, q.explain)
	return q.withCondition(slips), q.claimed
}

// explain tries the guesses from the plainest to the most far-fetched.
func (q *inquiry) explain() []slip {
	isLikeTerm := func(s *site) bool { return s.isTerm() || s.parent == nil }
	isUnderRoot := func(s *site) bool { return s.isUnder(op.Pow) && isRoot(s.parent.node) }
	return q.firstOf(
		q.inClaim(only(isLikeTerm, negate)), q.oneTerm, q.region, q.inClaim(only(isUnderRoot, q.addTerm)),
		q.inClaim(q.rename, negate), q.omission, q.inClaim(dropTerm),
		q.inClaim(alter, q.unsquare), q.inClaim(q.refactor), q.inClaim(q.addTerm),
		q.inNumbers(q.refactor), q.inDerivative(dropTerm, negate), q.flippedPiece, q.inDerivative(q.rescale),
		q.inNumbers(q.rename), q.inDerivative(q.refactor), q.inNumbers(alter), q.plainTerms,
		q.inEither(q.exchange), q.quotient, q.termByTerm, q.remainder)
}

func isRoot(power *g.Node) bool {
	return power.Args[1].Op == op.Number && !power.Args[1].Value.IsWhole()
}

func (q *inquiry) firstOf(guesses ...func() []slip) []slip {
	for _, guess := range guesses {
		if slips := guess(); slips != nil {
			return slips
		}
	}
	return nil
}

func (q *inquiry) inClaim(moves ...move) func() []slip {
	return func() []slip { return q.search(q.claimed, moves...) }
}

func (q *inquiry) inDerivative(moves ...move) func() []slip {
	return func() []slip { return q.search(q.derived, moves...) }
}

// inNumbers is inDerivative for a claim that is no formula. Of a formula, such an edit would be hard to follow.
func (q *inquiry) inNumbers(moves ...move) func() []slip {
	if q.claimed != nil {
		return func() []slip { return nil }
	}
	return q.inDerivative(moves...)
}

// inEither looks in the claim if it is a formula, and otherwise in the derivative.
func (q *inquiry) inEither(moves ...move) func() []slip {
	return func() []slip { return q.search(cmp.Or(q.claimed, q.derived), moves...) }
}

// measure finds what the claim lacks at each point, and what edits can be made of.
func (q *inquiry) measure() {
	q.derived = q.newScript(g.ByInverse(format.Textbook(q.truth))[0], nil)
	q.material = q.gather()
	actual := q.of(q.truth)
	q.missing, q.floor = nil, make([]float64, len(q.points))
	byResidual := q.pt.residual != nil && q.points[0].isFaint() && q.entry == whole
	if byResidual {
		q.missing = q.of(g.Neg(q.pt.residual))
	} else if q.claim != nil {
		q.missing = q.of(g.Sub(q.truth, q.claim))
	}
	slacks := 1.0
	if q.pt.pointPrecision.digits > 0 { // a slip has slopes of its own, and so moves by more than the derivative does
		slacks = unclearSlacks
	}
	for i, values := range actual {
		if !q.precise && !byResidual {
			q.floor[i] = 1e-12*floats.Norm(values, math.Inf(1)) + slacks*q.points[i].rounding
		}
		if point := q.points[i]; q.claim == nil {
			claimed := point.in.claimedAt(q.pt, point)[max(q.entry, 0):][:len(values)]
			q.missing = append(q.missing, floats.SubTo(values, values, claimed))
		}
	}
}

// entries returns how many numbers the derivative has at the witness.
func (q *inquiry) entries() int { return q.points[0].in.binding.Shape(q.truth.Shape).Len() }

// lacks reports whether n is what the claim needs to be the derivative.
func (q *inquiry) lacks(n *g.Node) bool { return matches(q.missing, q.of(n), 1, q.floor) }

// isClaim reports whether a changed derivative is the claim.
func (q *inquiry) isClaim(changed *g.Node) bool {
	return !changed.Same(q.truth) && q.lacks(g.Sub(q.truth, changed))
}

// repair returns the lines of the claim with a formula in the unknowns of f for the last.
func (q *inquiry) repair(formula *g.Node) []*g.Node {
	last := len(q.claimed.names)
	return append(q.claimed.lines[:last:last], q.used.Fold(formula))
}

func found(kind Kind, format string, args ...any) []slip {
	return []slip{{kind: kind, text: fmt.Sprintf(format, args...)}}
}

// swapped finds claims listed under each other's variables, or the rows of a Jacobian given as its columns.
func (q *inquiry) swapped() []slip {
	wrong := slices.DeleteFunc(q.exercise.claimed(), func(pt *part) bool { return pt.count(differs) == 0 })
	wrong = wrong[:min(len(wrong), longestList)]
	holds := func(pt, of *part) bool {
		return pt != of && pt.shape == of.shape && matches(q.claimedBy(pt), q.of(of.truth), 1, q.floor)
	}
	for _, other := range wrong {
		if holds(q.pt, other) && slices.ContainsFunc(wrong, func(pt *part) bool { return holds(pt, q.pt) }) {
			return found(Swap, "this is the derivative by %s: the entries are swapped", other.name())
		}
	}
	if all := q.exercise.claimed(); q.isJacobian() && q.pt.shape == g.Vector(g.Fixed(len(all))) &&
		!slices.ContainsFunc(all, func(pt *part) bool { return pt.shape != q.pt.shape }) {
		k := slices.Index(all, q.pt)
		if q.isClaim(g.Stack(xslices.Map(all, func(pt *part) *g.Node { return g.Item(pt.truth, k) })...)) {
			return found(Transpose, "this is row %d of the Jacobian, not its column: the claim is the transpose", k)
		}
	}
	return nil
}

// claimedBy returns the values of the claim for any variable at each point.
func (q *inquiry) claimedBy(pt *part) [][]float64 {
	if pt.claim != nil {
		return q.of(pt.claim.Body())
	}
	return xslices.Map(q.points, func(point finding) []float64 { return point.in.claimedAt(pt, point) })
}

// wholeFactor finds a claim that is the derivative but for a constant or a size.
func (q *inquiry) wholeFactor() []slip {
	if c, _, ok := fit(q.missing, q.of(q.truth), q.floor); ok && math.Abs(c) < 1e-4 {
		return found(Factor, "%s is off by %s of its value; a constant in it may be rounded",
			q.subject, number.Rounded(math.Abs(c), 2))
	}
	return q.inEither(only((*site).isWhole, q.rescale))()
}

// oneTerm finds a term that is off by a constant or a size, unless that only
// makes up for a like term that is dropped, extra or of the wrong sign.
func (q *inquiry) oneTerm() []slip {
	slips := q.search(q.claimed, q.rescale)
	if slips == nil || slips[0].kind != Factor {
		return slips
	}
	return q.firstOf(q.omission, q.inClaim(only((*site).isOuterTerm, dropTerm)), q.flippedPiece,
		func() []slip { return slips })
}
