package fitting

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/qr"
)

// onSteepEdge returns the parameters that end on an edge of the domain where their derivative has no bound, as a in
// sqrt(a) at 0. The Jacobian promises a tiny standard error there, yet a move of that size changes nothing.
func (s *solver) onSteepEdge(ctx context.Context, e *end) (params []int) {
	hasEdge := func(g graph.Guard) bool { return g.Need != graph.NeedNonZero && g.Arg.HasVar() }
	if !e.converged() || !slices.ContainsFunc(s.Model.Guards(), hasEdge) {
		return nil
	}
	deviation := e.Norm / math.Sqrt(float64(s.whole.rows))
	for j, root := range e.Factor.Inverse()[:len(e.X)] {
		moved := func(by float64) float64 {
			x := slices.Clone(e.X)
			x[j] += by
			return s.whole.ResidualNorm(ctx, x)
		}
		stdErr := deviation * qr.Norm(root)
		inside, outside := moved(stdErr), moved(-stdErr)
		if math.IsNaN(inside) {
			inside, outside = outside, inside
		}
		// If the derivative held, the sum of squares would rise by at least the square of the deviation.
		if math.IsNaN(outside) && inside*inside-e.Norm*e.Norm < deviation*deviation/100 {
			params = append(params, j)
		}
	}
	return params
}
