package fitting

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/inference"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

// newton takes Newton steps on an objective, to which half the square of a restraint may be added.
type newton struct {
	*problem.Objective
	box       bounds.Box
	band      *trustregion.Band
	restraint *restraint                                           // or nil
	observe   func(x []float64, value float64, gradient []float64) // optional
	work      int                                                  // floating-point operations so far
}

func newNewton(o *problem.Objective, box bounds.Box) *newton {
	return &newton{Objective: o, box: box, band: trustregion.NewBand(o.Len(), o.Len())}
}

// Gradient implements [trustregion.Problem].
func (n *newton) Gradient(x, g []float64) float64 {
	n.work += int(n.Cost())
	value := n.Objective.Gradient(x, g)
	if n.restraint == nil {
		return value
	}
	row, miss := n.restraint.at(x)
	simd.ScaleAdd(g, -miss, row, g)
	return value + miss*miss/2
}

// Curvature implements [trustregion.Problem]. That of the restraint is as Gauss and Newton take it.
func (n *newton) Curvature(x []float64) trustregion.Curvature {
	n.work += int(n.HessianCost())
	hessian := n.Hessian(x)
	if hessian == nil {
		return n.band
	}
	if n.restraint != nil {
		row, _ := n.restraint.at(x)
		for i, entry := range row {
			simd.ScaleAdd(hessian[i*len(x):][:len(x)], entry, row, hessian[i*len(x):][:len(x)])
		}
	}
	n.band.SetDense(1, hessian)
	return n.band
}

// CrossesPole implements [trustregion.Problem]. As for least squares, a step may pass poles.
func (*newton) CrossesPole(_, _ []float64) bool { return false }

// descend moves x downhill until steps gain less than the given amount, and returns the value there.
func (n *newton) descend(ctx context.Context, x []float64, leastGain float64, maxSteps int) float64 {
	search := trustregion.New(n, x, trustregion.Options{Box: n.box, MaxSteps: maxSteps})
	// The level of a log-likelihood means nothing, so the share of it that a gain must be is kept up to date.
	search.Observe = func(x []float64, value float64, gradient []float64) {
		search.LeastGain = leastGain / math.Abs(value)
		if n.observe != nil {
			n.observe(x, value, gradient)
		}
	}
	search.Settle(ctx)
	copy(x, search.X)
	return search.Value
}

// isNearMinimum reports whether no entry by itself has a Newton step of half its standard error to go.
func (n *newton) isNearMinimum(x []float64) bool {
	gradient := make([]float64, len(x))
	value, hessian := n.Gradient(x, gradient), n.Hessian(x)
	for i, g := range gradient {
		if hessian == nil || g != 0 && !n.box.Blocks(i, x[i], g) && !(math.Abs(g) < math.Sqrt(hessian[i*len(x)+i])/2) {
			return false
		}
	}
	return number.IsFinite(value)
}

// isRegularMinimum reports whether the Hessian is positive definite and the Newton step is lost in rounding: it is
// within a millionth of a standard error, and of each entry.
func (n *newton) isRegularMinimum(ctx context.Context, x []float64) bool {
	gradient := make([]float64, len(x))
	n.Gradient(x, gradient)
	hessian := n.Hessian(x)
	roots, null := inference.InverseRoot(ctx, hessian, min(len(x), len(hessian)))
	if len(roots)-len(null) < len(x) {
		return false
	}
	// Far out on a plateau the step is tiny beside a standard error, which is vast, but not beside the entry.
	whitened := inference.Propagate(roots, len(x), gradient)
	for i, root := range roots {
		if math.Abs(simd.Dot(root, whitened)) > 1e-6*math.Abs(x[i]) {
			return false
		}
	}
	return simd.Norm(whitened) < 1e-6
}
