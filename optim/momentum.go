package optim

import "context"

// momentum is Polyak's heavy ball, and Nesterov's variant, in the form PyTorch gives them:
//
//	v = beta*v + g
//	dw = -lr*v, or for Nesterov -lr*(g + beta*v)
type momentum struct{ velocity []float64 }

func newMomentum(s *swarm) *momentum {
	m := &momentum{}
	s.remember(&m.velocity)
	return m
}

func (m *momentum) step(_ context.Context, s *swarm) {
	direction := m.velocity
	combine(m.velocity, s.beta, m.velocity, 1, s.gradient())
	if s.Method == Nesterov {
		direction = s.next
		combine(direction, s.beta, m.velocity, 1, s.gradient())
	}
	combine(s.next, 1, s.x, -s.LR, direction)
}
