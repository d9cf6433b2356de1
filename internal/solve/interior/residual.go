package interior

import (
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// errorParts are the parts of the optimality error of equation (5) of the paper, less what rounding explains.
type errorParts struct {
	primalError, dualError float64
	dualScale, gapScale    float64 // sd and sc
}

// residualAt writes c - s.
func (s *solver) residualAt(dst []float64, p *point) []float64 {
	simd.Sub(dst, p.c, p.w[s.n:])
	return dst
}

// computeResiduals finds the residuals of the optimality conditions.
func (s *solver) computeResiduals() {
	s.residualAt(s.residual, &s.point)
	copy(s.stationarity, s.g)
	s.jacobian.AddTransposeTimes(s.stationarity, s.y)
	simd.Affine(s.stationarity[s.n:], s.y, -1, 0)
}

// measure finds the residuals and their sizes.
func (s *solver) measure() {
	const usualMultiplier = 100 // smax
	s.computeResiduals()
	copy(s.dual, s.stationarity)
	s.addForces(s.dual, -1, s.z)
	for i, pinned := range s.pinned {
		if pinned || i >= s.n && s.Relations[i-s.n] >= Head {
			s.dual[i] = 0
		}
	}
	s.primalError = s.beyond(s.residual, s.noise.constraints)
	s.dualError = max(s.beyond(s.dual[:s.n], s.noise.gradient), simd.MaxAbs(s.dual[s.n:]))
	z := simd.Sum(s.z)
	s.dualScale = max(1, (sumOfSizes(s.y)+z)/float64(max(1, s.m+len(s.z)))/usualMultiplier)
	s.gapScale = max(1, z/float64(max(1, len(s.z)))/usualMultiplier)
}

// beyond returns the most by which the size of a residual exceeds its noise.
func (s *solver) beyond(residuals, noise []float64) float64 {
	excess := s.scratch[:len(residuals)]
	simd.Unary(op.Abs)(excess, residuals)
	simd.Sub(excess, excess, noise)
	return max(0, simd.Max(excess))
}

// optimalityError returns the error in the conditions of the barrier problem with the given parameter.
func (s *solver) optimalityError(mu float64) float64 {
	gaps := s.targets
	simd.ScaleMul(gaps, 1, s.distance, s.z, -mu)
	worst := simd.MaxAbs(gaps)
	for k := range s.cones {
		c := &s.cones[k]
		worst = max(worst, math.Abs(simd.Dot(s.slacks(c, s.w), c.of(s.y))+mu))
	}
	return max(s.primalError, s.dualError/s.dualScale, worst/s.gapScale)
}
