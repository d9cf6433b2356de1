package interior

import (
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// The filter line search. A step is accepted if it lowers the barrier function φ or the infeasibility θ = ‖c - s‖₁,
// and no earlier pair (θ, φ) in the filter is better in both.

const (
	thetaMargin     = 1e-5 // γθ
	phiMargin       = 1e-8 // γφ
	armijo          = 1e-8 // ηφ
	phiPower        = 2.3  // sφ
	thetaPower      = 1.1  // sθ
	maxCorrections  = 4    // of second order
	multiplierRange = 1e10 // κΣ: how far z may be from μ/distance
	maxBlockedSteps = 5    // in a row that the filter alone has shortened, before it is emptied
	maxFilterResets = 5
)

// merit is what the filter compares.
type merit struct{ theta, phi float64 }

type filter struct {
	entries               []merit
	smallTheta, most      float64 // θmin and θmax
	blocked, resets       int
	tinySteps, shortSteps int // in a row
}

func (f *filter) accepts(trial merit) bool {
	for _, e := range f.entries {
		if trial.theta > e.theta && trial.phi > e.phi {
			return false
		}
	}
	return true
}

func (f *filter) add(now merit) {
	f.entries = append(f.entries, merit{(1 - thetaMargin) * now.theta, now.phi - phiMargin*now.theta})
}

// atMost reports whether a ≤ b, but for the rounding of numbers of the given size.
func atMost(a, b, size float64) bool { return a-b <= 10*epsilon*math.Abs(size) }

// isBeatenBy reports whether trial is sufficiently better than m in either measure.
func (m merit) isBeatenBy(trial merit) bool {
	return atMost(trial.theta, (1-thetaMargin)*m.theta, m.theta) || atMost(trial.phi-m.phi, -phiMargin*m.theta, m.phi)
}

func (s *solver) meritOf(p *point) merit {
	logs, pull := s.perBound, simd.Dot(s.damped, p.distance)
	simd.Unary(op.Log)(logs, p.distance)
	for k := range s.cones {
		pull -= math.Log(determinant(s.slacks(&s.cones[k], p.w))) / 2
	}
	return merit{sumOfSizes(s.residualAt(s.scratch[:s.m], p)), p.value + s.mu*(pull-simd.Sum(logs))}
}

// boundaryShare is τ, the share of the way to a bound that a step may go.
func (s *solver) boundaryShare() float64 { return min(max(0.99, 1-s.mu), 1-1e-12) }

// lineSearch is the state of one search along a step.
type lineSearch struct {
	*solver
	now      merit
	slope    float64 // of φ along the step
	filtered bool    // the last trial was refused by the filter alone
}

// searchLine moves along the step as far as the filter accepts, and reports false if that is nowhere.
func (s *solver) searchLine() bool {
	l := lineSearch{solver: s, now: s.meritOf(&s.point)}
	for j, pinned := range s.pinned[:s.n] {
		if !pinned {
			l.slope += s.g[j] * s.step.w[j]
		}
	}
	simd.Div(s.perBound, s.step.distance, s.distance)
	l.slope += s.mu * (simd.Dot(s.damped, s.step.distance) - simd.Sum(s.perBound))
	for k := range s.cones {
		slacks, d := s.slacks(&s.cones[k], s.w), s.slacks(&s.cones[k], s.step.w)
		l.slope -= s.mu * (slacks[0]*d[0] - simd.Dot(slacks[1:], d[1:])) / determinant(slacks)
	}
	longest := s.primalLimit(&s.step, s.boundaryShare())
	if s.isTinyStep() && s.tryStep(s.step.w, longest) {
		s.filter.tinySteps++
		return s.accept(&s.step, longest)
	}
	s.filter.tinySteps = 0
	for alpha := longest; alpha == longest || alpha > l.shortest(); alpha /= 2 {
		if !s.tryStep(s.step.w, alpha) {
			continue
		}
		trial := s.meritOf(&s.trial)
		if l.admit(trial, alpha) {
			return s.accept(&s.step, alpha)
		}
		if alpha == longest && trial.theta >= l.now.theta && s.m > 0 {
			if corrected := l.correct(alpha, trial); corrected > 0 {
				return s.accept(&s.spare, corrected)
			}
		}
		if s.ctx.Err() != nil {
			break
		}
	}
	return false
}

func (s *solver) tryStep(dw []float64, alpha float64) bool {
	s.advance(dw, alpha)
	return s.evaluate(&s.trial)
}

// isTinyStep reports whether rounding would hide what the step gains.
func (s *solver) isTinyStep() bool {
	for i, d := range s.step.w {
		if math.Abs(d) > 10*epsilon*(1+math.Abs(s.w[i])) {
			return false
		}
	}
	return s.primalError <= 1e-4
}

// shortest returns the length below which no step can be expected to be accepted: equation (23).
func (l *lineSearch) shortest() float64 {
	alpha := float64(thetaMargin)
	if l.slope < 0 {
		alpha = min(alpha, phiMargin*l.now.theta/-l.slope)
		if l.now.theta <= l.filter.smallTheta {
			alpha = min(alpha, math.Pow(l.now.theta, thetaPower)/math.Pow(-l.slope, phiPower))
		}
	}
	return max(0.05*alpha, epsilon*epsilon)
}

// admit reports whether a trial at the length alpha is acceptable, and if so brings the filter up to date.
func (l *lineSearch) admit(trial merit, alpha float64) bool {
	f, now := &l.filter, l.now
	forPhi := l.slope < 0 && alpha*math.Pow(-l.slope, phiPower) > math.Pow(now.theta, thetaPower)
	descends := atMost(trial.phi-now.phi, armijo*alpha*l.slope, max(math.Abs(now.phi), l.noise.objective/rounding))
	better := now.isBeatenBy(trial)
	if forPhi && now.theta <= f.smallTheta {
		better = descends
	}
	if !better || trial.theta > f.most || trial.phi-now.phi > 1e5*max(10, math.Abs(now.phi)) {
		l.filtered = false
		return false
	}
	if !f.accepts(trial) {
		l.filtered = true
		return false
	}
	f.blocked++
	if !l.filtered {
		f.blocked = 0
	} else if f.blocked >= maxBlockedSteps && f.resets < maxFilterResets {
		f.entries, f.blocked, f.resets = f.entries[:0], 0, f.resets+1
	}
	if !forPhi || !descends {
		f.add(now)
	}
	return true
}

// correct tries second-order corrections of a refused step, which allow for the curvature of the constraints.
// It returns the length at which s.spare is accepted, or 0.
func (l *lineSearch) correct(first float64, trial merit) float64 {
	residual, alpha := l.weights, first
	copy(residual, l.residual)
	for range maxCorrections {
		simd.ScaleAdd(residual, alpha, residual, l.residualAt(l.scratch[:l.m], &l.trial))
		if !(l.solveFor(&l.spare, residual) <= usableError) {
			break
		}
		alpha = l.primalLimit(&l.spare, l.boundaryShare())
		if !l.tryStep(l.spare.w, alpha) {
			break
		}
		before := trial.theta
		trial = l.meritOf(&l.trial)
		if l.admit(trial, first) {
			return alpha
		}
		if trial.theta > 0.99*before {
			break
		}
	}
	return 0
}

// accept moves to the trial point, which lies at alpha along d.
func (s *solver) accept(d *direction, alpha float64) bool {
	if !s.differentiate() {
		return false
	}
	s.point, s.trial = s.trial, s.point
	s.alpha = alpha
	s.stepMultipliers(d, alpha, s.dualLimit(d, s.boundaryShare()))
	for k, distance := range s.distance {
		s.z[k] = min(max(s.z[k], s.mu/(multiplierRange*distance)), multiplierRange*s.mu/distance)
	}
	return true
}
