// Package bounds holds lower and upper bounds on the entries of a point.
package bounds

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

// Box holds a lower and an upper bound for each entry of a point. Bounds may be infinite or equal.
type Box struct{ Lo, Hi []float64 }

// Clone returns a box that shares nothing with b.
func (b Box) Clone() Box { return Box{Lo: slices.Clone(b.Lo), Hi: slices.Clone(b.Hi)} }

// FirstEmpty returns the first entry for which the bounds leave no number, or -1.
func (b Box) FirstEmpty() int {
	for i, lo := range b.Lo {
		if lo > b.Hi[i] || math.IsInf(lo, 1) || math.IsInf(b.Hi[i], -1) {
			return i
		}
	}
	return -1
}

// Bounded reports whether any bound is finite.
func (b Box) Bounded() bool {
	for i := range b.Lo {
		if !b.IsOpen(i) {
			return true
		}
	}
	return false
}

// IsOpen reports whether entry i has no bound on either side.
func (b Box) IsOpen(i int) bool { return math.IsInf(b.Lo[i], -1) && math.IsInf(b.Hi[i], 1) }

// Clamp moves x to the nearest point of the box, and reports whether it had to.
func (b Box) Clamp(x []float64) (moved bool) {
	for i, entry := range x {
		if entry < b.Lo[i] {
			x[i], moved = b.Lo[i], true
		} else if entry > b.Hi[i] {
			x[i], moved = b.Hi[i], true
		}
	}
	return moved
}

// Blocks reports whether a bound keeps entry i, which is at x, from moving against the given derivative.
func (b Box) Blocks(i int, x, derivative float64) bool {
	return x <= b.Lo[i] && (derivative > 0 || x >= b.Hi[i]) || x >= b.Hi[i] && derivative < 0
}

// GradientNorm returns the length of the gradient g at x, leaving out the entries that bounds block.
func (b Box) GradientNorm(x, g []float64) float64 {
	free := slices.Clone(g)
	for i, entry := range g {
		if b.Blocks(i, x[i], entry) {
			free[i] = 0
		}
	}
	return simd.Norm(free)
}

// Everywhere returns the box of n entries that has no bounds.
func Everywhere(n int) Box {
	return Box{Lo: slices.Repeat([]float64{math.Inf(-1)}, n), Hi: slices.Repeat([]float64{math.Inf(1)}, n)}
}
