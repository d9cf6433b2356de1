package optim

import "context"

// gradientDescent steps by -lr*g.
type gradientDescent struct{}

func (gradientDescent) step(_ context.Context, s *swarm) {
	combine(s.next, 1, s.x, -s.LR, s.gradient())
}
