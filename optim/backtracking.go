package optim

import (
	"context"
	"math"
)

const (
	sufficientFall = 1e-4 // the share of the fall that the gradient promises which a step must bring
	maxHalvings    = 200
)

// backtracking is Armijo's rule: it halves the step -lr*g until f(w + dw) <= f(w) + 1e-4*g·dw.
// A point where f is undefined never passes. Each try costs one value.
type backtracking struct{ rates, tried []float64 }

func newBacktracking(s *swarm) *backtracking {
	return &backtracking{rates: make([]float64, s.runs), tried: make([]float64, s.runs)}
}

func (b *backtracking) step(ctx context.Context, s *swarm) {
	rates, tried, g := b.rates[:s.runs], b.tried[:s.runs], s.gradient()
	for i := range rates {
		rates[i] = s.LR
	}
	for halvings, again := 0, true; again; halvings++ {
		for j := 0; j < len(g); j += s.runs {
			for i, rate := range rates {
				s.next[j+i] = s.x[j+i] - float64(rate*g[j+i])
			}
		}
		if s.bounded {
			s.project()
		}
		if halvings > maxHalvings {
			return
		}
		s.measure(ctx, s.value, s.next, tried)
		again = false
		for i, value := range s.values() {
			// A promise of NaN comes from the gradient, and no shorter step would mend it.
			if goal := value + sufficientFall*s.promise(i); !(tried[i] <= goal) && !math.IsNaN(goal) {
				rates[i], again = rates[i]/2, ctx.Err() == nil
			}
		}
	}
}

// promise returns the change of the value that the gradient predicts for the step of run i.
func (s *swarm) promise(i int) float64 {
	change := 0.0
	for j := i; j < len(s.x); j += s.runs {
		if step := s.next[j] - s.x[j]; step != 0 {
			change += s.out[j] * step
		}
	}
	return change
}
