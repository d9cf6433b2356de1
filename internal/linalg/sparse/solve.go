package sparse

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

// Solve writes the x with Ax = b, for the values last factored. Pivots that were zero contribute nothing.
func (f *LDL) Solve(x, b []float64) {
	for k, i := range f.order {
		f.permuted[k] = f.scale[i] * b[i]
	}
	f.forward()
	f.backward()
	for k, i := range f.order {
		x[i] = f.scale[i] * f.permuted[k]
	}
}

// forward solves with L and D.
func (f *LDL) forward() {
	x, unknowns, lower, inverse := f.permuted, f.unknowns, f.lower, f.inverse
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
			t := f.gather(own)
			for j := range b.pivots {
				rest := t[j+1:]
				addScaled(rest, -t[j], lower[:len(rest)])
				lower = lower[len(rest):]
			}
			f.scatter(own, t)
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
func (f *LDL) backward() {
	x, unknownsEnd, end := f.permuted, len(f.unknowns), len(f.lower)
	for _, b := range slices.Backward(f.blocks) {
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
		t := f.gather(own)
		for j := b.pivots - 1; j >= 0; j-- {
			rest := t[j+1:]
			end -= len(rest)
			t[j] -= simd.Dot(f.lower[end:][:len(rest)], rest)
		}
		f.scatter(own[:b.pivots], t)
	}
}

func (f *LDL) gather(unknowns []int32) []float64 {
	t := f.gathered[:len(unknowns)]
	for k, i := range unknowns {
		t[k] = f.permuted[i]
	}
	return t
}

func (f *LDL) scatter(unknowns []int32, t []float64) {
	for k, i := range unknowns {
		f.permuted[i] = t[k]
	}
}

// SolveRefined is Solve with iterative refinement, until the backward error of the scaled system is within the
// tolerance or stops falling. It returns that error. The slices x and b must differ.
func (f *LDL) SolveRefined(x, b []float64, tolerance float64) float64 {
	const most = 10
	f.Solve(x, b)
	backward := f.backwardError(x, b)
	for range most {
		if !(backward > tolerance) {
			break
		}
		f.Solve(f.refined, f.residual)
		simd.ScaleAdd(f.refined, 1, x, f.refined)
		next := f.backwardError(f.refined, b)
		if next < backward {
			copy(x, f.refined)
		}
		if !(next < backward/2) {
			return min(next, backward)
		}
		backward = next
	}
	return backward
}

// backwardError leaves b - Ax in residual. As in Ipopt, a solution counts as at most 1e6 times the right side, so
// that a huge one does not excuse a large residual.
func (f *LDL) backwardError(x, b []float64) float64 {
	f.a.Times(f.residual, x)
	simd.Sub(f.residual, b, f.residual)
	largest := func(v []float64) float64 { return max(simd.Max(v), -simd.Min(v)) }
	t := f.gathered
	simd.ScaleMul(t, 1, f.residual, f.scale, 0)
	residual := largest(t)
	simd.ScaleMul(t, 1, b, f.scale, 0)
	side := largest(t)
	simd.Div(t, x, f.scale)
	return residual / max(min(largest(t), 1e6*side)+side, math.SmallestNonzeroFloat64)
}
