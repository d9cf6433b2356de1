package interior

// A norm has no derivative where it is 0, so ‖u‖ ≤ t is kept as what it is: the slacks s = (t, u) lie in the
// second-order cone, and so does their multiplier z = -y. The cone has the algebra of the positive numbers (Alizadeh
// and Goldfarb, 2003), with s∘z = (s·z, s₀z₁ + z₀s₁), the determinant s₀² - ‖s₁‖² and the inverse (s₀, -s₁)/det.
// The ratio distance/z of a bound becomes the matrix W² of Nesterov and Todd, for which W²z = s. That is
// η²(2wwᵀ - diag(1, -1, ..., -1)), so one more unknown keeps it sparse.

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/linalg/simd"
)

// face is the part of a cone on which a solution lies.
type face uint8

const (
	inside face = iota
	side
	tip
)

// cone is a run of constraints that lie in a second-order cone.
type cone struct {
	first, end int
	face       face
	eta        float64
	w          []float64
	corrector  []float64 // Mehrotra's second-order term
}

// of returns the part of a vector over the constraints that belongs to c.
func (c *cone) of(v []float64) []float64 { return v[c.first:c.end] }

func conesOf(relations []Relation) (cones []cone) {
	for i, relation := range relations {
		if relation == Head {
			cones = append(cones, cone{first: i})
		}
		if relation == Head || relation == Tail {
			cones[len(cones)-1].end = i + 1
		}
	}
	for k := range cones {
		simd.Vectors(cones[k].end-cones[k].first, &cones[k].w, &cones[k].corrector)
	}
	return cones
}

func tailLength(v []float64) float64 { return floats.Norm(v[1:], 2) }

// determinant returns that of a vector inside the cone or its mirror image, which rounding must not make 0.
func determinant(v []float64) float64 {
	head, tail := math.Abs(v[0]), tailLength(v)
	return max(head-tail, epsilon*head) * (head + tail)
}

// coneLimit returns the longest step along d, up to alpha, that goes no more than the share tau of the way from v
// to the edge of its cone.
func coneLimit(v, d []float64, tau, alpha float64) float64 {
	det := determinant(v)
	b, a := (v[0]*d[0]-simd.Dot(v[1:], d[1:]))/det, (d[0]*d[0]-simd.Dot(d[1:], d[1:]))/det
	if approach := math.Sqrt(max(0, b*b-a)) - b; alpha*approach > tau { // 1/approach is the root of 1 + 2bt + at²
		return tau / approach
	}
	return alpha
}

// scale finds W for the slacks s and the multipliers y.
func (c *cone) scale(s, y []float64) {
	sSize, zSize := math.Sqrt(determinant(s)), math.Sqrt(determinant(y))
	twice := math.Sqrt(2 * (1 + max(1, -simd.Dot(s, y)/(sSize*zSize))))
	simd.Combine(c.w, 1/(twice*sSize), s, 1/(twice*zSize), y)
	c.w[0], c.eta = math.Hypot(1, tailLength(c.w)), math.Sqrt(sSize/zSize)
}

// transform multiplies v by W, or by its inverse if the sign is -1.
func (c *cone) transform(v []float64, sign float64) {
	product := simd.Dot(c.w[1:], v[1:])
	simd.ScaleAdd(v[1:], sign*v[0]+product/(1+c.w[0]), c.w[1:], v[1:])
	v[0] = c.w[0]*v[0] + sign*product
	simd.Affine(v, v, math.Pow(c.eta, sign), 0)
}

// correct sets the corrector to W(λ \ (W⁻¹ds ∘ W dz)) with λ = W⁻¹s, for a predicted step that it overwrites.
func (c *cone) correct(s, ds, dy, scratch []float64) {
	lambda, r := scratch[:len(s)], c.corrector
	copy(lambda, s)
	c.transform(lambda, -1)
	c.transform(ds, -1)
	c.transform(dy, 1)
	simd.Combine(r, -ds[0], dy, -dy[0], ds)
	r[0] = -simd.Dot(ds, dy)
	r[0] = (lambda[0]*r[0] - simd.Dot(lambda[1:], r[1:])) / determinant(lambda)
	simd.Combine(r[1:], 1/lambda[0], r[1:], -r[0]/lambda[0], lambda[1:])
	c.transform(r, 1)
}

// slacks returns those of a cone at a point.
func (s *solver) slacks(c *cone, w []float64) []float64 { return c.of(w[s.n:]) }

// centreCones gives each cone the multiplier μ/s.
func (s *solver) centreCones(mu float64) {
	for k := range s.cones {
		c := &s.cones[k]
		slacks, y := s.slacks(c, s.w), c.of(s.y)
		simd.Affine(y, slacks, mu/determinant(slacks), 0)
		y[0] = -y[0]
	}
}

// coneGap returns the sum of s·z over the cones, after steps of the given lengths.
func (s *solver) coneGap(primal, dual float64) (gap float64) {
	for _, c := range s.cones {
		for i := c.first; i < c.end; i++ {
			slack, y := s.w[s.n+i], s.y[i]
			if primal+dual > 0 {
				slack, y = slack+primal*s.step.w[s.n+i], y+dual*s.step.y[i]
			}
			gap -= slack * y
		}
	}
	return gap
}

// setCone writes the block of cone k into the system: the diagonal times (1, -1, ..., -1) less the shift, and the
// further unknown with its column and its own diagonal.
func (s *solver) setCone(k int, diagonal, shift float64, column []float64, factor, own float64) {
	c, values := &s.cones[k], s.system.matrix.Value
	rows := c.of(values[s.n:])
	simd.Fill(rows, -diagonal-shift)
	rows[0] = diagonal - shift
	entries := values[s.system.coneEntries[k]:]
	simd.Affine(entries[:len(rows)], column, factor, 0)
	entries[len(rows)] = own
}

// classify finds the face of a cone that the iterate suggests, by comparing the eigenvalues of s and z.
func (s *solver) classify(c *cone) {
	slacks, y := s.slacks(c, s.w), c.of(s.y)
	switch sTail, zTail := tailLength(slacks), tailLength(y); {
	case slacks[0]+sTail < -y[0]-zTail:
		c.face = tip
	case slacks[0]-sTail > -y[0]+zTail:
		c.face = inside
	default:
		c.face = side
	}
}

// alignCones turns the multipliers of each cone whose solution is on its side to face the constraints, and puts the
// direction of those into w.
func (s *solver) alignCones() {
	for k := range s.cones {
		if c := &s.cones[k]; c.face == side {
			values, y := c.of(s.c), c.of(s.y)
			simd.Affine(c.w, values, 1/tailLength(values), 0)
			simd.Affine(y[1:], c.w[1:], -y[0], 0)
			c.w[0] = 1
		}
	}
}

// equations writes the residuals of the constraints as equations of the active set. On the side of a cone the head
// has the only one.
func (s *solver) equations(dst []float64) []float64 {
	copy(dst, s.c)
	for _, c := range s.cones {
		if c.face == side {
			clear(c.of(dst))
			dst[c.first] = s.c[c.first] - tailLength(c.of(s.c))
		}
	}
	return dst
}

// poolCones gives the head of each cone the norm of the tolerances of all its constraints.
func (s *solver) poolCones(tolerances []float64) {
	for _, c := range s.cones {
		tolerances[c.first] = floats.Norm(c.of(tolerances), 2)
	}
}
