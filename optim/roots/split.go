package roots

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// maxKinks is the most kinks at which a system is split. Intervals take one with more as it is.
const maxKinks = 8

// splitAtKink makes a case of each piece of a piecewise operation.
func (s *solver) splitAtKink(c system) bool {
	kinks := c.kinksIn(c.equations...)
	if len(kinks) == 0 || len(kinks) > maxKinks {
		return false
	}
	for _, n := range c.equations {
		if kink := firstKink(n, c.isKink, map[graph.ID]bool{}); kink != nil {
			s.splitBySign(c, switchOf(kink))
			return true
		}
	}
	return false
}

func (c system) isKink(n *graph.Node) bool { return switchOf(n) != nil && len(c.unknownsIn(n)) > 0 }

func (c system) kinksIn(formulas ...*graph.Node) []*graph.Node {
	return slices.DeleteFunc(graph.Order(formulas...), func(n *graph.Node) bool { return !c.isKink(n) })
}

// firstKink returns an innermost kink. One in a branch of where may be undefined outside that, and so must wait.
func firstKink(n *graph.Node, isKink func(*graph.Node) bool, visited map[graph.ID]bool) *graph.Node {
	if visited[n.ID] {
		return nil
	}
	visited[n.ID] = true
	args := n.Args
	if n.Op == op.Where {
		args = args[:1]
	}
	for _, arg := range args {
		if kink := firstKink(arg, isKink, visited); kink != nil {
			return kink
		}
	}
	if isKink(n) {
		return n
	}
	return nil
}

// splitBySign settles all operations that switch where u is 0, for each sign of u that the guards leave open.
func (s *solver) splitBySign(c system, u *graph.Node) {
	domain := s.domain(c)
	mayJump := slices.ContainsFunc(graph.Order(c.equations...), func(n *graph.Node) bool {
		return n.Op.MayJump() && switchOf(n) != nil
	})
	for _, sign := range []int{-1, 0, 1} {
		signed := map[int]*graph.Node{-1: graph.Opposite(u), 0: graph.Zero, 1: u}[sign]
		guard := graph.Guard{Need: graph.NeedPositive, Arg: signed}
		opposite := graph.Guard{Need: graph.NeedNonNegative, Arg: graph.Opposite(signed)}
		switch {
		case sign == 0 && !mayJump:
			continue
		case sign == 0:
			guard.Need, opposite = graph.NeedNonNegative, graph.Guard{Need: graph.NeedNonZero, Arg: u}
		case sign > 0 && !mayJump: // a continuous piece reaches to its end
			guard.Need, opposite.Need = opposite.Need, guard.Need
		}
		if domain.Implies(s.ctx, opposite) {
			continue
		}
		piece := c
		piece.equations = graph.Rewrite(c.equations, func(n *graph.Node) *graph.Node { return pieceOf(n, u, sign) })
		piece.guards, piece.isFactored = append(slices.Clone(c.guards), guard), false
		if sign == 0 {
			piece.equations = append(piece.equations, u)
		}
		s.solve(piece)
	}
}

// switchOf returns the formula whose sign chooses between two pieces of n, or nil.
func switchOf(n *graph.Node) *graph.Node {
	switch {
	case !n.Shape.IsScalar() || !n.Op.IsElementwise():
		return nil
	case n.Op == op.Abs || n.Op == op.Sign:
		return n.Args[0]
	case n.Op.Traits().Switch == op.AtTie:
		return graph.Add(n.Args[0], graph.Opposite(n.Args[1]))
	}
	return nil
}

// pieceOf returns what n is where u has the given sign.
func pieceOf(n, u *graph.Node, sign int) *graph.Node {
	switch own := switchOf(n); {
	case own == nil:
		return n
	case own.Same(graph.Opposite(u)):
		sign = -sign
	case !own.Same(u):
		return n
	}
	switch n.Op {
	case op.Abs:
		return graph.Mul(graph.Int(sign), n.Args[0])
	case op.Sign:
		return graph.Int(sign)
	case op.Max, op.Min:
		loser := int(op.Truth((sign > 0) == (n.Op == op.Max)))
		rest := slices.Delete(slices.Clone(n.Args), loser, loser+1)
		if len(rest) == 1 {
			return rest[0]
		}
		return graph.Apply(n.Op, rest...)
	}
	return graph.Bool(n.Op.Binary()(float64(sign), 0) != 0)
}

// splitFactors clears denominators, and makes a case of each factor of an equation.
func (s *solver) splitFactors(c system) bool {
	if c.isFactored || len(c.equations) == 0 {
		return false
	}
	factors := s.factors(c)
	if c.implied == nil && !s.isSymbolic() {
		c.implied = c.equations
	}
	c.equations = slices.Clone(c.equations)
	several := -1
	for i, own := range factors {
		if s.isSymbolic() {
			own = c.assumeNonZero(own)
			factors[i] = own
		}
		switch {
		case len(own) == 0:
			return true
		case len(own) == 1:
			c.equations[i] = own[0]
		case several < 0:
			several = i
		}
	}
	if several < 0 {
		c.isFactored = true
		s.solve(c)
		return true
	}
	for _, factor := range factors[several] {
		s.solve(c.replacing(several, []*graph.Node{factor}))
	}
	return true
}

// assumeNonZero assumes that the factors without unknowns are not 0, if there are others, and returns those.
func (c *system) assumeNonZero(factors []*graph.Node) (varying []*graph.Node) {
	assumed := slices.Clone(c.assumed)
	for _, factor := range factors {
		if len(c.unknownsIn(factor)) > 0 {
			varying = append(varying, factor)
		} else {
			assumed = append(assumed, graph.Guard{Need: graph.NeedNonZero, Arg: factor})
		}
	}
	if len(varying) == 0 {
		return factors
	}
	c.assumed = assumed
	return varying
}

// factors returns those of each equation, in the shortest form among the equation as it is and as algebra factors it.
func (s *solver) factors(c system) [][]*graph.Node {
	equations := graph.Rewrite(c.equations, withoutHiddenPoles)
	best, lengths := make([][]*graph.Node, len(equations)), make([]float64, len(equations))
	for i, n := range equations {
		best[i], lengths[i] = []*graph.Node{n}, format.Symbols(n)
		if slices.ContainsFunc(graph.Order(n), func(m *graph.Node) bool { return graph.IsDivisor(m) && m.HasVar() }) {
			lengths[i] = inf
		}
	}
	if slices.ContainsFunc(equations, func(n *graph.Node) bool { return !n.Shape.IsScalar() }) {
		return best
	}
	domain := s.domain(c)
	for _, isOpened := range []bool{false, true} {
		if isOpened && slices.ContainsFunc(equations, (*graph.Node).HasArray) {
			break
		}
		for i, factors := range domain.Factors(s.ctx, isOpened, equations...) {
			longest := 0.0
			for _, factor := range factors {
				longest = max(longest, format.Symbols(factor))
			}
			isBetter := longest < lengths[i] || len(factors) > len(best[i]) && longest < 2*lengths[i]
			// Algebra takes sqrt(x/y) apart by way of abs, which would make a case of each sign.
			if isBetter && len(c.kinksIn(factors...)) <= len(c.kinksIn(equations[i])) {
				best[i], lengths[i] = factors, longest
			}
		}
	}
	return best
}

// withoutHiddenPoles writes a tangent as a quotient, whose denominator can be cleared.
func withoutHiddenPoles(n *graph.Node) *graph.Node {
	if n.Op == op.Tan && n.HasVar() {
		return graph.Div(graph.Apply(op.Sin, n.Args[0]), graph.Apply(op.Cos, n.Args[0]))
	}
	return n
}
