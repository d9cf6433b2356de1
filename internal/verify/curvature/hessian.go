package curvature

import (
	"fmt"
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// mostPivots is the side of the largest Hessian that is eliminated symbolically.
const mostPivots = 6

// curves proves a curvature of h from the second derivatives of its pieces, and reports whether it is strict.
func (h *outer) curves(pieces []*piece, want Sign, subject func() string) (s *step, strict bool) {
	if len(h.vars) > 1 {
		how, d := pieces[0].testHessian(want)
		if d == unproved {
			return nil, false
		}
		kind := want.Pick("positive", "negative")
		return &step{say: func() string {
			return fmt.Sprintf("%s has a %s semidefinite Hessian throughout, %s", subject(), kind, how())
		}}, d == definite && !pieces[0].rough
	}
	x, strict := h.vars[0], true
	seconds := make([]*g.Node, len(pieces))
	for i, c := range pieces {
		second, err := derive.Partial(h.ctx, c.gradient[0], x)
		isWrong := func(n *g.Node) bool { return !c.isNonNegative(want.Orient(n), 0) }
		if err != nil || isWrong(second) || slices.ContainsFunc(c.jumps, isWrong) ||
			i > 0 && !h.turnsAt(pieces[i-1], c, want) {
			return nil, false
		}
		seconds[i], strict = second, strict && c.isSomewherePositive(want.Orient(second))
	}
	s = &step{say: func() string { return describeSeconds(subject(), pieces, seconds, want) }}
	if slices.ContainsFunc(pieces, func(c *piece) bool { return len(c.jumps) > 0 }) {
		s.parts = []*step{fact("it jumps %s at an end of the range, which does no harm", want.Pick("up", "down"))}
	}
	return s, strict
}

// turnsAt reports whether the derivative changes the right way, if at all, where two pieces meet.
func (h *outer) turnsAt(left, right *piece, want Sign) bool {
	x, joint := h.vars[0], right.bounds.lo
	before, after := h.valueAt(left.gradient[0], x, joint), h.valueAt(right.gradient[0], x, joint)
	return before != nil && after != nil && h.isNonNegative(want.Orient(g.Sub(after, before)), 0)
}

func describeSeconds(subject string, pieces []*piece, seconds []*g.Node, want Sign) string {
	relation := want.Pick("≥", "≤")
	if len(pieces) > 1 {
		joints := brief(pieces[1].bounds.lo)
		for _, c := range pieces[2:] {
			joints += ", " + brief(c.bounds.lo)
		}
		return fmt.Sprintf(
			"%s has a second derivative %s 0 on each piece, and neither a jump nor a %s in slope at %s = %s",
			subject, relation, want.Pick("drop", "rise"), brief(pieces[0].vars[0]), joints)
	}
	c, second := pieces[0], seconds[0]
	if format.Symbols(second) > reasonWidth {
		return fmt.Sprintf("%s has a second derivative %s 0", subject, relation)
	}
	simpler, err := c.algebra().Simplify(c.ctx, second)
	if err == nil && format.Symbols(simpler) < format.Symbols(second) {
		second = simpler
	}
	least := 0.0
	if subject == "f" {
		subject, least = "f'' =", max(0, c.span(want.Orient(second)).Lo)
	} else {
		subject += " has the second derivative"
	}
	if second.IsClosed() {
		return subject + " " + brief(second)
	}
	return fmt.Sprintf("%s %s %s %s", subject, brief(second), relation, number.Text(float64(want)*roundDown(least)+0))
}

// roundDown returns a number of three digits that is at most x, or 0 if x is tiny.
func roundDown(x float64) float64 {
	if !(1e-3 <= x && x < 1e9) {
		return 0
	}
	digits := math.Floor(math.Log10(x)) - 2
	if digits >= 0 {
		return math.Floor(x/math.Pow(10, digits)) * math.Pow(10, digits)
	}
	return math.Floor(x*math.Pow(10, -digits)) / math.Pow(10, -digits)
}

// testHessian tests the Hessian of a piece, and returns the words for how.
func (c *piece) testHessian(want Sign) (func() string, definiteness) {
	n := len(c.vars)
	var hessian []*g.Node
	for _, derivative := range c.gradient {
		row, err := derive.Gradient(c.ctx, want.Orient(derivative), c.vars)
		if err != nil || !c.spend(50*sizeOf(row...)) {
			return nil, unproved
		}
		hessian = append(hessian, row...)
	}
	// This quick test spares the work on a hopeless Hessian. It need not be right.
	refutes := func(at *region) bool { return branch.LooksIndefinite(spansOf(at, hessian), n) }
	if slices.ContainsFunc(c.samples, refutes) {
		return nil, unproved
	}
	plain := branch.DefinitenessOf(spansOf(c.region, hessian), n)
	if n <= mostPivots && plain != definite {
		if pivots, d := c.pivots(slices.Clone(hessian), n); d != unproved {
			return func() string { return describePivots(pivots, want) }, d
		}
	}
	if plain == unproved && n == 2 && len(g.Vars(c.body)) > n && c.hasNonNegativeMinors(hessian) {
		return func() string { return "by the signs of its diagonal and its determinant" }, semidefinite
	}
	if plain == unproved {
		plain = c.hessianOnBoxes(hessian, n)
	}
	return func() string { return "as intervals show" }, plain
}

// hasNonNegativeMinors tests a 2×2 matrix without dividing by a pivot, which other unknowns may make 0 throughout.
func (c *piece) hasNonNegativeMinors(a []*g.Node) bool {
	return c.isNonNegative(a[0], 0) && c.isNonNegative(a[3], 0) &&
		c.isNonNegative(g.Sub(g.Mul(a[0], a[3]), g.Square(a[1])), 0)
}

func describePivots(pivots []*g.Node, want Sign) string {
	text := ""
	for i, pivot := range pivots {
		if i > 0 {
			text += ", "
		}
		text += brief(want.Orient(pivot))
	}
	if len(text) > reasonWidth/2 {
		return "by the signs of its pivots"
	}
	return "since its pivots " + text + " are never " + want.Pick("negative", "positive")
}

func spansOf(r *region, nodes []*g.Node) []interval.Interval {
	spans := make([]interval.Interval, len(nodes))
	for i, n := range nodes {
		spans[i] = r.span(n).Interval
	}
	return spans
}

// pivots runs Gaussian elimination on formulas. A pivot is analytic, so if it is positive somewhere then it vanishes
// only on a set without volume, across which semidefiniteness carries by continuity.
func (c *piece) pivots(a []*g.Node, n int) ([]*g.Node, definiteness) {
	var pivots []*g.Node
	result := definite
	for k := range n {
		row := a[k*n : (k+1)*n]
		pivot := c.reduced(row[k])
		if !c.isSomewherePositive(pivot) && !c.span(pivot).IsPositive() {
			if slices.ContainsFunc(row[k+1:], func(entry *g.Node) bool { return !c.isZero(entry) }) {
				return nil, unproved
			}
			if c.isZero(pivot) {
				pivot = g.Zero
			} else if !c.isNonNegative(pivot, 0) {
				return nil, unproved
			}
			pivots, result = append(pivots, pivot), semidefinite
			continue
		}
		if !c.isNonNegative(pivot, 0) {
			return nil, unproved
		}
		pivots = append(pivots, pivot)
		if !c.span(pivot).IsPositive() || !c.isTotal(pivot) {
			result = semidefinite
		}
		for i := k + 1; i < n; i++ {
			for j := i; j < n; j++ {
				a[i*n+j] = g.Sub(a[i*n+j], g.Div(g.Mul(row[i], row[j]), pivot))
			}
		}
	}
	return pivots, result
}
