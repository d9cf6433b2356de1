package roots

import (
	"context"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/polynomial"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// caseWork is what a case costs, in the units of the budget.
const caseWork = 40_000

// solver gathers the solutions of the cases of a problem.
type solver struct {
	ctx     context.Context
	budget  *budget.Budget
	vars    []*graph.Node
	box     branch.Box    // the range of each variable; nil if closed forms are sought
	periods []*graph.Node // of each variable, or nil

	roots  []*root
	forms  []system // the cases that ended, if closed forms are sought
	doubts []string // why there may be other solutions
}

// system is one case of a problem. Its slices are shared with other cases, and so are never changed.
type system struct {
	unknowns  []*graph.Node // those that are not eliminated
	values    []*graph.Node // of the solver's variables, in those
	equations []*graph.Node // each is to be 0
	guards    []graph.Guard
	implied   []*graph.Node // the equations before they were factored, which intervals may bound better

	assumed    []graph.Guard // of the parameters: for others, there may be other solutions
	invertible []*graph.Node // likewise
	isTooHard  bool          // for exact algebra, which is not tried again
	isFactored bool          // the equations have not changed since they were
}

func (s *solver) newSystem(guards []graph.Guard) system {
	return system{unknowns: s.vars, values: s.vars, guards: slices.Clone(guards)}
}

func (s *solver) isSymbolic() bool { return s.box == nil }

func (s *solver) doubt(text string) {
	if !slices.Contains(s.doubts, text) {
		s.doubts = append(s.doubts, text)
	}
}

const outOfBudget = "the work budget ran out; give finite or narrower ranges with over=, or allow more effort"

// solve takes the first step that applies to a case. Each step solves the cases that it makes.
func (s *solver) solve(c system) {
	if !s.budget.Spend(caseWork) {
		s.doubt(outOfBudget)
		return
	}
	c, isPossible := s.pruned(c)
	if !isPossible {
		return
	}
	for _, step := range [...]func(*solver, system) bool{
		(*solver).splitAtKink, (*solver).splitSquares, (*solver).solveLinear, (*solver).isolateLone,
		(*solver).solvePolynomial, (*solver).splitFactors, (*solver).eliminate,
	} {
		if step(s, c) {
			return
		}
	}
	if s.isSymbolic() {
		s.forms = append(s.forms, c)
	} else {
		s.search(c)
	}
}

// pruned drops the equations and guards that are settled or repeated, and reports false if one fails.
func (s *solver) pruned(c system) (system, bool) {
	var guards []graph.Guard
	for _, guard := range graph.DomainFrom(c.guards).Guards() {
		holds := unsure
		if guard.Arg.IsClosed() && guard.When == nil {
			holds = truthOf(constantSigns(s.ctx, guard.Arg), algebra.SignsFor(guard.Need))
		}
		if holds == no {
			return c, false
		}
		if holds == unsure {
			guards = append(guards, guard)
		}
	}
	isRounded := func(n *graph.Node) bool { return !n.IsExact() }
	if !s.isSymbolic() && slices.ContainsFunc(slices.Concat(c.equations, c.values), isRounded) {
		s.doubt("a constant is infinite, or has too many digits to stay exact")
		return c, false
	}
	var equations []*graph.Node
	for _, n := range c.equations {
		signs := algebra.AnySign
		if n.IsClosed() {
			signs = constantSigns(s.ctx, n)
		}
		switch {
		case signs&algebra.Zero == 0:
			return c, false
		case signs != algebra.Zero && !slices.ContainsFunc(equations, n.Same):
			equations = append(equations, n)
		}
	}
	c.equations, c.guards = equations, guards
	return c, true
}

// replacing returns c with other equations in place of its ith, and further guards.
func (c system) replacing(i int, equations []*graph.Node, guards ...graph.Guard) system {
	c.equations = slices.Concat(c.equations[:i], equations, c.equations[i+1:])
	c.guards, c.isFactored = slices.Concat(c.guards, guards), false
	return c
}

// rewritten returns c with all its formulas rewritten together.
func (c system) rewritten(rewrite func(roots []*graph.Node) []*graph.Node) system {
	for _, nodes := range []*[]*graph.Node{&c.values, &c.equations, &c.implied, &c.invertible} {
		*nodes = rewrite(*nodes)
	}
	for _, guards := range []*[]graph.Guard{&c.guards, &c.assumed} {
		*guards = graph.NewFunction(nil, graph.Zero, *guards).Map(nil, rewrite).Guards()
	}
	c.isFactored = false
	return c
}

// unknownsIn returns the unknowns of c that n depends on.
func (c system) unknownsIn(n ...*graph.Node) []*graph.Node {
	return slices.DeleteFunc(graph.Vars(n...), func(v *graph.Node) bool {
		return !slices.ContainsFunc(c.unknowns, v.Same)
	})
}

// rangeOf returns the range that was given for a variable.
func (s *solver) rangeOf(v *graph.Node) interval.Interval {
	return s.box[slices.IndexFunc(s.vars, v.Same)]
}

// domain returns what algebra may take for granted in a case.
func (s *solver) domain(c system) algebra.Domain {
	facts, guards := ranges.NewFacts(), slices.Concat(c.guards, c.assumed)
	for i, side := range s.box {
		facts.Set(s.vars[i].ID, side)
	}
	facts.AssumeGuards(guards)
	return algebra.Domain{Guards: guards, Signs: facts.Signs}
}

// solvePolynomial solves a case exactly, or finds that some of its equations follow from the others.
func (s *solver) solvePolynomial(c system) bool {
	const exactWork = 8 // an operation on fractions, in interval operations
	if s.isSymbolic() || len(c.equations) == 0 || len(c.unknowns) == 0 || c.isTooHard {
		return false
	}
	outcome := polynomial.Solve(s.ctx, c.unknowns, c.equations)
	s.budget.Spend(exactWork * outcome.Work)
	for _, p := range outcome.Points {
		s.admit(s.algebraicRoot(c, p))
	}
	switch {
	case outcome.IsSolved:
		return true
	case outcome.Fewer != nil:
		c.equations, c.isFactored = outcome.Fewer, false
	case outcome.Work == polynomial.MaxWork:
		c.isTooHard = true
	default:
		return false
	}
	s.solve(c)
	return true
}

// splitSquares uses that a sum of terms of one sign is 0 only where each is.
func (s *solver) splitSquares(c system) bool {
	for i, n := range c.equations {
		for _, sum := range []*graph.Node{n, graph.Opposite(n)} {
			isSigned := func(term *graph.Node) bool { return !term.IsNonNegative() }
			if sum.Op == op.Add && !s.isSymbolic() && !slices.ContainsFunc(sum.Args, isSigned) {
				s.solve(c.replacing(i, sum.Args))
				return true
			}
		}
	}
	return false
}
