package roots

import (
	"cmp"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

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
// It seeks an exact form if that is wanted, or needed to tell whether the solution counts.
func (p *pruner) settle(hull branch.Box, wantsForm bool) {
	if !hull.IsBounded() {
		p.doubt("solutions far out could not be ruled out; give finite ranges with over=")
		return
	}
	tight, isolates := p.isolate(hull)
	if tight == nil {
		return
	}
	r, exists := p.newRoot(p.system, tight), isolates && len(p.equations) == len(p.unknowns)
	isExact := (wantsForm || !exists || !p.isInside(tight, nil)) && r.recognise() && r.liesIn(tight)
	switch {
	case isExact:
		p.admit(r)
		if isolates || p.isOnlyRoot(r, hull) {
			return
		}
	case exists:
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

// isInside reports whether all points near b meet the guards and lie in the ranges, those of some unknowns aside.
func (p *pruner) isInside(b branch.Box, exempt []*graph.Node) bool {
	for i, value := range p.filter.Over(inflated(b, 1))[len(p.allowed)-len(p.box):] {
		isExempt := !p.values[i].HasVar() || p.values[i].Same(p.vars[i]) && slices.ContainsFunc(exempt, p.vars[i].Same)
		if value.Grade < interval.Defined || !isExempt && (value.Lo <= p.box[i].Lo || value.Hi >= p.box[i].Hi) {
			return false
		}
	}
	return true
}
