package optim

// The gradient of a quadratic, such as any linear least-squares loss, is g0 + H@(x - x0) exactly. A long descent
// uses that form between the steps at which it computes the loss anyway, and anchors it anew at each of those.
// As x stays close to x0, this is as accurate as the formula itself, and costs nothing per row of data.

import (
	"math"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
)

const (
	tangentSteps  = 4096 // how long a run must be for the Hessian to pay
	maxTangentLen = 500  // entries of the point
)

type tangent struct{ hessian, x, gradient, move []float64 }

// anchor is called when the gradient has just been computed from the formula.
func (s *swarm) anchor() {
	if s.history != nil && s.steps >= tangentSteps && !s.triedTangent {
		s.tangent, s.triedTangent = s.newTangent(), true
	}
	if t := s.tangent; t != nil {
		copy(t.x, s.x)
		copy(t.gradient, s.out)
	}
}

// newTangent returns nil unless the function is a quadratic, defined everywhere, whose Hessian is the cheaper form.
func (s *swarm) newTangent() *tangent {
	gradient, err := s.objective.Slope()
	if err != nil || s.n*s.n > s.cost || s.n > maxTangentLen || s.Method == Backtracking ||
		slices.ContainsFunc(s.objective.Function().Guards(), func(g graph.Guard) bool { return g.Holds().HasVar() }) ||
		slices.Contains(analysis.AreAffine(gradient...), false) {
		return nil
	}
	hessian := s.objective.Hessian(s.x)
	if hessian == nil || math.IsNaN(0*simd.Sum(hessian)) {
		return nil
	}
	return &tangent{slices.Clone(hessian), s.newEntries(), s.newEntries(), s.newEntries()}
}

// at writes the gradient at x to the start of out.
func (t *tangent) at(x, out []float64) {
	n := len(t.x)
	x, out = x[:n], out[:n]
	if n >= longVector {
		simd.Sub(t.move, x, t.x)
		simd.MatVec(out, t.hessian, n, t.move)
		combine(out, 1, out, 1, t.gradient)
		return
	}
	for i := range out {
		change := 0.0
		for j, curvature := range t.hessian[i*n:][:n] {
			change += curvature * (x[j] - t.x[j])
		}
		out[i] = t.gradient[i] + change
	}
}
