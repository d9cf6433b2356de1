package optim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"gdsh/autodiff"
	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
)

// Constraint is how one comparison stands at the end of a run. A chain such as 0 <= x <= 1 counts as two.
// Each slice has one element per entry of the comparison, matrices by rows.
type Constraint struct {
	Text string
	// Name is that of its condition in [MinimizeOptions.ConstraintNames], if any.
	Name string
	// Violation is the most by which an entry is missed.
	Violation float64
	// Slack is the larger side less the smaller, so it is negative where an inequality is broken.
	// For an equality it is the right side less the left.
	Slack []float64
	// Active says where both sides are equal, to rounding.
	Active []bool
	// Multipliers are the rates at which the best value improves as an inequality is loosened,
	// or as the right side of an equality grows. In an [Infeasible] run they are the weights of a sum of the
	// constraints that cannot be met, so those that are not 0 show the conflict.
	Multipliers []float64

	sharesName, isEquality bool
}

// Missed returns the number of entries that are missed by more than rounding.
func (c Constraint) Missed() (count int) {
	for i, slack := range c.Slack {
		if !c.Active[i] && (c.isEquality || !(slack >= 0)) {
			count++
		}
	}
	return count
}

// Label returns what reports call the comparison: its name, its text, or both if it shares its name with others.
func (c Constraint) Label() string {
	switch {
	case c.Name == "":
		return c.Text
	case c.sharesName:
		return c.Name + ": " + c.Text
	}
	return c.Name
}

// CheckConstraint returns the error that [Minimize] gives for a condition that is not made of comparisons, or nil.
func CheckConstraint(condition *autodiff.Func) error {
	body := (*graph.Function)(condition).Body()
	if body.Op == op.LessEq || body.Op == op.Equal { // spares the usual case the work of building its gap
		return nil
	}
	_, err := local.Comparisons(body)
	return err
}

// withConstraints returns f with the parameters and guards of the conditions added, and lists their comparisons.
func (m *minimizer) withConstraints(f *graph.Function) (*graph.Function, error) {
	conditions, names := m.SubjectTo, m.ConstraintNames
	if len(names) == 0 {
		names = make([]string, len(conditions))
	}
	if len(names) != len(conditions) {
		return nil, fmt.Errorf("%s for %s", prose.Count(len(names), "name"), prose.Count(len(conditions), "constraint"))
	}
	if f == nil || len(conditions) == 0 {
		return f, nil
	}
	constraints := xslices.Map(conditions, func(c *autodiff.Func) *graph.Function { return (*graph.Function)(c) })
	f, err := problem.Join(f, constraints)
	if err != nil {
		return nil, err
	}
	for k, c := range constraints {
		more, err := local.Comparisons(symmetrised(c.Params(), c.Body()))
		if err != nil {
			return nil, err
		}
		m.comparisons = append(m.comparisons, more...)
		m.names = append(m.names, slices.Repeat(names[k:k+1], len(more))...)
	}
	m.texts = sync.OnceValue(func() []string {
		return xslices.Map(m.comparisons, func(c local.Comparison) string { return problem.ShortText(c.Node) })
	})
	parallel.Start(func() error { // writing the constraints out can take as long as solving
		m.texts()
		return nil
	})
	return f, nil
}

// constraints returns how the comparisons stand at the end of a search, and then the bounds that it ended on.
func (m *minimizer) constraints(s *search) (all []Constraint) {
	uses := map[string]int{}
	for _, name := range m.names {
		uses[name]++
	}
	for k, st := range s.Standings {
		all = append(all, Constraint{
			Text: m.texts()[k], Name: m.names[k], sharesName: uses[m.names[k]] > 1,
			Violation: st.Violation, Slack: st.Slack, Active: st.Active, Multipliers: st.Multipliers,
			isEquality: m.comparisons[k].IsEquality(),
		})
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
			c.Slack, c.Active, c.Multipliers = make([]float64, len(x)), make([]bool, len(x)), make([]float64, len(x))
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
		c.Slack[i], c.Active[i] = sign*(x[i]-bounds[i])+0, x[i] == bounds[i]
		if c.Active[i] {
			c.Multipliers[i] = max(0, sign*g[i])
		}
	}
	return append(all, c)
}

// labelsOf lists the constraints that are picked, for a message.
func labelsOf(constraints []Constraint, picked func(Constraint) bool) string {
	const most = 6
	var labels []string
	for _, c := range constraints {
		if picked(c) {
			labels = append(labels, c.Label())
		}
	}
	return prose.List(labels, most)
}

// infeasibleMessage names the constraints that have a part in the certificate.
func infeasibleMessage(run *Run, isFinal bool) string {
	conflict := labelsOf(run.Constraints, func(c Constraint) bool {
		return slices.ContainsFunc(c.Multipliers, func(weight float64) bool { return weight != 0 })
	})
	if isFinal && conflict == worst(run).Label() {
		return fmt.Sprintf("no point meets %s: the nearest misses it by %s", conflict, number.Brief(run.Violation))
	}
	if isFinal {
		return "no point meets the constraints, as these cannot hold together: " + conflict + "; " + missed(run)
	}
	return fmt.Sprintf("found no point that meets the constraints, as these conflict near the end: %s; %s; "+
		"if there is such a point, give from= a start nearer to it", conflict, missed(run))
}

// worst returns the constraint that a run misses most.
func worst(run *Run) Constraint {
	return slices.MaxFunc(run.Constraints, func(a, b Constraint) int { return cmp.Compare(a.Violation, b.Violation) })
}

func missed(run *Run) string {
	return fmt.Sprintf("this point misses %s by %s", worst(run).Label(), number.Brief(run.Violation))
}

func (m *minimizer) hasConvexConstraints(ctx context.Context) bool {
	return m.solver.FeasibleSet().IsConvex(ctx)
}

// isConvex reports whether composition rules prove the whole problem convex.
func (m *minimizer) isConvex(ctx context.Context) bool {
	return m.solver.FeasibleSet().Proves(ctx, m.objective.Function().Body()) && m.hasConvexConstraints(ctx)
}
