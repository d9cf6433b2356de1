package interior

// Each constraint has a slack, c(x) = s, which is at most 0 or pinned to 0. The unknowns w are x and then s, and all
// inequalities are bounds on them. The Lagrangian is f + y·(c - s) - Σ z*distance.

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
	"gdsh/internal/solve/bounds"
)

const epsilon = number.Epsilon

// point is an iterate without its multipliers.
type point struct {
	w, distance []float64
	c           []float64
	value       float64
}

// direction is a step in the unknowns, their distances from the bounds, and the multipliers.
type direction struct{ w, distance, y, z []float64 }

// candidate is variables and multipliers that may be given as the answer.
type candidate struct {
	x, y  []float64
	value float64
}

type solver struct {
	*job
	Problem
	units units
	n, m  int
	boundList
	cones   []cone
	pinned  []bool
	convex  bool // it is known that every local minimum is global
	observe func(x []float64, value float64)

	point
	y, z     []float64
	g        []float64
	jacobian *sparse.Matrix
	mu       float64
	relaxed  float64 // how far the bounds are loosened, relative to their sizes

	stationarity []float64 // the gradient of the Lagrangian by w, without the bounds
	dual         []float64 // and with them
	residual     []float64 // c - s
	errorParts

	system            *system
	step, spare       direction
	coneTarget        float64   // of s∘z
	targets           []float64 // of distance*z for the next step
	trial             point
	perBound, scratch []float64 // room over the bounds, and over w
	alpha             float64   // the length of the last step
	progress          progress
	filter            filter
	phase             *restoration // that this solver carries out, or nil
	restoration       *restoration // that it calls on, once it has needed one

	verdict
}

func newSolver(j *job, p Problem, u units) *solver {
	n, m := len(p.Lo), len(p.Relations)
	s := &solver{job: j, Problem: p, units: u, n: n, m: m, pinned: make([]bool, n+m)}
	for i, lo := range p.Lo {
		s.pinned[i] = lo == p.Hi[i]
	}
	for i, relation := range p.Relations {
		s.pinned[n+i] = relation == Equal
	}
	s.boundList, s.cones = boundsOf(p), conesOf(p.Relations)
	simd.Vectors(n, &s.g, &s.sizes, &s.allowed.gradient, &s.noise.gradient)
	simd.Vectors(n+m, &s.w, &s.trial.w, &s.step.w, &s.spare.w, &s.stationarity, &s.dual, &s.scratch)
	simd.Vectors(m, &s.c, &s.trial.c, &s.y, &s.step.y, &s.spare.y, &s.residual,
		&s.weights, &s.allowed.constraints, &s.noise.constraints)
	simd.Vectors(len(s.bounds), &s.distance, &s.trial.distance, &s.z, &s.step.z, &s.spare.z,
		&s.step.distance, &s.spare.distance, &s.targets, &s.perBound)
	return s
}

func sumOfSizes(v []float64) (sum float64) {
	for _, x := range v {
		sum += math.Abs(x)
	}
	return sum
}

// clamp moves x within the exact bounds, and reports whether it had to.
func (s *solver) clamp(x []float64) (moved bool) {
	return bounds.Box{Lo: s.Lo, Hi: s.Hi}.Clamp(x[:s.n])
}

// evaluate computes the functions at p, and reports whether they are finite.
func (s *solver) evaluate(p *point) bool {
	p.value = s.Values(p.w[:s.n], p.c)
	return number.IsFinite(p.value + simd.MaxAbs(p.c))
}

// differentiate computes the first derivatives at the point last evaluated, and reports whether they are finite.
func (s *solver) differentiate() bool {
	s.jacobian = s.Derivatives(s.g)
	if number.IsFinite(simd.MaxAbs(s.g) + simd.MaxAbs(s.jacobian.Value)) {
		return true
	}
	finite := true
	for j, entry := range s.g {
		finite = finite && (s.pinned[j] || number.IsFinite(entry))
	}
	for k, entry := range s.jacobian.Value {
		finite = finite && (s.pinned[s.jacobian.Col[k]] || number.IsFinite(entry))
	}
	return finite
}

// advance sets the trial point to the iterate plus alpha times a step in w.
func (s *solver) advance(dw []float64, alpha float64) {
	simd.ScaleAdd(s.trial.w, alpha, dw, s.w)
	for k, b := range s.bounds {
		distance := b.sign * (s.trial.w[b.index] - b.limit)
		if distance <= 1024*epsilon*math.Abs(b.limit) { // rounding has taken most of its digits
			distance = max(s.distance[k]+alpha*b.sign*dw[b.index], epsilon*s.distance[k])
			s.trial.w[b.index] = b.limit + b.sign*distance
		}
		s.trial.distance[k] = distance
	}
}

// primalLimit returns the longest step along d, up to 1, that uses no more than the share tau of any distance.
func (s *solver) primalLimit(d *direction, tau float64) float64 {
	alpha := s.positiveLimit(s.distance, d.distance, tau)
	for k := range s.cones {
		alpha = coneLimit(s.slacks(&s.cones[k], s.w), s.slacks(&s.cones[k], d.w), tau, alpha)
	}
	return alpha
}

// dualLimit is primalLimit for the multipliers.
func (s *solver) dualLimit(d *direction, tau float64) float64 {
	alpha := s.positiveLimit(s.z, d.z, tau)
	for _, c := range s.cones {
		alpha = coneLimit(c.of(s.y), c.of(d.y), tau, alpha)
	}
	return alpha
}

// positiveLimit returns the longest step, up to 1, that takes no more than the share tau of any entry of x.
func (s *solver) positiveLimit(x, dx []float64, tau float64) float64 {
	simd.Div(s.perBound, dx, x)
	if fall := -simd.Min(s.perBound); fall > tau {
		return tau / fall
	}
	return 1
}

// stepMultipliers moves those of the constraints by one length along d, and those of the bounds and cones by another.
func (s *solver) stepMultipliers(d *direction, free, bounded float64) {
	for i, relation := range s.Relations {
		if relation >= Head {
			s.y[i] += bounded * d.y[i]
		} else {
			s.y[i] += free * d.y[i]
		}
	}
	simd.ScaleAdd(s.z, bounded, d.z, s.z)
}

// forgetMultipliers sets those of the constraints to 0, or as near as the cones allow.
func (s *solver) forgetMultipliers() {
	clear(s.y)
	s.centreCones(s.mu)
}

// aim makes μ the target of the next step.
func (s *solver) aim(mu float64) {
	simd.Fill(s.targets, mu)
	s.coneTarget = mu
	for _, c := range s.cones {
		clear(c.corrector)
	}
}

func (s *solver) snapshot() *candidate {
	return &candidate{slices.Clone(s.w[:s.n]), slices.Clone(s.y), s.value}
}

// moveTo makes c the iterate as far as the functions and their derivatives go.
func (s *solver) moveTo(c *candidate) bool {
	copy(s.w, c.x)
	copy(s.y, c.y)
	return s.evaluate(&s.point) && s.differentiate()
}
