package trustregion

// The trust-region step of Moré and Sorensen (1983). The best step of a given length solves (H + λW)p = -g for a
// shift λ ≥ 0 that makes the matrix positive definite, and λ is found by Newton's method on 1/|p(λ)|, kept inside a
// bracket. In the hard case, where g has no part along the most negative curvature (as at a saddle), no shift gives
// a step long enough, and that direction is added to make up the length.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

const (
	lengthSlack = 0.2   // how far the length of a step may be off the radius
	overshoot   = 1.7   // a step up to this many radii long is just shortened, which keeps over 80% of the best fall
	leastShift  = 1e-13 // makes a singular matrix definite, and so picks the shortest of equally good steps
	maxShifts   = 60
)

// factorable is a curvature whose prepare factors it.
type factorable interface {
	Curvature
	// inverseForm returns u·x for the x that solve gives for u, which it may overwrite.
	inverseForm(ctx context.Context, u []float64) float64
}

// shifter finds the steps of a factorable curvature, of which it is a part.
type shifter struct {
	of    factorable
	pivot float64   // z·(H + shift)·z for the direction z that solve last gave in failing
	shift float64   // of the last step, as the next one's first guess
	u, v  []float64 // scratch
}

func (s *shifter) step(ctx context.Context, p, g []float64, m *metric, radius float64) step {
	lo, hi := 0.0, math.Inf(1)
	shift, triedZero, indefinite := s.shift, false, false
	for try := 0; try < maxShifts && ctx.Err() == nil; try++ {
		triedZero = triedZero || shift == 0
		s.of.prepare(ctx, m, shift)
		if !s.of.solve(ctx, p, g) {
			lo = shift + max(0, finiteOrZero(-s.pivot/m.dot(p, p)))
			indefinite = lo > leastShift
			shift = between(lo, hi)
			if !indefinite {
				shift = 2 * leastShift
			}
			continue
		}
		simd.Affine(p, p, -1, 0)
		length, descent := m.length(p), -simd.Dot(g, p)
		found := step{fall: (descent + shift*length*length) / 2, length: length, interior: shift <= 2*leastShift}
		s.shift = shift
		switch {
		case !(length <= overshoot*radius):
			lo = shift
		case length > (1+lengthSlack)*radius:
			t := radius / length
			simd.Affine(p, p, t, 0)
			return step{fall: t*descent - t*t*(descent-shift*length*length)/2, length: radius}
		case found.interior && !indefinite:
			s.shift = 0
			return found
		case length >= (1-lengthSlack)*radius || shift*(radius*radius-length*length)/2 < 0.25*found.fall && try == 0:
			s.shift /= 4
			return found
		case indefinite:
			curvature := s.weakest(ctx, m)
			if hard, ok := s.lengthen(p, m, found, curvature, radius); ok || hi-lo < 1e-6*lo {
				return hard
			}
			lo, hi = max(lo, shift-curvature), shift
		default:
			hi = shift
		}
		shift += (length/radius - 1) * length * length / s.sensitivity(ctx, p, m)
		switch {
		case shift <= 2*leastShift && lo == 0 && !triedZero:
			shift = 0
		case shift <= 2*leastShift && lo <= leastShift && hi > 2*leastShift:
			shift = 2 * leastShift
		case !(lo < shift && shift < hi):
			shift = between(lo, hi)
		}
	}
	s.shift = 0
	return cauchy(s.of, p, g, s.u, m, radius)
}

// between returns the next shift to try when only a bracket is known.
func between(lo, hi float64) float64 {
	if math.IsInf(hi, 1) {
		return max(2*lo, 4*leastShift)
	}
	return max(math.Sqrt(lo)*math.Sqrt(hi), lo+0.01*(hi-lo))
}

// sensitivity returns -d(|p|²/2)/dλ.
func (s *shifter) sensitivity(ctx context.Context, p []float64, m *metric) float64 {
	for i, w := range m.weight {
		s.u[i] = w * p[i]
	}
	return s.of.inverseForm(ctx, s.u)
}

// weakest finds by inverse iteration a unit vector, left in s.v, along which the factored matrix curves little.
// It returns that curvature.
func (s *shifter) weakest(ctx context.Context, m *metric) (curvature float64) {
	simd.Uniform(s.v, 1, 0)
	for i, w := range m.weight {
		s.v[i] = (s.v[i] - 0.4) / math.Sqrt(w)
	}
	for range 3 {
		for i, w := range m.weight {
			s.u[i] = w * s.v[i]
		}
		s.of.solve(ctx, s.v, s.u)
		length := m.length(s.v)
		simd.Affine(s.v, s.v, 1/length, 0)
		curvature = simd.Dot(s.v, s.u) / length
	}
	return curvature
}

// lengthen extends the short step p along s.v to the radius, unless that is far from the best step there is.
func (s *shifter) lengthen(p []float64, m *metric, short step, curvature, radius float64) (step, bool) {
	along := m.dot(p, s.v)
	t := math.Copysign(toEdge(short.length*short.length, math.Abs(along), 1, radius), along)
	best := short.fall + s.shift*(radius*radius-short.length*short.length)/2
	if loss := t * t * curvature / 2; loss <= 0.3*best {
		simd.ScaleAdd(p, t, s.v, p)
		return step{fall: best - loss, length: radius}, true
	}
	return short, false
}

// cauchy writes the best step straight downhill.
func cauchy(h Curvature, p, g, scratch []float64, m *metric, radius float64) step {
	steepness := m.dualLength(g)
	if !(steepness > 0 && number.IsFinite(steepness)) {
		clear(p)
		return step{interior: true}
	}
	for i, w := range m.weight {
		p[i] = -g[i] / w / steepness
	}
	h.times(scratch, p)
	curvature, length := simd.Dot(p, scratch), radius
	if curvature > 0 {
		length = min(radius, steepness/curvature)
	}
	simd.Affine(p, p, length, 0)
	return step{fall: length * (steepness - length*curvature/2), length: length}
}
