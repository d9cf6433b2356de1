package optim

import (
	"errors"
	"fmt"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
)

// Constraint is how one comparison stands at the end of a run. A chain such as 0 <= x <= 1 counts as two.
// Each slice has one element per entry of the comparison, matrices by rows.
type Constraint struct {
	Text string
	// Slack is the larger side less the smaller, so it is negative where an inequality is broken.
	// For an equality it is the right side less the left.
	Slack []float64
	// Active says where both sides are equal, to rounding.
	Active []bool
	// Multipliers are the rates at which the best value improves as an inequality is loosened,
	// or as the right side of an equality grows.
	Multipliers []float64
}

// withConstraints returns f with the parameters and guards of the conditions added, and their comparisons.
func withConstraints(f *graph.Function, conditions []*autodiff.Func) (*graph.Function, []local.Comparison, error) {
	if f == nil || len(conditions) == 0 {
		return f, nil, nil
	}
	params, guards := slices.Clone(f.Params()), slices.Clone(f.Guards())
	shapes := map[string]graph.Shape{}
	for _, p := range params {
		shapes[p.Name] = p.Shape
	}
	var comparisons []local.Comparison
	for _, condition := range conditions {
		c := (*graph.Function)(condition)
		if c == nil || c.Body() == nil {
			return nil, nil, errors.New("a constraint is nil")
		}
		for _, p := range c.Params() {
			if shape, known := shapes[p.Name]; !known {
				params, shapes[p.Name] = append(params, p), p.Shape
			} else if shape != p.Shape {
				return nil, nil, fmt.Errorf("%s has the shape %v in the function but %v in a constraint",
					format.Text(p), shape, p.Shape)
			}
		}
		if c.Body().HasSymbolicSize() {
			return nil, nil, fmt.Errorf("the constraint %s has a size with no value", problem.ShortText(c.Body()))
		}
		more, err := local.Comparisons(symmetrised(c.Params(), c.Body()))
		if err != nil {
			return nil, nil, err
		}
		comparisons, guards = append(comparisons, more...), append(guards, c.Guards()...)
	}
	return graph.NewFunction(params, f.Body(), guards), comparisons, nil
}

// constraints returns how the comparisons stand at the end of a search, and then the bounds that it ended on.
func (m *minimizer) constraints(s *search) (all []Constraint) {
	for k, st := range s.Standings {
		all = append(all, Constraint{problem.ShortText(m.comparisons[k].Node), st.Slack, st.Active, st.Multipliers})
	}
	return append(all, boundsReached(m.objective.Function(), m.over, s.X, s.Gradient)...)
}

// boundsReached returns the bounds that a point of f lies on.
func boundsReached(f *graph.Function, over problem.Box, point, gradient []float64) (all []Constraint) {
	first := 0
	for _, p := range f.Params() {
		end := first + p.Shape.Len()
		x, g := point[first:end], gradient[first:end]
		all = appendBound(all, p, ">=", over.Lo[first:end], x, g)
		all = appendBound(all, p, "<=", over.Hi[first:end], x, g)
		first = end
	}
	return all
}

// appendBound adds the bounds on one side of a parameter, which is at x with the gradient g, if it lies on any.
func appendBound(all []Constraint, param *graph.Node, relation string, bounds, x, g []float64) []Constraint {
	var c Constraint
	for i := range x {
		if x[i] == bounds[i] && c.Active == nil {
			c = Constraint{"", make([]float64, len(x)), make([]bool, len(x)), make([]float64, len(x))}
		}
	}
	if c.Active == nil {
		return all
	}
	sign, limit := 1.0, number.Brief(bounds[0])
	if relation == "<=" {
		sign = -1
	}
	if slices.Min(bounds) != slices.Max(bounds) {
		limit = "its bounds"
	}
	c.Text = format.Text(param) + " " + relation + " " + limit
	for i := range x {
		if c.Slack[i], c.Active[i] = sign*(x[i]-bounds[i])+0, x[i] == bounds[i]; c.Active[i] {
			c.Multipliers[i] = max(0, sign*g[i])
		}
	}
	return append(all, c)
}
