package fitting

// In A*(h*u + (1 - h)*v) only one of A and h can be projected out, and a descent that would take A through 0 sends h
// to infinity instead. In A and B = A*h the curve is linear in both, and has no such barrier, so that form is searched
// first.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/sym/distribution"
)

// product is a nonlinear parameter that only occurs as a factor of a linear one.
type product struct{ fraction, amplitude int }

func (m *model) findProducts() (found []product) {
	excluded := m.within(append(jumps(m.curve), m.defined)...)
	for j := m.linear; j < len(m.params); j++ {
		within := m.within(m.jacobian[j])
		linear := slices.DeleteFunc(slices.Clone(within), func(k int) bool { return k >= m.linear })
		if len(linear) != 1 || slices.Contains(within, j) || slices.Contains(excluded, j) ||
			!m.box.IsOpen(j) || !m.box.IsOpen(linear[0]) {
			continue
		}
		if m.with(linear[0], graph.Zero, m.jacobian[j]).IsZero() {
			found, excluded = append(found, product{j, linear[0]}), append(excluded, within...)
		}
	}
	return found
}

// with returns n with a value for parameter j.
func (m *model) with(j int, value, n *graph.Node) *graph.Node {
	return graph.Put(m.params[j:j+1], []*graph.Node{value}, n)[0]
}

// startFromProducts returns the best fit of the sample in the form that is linear in products, or nil if the model
// has none or that fit fails.
func (s *solver) startFromProducts(ctx context.Context, from bounds.Box) []float64 {
	products := s.whole.products
	if products == nil {
		return nil
	}
	m := s.sample.withData()
	curve, terms := m.curve, []*graph.Node(nil)
	from = from.Clone()
	for _, p := range products {
		curve = m.with(p.fraction, graph.Zero, curve)
		terms = append(terms, graph.Mul(m.params[p.fraction], m.with(p.amplitude, graph.One, m.jacobian[p.fraction])))
		from.Lo[p.fraction], from.Hi[p.fraction] = math.Inf(-1), math.Inf(1)
	}
	linear := Series{
		Model: distribution.Model{Function: m.domain.WithBody(graph.Add(append(terms, curve)...))},
		Rows:  m.rows, Response: m.response, Weight: m.weight,
	}
	fit, err := solveSquares(ctx, &Problem{
		Params: m.params, Series: []Series{linear}, Box: m.box, From: from,
		MaxSteps: s.MaxSteps, Seed: s.random.Uint64(),
	})
	if err != nil {
		return nil
	}
	s.tries += fit.Tries
	for _, p := range products {
		fit.X[p.fraction] /= fit.X[p.amplitude]
	}
	return fit.X
}
