package trustregion

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
)

// Sparse is a symmetric matrix of any pattern, which is factored in an order that keeps it sparse.
type Sparse struct {
	shifter
	matrix     sparse.Symmetric
	shifted    sparse.Symmetric // its entries, and then a diagonal
	ldl        *sparse.LDL
	pinned     []bool
	isDefinite bool
	solution   []float64
}

// NewSparse returns a matrix of zeros with the pattern of h, and the number of entries in its factor.
func NewSparse(ctx context.Context, h *sparse.Symmetric) (_ *Sparse, size int, err error) {
	s := &Sparse{matrix: *h}
	s.of, s.matrix.Value = s, make([]float64, len(h.Value))
	s.shifted = sparse.Symmetric{N: h.N, Row: slices.Clone(h.Row), Col: slices.Clone(h.Col)}
	s.shifted.Value = make([]float64, len(h.Value), len(h.Value)+h.N)
	for i := range int32(h.N) {
		s.shifted.Append(i, i, 0)
	}
	simd.Vectors(h.N, &s.u, &s.v, &s.solution)
	s.ldl, err = sparse.Analyze(ctx, &s.shifted)
	if err != nil {
		return nil, 0, err
	}
	return s, s.ldl.Size(), nil
}

// Set copies the values of the entries. Those that are not finite become 0.
func (s *Sparse) Set(values []float64) {
	copy(s.matrix.Value, values)
	clearNotFinite(s.matrix.Value)
}

func (s *Sparse) sizes(dst []float64) {
	clear(dst)
	for k, i := range s.matrix.Row {
		if i == s.matrix.Col[k] {
			dst[i] += math.Abs(s.matrix.Value[k])
		}
	}
}

func (s *Sparse) times(dst, v []float64) { s.matrix.Times(dst, v) }

func (s *Sparse) prepare(ctx context.Context, m *metric, shift float64) {
	s.pinned = m.pinned
	for k, value := range s.matrix.Value {
		s.shifted.Value[k] = value
		if m.pinned[s.matrix.Row[k]] || m.pinned[s.matrix.Col[k]] {
			s.shifted.Value[k] = 0
		}
	}
	diagonal := s.shifted.Value[len(s.matrix.Value):]
	for i, pinned := range m.pinned {
		diagonal[i] = shift * m.weight[i]
		if pinned {
			diagonal[i] = 1
		}
	}
	inertia, err := s.ldl.Factor(ctx)
	s.isDefinite = err == nil && inertia.Positive == s.matrix.N
}

func (s *Sparse) solve(ctx context.Context, dst, rhs []float64) bool {
	switch {
	case ctx.Err() != nil:
		clear(dst)
		return false
	case !s.isDefinite:
		s.pivot = s.ldl.LeastCurved(dst)
		return false
	}
	s.ldl.Solve(dst, rhs)
	for i, pinned := range s.pinned {
		if pinned {
			dst[i] = 0
		}
	}
	return true
}

func (s *Sparse) inverseForm(ctx context.Context, u []float64) float64 {
	s.solve(ctx, s.solution, u)
	return simd.Dot(u, s.solution)
}
