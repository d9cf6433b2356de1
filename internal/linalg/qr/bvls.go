package qr

// Bounded-variable least squares (Stark and Parker, 1995). The free entries move towards their best values until one
// meets a bound, where it is pinned. Once they have arrived, the pinned entry that is pulled inwards hardest is freed.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

// Minimize treats the last column of t as the residual at x, and the others as what a unit of each entry of x takes
// from it. It moves the entries listed in candidates to where the residual is shortest within the bounds; those whose
// columns are dependent stay. It leaves the free entries' columns factored, and the new residual in the last column.
func (p *Pivoted) Minimize(ctx context.Context, t *Triangle, candidates []int, x, lo, hi []float64) {
	p.x, p.free = append(p.x[:0], x...), append(p.free[:0], candidates...)
	for rounds := 8 * len(x); ; rounds-- {
		p.load(t)
		residual := p.columns[len(p.columns)-1]
		for _, j := range candidates {
			if x[j] != p.x[j] {
				simd.ScaleAdd(residual, p.x[j]-x[j], p.columns[j], residual)
			}
		}
		p.factor(p.free)
		if rounds == 0 || ctx.Err() != nil {
			return
		}
		if blocked := p.advance(x, lo, hi); blocked >= 0 {
			p.free = slices.DeleteFunc(p.free, func(j int) bool { return j == blocked })
			continue
		}
		freed := p.hardestPulled(candidates, x, lo, hi)
		if freed < 0 {
			return
		}
		p.free = append(p.free, freed)
	}
}

// advance moves the kept entries towards their best values, and returns the one that a bound stopped, or -1.
func (p *Pivoted) advance(x, lo, hi []float64) (blocked int) {
	step := p.express(len(p.columns) - 1)
	blocked, share, bound := -1, 1.0, 0.0
	for i, j := range p.Kept {
		if end := x[j] + step[i]; end < lo[j] || end > hi[j] {
			if met := max(lo[j], min(hi[j], end)); (met-x[j])/step[i] <= share {
				blocked, share, bound = j, (met-x[j])/step[i], met
			}
		}
	}
	for i, j := range p.Kept {
		x[j] = max(lo[j], min(hi[j], x[j]+share*step[i]))
	}
	if blocked >= 0 {
		x[blocked] = bound
	}
	return blocked
}

// hardestPulled returns the pinned entry that the residual pulls away from its bound most, or -1.
func (p *Pivoted) hardestPulled(candidates []int, x, lo, hi []float64) int {
	if len(p.free) == len(candidates) {
		return -1
	}
	residual := p.Outside(len(p.columns) - 1)
	freed, hardest := -1, p.tolerance*simd.Norm(residual)
	for _, j := range candidates {
		pull := simd.Dot(p.Outside(j), residual) / simd.Norm(p.columns[j])
		if (pull > 0 && x[j] < hi[j] || pull < 0 && x[j] > lo[j]) && math.Abs(pull) > hardest &&
			!slices.Contains(p.free, j) {
			freed, hardest = j, math.Abs(pull)
		}
	}
	return freed
}
