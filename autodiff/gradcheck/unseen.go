package gradcheck

// Agreement at points says nothing of a term that is too small at all of them to move the comparison: a bump that
// no point has hit, or 1e-200*x. So every term that sets the claim apart from the derivative must have been seen.

import (
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
)

// The least part of its sum at which a term counts as seen: well above what exact numbers, and rounded ones, resolve.
const leastSeenExactly, leastSeenRounded = 0x1p-140, 0x1p-42

// A summand is a term, and the size against which an error in it would have to show.
type summand struct{ term, scale *g.Node }

// summands returns the terms of claim - truth, and those of the sums within them that only one side has.
func summands(claim, truth *g.Node) (outermost, nested []summand) {
	size := func(n *g.Node) *g.Node { return g.Reduce(op.Largest, g.Apply(op.Abs, n), g.All) }
	difference := g.Add(claim, g.Opposite(truth))
	for _, term := range g.Terms(difference) {
		outermost = append(outermost, summand{term, size(truth)})
	}
	sides := map[g.ID]int{}
	for _, n := range slices.Concat(g.Order(claim), g.Order(truth)) {
		sides[n.ID]++
	}
	for _, n := range g.Order(g.Terms(difference)...) {
		if n.Op == op.Add && sides[n.ID] < 2 {
			scale := size(n)
			nested = append(nested, xslices.Map(n.Args, func(term *g.Node) summand { return summand{term, scale} })...)
		}
	}
	return outermost, nested
}

// unseenTerm returns a term that is not known to be 0 and was too small to matter wherever the claim agreed, or nil.
func (in *instance) unseenTerm(pt *part, findings []finding) *g.Node {
	agreeing := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.outcome != agrees })
	if pt.claim == nil || pt.proof != unproved || len(agreeing) == 0 ||
		slices.ContainsFunc(findings, finding.isWitness) {
		return nil
	}
	least := leastSeenRounded
	if agreeing[0].certain && pt.residual != nil {
		least = leastSeenExactly
	}
	outermost, nested := summands(g.UseSymmetry(pt.claim.Body()), pt.truth)
	if unseen := in.unseenAmong(nested, agreeing, least); len(unseen) > 0 {
		return unseen[0]
	}
	unseen := in.unseenAmong(outermost, agreeing, least)
	if len(unseen) == 0 || in.domain(true).IsZero(in.ctx, g.Add(unseen...)) {
		return nil
	}
	return unseen[0]
}

func (in *instance) unseenAmong(all []summand, at []finding, least float64) (unseen []*g.Node) {
	if len(all) == 0 {
		return nil
	}
	shown := in.routine(xslices.Map(all, func(s summand) *g.Node {
		return g.Less(g.Mul(g.Float(least), s.scale), g.Reduce(op.Largest, g.Apply(op.Abs, s.term), g.All))
	})...)
	seen := make([]bool, len(all))
	for i := 0; i < len(at) && slices.Contains(seen, false); i++ {
		for k, truth := range shown.Run(at[i].x) {
			seen[k] = seen[k] || truth == 1
		}
	}
	for k, s := range all {
		if !seen[k] && !in.vanishes(s.term, at) {
			unseen = append(unseen, s.term)
		}
	}
	return unseen
}

// vanishes reports whether a term is exactly 0, as on the flat side of a kink, and not by underflow.
// Whether its other side can be reached is the question of missedSides.
func (in *instance) vanishes(term *g.Node, at []finding) bool {
	tape := in.tape(nil, term)
	if tape == nil {
		return slices.ContainsFunc(g.Order(term), func(n *g.Node) bool { return n.Op.IsStep() })
	}
	isZero := func(f finding) bool {
		values := in.at(tape, balls(decimals(f.x), dataPrecision), dataPrecision)
		return !slices.ContainsFunc(values, func(b ball.Ball) bool { return !b.IsZero() })
	}
	return !slices.ContainsFunc(at[:min(len(at), leastPoints)], func(f finding) bool { return !isZero(f) }) ||
		in.domain(true).IsZero(in.ctx, term)
}
