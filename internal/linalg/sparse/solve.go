package sparse

import (
	"cmp"
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// Solve writes the x with Ax = b, for the values last factored. Pivots that were zero contribute nothing.
func (f *LDL) Solve(x, b []float64) {
	f.enter(f.x, b)
	f.substitute(f.x)
	f.leave(x, f.x)
}

// enter writes P·S·b, and leave S·Pᵀ·x.
func (f *LDL) enter(dst, b []float64) {
	for k, i := range f.order {
		dst[k] = f.scale[k] * b[i]
	}
}

func (f *LDL) leave(dst, x []float64) {
	for k, i := range f.order {
		dst[i] = f.scale[k] * x[k]
	}
}

func (f *LDL) substitute(x []float64) {
	f.forward(x)
	f.backward(x)
}

// forward solves with L and D.
func (f *LDL) forward(x []float64) {
	subtractProducts(x, f.leaf.multipliers, f.rows, f.leafOf)
	simd.Binary(op.Mul)(x[:f.leaves], x[:f.leaves], f.leaf.reciprocals)
	unknowns, lower, inverse := f.unknowns, f.lower, f.inverse
	for _, b := range f.blocks {
		own := unknowns[:b.size]
		if b.size < shortLoop {
			for j, i := range own[:b.pivots] {
				rows, xj := own[j+1:], x[i]
				for k, l := range lower[:len(rows)] {
					x[rows[k]] -= l * xj
				}
				lower = lower[len(rows):]
			}
		} else {
			t := f.gather(x, own)
			for j := range b.pivots {
				rest := t[j+1:]
				addScaled(rest, -t[j], lower[:len(rest)])
				lower = lower[len(rest):]
			}
			scatter(x, own, t)
		}
		carried := 0.0
		for j, p := range inverse[:b.pivots] {
			xj := x[own[j]]
			x[own[j]], carried = p.diagonal*xj+carried, p.coupling*xj
			if p.coupling != 0 {
				x[own[j]] += p.coupling * x[own[j+1]]
			}
		}
		unknowns, inverse = unknowns[b.size:], inverse[b.pivots:]
	}
}

// backward solves with Lᵀ.
func (f *LDL) backward(x []float64) {
	unknownsEnd, end := len(f.unknowns), len(f.lower)
	for i := len(f.blocks) - 1; i >= 0; i-- {
		b := f.blocks[i]
		unknownsEnd -= int(b.size)
		own := f.unknowns[unknownsEnd:][:b.size]
		if b.size < shortLoop {
			for j := b.pivots - 1; j >= 0; j-- {
				rows, sum := own[j+1:], 0.0
				end -= len(rows)
				for k, l := range f.lower[end:][:len(rows)] {
					sum += l * x[rows[k]]
				}
				x[own[j]] -= sum
			}
			continue
		}
		t := f.gather(x, own)
		for j := b.pivots - 1; j >= 0; j-- {
			rest := t[j+1:]
			end -= len(rest)
			t[j] -= simd.Dot(f.lower[end:][:len(rest)], rest)
		}
		scatter(x, own[:b.pivots], t)
	}
	subtractProducts(x, f.leaf.multipliers, f.leafOf, f.rows)
}

func (f *LDL) gather(x []float64, unknowns []int32) []float64 {
	t := f.gathered[:len(unknowns)]
	for k, i := range unknowns {
		t[k] = x[i]
	}
	return t
}

func scatter(x []float64, unknowns []int32, t []float64) {
	for k, i := range unknowns {
		x[i] = t[k]
	}
}

// SolveRefined is Solve with iterative refinement, until the backward error of the scaled system is within the
// tolerance or stops falling. It returns that error, and the number of refinements.
func (f *LDL) SolveRefined(x, b []float64, tolerance float64) (backward float64, steps int) {
	const most = 10
	f.enter(f.side, b)
	copy(f.x, f.side)
	f.substitute(f.x)
	backward = f.backwardError(f.x)
	for previous := math.Inf(1); steps < most && backward > tolerance && backward < previous/2; steps++ {
		f.substitute(f.residual)
		simd.ScaleAdd(f.refined, 1, f.x, f.residual)
		previous = backward
		if next := f.backwardError(f.refined); next < backward {
			f.x, f.refined, backward = f.refined, f.x, next
		}
	}
	f.leave(x, f.x)
	return backward, steps
}

// backwardError leaves the residual of the scaled system in f.residual. As in Ipopt, a solution counts as at most 1e6
// times the right side, so that a huge one does not excuse a large residual.
func (f *LDL) backwardError(x []float64) float64 {
	residual, values, later, e := f.residual, f.values, f.later[:len(f.values)], 0
	simd.ScaleMulAdd(residual, -1, f.diagonal, x, 1, f.side)
	for j, end := range f.entries.start[1:] {
		own, xj := residual[j], x[j]
		for ; e < int(end); e++ {
			value, i := values[e], later[e]
			residual[i] -= value * xj
			own -= value * x[i]
		}
		residual[j] = own
	}
	side := simd.MaxAbs(f.side)
	return simd.MaxAbs(residual) / max(min(simd.MaxAbs(x), 1e6*side)+side, math.SmallestNonzeroFloat64)
}

// LeastCurved writes a direction z that belongs to the first pivot that is not positive, and returns zᵀAz, which is
// then not positive either. If all pivots are positive it writes zeros.
func (f *LDL) LeastCurved(z []float64) (curvature float64) {
	clear(f.x)
	defer func() {
		f.backward(f.x)
		f.leave(z, f.x)
	}()
	for j, reciprocal := range f.leaf.reciprocals {
		if reciprocal <= 0 {
			f.x[j] = 1
			return 1 / cmp.Or(reciprocal, math.Inf(1))
		}
	}
	unknowns, inverse := f.unknowns, f.inverse
	for _, b := range f.blocks {
		for j, p := range inverse[:b.pivots] {
			switch {
			case p.diagonal == 0 && p.coupling == 0:
				f.x[unknowns[j]] = 1
				return 0
			case p.coupling != 0: // the lower eigenvector of a block of order 2
				other := inverse[j+1].diagonal
				lower := (p.diagonal+other)/2 - math.Hypot((p.diagonal-other)/2, p.coupling)
				if lower < 0 {
					sin, cos := math.Sincos(math.Atan2(-2*p.coupling, other-p.diagonal) / 2)
					f.x[unknowns[j]], f.x[unknowns[j+1]] = cos, sin
					return 1 / lower
				}
			case p.diagonal < 0:
				f.x[unknowns[j]] = 1
				return 1 / p.diagonal
			}
		}
		unknowns, inverse = unknowns[b.size:], inverse[b.pivots:]
	}
	return 0
}
