package leastsq

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/qr"
)

// onSteepEdge returns the parameters that end on an edge of the domain where their slope has no bound, as a in
// sqrt(a) at 0. The slope promises a tiny standard error there, yet a move of that size changes nothing.
func (s *solver) onSteepEdge(ctx context.Context, e *end) (params []int) {
	hasEdge := func(g graph.Guard) bool { return g.Need != graph.NeedNonZero && g.Arg.HasVar() }
	if !e.converged() || !slices.ContainsFunc(s.Model.Guards(), hasEdge) {
		return nil
	}
	deviation := e.misfit / math.Sqrt(float64(s.whole.rows))
	for j, root := range e.factor.Inverse()[:len(e.x)] {
		moved := func(by float64) float64 {
			x := slices.Clone(e.x)
			x[j] += by
			return s.whole.misfitAt(ctx, x)
		}
		stdErr := deviation * qr.Norm(root)
		inside, outside := moved(stdErr), moved(-stdErr)
		if math.IsNaN(inside) {
			inside, outside = outside, inside
		}
		// If the slope held, the sum of squares would rise by at least the square of the deviation.
		if math.IsNaN(outside) && inside*inside-e.misfit*e.misfit < deviation*deviation/100 {
			params = append(params, j)
		}
	}
	return params
}
