package optim

import (
	"context"
	"math"

	"gdsh/internal/linalg/simd"
)

const (
	sufficientFall = 1e-4 // the share of the fall that the gradient promises which a step must bring
	maxHalvings    = 200
)

// backtrack is Armijo's rule: it halves the step -lr*g until f(w + dw) <= f(w) + 1e-4*g·dw.
// A point where f is undefined never passes. Each try costs one value.
func (s *swarm) backtrack(ctx context.Context) {
	shares, tried := s.entries(s.now, s.n, 1), make([]float64, s.runs)
	simd.Fill(shares, 1)
	for halvings, again := 0, true; again && halvings <= maxHalvings; halvings++ {
		s.runUpdate(ctx)
		s.measure(ctx, s.value, s.next, tried)
		again = false
		for i, value := range s.values() {
			// A promise of NaN comes from the gradient, and no shorter step would mend it.
			if goal := value + sufficientFall*s.promise(i); !(tried[i] <= goal) && !math.IsNaN(goal) {
				shares[i], again = shares[i]/2, ctx.Err() == nil
			}
		}
	}
}

// promise returns the change of the value that the gradient predicts for the step of run i.
func (s *swarm) promise(i int) float64 {
	change, gradient := 0.0, s.given()
	for j := i; j < s.n*s.runs; j += s.runs {
		if step := s.next[j] - s.now[j]; step != 0 {
			change += gradient[j] * step
		}
	}
	return change
}
