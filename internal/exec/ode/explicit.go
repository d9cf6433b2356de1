package ode

import "math"

// explicit is the Runge-Kutta pair of Dormand and Prince (1980), of orders 5 and 4. Its last stage is the rate at
// the end of the step, and so the first of the next.
type explicit struct {
	k     [7][]float64
	stage []float64

	heldBack, free int // steps whose length was set by stability, and steps in a row whose length was not
}

const (
	// stiffProduct is the step times the largest eigenvalue from which a mode cannot be one that the steps follow,
	// as they would then be far from accurate. The method is stable up to 3.3.
	stiffProduct = 1
	// The counts are those of Hairer's DOPRI5.
	stepsToBeStiff, stepsToForget = 15, 6
)

func newExplicit(n int) (e explicit) {
	for i := range e.k {
		e.k[i] = make([]float64, n)
	}
	e.stage = make([]float64, n)
	return e
}

func (e *explicit) restart(s *Solver) {
	s.rate(s.t, s.y, e.k[0])
	e.heldBack, e.free = 0, 0
}

func (e *explicit) cost(s *Solver) int { return 6*s.system.Cost + 70*len(s.y) }

func (e *explicit) isHeldBack() bool { return e.heldBack >= stepsToBeStiff }

func (e *explicit) try(s *Solver, h float64) trial {
	t, y, n := s.t, s.y, len(s.y)
	u, next := e.stage[:n], s.next[:n]
	k1, k2, k3, k4, k5, k6, k7 := e.k[0][:n], e.k[1][:n], e.k[2][:n], e.k[3][:n], e.k[4][:n], e.k[5][:n], e.k[6][:n]
	for i := range y {
		u[i] = y[i] + h*(1./5*k1[i])
	}
	s.rate(t+h/5, u, k2)
	for i := range y {
		u[i] = y[i] + h*(3./40*k1[i]+9./40*k2[i])
	}
	s.rate(t+3./10*h, u, k3)
	for i := range y {
		u[i] = y[i] + h*(44./45*k1[i]-56./15*k2[i]+32./9*k3[i])
	}
	s.rate(t+4./5*h, u, k4)
	for i := range y {
		u[i] = y[i] + h*(19372./6561*k1[i]-25360./2187*k2[i]+64448./6561*k3[i]-212./729*k4[i])
	}
	s.rate(t+8./9*h, u, k5)
	for i := range y {
		u[i] = y[i] + h*(9017./3168*k1[i]-355./33*k2[i]+46732./5247*k3[i]+49./176*k4[i]-5103./18656*k5[i])
	}
	s.rate(t+h, u, k6)
	for i := range y {
		next[i] = y[i] + h*(35./384*k1[i]+500./1113*k3[i]+125./192*k4[i]-2187./6784*k5[i]+11./84*k6[i])
	}
	s.rate(t+h, next, k7)

	// The last two stages are at one time, so the ratio of their differences estimates the largest eigenvalue.
	var excess, ratesApart, statesApart float64
	for i := range y {
		weight := 1 / s.allowed(i, math.Abs(k1[i])+math.Abs(k7[i]))
		miss := 71./57600*k1[i] - 71./16695*k3[i] + 71./1920*k4[i] - 17253./339200*k5[i] + 22./525*k6[i] - k7[i]/40
		excess = max(excess, math.Abs(h*miss)*weight+0*next[i]) // NaN if the state is infinite
		ratesApart += math.Abs(k7[i]-k6[i]) * weight
		statesApart += math.Abs(next[i]-u[i]) * weight
	}
	result := trial{accepted: excess <= 1, h: h * stepFactor(excess, 5), cost: e.cost(s)}
	if result.accepted {
		e.k[0], e.k[6] = k7, k1
		e.note(math.Abs(h)*ratesApart > stiffProduct*statesApart)
	}
	return result
}

func (e *explicit) note(heldBack bool) {
	if heldBack {
		e.heldBack, e.free = e.heldBack+1, 0
		return
	}
	e.free++
	if e.free == stepsToForget {
		e.heldBack = 0
	}
}
