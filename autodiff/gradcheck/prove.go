package gradcheck

import (
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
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
	if !almost.Equal(p.ctx, pt.truth, g.UseSymmetry(pt.claim.Body())) {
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

// findPlateau returns a root or the like whose argument may rest, over a whole region, where its slope is infinite.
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
	return algebra.Domain{Guards: p.f.Guards(), Signs: p.signs, AlmostEverywhere: almostEverywhere && p.hasVolume}
}

// signs returns the signs that n can take within the bounds, by interval arithmetic.
func (p *exercise) signs(n *g.Node) algebra.Signs {
	if n.Op == op.Var {
		return signsIn(p.rangeOf(n))
	}
	if n.HasArray() {
		return algebra.AnySign
	}
	vars := g.Vars(n)
	tape, err := enclose.Compile(vars, []*g.Node{n}, nil)
	if err != nil {
		return algebra.AnySign
	}
	box := make([]interval.Interval, len(vars))
	for i, v := range vars {
		box[i] = p.rangeOf(v)
	}
	return signsIn(tape.NewEvaluator().Over(box)[0].Interval)
}

// rangeOf returns the bounds of an unknown, narrowed by the guards of f that are linear in it alone.
func (p *exercise) rangeOf(v *g.Node) interval.Interval {
	values := p.instances[0].hull(p.unknowns[v.Name])
	for _, guard := range p.f.Guards() {
		if guard.When != nil || guard.Need > g.NeedNonNegative || guard.Arg.Op != op.Add || len(guard.Arg.Args) != 2 {
			continue
		}
		for i, t := range guard.Arg.Args {
			slope, factors := g.Coefficient(t)
			offset := guard.Arg.Args[1-i]
			if len(factors) != 1 || !factors[0].Same(v) || offset.Op != op.Number {
				continue
			}
			if root := interval.Number(offset.Value.Neg()).Div(interval.Number(slope)); slope.Sign() > 0 {
				values.Lo = max(values.Lo, root.Lo)
			} else {
				values.Hi = min(values.Hi, root.Hi)
			}
		}
	}
	return values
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

func signsIn(values interval.Interval) algebra.Signs {
	signs := algebra.AnySign
	if values.Lo >= 0 {
		signs &^= algebra.Negative
	}
	if values.Hi <= 0 && values.Lo < 0 {
		signs &^= algebra.Positive
	}
	if values.Lo > 0 || values.Hi < 0 {
		signs &^= algebra.Zero
	}
	return signs
}
