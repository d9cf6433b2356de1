package trustregion

import (
	"slices"

	"gdsh/internal/linalg/simd"
)

// Squares is a sum of squared residuals r, whose Jacobian is J.
type Squares interface {
	// Linearize returns the sum at x, or NaN where there is none. It writes JᵀJ by rows into gram, of which only
	// the lower triangle is read, and Jᵀr into gradient.
	Linearize(x, gram, gradient []float64) float64
	// CrossesPole reports whether the straight way between two points passes a pole.
	CrossesPole(from, to []float64) bool
}

// LevenbergMarquardt returns the problem of n variables on which a search takes the steps of that method, in the
// form of Moré (1978): its curvature is that of Gauss and Newton, 2*JᵀJ. Each point tried costs one Linearize.
//
// Forming JᵀJ squares the condition of J, but that only slows the steps: where they end depends on Jᵀr alone.
func LevenbergMarquardt(squares Squares, n int) Problem {
	p := &gaussNewton{Squares: squares, band: NewBand(n, n)}
	for i := range p.recent {
		p.recent[i] = linearization{gram: make([]float64, n*n)}
	}
	return p
}

type gaussNewton struct {
	Squares
	band   *Band
	recent [2]linearization // latest first; a search often looks one point past the one it takes
}

type linearization struct{ x, gram []float64 }

func (p *gaussNewton) Gradient(x, g []float64) float64 {
	p.recent[0], p.recent[1] = linearization{append(p.recent[1].x[:0], x...), p.recent[1].gram}, p.recent[0]
	sum := p.Linearize(x, p.recent[0].gram, g)
	simd.Affine(g, g, 2, 0)
	return sum
}

func (p *gaussNewton) Curvature(x []float64) Curvature {
	i := slices.IndexFunc(p.recent[:], func(l linearization) bool { return slices.Equal(l.x, x) })
	if i < 0 {
		p.Gradient(x, p.band.u)
	}
	p.band.SetDense(2, p.recent[max(i, 0)].gram)
	return p.band
}
