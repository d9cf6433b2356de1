package trustregion

import (
	"context"
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// Curvature is a symmetric matrix H of second derivatives, or of estimates of them: [Band], [Sparse] or [Operator].
// Its methods work on the entries that a metric leaves free, and give 0 for the others.
type Curvature interface {
	// sizes writes the size of the curvature along each axis.
	sizes(dst []float64)
	// times writes H@v.
	times(dst, v []float64)
	// step writes the p that about minimises g·p + p·H·p/2 within a radius.
	step(ctx context.Context, p, g []float64, m *metric, radius float64) step
	// prepare chooses the matrix H + shift*diag(m.weight) for solve. A call of step undoes it.
	prepare(ctx context.Context, m *metric, shift float64)
	// solve writes the inverse of the prepared matrix times b. If that matrix proves not to be positive definite,
	// it writes a direction that shows so and returns false.
	solve(ctx context.Context, dst, b []float64) bool
}

// step describes a proposed step.
type step struct {
	fall     float64 // that the model predicts
	length   float64 // in the metric
	interior bool    // it ends at the model's minimum, not at the edge of the region
	rough    bool    // it leaves a part of the gradient that is not negligible
}

// metric measures steps. Its weights have the units of the curvature, so lengths do not depend on those of a variable.
type metric struct {
	weight   []float64
	pinned   []bool    // entries that must not move
	weighted []float64 // scratch

	// A step that is found by iteration may leave this share of the gradient, or a part of this length.
	forcing, negligible float64
}

func newMetric(n int) metric {
	return metric{weight: make([]float64, n), pinned: make([]bool, n), weighted: make([]float64, n)}
}

func (m *metric) reset() {
	clear(m.weight)
	clear(m.pinned)
}

func (m *metric) dot(u, v []float64) float64 {
	simd.Binary(op.Mul)(m.weighted, m.weight, u)
	return simd.Dot(m.weighted, v)
}

func (m *metric) length(p []float64) float64 { return math.Sqrt(m.dot(p, p)) }

// dualLength returns the length of a gradient.
func (m *metric) dualLength(g []float64) float64 {
	sum := 0.0
	for i, w := range m.weight {
		sum += g[i] / w * g[i]
	}
	return math.Sqrt(sum)
}

// free copies v with its pinned entries cleared.
func (m *metric) free(dst, v []float64) {
	copy(dst, v)
	for i, pinned := range m.pinned {
		if pinned {
			dst[i] = 0
		}
	}
}

// toEdge returns the t ≥ 0 at which p + t*d has the given length, from the products p·p, p·d and d·d.
func toEdge(pp, pd, dd, length float64) float64 {
	room := max(0, length*length-pp)
	root := math.Hypot(pd, math.Sqrt(dd)*math.Sqrt(room))
	if pd > 0 {
		return room / (root + pd)
	}
	return (root - pd) / dd
}
