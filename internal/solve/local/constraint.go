package local

import (
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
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
}

// standings returns how each comparison stands at x, where the Lagrangian has the gradient g.
func (s *Solver) standings(x, g []float64, l *lagrangian) []Standing {
	if len(s.comparisons) == 0 {
		return nil
	}
	gaps := s.gaps.Run(x)
	standings := make([]Standing, len(s.comparisons))
	balanced := map[int]bool{} // entries of g that an earlier bound has taken up
	for k, c := range s.comparisons {
		n := c.Gap.Shape.Len()
		st := Standing{make([]float64, n), make([]float64, n), make([]bool, n)}
		for i := range min(n, len(gaps)) {
			st.Slack[i] = 0 - gaps[i]
		}
		for i, line := range c.lines {
			multiplier := 0 - g[line.entry]/line.slope
			st.Active[i] = x[line.entry] == line.root
			if st.Active[i] && !balanced[line.entry] && (multiplier > 0 || c.IsEquality()) {
				st.Multipliers[i], balanced[line.entry] = multiplier, true
			}
		}
		if c.lines == nil && l != nil {
			l.report(k, st)
		}
		standings[k], gaps = st, gaps[min(n, len(gaps)):]
	}
	return standings
}
