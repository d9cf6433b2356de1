package interior

import (
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// damping is κd: the pull, per unit of μ, that keeps the barrier from pushing an unknown out to infinity.
const damping = 1e-5

// bound is a finite bound on an unknown that is not pinned.
type bound struct {
	index int
	sign  float64 // 1 for a lower bound, -1 for an upper
	exact float64
	limit float64 // exact, or a little beyond it so that the feasible set has an interior
	kind  Kind
}

// boundList has the lower bounds and then the upper, so that most follow each other as their unknowns do.
type boundList struct {
	bounds []bound
	damped []float64 // for each, the damping if the other side has no bound, and else 0
	runs   []run
}

// A run is bounds of one sign on consecutive unknowns, which vector kernels can take together.
type run struct {
	first, index, count int
	sign                float64
}

func (r run) ofBounds(v []float64) []float64   { return v[r.first:][:r.count] }
func (r run) ofUnknowns(w []float64) []float64 { return w[r.index:][:r.count] }

func boundsOf(p Problem) (l boundList) {
	n := len(p.Lo)
	l.bounds, l.damped = make([]bound, 0, n+len(p.Relations)), make([]float64, 0, n+len(p.Relations))
	for i, lo := range p.Lo {
		if lo < p.Hi[i] && number.IsFinite(lo) {
			l.add(bound{i, 1, lo, lo, p.Kinds[i].Lo}, number.IsFinite(p.Hi[i]-lo))
		}
	}
	for i, hi := range p.Hi {
		if p.Lo[i] < hi && number.IsFinite(hi) {
			l.add(bound{i, -1, hi, hi, p.Kinds[i].Hi}, number.IsFinite(hi-p.Lo[i]))
		}
	}
	for i, relation := range p.Relations {
		if relation == AtMost {
			l.add(bound{index: n + i, sign: -1}, false)
		}
	}
	return l
}

func (l *boundList) add(b bound, hasOtherSide bool) {
	last := len(l.runs) - 1
	if last >= 0 && l.runs[last].sign == b.sign && l.runs[last].index+l.runs[last].count == b.index {
		l.runs[last].count++
	} else {
		l.runs = append(l.runs, run{len(l.bounds), b.index, 1, b.sign})
	}
	pull := damping
	if hasOtherSide {
		pull = 0
	}
	l.bounds, l.damped = append(l.bounds, b), append(l.damped, pull)
}

// distanceChanges writes how a step in the unknowns changes the distance from each bound.
func (l *boundList) distanceChanges(dst, dw []float64) {
	for _, r := range l.runs {
		simd.Affine(r.ofBounds(dst), r.ofUnknowns(dw), r.sign, 0)
	}
}

// addForces adds to each unknown a multiple of the force with which each of its bounds pushes it away.
func (l *boundList) addForces(w []float64, multiple float64, forces []float64) {
	for _, r := range l.runs {
		simd.ScaleAdd(r.ofUnknowns(w), multiple*r.sign, r.ofBounds(forces), r.ofUnknowns(w))
	}
}

// sumByUnknowns writes for each unknown the sum of v over its bounds.
func (l *boundList) sumByUnknowns(w, v []float64) {
	clear(w)
	for _, r := range l.runs {
		simd.ScaleAdd(r.ofUnknowns(w), 1, r.ofBounds(v), r.ofUnknowns(w))
	}
}
