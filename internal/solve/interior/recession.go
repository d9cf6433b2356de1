package interior

// A feasible convex quadratic program is unbounded if there is a direction d that its constraints allow without end,
// along which the objective falls and does not curve (Banjac, Goulart, Stellato and Boyd, 2019). The iterates mostly
// point that way. Where they jam before they do, d is the solution of a problem of its own:
//
//	minimise dᵀHd/2  with  gᵀd = -1  and the constraints and bounds without their constant terms.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
)

// recession is the functions of that problem.
type recession struct {
	outer    Functions
	value    float64   // of the outer objective at 0,
	c, g     []float64 // and its constraints and gradient there
	jacobian sparse.Matrix
}

// recede returns the direction along which a convex program is nearest to being unbounded. It may be 0.
func (s *solver) recede() []float64 {
	origin := make([]float64, s.n)
	r := &recession{outer: s.Functions, c: make([]float64, s.m), g: make([]float64, s.n)}
	r.value = s.Values(origin, r.c)
	outer := s.Derivatives(r.g)
	if simd.MaxAbs(r.g) == 0 {
		return origin
	}
	r.jacobian = sparse.Matrix{Col: slices.Clone(outer.Col), Value: slices.Concat(outer.Value, r.g)}
	p := Problem{
		Functions: r, Quadratic: true, Kinds: make([]Kinds, s.n), Relations: append(slices.Clip(s.Relations), Equal),
	}
	for j := range s.n {
		r.jacobian.Col = append(r.jacobian.Col, int32(j))
		p.Lo, p.Hi = append(p.Lo, homogeneous(s.Lo[j])), append(p.Hi, homogeneous(s.Hi[j]))
	}
	r.jacobian.Start = append(slices.Clip(outer.Start), int32(len(r.jacobian.Col)))
	const maxSteps = 100 // Mehrotra's method takes a few dozen
	result, err := Solve(s.ctx, p, origin, Options{MaxSteps: maxSteps})
	if err != nil {
		return origin
	}
	return result.X
}

func homogeneous(bound float64) float64 {
	if math.IsInf(bound, 0) {
		return bound
	}
	return 0
}

func (r *recession) Values(d, constraints []float64) float64 {
	m, slope := len(r.c), simd.Dot(r.g, d)
	value := r.outer.Values(d, constraints[:m])
	simd.ScaleAdd(constraints[:m], -1, r.c, constraints[:m])
	constraints[m] = slope + 1
	return value - r.value - slope
}

func (r *recession) Derivatives(gradient []float64) *sparse.Matrix {
	r.outer.Derivatives(gradient)
	simd.ScaleAdd(gradient, -1, r.g, gradient)
	return &r.jacobian
}

func (r *recession) Hessian(weight float64, multipliers []float64) *sparse.Symmetric {
	return r.outer.Hessian(weight, multipliers[:len(r.c)])
}

func (r *recession) Magnitudes(sizes []float64, weight float64, y, constraints, gradient []float64) float64 {
	m := len(r.c)
	objective := r.outer.Magnitudes(sizes, weight, y[:m], constraints[:m], gradient)
	constraints[m] = 1
	for j, g := range r.g {
		constraints[m] += math.Abs(g * sizes[j])
		gradient[j] += math.Abs(g * y[m])
	}
	return objective
}
