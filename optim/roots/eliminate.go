package roots

import (
	"cmp"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/internal/sym/isolate"
)

const (
	// maxEliminated is the most unknowns of a numerical system in which one is eliminated.
	maxEliminated = 8
	// maxSymbols bounds the length of an equation that is solved for one of them, since each step may square it.
	maxSymbols = 2000
)

// A move is a step on one equation, for one unknown.
type move struct {
	isolate.Step
	equation int
	rank     int // lower is better
	unknown  int // its position; multipliers come last, and go first
}

// solveLinear solves a small linear system with parameters at once, so that only its determinant is assumed not 0.
func (s *solver) solveLinear(c system) bool {
	if !s.isSymbolic() || len(c.unknowns) < 2 {
		return false
	}
	det, values, ok := isolate.Cramer(s.ctx, c.equations, c.unknowns)
	if !ok || s.domain(c).IsZero(s.ctx, det) {
		return false
	}
	c.equations, c.assumed = nil, append(slices.Clone(c.assumed), graph.Guard{Need: graph.NeedNonZero, Arg: det})
	for i, x := range c.unknowns {
		c = s.substituted(c, x, values[i])
	}
	s.solve(c)
	return true
}

// isolateLone solves an equation that has one unknown, if it has a closed form.
func (s *solver) isolateLone(c system) bool {
	if len(c.unknowns) > maxEliminated || s.isSymbolic() && !c.isFactored {
		return false
	}
	for i, n := range c.equations {
		if unknowns := c.unknownsIn(n); len(unknowns) == 1 {
			if m, ok := s.moveFor(c, i, unknowns[0], true); ok && s.isShort(m) {
				s.apply(c, m)
				return true
			}
		}
	}
	return false
}

// isShort reports whether a move is worth taking before exact algebra, which is better at long numbers and radicals.
func (s *solver) isShort(m move) bool {
	return s.isSymbolic() || !slices.ContainsFunc(m.Cases, func(c isolate.Case) bool {
		return format.Symbols(c.Value) > longestForm
	})
}

// eliminate solves an equation for an unknown in terms of the others. It prefers linear equations, and among those
// coefficients that cannot be 0. Where numbers are sought it takes no others, whose radicals would hinder intervals,
// and it leaves a bounded system to them.
func (s *solver) eliminate(c system) bool {
	if !s.isSymbolic() && len(c.unknowns) > maxEliminated {
		return false
	}
	var moves []move
	for i, n := range c.equations {
		unknowns := c.unknownsIn(n)
		for _, x := range unknowns {
			m, ok := s.moveFor(c, i, x, s.isSymbolic() || len(unknowns) == 1)
			if ok && (s.isSymbolic() || len(unknowns) == 1 || !s.rangeOf(x).IsBounded() || m.rank == 0) {
				m.unknown = slices.IndexFunc(c.unknowns, x.Same)
				moves = append(moves, m)
			}
		}
	}
	if len(moves) > 0 {
		s.apply(c, slices.MinFunc(moves, func(a, b move) int { return cmp.Or(a.rank-b.rank, b.unknown-a.unknown) }))
	}
	return len(moves) > 0
}

func (s *solver) moveFor(c system, i int, x *graph.Node, mayBeNonlinear bool) (move, bool) {
	n, m := c.equations[i], move{equation: i}
	if format.Symbols(n) > maxSymbols {
		return m, false
	}
	var ok bool
	m.Step, ok = isolate.Linear(s.ctx, n, x)
	if !ok && mayBeNonlinear {
		m.Step, ok = isolate.Nonlinear(s.ctx, n, x)
		m.rank = 4
	}
	if !ok && s.isSymbolic() {
		m.Step, ok = isolate.Squared(s.ctx, n, x)
		m.rank = 8
	}
	if !ok || slices.ContainsFunc(m.Cases, func(c isolate.Case) bool { return n.IsExact() && !c.Value.IsExact() }) {
		return m, false
	}
	for _, guard := range m.Assumed { // of constants, they must be facts
		if !s.isSymbolic() && !s.domain(c).Implies(s.ctx, guard) {
			return m, false
		}
	}
	switch {
	case m.Matrix != nil:
		m.rank += 3
	case len(c.unknownsIn(m.Leading)) > 0:
		m.rank += 2
	case m.Leading.HasVar():
		m.rank++
	}
	return m, true
}

// apply solves the cases of a move, and the one in which its leading coefficient is 0.
func (s *solver) apply(c system, m move) {
	domain := s.domain(c)
	nonZero := graph.Guard{Need: graph.NeedNonZero, Arg: m.Leading}
	switch {
	case m.Leading.Op == op.Number && !m.Leading.IsZero():
	case domain.IsZero(s.ctx, m.Leading):
		s.solve(c.replacing(m.equation, []*graph.Node{m.Rest}))
		return
	case domain.Implies(s.ctx, nonZero):
	case s.isSymbolic() && (len(c.unknownsIn(m.Leading)) == 0 || !m.Leading.Shape.IsScalar()):
		c.assumed = append(slices.Clone(c.assumed), nonZero)
	default:
		s.solve(c.replacing(m.equation, []*graph.Node{m.Leading, m.Rest}))
		c.guards = append(slices.Clone(c.guards), nonZero)
	}
	if s.isSymbolic() {
		c.assumed = slices.Concat(c.assumed, m.Assumed)
	}
	if m.Matrix != nil {
		c.invertible = append(slices.Clone(c.invertible), m.Matrix)
	}
	for _, k := range m.Cases {
		if slices.ContainsFunc(c.unknowns, k.Part.Same) {
			s.solve(s.substituted(c.replacing(m.equation, nil, k.Guards...), k.Part, k.Value))
		} else {
			s.solve(c.replacing(m.equation, []*graph.Node{graph.Add(k.Part, graph.Opposite(k.Value))}, k.Guards...))
		}
	}
}

// substituted returns c with an unknown eliminated.
func (s *solver) substituted(c system, x, value *graph.Node) system {
	value = simplified(s.ctx, s.domain(c), value)
	c.unknowns = slices.DeleteFunc(slices.Clone(c.unknowns), x.Same)
	return c.rewritten(func(roots []*graph.Node) []*graph.Node {
		return graph.Put([]*graph.Node{x}, []*graph.Node{value}, roots...)
	})
}
