package roots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// findsContinuum fixes the unknowns that the equations leave free at round values in b. If Newton's method isolates
// a solution for the others, well inside the guards, the implicit function theorem gives a continuum through it.
func (p *pruner) findsContinuum(b branch.Box) bool {
	var free []*graph.Node
	slice, isFree := slices.Clone(b), false
	isConstant := p.vanishesThroughout() && p.survey.Grade >= interval.Defined
	pivots := p.pivots(isConstant)
	for j, side := range b {
		if !slices.Contains(pivots, j) {
			slice[j] = interval.Point(branch.Roundest(middlePart(side)))
			free, isFree = append(free, p.unknowns[j]), isFree || !side.IsPoint()
		}
	}
	if !isFree || !isConstant && len(pivots) < len(p.equations) {
		return false
	}
	if !isConstant {
		defer p.survey.Look(b)
		if !p.shrink(slice) || !slice.IsBounded() {
			return false
		}
		around := inflated(slice, 1)
		for j := range slice {
			if !slices.Contains(pivots, j) {
				around[j] = slice[j]
			}
		}
		_, centered := p.survey.Look(around)
		image, isolates := p.survey.Newton(around)
		if !centered || !isolates {
			return false
		}
		slice = p.polished(image)
	}
	if slice == nil || !p.isInside(slice, free) {
		return false
	}
	r := p.newRoot(p.system, slice)
	r.isContinuum = true
	r.recognise()
	p.admit(r)
	return true
}

// middlePart returns the middle half of a side, or as much of an unbounded one as keeps clear of its end.
func middlePart(side interval.Interval) interval.Interval {
	if side == interval.Entire() { // pieces often cross at 0
		return interval.Point(1)
	}
	center := side.Mid()
	margin := min(center-side.Lo, side.Hi-center, max(1, math.Abs(center))) / 2
	return interval.Interval{Lo: center - margin, Hi: center + margin}
}

// pivots returns a column for each equation, by Gaussian elimination on the middle of the Jacobian.
func (p *pruner) pivots(isConstant bool) (columns []int) {
	n := len(p.unknowns)
	a := xslices.Map(p.survey.Jacobian, func(entry interval.Interval) float64 {
		return cmp.Or(entry.Mid(), min(entry.Mag(), 1))
	})
	for i := 0; i < len(p.equations) && !isConstant; i++ {
		row := a[i*n:][:n]
		j := floats.MaxIdx(xslices.Map(row, math.Abs))
		if row[j] == 0 || slices.Contains(columns, j) {
			break
		}
		for k := i + 1; k < len(p.equations); k++ {
			floats.AddScaled(a[k*n:][:n], -a[k*n+j]/row[j], row)
		}
		columns = append(columns, j)
	}
	return columns
}
