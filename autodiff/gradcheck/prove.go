package gradcheck

import (
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/ranges"
)

// proof is how far algebra settles a claim.
type proof int

const (
	unproved proof = iota
	// provedOffKinks leaves the points where the claim jumps or has a pole, which are then tried.
	provedOffKinks
	// provedEverywhere needs no points: a continuous claim that is the
	// gradient almost everywhere is the gradient wherever there is one.
	provedEverywhere
)

func (p *exercise) prove(pt *part) proof {
	if pt.claim == nil || p.plateau != nil {
		return unproved
	}
	exactly, almost := p.domain(false), p.domain(true)
	claim := g.UseSymmetry(pt.claim.Body())
	if !p.isProvedEqual(claim, pt.truth) {
		return unproved
	}
	result := provedEverywhere
	if slices.ContainsFunc(g.OrderWithin((*g.Node).HasVar, pt.claim.Body()), jumps) {
		result = provedOffKinks
	}
	for _, guard := range pt.claim.Guards() {
		switch {
		case p.hasGuard(guard) || guard.Need != g.NeedPresent && exactly.Implies(p.ctx, guard):
		case guard.Need != g.NeedPresent && almost.Implies(p.ctx, guard):
			result = provedOffKinks
		default:
			return unproved
		}
	}
	return result
}

// isProvedEqual reports whether algebra shows a claim to be the derivative off its kinks, by any assumed equalities.
func (p *exercise) isProvedEqual(claim, truth *g.Node) bool {
	if tidy := format.Textbook(truth); p.domain(true).Equal(p.ctx, tidy, claim) ||
		tidy != truth && p.domain(true).Equal(p.ctx, truth, claim) {
		return true
	}
	if len(p.zeros) == 0 {
		return false
	}
	d, difference := p.domain(false), g.Sub(truth, claim)
	simpler, err := d.Simplify(p.ctx, difference)
	return d.IsZero(p.ctx, g.Eliminate(difference, p.zeros)) ||
		err == nil && d.IsZero(p.ctx, g.Eliminate(simpler, p.zeros))
}

// findPlateau returns a root or the like whose argument may rest, over a region, where its derivative is infinite.
// f has a derivative there, but the formula for it may have no value, and then algebra and points both pass it by.
func (p *exercise) findPlateau() *g.Node {
	isFlat := func(n *g.Node) bool {
		return jumps(n) || analysis.Switches(n, mostFeatures) != nil || !n.HasArray() && derive.Steepness(n) != nil
	}
	for _, n := range g.OrderWithin((*g.Node).HasVar, p.f.Body()) {
		u := derive.Steepness(n)
		if u != nil && u.Op == op.Sum && u.IsNonNegative() { // it only vanishes where all its entries do
			u = u.Args[0]
		}
		if u != nil && slices.ContainsFunc(g.OrderWithin((*g.Node).HasVar, u), isFlat) &&
			!p.domain(true).Implies(p.ctx, g.Guard{Need: g.NeedNonZero, Arg: u}) {
			return n
		}
	}
	return nil
}

func jumps(n *g.Node) bool {
	return n.Op.MayJump() || n.Op == op.Pow && n.Args[1].HasVar() && !n.Args[0].IsPositive() // at 0^0
}

// hasGuard reports whether f itself is only defined where guard holds.
func (p *exercise) hasGuard(guard g.Guard) bool {
	return slices.ContainsFunc(p.f.Guards(), func(own g.Guard) bool {
		sameScope := own.When == nil || guard.When != nil && own.When.Same(guard.When)
		return own.Need == guard.Need && own.Arg.Same(guard.Arg) && sameScope
	})
}

func (p *exercise) domain(almostEverywhere bool) algebra.Domain {
	return algebra.Domain{
		Guards: p.f.Guards(), Signs: p.facts.Signs, AlmostEverywhere: almostEverywhere && p.hasVolume,
	}
}

// knownRanges returns what the bounds and the guards of f show of the values of formulas.
func (p *exercise) knownRanges() *ranges.Facts {
	facts := ranges.NewFacts()
	for i, v := range p.f.Params() {
		facts.Learn(v, ranges.Span{Interval: p.instances[0].hull(i)})
	}
	facts.AssumeGuards(p.f.Guards())
	return facts
}

// residual returns claim - truth with all that algebra can cancel gone, or nil if data or rounded numbers remain in it.
// It shows an error that is too small beside the two for any fixed precision.
func (p *exercise) residual(pt *part) *g.Node {
	const longest = 400
	isRounded := func(n *g.Node) bool { return n.Op == op.Number && !n.IsExact() }
	if slices.ContainsFunc(g.Order(pt.claim.Body(), pt.truth), isRounded) {
		return nil
	}
	candidates := []*g.Node{g.Sub(g.UseSymmetry(pt.claim.Body()), pt.truth)}
	for _, f := range p.domain(false).Fractions(p.ctx, candidates[0]) {
		candidates = append(candidates, g.Broadcast(g.Div(f.Numerator, f.Denominator), pt.truth.Shape))
	}
	var shortest *g.Node
	for _, n := range candidates {
		size := len(g.Order(n))
		if n.IsExact() && size < longest && (shortest == nil || size < len(g.Order(shortest))) {
			shortest = n
		}
	}
	return shortest
}
