package optim

import (
	"context"
	"math"

	"gdsh/internal/linalg/simd"
)

// adamFloor keeps Adam's divisor above 0.
const adamFloor = 1e-8

// adam is the method of Kingma and Ba (2015), in the form PyTorch gives it. At step t, counted from 1:
//
//	m = beta*m + (1 - beta)*g
//	v = beta2*v + (1 - beta2)*g^2
//	dw = -lr/(1 - beta^t) * m/(sqrt(v)/sqrt(1 - beta2^t) + 1e-8)
type adam struct {
	mean, square  []float64
	decay, decay2 float64 // beta^t and beta2^t
}

func newAdam(s *swarm) *adam {
	a := &adam{decay: 1, decay2: 1}
	s.remember(&a.mean)
	s.remember(&a.square)
	return a
}

func (a *adam) step(_ context.Context, s *swarm) {
	a.decay, a.decay2 = decayed(a.decay, s.beta), decayed(a.decay2, s.beta2)
	g, direction := s.gradient(), s.next
	combine(a.mean, s.beta, a.mean, 1-s.beta, g)
	simd.ScaleMulAdd(a.square, 1-s.beta2, g, g, s.beta2, a.square)
	simd.Sqrt(direction, a.square)
	simd.Affine(direction, direction, 1/math.Sqrt(1-a.decay2), adamFloor)
	simd.Div(direction, a.mean, direction)
	combine(s.next, 1, s.x, -s.LR/(1-a.decay), direction)
}

// decayed returns power*beta, or 0 once that no longer matters beside 1: subnormal numbers are slow.
func decayed(power, beta float64) float64 {
	if power < 0x1p-60 {
		return 0
	}
	return power * beta
}
