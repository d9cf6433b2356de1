package gradcheck

import (
	"math"
	"math/big"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/probe"
)

// wholeFactor finds a claim that is a constant multiple of the derivative.
func (q *inquiry) wholeFactor() []slip {
	c, ok := q.multipleOf(q.truth)
	if !ok || isNear(c, 1) {
		return q.sizeFactor(&site{node: q.claim})
	}
	if math.Abs(c) < 1e-4 {
		return found(Factor, nil, "%s is off by %s of its value; a constant in it may be rounded",
			q.subject, number.Rounded(math.Abs(c), 2))
	}
	factor := q.constant(1 / (1 - c))
	if q.claim == nil {
		return q.factorSlip(q.subject, factor, q.truth, nil)
	}
	return q.factorSlip(q.subject, factor, q.claim, g.Mul(factor, q.claim))
}

// wholeSign finds a claim that is minus the derivative.
func (q *inquiry) wholeSign() []slip {
	if c, ok := q.multipleOf(q.truth); !ok || !isNear(c, 2) {
		return nil
	}
	return q.wholeFactor()
}

// oneTerm is termFactor, unless the factor only makes up for a like term that is dropped, extra or of the wrong sign.
func (q *inquiry) oneTerm() []slip {
	slips := q.termFactor()
	if slips == nil || slips[0].kind != Factor {
		return slips
	}
	topTerm := func() []slip { return q.term(func(s *site) bool { return s.parent.parent == nil }) }
	return q.firstOf(q.omission, topTerm, q.flippedPiece, func() []slip { return slips })
}

// termFactor finds one term of the claim, at any depth, that is off by a constant or a size.
func (q *inquiry) termFactor() []slip {
	for _, s := range q.claimSites() {
		if !s.isTerm() {
			continue
		}
		if c, ok := q.multipleOf(g.Sub(s.put(g.Mul(g.Two, s.node)), q.claim)); ok && !isNear(c, -1) {
			if slips := q.tryFactor(s, q.constant(1+c)); slips != nil {
				return slips
			}
		}
		if slips := q.sizeFactor(s); slips != nil {
			return slips
		}
	}
	return nil
}

// sizeFactor finds a part that lacks a symbolic size, or has one too many, beside any constant.
func (q *inquiry) sizeFactor(s *site) []slip {
	for _, name := range q.sizes {
		size := g.Size(g.Dim{Name: name})
		factors := []*g.Node{g.Div(g.One, size), size}
		for _, other := range q.sizes {
			if other != name && q.claim != nil && slices.ContainsFunc(g.Order(q.claim), size.Same) {
				factors = append(factors, g.Div(size, g.Size(g.Dim{Name: other})))
			}
		}
		for _, factor := range factors {
			if slips := q.tryMultiple(s, factor); slips != nil {
				return slips
			}
		}
	}
	return nil
}

// tryMultiple tests whether a part of the claim lacks some constant times factor.
func (q *inquiry) tryMultiple(s *site, factor *g.Node) []slip {
	if q.claim == nil || !s.fits(factor) {
		return nil
	}
	without := s.put(g.Zero)
	needed, scaled := q.of(g.Sub(q.truth, without)), q.of(g.Sub(s.put(g.Mul(factor, s.node)), without))
	if c, ok := ratio(needed, scaled, q.floor); ok {
		return q.tryFactor(s, g.Mul(q.constant(c), factor))
	}
	return nil
}

func (q *inquiry) tryFactor(s *site, factor *g.Node) []slip {
	repaired := s.put(g.Mul(factor, s.node))
	if !q.isRepair(repaired) {
		return nil
	}
	name := q.subject
	switch {
	case s.parent == nil:
	case s.node.Op == op.Number && factor.Op == op.Number && !factor.Is(-1):
		return found(Factor, repaired, "the constant %s should be %s", brief(s.node), brief(g.Mul(factor, s.node)))
	case s.isOuterTerm() || len(brief(s.parent.node)) > 24:
		name = brief(withoutSign(s.node))
	default:
		name = "in " + brief(s.parent.node) + ", " + brief(withoutSign(s.node))
	}
	return q.factorSlip(name, factor, s.node, repaired)
}

// factorSlip says that what is called name, and is the formula part, must be multiplied by factor.
func (q *inquiry) factorSlip(name string, factor, part, repaired *g.Node) []slip {
	if factor.Is(-1) {
		return found(Sign, repaired, "%s has the wrong sign%s", name, q.source(factor, part))
	}
	inverse := g.Div(g.One, factor)
	if source := q.source(factor, part); source != "" || len(brief(factor)) <= len(brief(inverse)) {
		return found(Factor, repaired, "%s lacks a factor of %s%s", name, brief(factor), source)
	}
	if slices.ContainsFunc(g.Factors(part), inverse.Same) || inverse.HasVar() {
		return found(Factor, repaired, "%s has an extra factor of %s", name, brief(inverse))
	}
	return found(Factor, repaired, "%s lacks a factor of %s", name, brief(factor))
}

// constant returns c as a short fraction, as one times a constant of the derivative such as log(2), or else rounded.
func (q *inquiry) constant(c float64) *g.Node {
	if fraction := shortFraction(c); fraction != nil {
		return fraction
	}
	for _, n := range g.Order(q.truth, q.f.Body()) {
		if !n.IsClosed() || n.HasArray() || n.Op == op.Number {
			continue
		}
		for _, named := range []*g.Node{n, g.Div(g.One, n)} {
			if fraction := shortFraction(c / g.Value(named)); fraction != nil {
				return g.Mul(fraction, named)
			}
		}
	}
	return g.Float(probe.ToDigits(c, 9))
}

// shortFraction returns x as a ratio of small whole numbers or as a decimal of a few digits, or nil.
func shortFraction(x float64) *g.Node {
	const tolerance, largestDenominator = 1e-9, 24
	isWhole := func(y float64) bool { return math.Abs(y) < 1e8 && math.Abs(y-math.Round(y)) < tolerance*math.Abs(y) }
	for k := 1.0; k <= largestDenominator; k++ {
		switch {
		case isWhole(k * x):
			return g.Num(number.Rat(big.NewRat(int64(math.Round(k*x)), int64(k))))
		case isWhole(k/x) && (k == 1 || math.Abs(x) > 1e-3):
			return g.Num(number.Rat(big.NewRat(int64(k), int64(math.Round(k/x)))))
		}
	}
	if short := probe.ToDigits(x, 4); math.Abs(short-x) < tolerance*math.Abs(x) {
		decimal, _ := number.Parse(number.Text(short))
		return g.Num(decimal)
	}
	return nil
}

// missingFactor finds a part of the claim that lacks a factor of the derivative, or has one too many.
func (q *inquiry) missingFactor() []slip {
	if q.claim == nil {
		return q.droppedFactor()
	}
	sites := q.claimSites()
	for _, factor := range q.unusedFactors() {
		for _, s := range sites {
			if s.parent == nil || s.isTerm() || s.isUnder(op.MatMul) || s.isUnder(op.Outer) || s.isUnder(op.Sum) {
				if slips := q.tryMultiple(s, factor); slips != nil {
					return slips
				}
			}
		}
	}
	for _, s := range sites {
		if s.isUnder(op.Mul) && s.node.HasVar() && q.isRepair(s.put(g.One)) {
			return q.tryFactor(s.parent, g.Div(g.One, s.node))
		}
	}
	return q.droppedFactor()
}

// unusedFactors returns the factors of the derivative that the claim lacks: by product, singly, and by the chain rule.
func (q *inquiry) unusedFactors() []*g.Node {
	const most = 10
	used := map[g.ID]bool{}
	for _, n := range g.Order(q.claim) {
		for _, f := range g.Factors(n) {
			used[f.ID] = used[f.ID] || n.Op == op.Mul || n == q.claim
		}
	}
	var products, singles []*g.Node
	for _, s := range sitesOf(q.truth) {
		if s.node.Op != op.Mul {
			continue
		}
		unused := slices.DeleteFunc(slices.Clone(s.node.Args), func(f *g.Node) bool {
			return used[f.ID] || f.Op == op.Number
		})
		singles = append(singles, unused...)
		if len(unused) > 1 {
			products = append(products, g.Mul(unused...))
		}
	}
	for _, l := range q.linksIn(q.claim) {
		singles = append(singles, l.derivative)
	}
	var factors []*g.Node
	for _, f := range slices.Concat(products, singles) {
		if len(factors) < most && !slices.ContainsFunc(factors, f.Same) {
			factors = append(factors, f)
		}
	}
	return factors
}

// droppedFactor finds a factor of the derivative without which it is the claim, however that is written.
func (q *inquiry) droppedFactor() []slip {
	for _, s := range sitesOf(q.truth) {
		if s.isUnder(op.Mul) && s.node.HasVar() && q.isClaim(s.put(g.One)) {
			return found(Factor, nil, "the factor %s is missing%s", brief(s.node), q.source(s.node, q.truth))
		}
	}
	return nil
}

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
	isBelow := func(f *g.Node) bool { _, k := g.AsPower(f); return g.IsNegated(k) }
	varying := slices.DeleteFunc(slices.Clone(g.Factors(factor)), (*g.Node).IsClosed)
	if len(varying) != 1 || 2*len(brief(factor)) > len(brief(q.truth))+len(brief(q.claim)) ||
		varying[0].Op == op.Add && slices.ContainsFunc(g.Order(factor), isBelow) {
		return nil
	}
	return q.tryFactor(&site{node: q.claim}, factor)
}

// truthTermFactor finds a term of the derivative that the claim has, in another form, with the wrong weight.
func (q *inquiry) truthTermFactor() []slip {
	for _, s := range sitesOf(q.truth) {
		if !s.isTerm() || s.isUnder(op.Add) && slices.ContainsFunc(s.parent.node.Args, isSign) {
			continue
		}
		c, ok := q.multipleOf(g.Sub(q.truth, s.put(g.Zero)))
		if !ok || isNear(c, 1) {
			continue
		}
		if weight := q.constant(1 - c); weight.Is(-1) {
			return found(Sign, nil, "the term %s has the wrong sign", brief(withoutSign(s.node)))
		} else if q.isClaim(s.put(g.Mul(weight, s.node))) {
			return found(Factor, nil, "the term %s appears as %s: it lacks a factor of %s",
				brief(s.node), brief(g.Mul(weight, s.node)), brief(g.Div(g.One, weight)))
		}
	}
	return nil
}

// isSign tells the 1 + sign(u) that stands for a step, whose two terms mean nothing apart.
func isSign(n *g.Node) bool { return n.Op == op.Sign }
