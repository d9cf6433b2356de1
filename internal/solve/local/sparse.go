package local

import (
	"context"
	"slices"

	"gdsh/internal/exec/sparsead"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/trustregion"
)

// hasMatrixOperations reports whether a formula has an operation, such as a product by a matrix, that is likely to
// fill its Hessian.
func hasMatrixOperations(body *graph.Node) bool {
	return slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasVar, body), func(n *graph.Node) bool {
		return !n.Op.IsLeaf() && !n.Op.IsElementwise() && !n.Op.HasAxis() && !n.Op.MovesEntries()
	})
}

// sparsen changes to Newton's method on a sparse Hessian, and reports whether the formula has one.
func (s *smooth) sparsen(ctx context.Context) bool {
	const mostFill = 200 // entries of the factor for each variable; a plane grid of a million has about 50
	f := s.Function()
	tape, err := sparsead.New(ctx, f.Params(), sparsead.Formulas{Objective: f.Body()})
	if err != nil {
		return false
	}
	pattern := tape.Hessian(1, nil)
	if pattern.N > s.Len() { // it has a long sum
		return false
	}
	hessian, size, err := trustregion.NewSparse(ctx, pattern)
	if err != nil || size > mostFill*s.Len() {
		return false
	}
	s.method, s.curvature = Newton, func(x []float64) trustregion.Curvature {
		tape.Values(x, nil)
		tape.Derivatives(nil)
		hessian.Set(tape.Hessian(1, nil).Value)
		return hessian
	}
	return true
}

// byProductsUntilSlow changes to a sparse Hessian, or else a dense one, once conjugate gradients have taken more
// products than factoring it would have cost.
func (s *smooth) byProductsUntilSlow(ctx context.Context) func(x []float64) trustregion.Curvature {
	const perStep, once = 100, 200 // the products that cost as much as a sparse step, and as preparing for those
	products := 0
	operator := byProducts(s.Len(), 0, func(dst, x, v []float64) {
		products++
		if s.onProduct != nil {
			s.onProduct()
		}
		s.HessianTimes(dst, x, v)
	})
	return func(x []float64) trustregion.Curvature {
		products = max(0, products-perStep)
		switch {
		case products <= once || s.onProduct != nil:
			return operator(x)
		case s.sparsen(ctx):
		case s.Len() <= maxDenseFallback:
			s.curvature = s.byProductsWhileCheap()
		default:
			s.curvature = operator
		}
		return s.curvature(x)
	}
}

// hasManySparseBounds reports whether the problem is large, bounded, smooth and sparse.
func (s *Solver) hasManySparseBounds() bool {
	return s.exact.Len() > maxDense && s.Allowed.Bounded() && !s.isRough &&
		!hasMatrixOperations(s.exact.Function().Body())
}

// solveManyBounds takes the cheap steps of a trust region for as long as they do well. Where variables are tightly
// coupled those find the active bounds only a few at a time, and the interior-point method takes over.
func (s *Solver) solveManyBounds(ctx context.Context, a Attempt) (Result, error) {
	const cheapSteps = 100    // cost as much as a whole run of the interior-point method
	const cheapProducts = 200 // a tenth as much
	trial, giveUp := context.WithCancel(ctx)
	defer giveUp()
	products := 0
	s.plain.onProduct = func() {
		products++
		if products > cheapProducts {
			giveUp()
		}
	}
	short := a
	short.MaxSteps = min(a.MaxSteps, cheapSteps)
	search, outcome := s.solvePlain(trial, short)
	s.plain.onProduct = nil
	r := s.plainResult(search, outcome)
	if outcome != diagnose.OutOfSteps && outcome != diagnose.Interrupted || ctx.Err() != nil || r.Steps >= a.MaxSteps {
		return r, s.exact.Err()
	}
	p, err := s.newProgram(ctx, []*graph.Node{s.exact.Function().Body()}, extension{})
	if err != nil {
		return r, err
	}
	a.From, a.MaxSteps = r.X, a.MaxSteps-r.Steps
	rest, _, err := s.solveProgram(ctx, p, a)
	rest.Steps += r.Steps
	return rest, err
}
