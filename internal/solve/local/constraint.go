package local

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/interior"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/curvature"
	"gdsh/internal/verify/ranges"
)

// Comparison is a constraint on numbers or, entry by entry, on arrays.
type Comparison struct {
	Node *graph.Node // as it was written
	Gap  *graph.Node // must be at most 0, or 0 for an equality
	// lines has the entries of gap if they are bounds on single variables, which are kept exactly.
	lines []line
}

// IsEquality reports whether the two sides must be equal.
func (c *Comparison) IsEquality() bool { return c.Node.Op == op.Equal }

// Comparisons returns the comparisons that a condition joins by "and", as a chain does. A strict one counts as ≤.
func Comparisons(condition *graph.Node) ([]Comparison, error) {
	switch condition.Op {
	case op.Broadcast:
		return Comparisons(condition.Args[0])
	case op.Less, op.LessEq, op.Equal:
		return []Comparison{{Node: condition, Gap: graph.Sub(condition.Args[0], condition.Args[1])}}, nil
	case op.And:
		return allComparisons(condition.Args)
	case op.Scatter: // a list, from which a comparison that is plainly false has been dropped as a 0
		listed := 0
		for _, place := range condition.Places {
			listed += place.Shape().Len()
		}
		if listed < condition.Shape.Len() {
			return nil, errNeverHolds
		}
		return allComparisons(condition.Args)
	case op.Or:
		return nil, errors.New("a constraint cannot use `or`; solve each case by itself and compare the results")
	case op.NotEqual, op.Not:
		return nil, fmt.Errorf("%s cannot be a constraint; use <=, >= or ==", problem.ShortText(condition))
	}
	if condition.Is(1) || condition.Op == op.Data && !slices.Contains(condition.Array.Data, 0) {
		return nil, nil
	}
	if condition.Is(0) || condition.Op == op.Data {
		return nil, errNeverHolds
	}
	text := problem.ShortText(condition)
	return nil, fmt.Errorf("the constraint %s is not a comparison; write %s <= 0, >= 0 or == 0", text, text)
}

var errNeverHolds = errors.New("this constraint is false whatever the variables are, as it depends on none of them")

func allComparisons(conditions []*graph.Node) (all []Comparison, err error) {
	for _, condition := range conditions {
		more, err := Comparisons(condition)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// Standing is how a comparison stands at the end of a search, entry by entry.
type Standing struct {
	Slack       []float64 // the larger side less the smaller; for an equality, the right less the left
	Multipliers []float64
	Active      []bool
	Violation   float64 // the most by which an entry is missed
}

// Violation returns the most by which any comparison is missed.
func Violation(standings []Standing) (most float64) {
	for _, st := range standings {
		most = max(most, st.Violation)
	}
	return most
}

// standings returns how each comparison stands at x, where the Lagrangian has the gradient g.
// What is found of those that are not bounds comes in their order.
func (s *Solver) standings(x, g []float64, found interior.Result) []Standing {
	var standings []Standing
	balanced := make([]bool, len(x)) // entries of g that an earlier bound has taken up
	next := 0
	for _, c := range s.comparisons {
		n := c.Gap.Shape.Len()
		st := Standing{Slack: make([]float64, n), Multipliers: make([]float64, n), Active: make([]bool, n)}
		for i, line := range c.lines {
			multiplier := 0 - g[line.entry]/line.slope
			st.Slack[i], st.Active[i] = line.slope*(line.root-x[line.entry])+0, x[line.entry] == line.root
			if st.Active[i] && !balanced[line.entry] && (multiplier > 0 || c.IsEquality()) {
				st.Multipliers[i], balanced[line.entry] = multiplier, true
			}
		}
		if c.lines == nil {
			for i := range n {
				st.Slack[i], st.Multipliers[i] = 0-found.Constraints[next], found.Multipliers[next]+0
				st.Active[i], next = found.Active[next], next+1
			}
		}
		for _, slack := range st.Slack {
			if c.IsEquality() || !(slack >= 0) {
				st.Violation = max(st.Violation, math.Abs(slack))
			}
		}
		standings = append(standings, st)
	}
	return standings
}

// FeasibleSet is the points of a function's domain that meet bounds and comparisons.
type FeasibleSet struct {
	f           *graph.Function
	box         problem.Box
	comparisons []Comparison
}

// FeasibleSet returns the set over which s minimises.
func (s *Solver) FeasibleSet() *FeasibleSet {
	return &FeasibleSet{s.exact.Function(), s.Allowed, s.general}
}

// IsConvex reports whether composition rules prove the set convex.
func (set *FeasibleSet) IsConvex(ctx context.Context) bool {
	worst := []*graph.Node{graph.Zero}
	for k, isAffine := range analysis.AreAffine(gapsOf(set.comparisons)...) {
		switch c := set.comparisons[k]; {
		case !isAffine && c.IsEquality():
			return false
		case !isAffine:
			worst = append(worst, graph.Reduce(op.Largest, c.Gap, graph.All))
		}
	}
	return !slices.ContainsFunc(worst, func(gap *graph.Node) bool { return !set.Proves(ctx, gap) })
}

// Proves reports whether composition rules prove a formula convex within the bounds and the domain.
func (set *FeasibleSet) Proves(ctx context.Context, formula *graph.Node) bool {
	question, next := curvature.Question{Function: set.f.WithBody(formula)}, 0
	for _, p := range set.f.Params() {
		lo, hi := set.box.Lo[next:][:p.Shape.Len()], set.box.Hi[next:][:p.Shape.Len()]
		sides := []ranges.Exact{ranges.Decimals(simd.Min(lo), simd.Max(hi))} // their hull, which is cheap
		next += len(lo)
		question.Over = append(question.Over, sides)
	}
	return question.Holds(ctx, curvature.Convex, curvature.RulesOnly)
}

func gapsOf(comparisons []Comparison) []*graph.Node {
	return xslices.Map(comparisons, func(c Comparison) *graph.Node { return c.Gap })
}
