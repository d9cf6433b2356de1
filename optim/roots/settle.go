package roots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// maxOrder is the highest derivative that is consulted at a multiple root or a degenerate critical point.
const maxOrder = 12

// groups returns the hulls of the boxes that lie within their own widths of each other.
func groups(boxes []branch.Box) (hulls []branch.Box) {
	slices.SortStableFunc(boxes, func(a, b branch.Box) int { return cmp.Compare(a[0].Lo, b[0].Lo) })
	for _, b := range boxes {
		for i := len(hulls) - 1; i >= 0 && i >= len(hulls)-MaxSolutions; i-- {
			if inflated(hulls[i], 1).Confine(inflated(b, 1)) {
				b, hulls = b.Hull(hulls[i]), slices.Delete(hulls, i, i+1)
			}
		}
		hulls = append(hulls, b)
	}
	return hulls
}

// inflated returns b with each bounded side widened both ways by a share of its width, and by some roundings.
func inflated(b branch.Box, share float64) branch.Box {
	return xslices.Map(b, func(side interval.Interval) interval.Interval {
		if !side.IsBounded() {
			return side
		}
		margin := share*side.Width() + 4*number.Epsilon*side.Mag() + 1e-300
		return interval.Interval{Lo: side.Lo - margin, Hi: side.Hi + margin}
	})
}

// settle proves that a group of remnants holds one solution or none, or else says what is left open.
func (p *pruner) settle(hull branch.Box) {
	if !hull.IsBounded() {
		p.doubt("solutions far out could not be ruled out; give finite ranges with over=")
		return
	}
	tight, isolates := p.isolate(hull)
	if tight == nil {
		return
	}
	r := p.newRoot(p.system, tight)
	isExact := r.recognise() && r.liesIn(tight)
	switch {
	case isExact:
		p.admit(r)
		if isolates || p.isOnlyRoot(r, hull) {
			return
		}
	case isolates && len(p.equations) == len(p.unknowns):
		p.admit(p.newRoot(p.system, tight))
		return
	}
	where := p.describe(xslices.Map(p.values, p.newRoot(p.system, hull).enclose))
	if isExact {
		p.doubt("other solutions could not be ruled out right beside " + where)
	} else {
		p.doubt("solutions could be neither proved nor ruled out with " + where)
	}
}

// liesIn reports whether the exact values may lie in a box, and narrows the root's own to them.
func (r *root) liesIn(b branch.Box) bool {
	r.inner = xslices.Map(r.unknowns, r.enclose)
	return slices.Clone(b).Confine(r.inner)
}

// isolate returns a box that holds all solutions in hull, or nil if there are none, and reports whether it holds at
// most one. It tries Newton's method on boxes that grow from hull to take in its images (Rump's inflation).
func (p *pruner) isolate(hull branch.Box) (tight branch.Box, isolates bool) {
	const tries = 6
	b, image := hull, hull
	for range tries {
		b = inflated(b.Hull(image), 0.25)
		if _, centered := p.survey.Look(b); !centered {
			break
		}
		image, isolates = p.survey.Newton(b)
		if slices.ContainsFunc(image, interval.Interval.IsEmpty) {
			return nil, false
		}
		if isolates {
			return p.polished(image), true
		}
	}
	return inflated(hull, 0.25), false
}

// polished shrinks a box around its one solution to the last bits, with residuals in high precision.
func (p *pruner) polished(b branch.Box) branch.Box {
	const precision, wide = 256, 64 * number.Epsilon
	for range maxRounds {
		if !slices.ContainsFunc(b, func(side interval.Interval) bool { return side.Width() > wide*side.Mag() }) {
			break
		}
		p.survey.Look(b)
		center := ball.Floats(xslices.Map(p.survey.Center, interval.Interval.Mid)...)
		values, err := p.survey.Tape.At(p.ctx, center, precision)
		for i := 0; err == nil && i < len(p.equations); i++ {
			if lo, hi := values[i].Bounds(); values[i].IsReal() {
				p.survey.AtCenter[i] = interval.Interval{Lo: lo, Hi: hi}
			}
		}
		image, _ := p.survey.Newton(b)
		before := slices.Clone(b)
		if !b.Confine(image) {
			return nil
		}
		hasZero := func(side interval.Interval) bool { return side.Contains(0) && side.Mag() < smallest }
		if !b.HasShrunk(before) || slices.ContainsFunc(b, hasZero) {
			break
		}
	}
	return b
}

// isOnlyRoot reports whether hull holds no solution but the exact root r. On a line that is so if an equation's
// derivatives are 0 at r up to one that is nowhere 0 nearby, by Taylor's theorem.
func (p *pruner) isOnlyRoot(r *root, hull branch.Box) bool {
	if len(hull) > 1 {
		return !slices.ContainsFunc(hull, func(side interval.Interval) bool { return !side.IsPoint() }) &&
			slices.Equal(hull, r.inner)
	}
	around := hull.Hull(r.inner)
	for _, n := range p.equations {
		for order := 0; order <= maxOrder && n.IsExact(); order++ {
			tape, err := enclose.Compile(p.unknowns, []*graph.Node{n}, nil)
			if err != nil {
				break
			}
			values := tape.NewEvaluator().Over(around)[0]
			if values.Grade == interval.Smooth && !values.Contains(0) {
				return true
			}
			if values.Grade < interval.Smooth || r.signs(n) != algebra.Zero {
				break
			}
			if n, err = derive.Partial(p.ctx, n, p.unknowns[0]); err != nil {
				break
			}
		}
	}
	return around[0].IsPoint()
}

// findsContinuum fixes the unknowns that the equations leave free at round values in b. If Newton's method isolates
// a solution for the others, well inside the guards, the implicit function theorem gives a continuum through it.
func (p *pruner) findsContinuum(b branch.Box) bool {
	slice, isFree := slices.Clone(b), false
	isConstant := p.vanishesThroughout() && p.survey.Grade >= interval.Defined
	pivots := p.pivots(isConstant)
	for j, side := range b {
		if !slices.Contains(pivots, j) {
			slice[j] = interval.Point(branch.Roundest(middlePart(side)))
			isFree = isFree || !side.IsPoint()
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
	for i, value := range p.filter.Over(inflated(slice, 1))[len(p.allowed)-len(p.box):] {
		isOwn := p.values[i].Same(p.vars[i]) && !slices.Contains(pivots, slices.IndexFunc(p.unknowns, p.vars[i].Same))
		isInside := isOwn || !p.values[i].HasVar() || p.box[i].Lo < value.Lo && value.Hi < p.box[i].Hi
		if value.Grade < interval.Defined || !isInside {
			return false
		}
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
