package interior

import (
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
)

// scaled is the user's functions in other units.
type scaled struct {
	user     Functions
	units    units
	x, y     []float64 // in the user's units
	jacobian sparse.Matrix
	constant bool // the Jacobian is
}

func newScaled(p Problem, u units) *scaled {
	return &scaled{
		user: p.Functions, units: u, x: make([]float64, len(p.Lo)), y: make([]float64, len(p.Relations)),
		constant: p.Quadratic,
	}
}

// problem returns p in the units of s.
func (s *scaled) problem(p Problem) Problem {
	p.Functions, p.Lo, p.Hi = s, slices.Clone(p.Lo), slices.Clone(p.Hi)
	simd.Div(p.Lo, p.Lo, s.units.variables)
	simd.Div(p.Hi, p.Hi, s.units.variables)
	return p
}

func (s *scaled) Values(x, constraints []float64) float64 {
	s.units.toUser(s.x, x)
	value := s.user.Values(s.x, constraints)
	simd.ScaleMul(constraints, 1, constraints, s.units.constraints, 0)
	return s.units.objective * value
}

func (s *scaled) Derivatives(gradient []float64) *sparse.Matrix {
	j, u := s.user.Derivatives(gradient), s.units
	simd.ScaleMul(gradient, u.objective, gradient, u.variables, 0)
	if s.jacobian.Start == nil {
		s.jacobian = sparse.Matrix{Start: j.Start, Col: j.Col, Value: make([]float64, len(j.Value))}
	} else if s.constant {
		return &s.jacobian
	}
	for i, factor := range u.constraints {
		for k := j.Start[i]; k < j.Start[i+1]; k++ {
			s.jacobian.Value[k] = factor * j.Value[k] * u.variables[j.Col[k]]
		}
	}
	return &s.jacobian
}

func (s *scaled) Hessian(weight float64, multipliers []float64) *sparse.Symmetric {
	u := s.units
	simd.ScaleMul(s.y, 1, multipliers, u.constraints, 0)
	h := s.user.Hessian(weight*u.objective, s.y)
	for k := range h.Value {
		if i := int(h.Row[k]); i < len(u.variables) {
			h.Value[k] *= u.variables[i]
		}
		if j := int(h.Col[k]); j < len(u.variables) {
			h.Value[k] *= u.variables[j]
		}
	}
	return h
}

func (s *scaled) Magnitudes(sizes []float64, weight float64, multipliers, constraints, gradient []float64) float64 {
	u := s.units
	u.toUser(s.x, sizes)
	simd.ScaleMul(s.y, 1, multipliers, u.constraints, 0)
	objective := s.user.Magnitudes(s.x, weight*u.objective, s.y, constraints, gradient)
	simd.ScaleMul(constraints, 1, constraints, u.constraints, 0)
	simd.ScaleMul(gradient, 1, gradient, u.variables, 0)
	return u.objective * objective
}
