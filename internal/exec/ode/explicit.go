package ode

import "math"

// explicit is the Runge-Kutta method of Dormand and Prince of order 8. The rate at the end of a step is the first
// stage of the next.
type explicit struct {
	rate, nextRate []float64 // at the two ends of a step
	point          []float64
	stageRates     [][stages]float64 // by state

	heldBack, free int // steps whose length was set by stability, and steps in a row whose length was not
}

// The counts are those of Hairer's DOP853.
const stepsToBeStiff, stepsToForget = 15, 6

// stiffProduct returns the step times the largest eigenvalue from which a mode cannot be one that the steps follow:
// twice that at which they follow exp(-t) to the tolerance, and well short of 6.1, up to which the method is stable.
func stiffProduct(tolerance float64) float64 { return min(8*math.Pow(tolerance, 1./8), 3) }

func newExplicit(n int) explicit {
	return explicit{
		rate: make([]float64, n), nextRate: make([]float64, n), point: make([]float64, n),
		stageRates: make([][stages]float64, n),
	}
}

func (e *explicit) restart(s *Solver) {
	s.rate(s.t, s.y, e.rate)
	e.heldBack, e.free = 0, 0
}

func (e *explicit) cost(s *Solver) int { return stages * (s.system.Cost + 2*stages*len(s.y)) }

func (e *explicit) isHeldBack() bool { return e.heldBack >= stepsToBeStiff }

func (e *explicit) try(s *Solver, h float64) trial {
	latest := e.rate
	for stage := 1; stage <= stages; stage++ {
		point := e.point
		if stage == stages {
			point = s.next
		}
		for i, y := range s.y {
			k := &e.stageRates[i]
			k[stage-1] = latest[i]
			point[i] = y + h*weigh(weights[stage], k)
		}
		latest = e.nextRate
		s.rate(s.t+nodes[stage]*h, point, latest)
	}
	// The last two points are at one time, so the ratio of their differences estimates the largest eigenvalue.
	var fifth, third, ratesApart, statesApart float64
	for i, next := range s.next {
		k := &e.stageRates[i]
		rate := math.Abs(k[0]) + math.Abs(latest[i])
		allowed, isFading := s.allowed(i, rate)
		scale := 1 / allowed
		one := 1 + 0*(next+latest[i]) // NaN unless both are finite
		miss := math.Abs(weigh(missOf5[:], k)) * scale * one
		s.fading.weigh(i, miss, isFading)
		lowMiss := math.Abs(weigh(missOf3[:], k)) * scale
		if isFading && miss > lowMiss/10 {
			s.fading.spare(i, math.Abs(h)*miss, math.Abs(h)*rate, math.Abs(next))
		}
		fifth, third = max(fifth, miss), max(third, lowMiss)
		ratesApart += math.Abs(latest[i]-k[stages-1]) * scale
		statesApart += math.Abs(next-e.point[i]) * scale
	}
	excess := math.Abs(h) * fifth
	if fifth > 0 { // the two lower orders together tell the error of the eighth
		excess *= fifth / math.Hypot(fifth, third/10)
	}
	result := trial{accepted: excess <= 1, h: h * stepFactor(excess, 8), cost: e.cost(s)}
	if result.accepted {
		e.rate, e.nextRate = e.nextRate, e.rate
		e.note(math.Abs(h)*ratesApart > s.stiffProduct*statesApart)
	}
	return result
}

func weigh(weights []float64, rates *[stages]float64) (sum float64) {
	for j, rate := range rates[:len(weights)] {
		sum += weights[j] * rate
	}
	return sum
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
