package local

import (
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

// smooth is an objective with the means of getting its second derivatives.
type smooth struct {
	*problem.Objective
	method    Method
	curvature func(x []float64) trustregion.Curvature
	squares   trustregion.Problem // for Levenberg-Marquardt, or nil
	options   trustregion.Options
	onProduct func() // if set, is told of each product by the Hessian, and the method does not change

	ahead   trustregion.Point // evaluated before the search asks
	hessian []float64         // at that point; nil unless each gradient comes with the Hessian
}

func (s *smooth) isAhead(x []float64) bool { return s.ahead.X != nil && slices.Equal(s.ahead.X, x) }

// evaluateAhead returns the value at x, and keeps the derivatives for when the search asks for them there.
func (s *smooth) evaluateAhead(x []float64) float64 {
	p := &s.ahead
	if s.isAhead(x) {
		return p.Value
	}
	p.X, p.G = append(p.X[:0], x...), simd.Resized(p.G, len(x))
	if s.hessian == nil {
		p.Value = s.Objective.Gradient(x, p.G)
	} else {
		p.Value = s.Expansion(x, p.G, s.hessian)
	}
	return p.Value
}

func (s *smooth) Gradient(x, g []float64) float64 {
	if s.hessian == nil && !s.isAhead(x) {
		return s.Objective.Gradient(x, g)
	}
	value := s.evaluateAhead(x)
	copy(g, s.ahead.G)
	return value
}

func (s *smooth) Hessian(x []float64) []float64 {
	if s.hessian == nil {
		return s.Objective.Hessian(x)
	}
	s.evaluateAhead(x)
	return s.hessian
}

func (s *smooth) Curvature(x []float64) trustregion.Curvature { return s.curvature(x) }
