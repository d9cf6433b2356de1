package global

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// isolatedWidth is the relative width up to which a cluster counts as one place.
// Rounding alone blurs a minimum as flat as that of x^4 by about 1e-4.
const isolatedWidth = 1e-3

// cluster is a group of boxes that touch.
type cluster struct {
	hull    branch.Box
	best    *box // the one with the lowest sample
	isVague bool // a box in it is flat, or too wide to show that it holds one minimizer at most
	point        // that stands for it
}

// clusters gathers the boxes that are left.
func (s *search) clusters(ctx context.Context) []cluster {
	boxes := s.alive()
	slices.SortStableFunc(boxes, func(a, b *box) int { return cmp.Compare(a.sides[0].Lo, b.sides[0].Lo) })
	var closed, open []cluster
	for _, b := range boxes {
		if ctx.Err() != nil {
			break
		}
		joined, kept := cluster{hull: slices.Clone(b.sides), best: b, isVague: s.isVague(b)}, open[:0]
		for _, c := range open {
			switch {
			case s.areNeighbours(c.hull, joined.hull):
				joined.absorb(c)
			case b.sides[0].Lo-c.hull[0].Hi > isolatedWidth*s.region.scale(0, b.sides[0]):
				closed = append(closed, c)
			default:
				kept = append(kept, c)
			}
		}
		open = append(kept, joined)
	}
	return append(closed, open...)
}

func (s *search) isVague(b *box) bool {
	for i, side := range b.sides {
		if side.Width() > speckWidth*s.region.scale(i, interval.Point(0)) {
			return b.isFlat || !b.isResolved && b.axis >= 0
		}
	}
	return false
}

// areNeighbours allows a gap like the widths themselves, since rounding frays the edge of a cluster.
func (s *search) areNeighbours(a, b []interval.Interval) bool {
	for i := range a {
		margin := min(a[i].Width()+b[i].Width(), isolatedWidth*s.scale(i, a[i].Hull(b[i])))
		if a[i].Lo > b[i].Hi+margin || b[i].Lo > a[i].Hi+margin {
			return false
		}
	}
	return true
}

func (c *cluster) absorb(other cluster) {
	c.isVague = c.isVague || other.isVague
	c.hull = c.hull.Hull(other.hull)
	if cmp.Or(cmp.Compare(other.best.sample, c.best.sample), cmp.Compare(other.best.lower, c.best.lower)) < 0 {
		c.best = other.best
	}
}

// places returns a point for each place that reaches the best value, and why that may not be all.
func (s *search) places(ctx context.Context) (places []point, caveat string) {
	if s.hasOneMinimizer() {
		s.descents = 0
		if end := s.descend(ctx, s.best.at); s.reaches(end.value.Hi) {
			return []point{end}, ""
		}
	}
	for _, c := range s.distinctClusters(ctx) {
		isReached, doubt := s.assess(ctx, c)
		if isReached {
			places = append(places, c.point)
		}
		caveat = cmp.Or(caveat, doubt)
	}
	if len(places) == 0 && s.isConstrained() && caveat == "" { // no point meets the constraints exactly and is as low
		return []point{s.best}, "other places may reach the value too"
	}
	if len(places) == 0 {
		return nil, cmp.Or(caveat, "the value is approached, but no place was found to reach it")
	}
	return places, caveat
}

// distinctClusters gives each cluster its point, and joins those that are shreds of one flat minimum.
// It starts at the origin, and stops when there are too many to list.
func (s *search) distinctClusters(ctx context.Context) []cluster {
	clusters, lower := s.clusters(ctx), s.lower()
	distance := func(c cluster) (sum float64) {
		for _, side := range c.hull {
			sum += side.Mig()
		}
		return sum
	}
	slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(distance(a), distance(b)) })
	s.descents = 0
	var distinct []cluster
	for _, c := range clusters {
		if len(distinct) > MaxMinimizers || ctx.Err() != nil {
			break
		}
		c.point = s.representative(ctx, c)
		if i := slices.IndexFunc(distinct, func(other cluster) bool { return s.blend(c, other, lower) }); i >= 0 {
			distinct[i].absorb(c)
			distinct[i].point = s.representative(ctx, distinct[i])
		} else {
			distinct = append(distinct, c)
		}
	}
	return distinct
}

// blend reports whether two clusters are close, with no ridge between them that stands out from their own excess.
func (s *search) blend(a, b cluster, lower float64) bool {
	for i, side := range a.hull {
		if !s.isNarrow(i, side.Hull(b.hull[i]), isolatedWidth) {
			return false
		}
	}
	if a.at == nil || b.at == nil {
		return true
	}
	between := make([]float64, len(a.at))
	for _, t := range [...]float64{0.5, math.Phi - 1, 2 - math.Phi} { // no lattice of minimizers holds all three
		for i := range between {
			between[i] = (1-t)*a.at[i] + t*b.at[i]
		}
		if s.heightAt(between)-lower > 4*(max(a.value.Hi, b.value.Hi)-lower) {
			return false
		}
	}
	return true
}

// heightAt returns a bound under the function at x, whether or not that is feasible.
func (s *search) heightAt(x []float64) float64 {
	return s.examiners[0].value.Over(xslices.Map(x, interval.Point))[0].Known().Lo
}

// assess reports whether the point of a cluster is a minimizer, and why the cluster may be more than that.
func (s *search) assess(ctx context.Context, c cluster) (isReached bool, doubt string) {
	switch isolated := !c.isVague && s.isWithin(c.hull, isolatedWidth); {
	case c.at == nil:
		return false, "the value may also be approached with " + s.describe(c.hull)
	case !isolated && s.fallsOutward(ctx, c.at, c.hull):
		return false, "the value is approached, and seems never to be reached, towards " + s.describePoint(outward(c))
	case !isolated || s.isLevel(ctx, c):
		return true, "the " + s.sense.Pick("minimizers", "maximizers") +
			" could not be told apart and may fill a curve or a region, with " + s.describe(c.hull)
	}
	if limit := s.missedLimit(c); limit != nil {
		return false, "the value is approached towards " + s.describePoint(limit) +
			", where the function is undefined or jumps"
	}
	return true, ""
}

// outward returns the point of a cluster, moved to infinity along its unbounded sides.
func outward(c cluster) []float64 {
	x := slices.Clone(c.at)
	for i, side := range c.hull {
		if !side.IsBounded() {
			x[i] = math.Copysign(inf, x[i])
		}
	}
	return x
}

// representative returns the simplest point of a cluster that is as low as any other found there.
func (s *search) representative(ctx context.Context, c cluster) point {
	candidates := []point{
		s.evaluate(xslices.Map(c.hull, branch.Roundest)),
		s.evaluate(xslices.Map(c.best.sides, branch.Roundest)),
		s.evaluate(xslices.Map(c.best.sides, interval.Interval.Mid)),
	}
	if c.at != nil {
		candidates = append(candidates, c.point)
	}
	if s.isBeside(c.hull, s.best.at) {
		candidates = append(candidates, s.best)
	}
	lowest := func() point {
		return slices.MinFunc(candidates, func(a, b point) int { return cmp.Compare(a.value.Hi, b.value.Hi) })
	}
	if !s.reaches(lowest().value.Hi) || s.isConstrained() && !s.isBeside(c.hull, s.best.at) {
		start := lowest().at
		if c.best.hint != nil {
			start = c.best.hint
		}
		if end := s.descend(ctx, start); s.isBeside(c.hull, end.at) {
			candidates = append(candidates, end)
		}
	}
	if !s.reaches(lowest().value.Hi) && s.descents <= maxDescents && s.isWithin(c.hull, speckWidth) &&
		!s.isConstrained() {
		candidates = append(candidates, s.sharpen(ctx, lowest()))
	}
	toMatch := lowest().value
	for _, p := range candidates {
		if s.isConstrained() && p.value.Hi > toMatch.Hi+toMatch.Width() { // it is wide for missing a constraint
			continue
		}
		if p.value.Lo <= toMatch.Hi && s.reaches(p.value.Hi) {
			return p
		}
	}
	return noPoint()
}

// isBeside reports whether x is in a box or, under constraints, as near to it as a feasible point need be.
func (s *search) isBeside(sides branch.Box, x []float64) bool {
	if x == nil || !s.isConstrained() {
		return sides.Contains(x)
	}
	return slices.EqualFunc(sides, s.neighbourhood(x, speckWidth), func(a, b interval.Interval) bool {
		return !a.Intersect(b).IsEmpty()
	})
}
